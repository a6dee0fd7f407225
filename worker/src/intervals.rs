//! When to poll a feed next. Every figure is in seconds.

use std::ops::RangeInclusive;
use std::time::Duration;

/// How many of a feed's newest posts set its pace.
pub const RECENT_POSTS: usize = 10;

const HOUR: i64 = 3600;
const POLLS_PER_POST: i64 = 8;
/// A mistaken `Retry-After` must not end a feed.
const LONGEST_RETRY_AFTER: i64 = 7 * 24 * HOUR;

/// The bounds on the time between two polls. Each method gives a range to draw from at random, so
/// that feeds imported together drift apart.
#[derive(Clone, Copy, Debug)]
pub struct Intervals {
    pub min: i64,
    pub max: i64,
}

impl Intervals {
    /// `ages` are those of the feed's recent posts, and `asked` is its `ttl` or `max-age`.
    pub fn after_success(self, ages: &[i64], asked: Option<Duration>) -> RangeInclusive<i64> {
        let pace = match ages.iter().max() {
            Some(oldest) => oldest / ages.len() as i64 / POLLS_PER_POST,
            None => HOUR,
        };
        self.around(pace, seconds(asked).min(self.max))
    }

    /// `failures` counts this one and those in a row before it.
    pub fn after_failure(
        self,
        failures: u32,
        retry_after: Option<Duration>,
    ) -> RangeInclusive<i64> {
        let doubled = self.min << failures.saturating_sub(1).min(24);
        self.around(doubled, seconds(retry_after).min(LONGEST_RETRY_AFTER))
    }

    /// How often "refresh now" may poll one feed.
    pub fn between_refreshes(self) -> i64 {
        self.min.min(60)
    }

    fn around(self, wanted: i64, at_least: i64) -> RangeInclusive<i64> {
        let (min, max) = (self.min.max(at_least), self.max.max(at_least));
        let middle = wanted.clamp(min, max);
        (middle - middle / 10).max(min)..=(middle + middle / 10).min(max)
    }
}

/// How long all of a host's feeds wait after a 429 or a 503.
pub fn host_pause(retry_after: Option<Duration>) -> i64 {
    retry_after.map_or(60, |_| seconds(retry_after).clamp(1, HOUR))
}

fn seconds(duration: Option<Duration>) -> i64 {
    duration.map_or(0, |it| it.as_secs().try_into().unwrap_or(i64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24 * HOUR;
    const USUAL: Intervals = Intervals { min: 900, max: DAY };

    fn posting_every(gap: i64) -> Vec<i64> {
        (1..=10).map(|n| n * gap).collect()
    }

    fn hours(hours: u64) -> Option<Duration> {
        Some(Duration::from_hours(hours))
    }

    #[test]
    fn the_interval_follows_the_pace_of_posting() {
        let after = |gap| USUAL.after_success(&posting_every(gap), None);
        assert_eq!(after(60), 900..=990);
        assert_eq!(after(DAY), 9720..=11880);
        assert_eq!(after(30 * DAY), 77760..=DAY);
        assert_eq!(USUAL.after_success(&[], None), 3240..=3960);
    }

    #[test]
    fn a_publisher_may_ask_for_longer_up_to_the_maximum() {
        let after = |asked| USUAL.after_success(&posting_every(60), asked);
        assert_eq!(after(hours(2)), 7200..=7920);
        assert_eq!(after(Some(Duration::MAX)), DAY..=DAY);
    }

    #[test]
    fn failures_back_off_but_never_stop() {
        assert_eq!(USUAL.after_failure(1, None), 900..=990);
        assert_eq!(USUAL.after_failure(3, None), 3240..=3960);
        assert_eq!(USUAL.after_failure(u32::MAX, None), 77760..=DAY);
        assert_eq!(USUAL.after_failure(1, hours(48)), 2 * DAY..=2 * DAY);
        let absurd = Some(Duration::MAX);
        assert_eq!(USUAL.after_failure(1, absurd), 7 * DAY..=7 * DAY);
        assert_eq!(host_pause(absurd), HOUR);
    }
}
