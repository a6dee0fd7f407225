use std::time::Duration;

/// RSS's `ttl`, and the syndication module's way of saying the same.
#[derive(Default)]
pub struct Hints {
    pub minutes: Option<u32>,
    pub period: String,
    pub frequency: Option<u32>,
}

impl Hints {
    pub fn ttl(&self) -> Option<Duration> {
        let periods = [
            ("hourly", 1),
            ("daily", 24),
            ("weekly", 168),
            ("monthly", 720),
            ("yearly", 8760),
        ];
        let syndicated = || {
            let (_, hours) = periods.into_iter().find(|(name, _)| *name == self.period)?;
            Duration::from_hours(hours).checked_div(self.frequency.unwrap_or(1))
        };
        self.minutes
            .map(|minutes| Duration::from_mins(minutes.into()))
            .or_else(syndicated)
    }
}
