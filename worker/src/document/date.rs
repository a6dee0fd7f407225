//! Dates as publishers write them.

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;

const MAX_BYTES: usize = 100;
const DAY: i64 = 86_400;

/// How each month's name starts in English, German, French, Spanish, Italian, Portuguese, Dutch,
/// Swedish and Russian.
const MONTHS: [&str; 12] = [
    "jan jän ene gen янв",
    "feb fév fev фев",
    "mar mär mrz mrt maa мар",
    "apr avr abr апр",
    "may mai mag mei maj май мая",
    "jun juin giu июн",
    "jul juil lug июл",
    "aug aoû aou ago авг",
    "sep set сен",
    "oct okt ott out окт",
    "nov ноя",
    "dec dez déc dic дек",
];

/// Minutes east of UTC. A name with several meanings has the one that is usual in feeds.
const ZONES: [(i64, &str); 26] = [
    (-600, "HST"),
    (-540, "AKST"),
    (-480, "PST AKDT"),
    (-420, "MST PDT"),
    (-360, "CST MDT"),
    (-300, "EST CDT COT PET"),
    (-240, "AST EDT"),
    (-210, "NST"),
    (-180, "ADT ART BRT"),
    (-150, "NDT"),
    (0, "Z UT UTC GMT WET"),
    (60, "CET MET MEZ BST WEST WAT"),
    (120, "CEST MEST MESZ EET SAST CAT"),
    (180, "EEST MSK EAT TRT IDT"),
    (300, "PKT"),
    (330, "IST"),
    (345, "NPT"),
    (420, "ICT WIB"),
    (480, "AWST HKT SGT PHT MYT"),
    (540, "JST KST"),
    (570, "ACST"),
    (600, "AEST"),
    (630, "ACDT"),
    (660, "AEDT"),
    (720, "NZST"),
    (780, "NZDT"),
];

/// `None` for what is unreadable or ambiguous, and for the zero dates that stand for "unknown".
pub fn parse(text: &str) -> Option<DateTime<Utc>> {
    let text = Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?;
    let standard =
        DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text));
    let time = standard
        .ok()
        .map(|time| time.to_utc())
        .or_else(|| digits_only(text))
        .or_else(|| loose(text))?;
    (time.timestamp() > DAY).then_some(time)
}

fn digits_only(text: &str) -> Option<DateTime<Utc>> {
    let number = text.parse::<u64>().ok()?.try_into().ok()?;
    match text.len() {
        9 | 10 => DateTime::from_timestamp(number, 0),
        13 => DateTime::from_timestamp_millis(number),
        14 => Some(
            NaiveDateTime::parse_from_str(text, "%Y%m%d%H%M%S")
                .ok()?
                .and_utc(),
        ),
        _ => None,
    }
}

/// Takes out the time of day and the zone, and reads what is left as the day.
fn loose(text: &str) -> Option<DateTime<Utc>> {
    let text = without_comment(text);
    let (before, mut clock, after) = split_clock(&text).unwrap_or((&text, [0; 3], ""));
    let mut day = before.to_owned();
    let (mut offset, mut named, mut place, mut twelve_hour) = (None, None, None, false);
    for word in after
        .split([' ', ',', '[', ']'])
        .filter(|word| !word.is_empty())
    {
        let upper = word.replace('.', "").to_ascii_uppercase();
        if upper == "AM" || upper == "PM" {
            twelve_hour = true;
            clock[0] = clock[0] % 12
                + if upper == "PM" || clock[0] > 12 {
                    12
                } else {
                    0
                };
        } else if let Some(minutes) = numeric_offset(&upper) {
            offset = offset.or(Some(minutes));
        } else if let Some((minutes, _)) = ZONES
            .iter()
            .find(|(_, names)| names.split(' ').any(|name| name == upper))
        {
            named = Some(*minutes);
        } else if let Ok(zone) = word.parse::<Tz>() {
            place = Some(zone);
        } else {
            day.extend([" ", word]);
        }
    }
    let [hour, minute, second] = clock;
    let seconds = Some(hour * 3600 + minute * 60 + second)
        .filter(|_| hour <= 24 && minute < 60 && second <= 60)?;
    let local =
        calendar_day(&day, twelve_hour)?.and_hms_opt(0, 0, 0)? + TimeDelta::seconds(seconds);
    match (offset.or(named), place) {
        (None, Some(zone)) => Some(zone.from_local_datetime(&local).earliest()?.to_utc()),
        (minutes, _) => Some(local.and_utc() - TimeDelta::minutes(minutes.unwrap_or(0))),
    }
}

/// A comment of one word stays, since it may be the only mention of the zone.
fn without_comment(text: &str) -> String {
    let pieces = text.split(['(', ')']).enumerate();
    let kept = pieces.filter(|(index, piece)| index % 2 == 0 || !piece.contains(' '));
    kept.flat_map(|(_, piece)| piece.split_whitespace())
        .collect::<Vec<_>>()
        .join(" ")
}

/// What precedes the time of day, its hour, minute and second, and what follows.
fn split_clock(text: &str) -> Option<(&str, [i64; 3], &str)> {
    let is_digit = |character: char| character.is_ascii_digit();
    if let Some((day, rest)) = text.split_once('T')
        && day.ends_with(is_digit)
        && let Some(Ok(packed)) = rest.get(..6).map(str::parse::<u32>)
    {
        return Some((
            day,
            [packed / 10_000, packed / 100 % 100, packed % 100].map(i64::from),
            &rest[6..],
        ));
    }
    let (colon, _) = text
        .match_indices(':')
        .find(|&(at, _)| text[..at].ends_with(is_digit))?;
    let before = text[..colon].trim_end_matches(is_digit);
    let rest = &text[before.len()..];
    let after =
        rest.trim_start_matches(|character| is_digit(character) || matches!(character, ':' | '.'));
    let mut numbers = rest[..rest.len() - after.len()]
        .split([':', '.'])
        .map(|digits| digits.parse::<u8>().map(i64::from));
    let (hour, minute) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    Some((
        before,
        [
            hour,
            minute,
            numbers.next().and_then(Result::ok).unwrap_or(0),
        ],
        after,
    ))
}

/// In minutes, from `+0100`, `-08:00` or `GMT+7`.
fn numeric_offset(word: &str) -> Option<i64> {
    let signed = word.trim_start_matches("GMT").trim_start_matches("UTC");
    let digits = signed.strip_prefix(['+', '-', '−'])?.replace(':', "");
    let number = i64::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 {
        number * 60
    } else {
        number / 100 * 60 + number % 100
    };
    (minutes <= 14 * 60).then_some(if signed.starts_with('+') {
        minutes
    } else {
        -minutes
    })
}

fn calendar_day(text: &str, twelve_hour: bool) -> Option<NaiveDate> {
    let text = text.to_lowercase();
    // The last, since a weekday comes first and `mar` is also Tuesday.
    let month = text
        .rsplit(|character: char| !character.is_alphabetic())
        .find_map(|word| {
            (1..)
                .zip(MONTHS)
                .find(|(_, names)| names.split(' ').any(|name| word.starts_with(name)))
        });
    let runs = text
        .split(|character: char| !character.is_ascii_digit())
        .filter(|run| !run.is_empty());
    let numbers: Vec<u32> = runs.map(|run| run.parse().ok()).collect::<Option<_>>()?;
    let (year, month, day) = match (month, numbers.as_slice()) {
        (Some((month, _)), &[year @ 1000..10_000, day] | &[day, year]) => (year, month, day),
        (_, &[packed @ 10_000_000..100_000_000]) => {
            (packed / 10_000, packed / 100 % 100, packed % 100)
        }
        (_, &[year @ 1000..10_000, month, day]) => (year, month, day),
        // The year must be in full here, or `0001-01-01` would pass for 2001.
        (_, &[first, second, year @ 1000..10_000]) if first > 12 || text.contains('.') => {
            (year, second, first)
        }
        // 3/5/2024 is March in America and May elsewhere; a twelve-hour clock says which.
        (_, &[first, second, year @ 1000..10_000])
            if second > 12 || first == second || twelve_hour =>
        {
            (year, first, second)
        }
        _ => return None,
    };
    let year = match year {
        _ if text.contains("0001") => return None,
        ..50 => year + 2000,
        50..100 => year + 1900,
        100..10_000 => year,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year.cast_signed(), month, day)
}
