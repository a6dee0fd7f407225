use chrono::DateTime;

fn published(text: &str) -> Option<i64> {
    crate::post(&format!("<title>A</title><pubDate>{text}</pubDate>")).published
}

fn time(rfc_3339: &str) -> Option<i64> {
    Some(DateTime::parse_from_rfc3339(rfc_3339).unwrap().timestamp())
}

pub const ONE_MOMENT: &[&str] = &[
    "Tue, 05 Mar 2024 10:00:00 GMT",
    "Tue, 05 Mar 2024 02:00:00 PST",
    "Tue, 05 Mar 2024 10:00:00 UTC",
    "Tue, 05 Mar 2024 10:00:00 Z",
    "Fri, 05 Mar 2024 10:00:00 +0000",
    "Tuesday, 5 March 2024 10:00:00 GMT",
    "Tue, Mar 05 2024 10:00:00 +0000",
    "Tue, 05 Mar 24 10:00 GMT",
    "Tue, 05 Mar 2024 11:00:00 +01:00",
    "Tue, 05 Mar 2024 11:00:00 CET",
    "Tue, 05 Mar 2024 19:00:00 JST",
    "Tue, 05 Mar 2024 21:00:00 AEDT",
    "Tue, 05 Mar 2024 17:00:00 GMT+7",
    "Tue, 05 Mar 2024 11:00:00 GMT+0100",
    "Tue, 05 Mar 2024 02:00:00 America/Los_Angeles",
    "Tue, 05 Mar 2024 10:00:00",
    "Tue 05 Mar 2024 10:00:00 GMT",
    "Tue Mar 05 2024 11:00:00 GMT+0100 (Central European Standard Time)",
    "Tue Mar  5 10:00:00 UTC 2024",
    "Di, 05 Mär 2024 11:00:00 +0100",
    "mar, 05 mar 2024 11:00:00 +0100",
    "March 5, 2024 10:00 AM",
    "5 March 2024 - 10:00",
    "2024-03-05T10:00:00Z",
    "2024-03-05T11:00:00+0100",
    "2024-03-05T11:00+01:00",
    "2024-03-05T10:00:00",
    "2024-03-05 10:00:00",
    "2024-03-05 10:00:00Z",
    "2024-03-05 11:00:00 +0100",
    "2024-03-05 10:00:00 +0000 UTC",
    "2024/03/05 10:00:00",
    "20240305T100000Z",
    "1709632800",
    "Tue, 05 Mar 2024 15:30:00 IST",
    "Tue, 05 Mar 2024 11:00:00 (CET)",
    "Tue, 05 Mar 2024 06:30:00 -03:30",
    "mar., 05 mars 2024 11:00:00 +0100",
    "Вт, 05 мар 2024 13:00:00 +0300",
    "March 5th, 2024 at 5:00 a.m. EST",
    "05-Mar-2024 10:00:00",
    "05.03.2024 10:00",
    "2024年3月5日 19:00 JST",
    "2024-03-05T10:00:00.123",
    "2024-03-05T11:00:00+01:00[Europe/Paris]",
    "1709632800000",
    "20240305100000",
];

#[test]
fn one_moment_is_read_however_it_is_written() {
    for text in ONE_MOMENT {
        assert_eq!(published(text), time("2024-03-05T10:00:00Z"), "{text}");
    }
}

#[test]
fn days_clocks_and_summer_time_are_read() {
    for (text, expected) in [
        ("2024-03-05", "2024-03-05T00:00:00Z"),
        ("Tue, 05 Mar 2024", "2024-03-05T00:00:00Z"),
        ("8/21/2024 9:00:00 AM", "2024-08-21T09:00:00Z"),
        ("Thu, 05 Sept 2024 10:00:00 GMT", "2024-09-05T10:00:00Z"),
        ("Fri, 05 Jul 2024 12:00:00 CEST", "2024-07-05T10:00:00Z"),
        ("Mon, 04 Mar 2024 24:00:00 GMT", "2024-03-05T00:00:00Z"),
        ("21/8/2024 21:00", "2024-08-21T21:00:00Z"),
        ("3/5/2024 12:30 AM", "2024-03-05T00:30:00Z"),
        ("3/5/2024 12:30 PM", "2024-03-05T12:30:00Z"),
        ("5 Jul 2024 12:00 Europe/Berlin", "2024-07-05T10:00:00Z"),
        ("mar, 02 abr 2024 10:00", "2024-04-02T10:00:00Z"),
    ] {
        assert_eq!(published(text), time(expected), "{text}");
    }
}

#[test]
fn ambiguous_impossible_and_zero_dates_are_not_guessed() {
    for text in [
        "3/5/2024 10:00",
        "30 Feb 2024",
        "5 Mar 2024 25:00",
        "March 2024",
        "2024",
        "yesterday",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "0001-01-01T00:00:00Z",
        "0000-00-00 00:00:00",
        "Thu, 01 Jan 1970 00:00:00 GMT",
    ] {
        assert_eq!(published(text), None, "{text}");
    }
}
