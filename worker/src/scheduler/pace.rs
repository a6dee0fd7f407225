//! Spreads the starts of polls over time. Feeds fall due on the second, and hundreds started at once
//! would take the processor from people's requests.

use std::time::Duration;

use tokio::time::Instant;

const STEP: Duration = Duration::from_millis(20);
/// All that is due starts within this many steps.
const STEPS: usize = 50;
const FEWEST_PER_STEP: usize = 5;

pub struct Pace {
    since: Instant,
    per_step: usize,
    started: usize,
}

impl Pace {
    pub fn of(due: usize) -> Self {
        Self::with((due / STEPS).max(FEWEST_PER_STEP))
    }

    pub fn unlimited() -> Self {
        Self::with(usize::MAX)
    }

    /// How many may start now.
    pub fn allowance(&self) -> usize {
        let steps = 1 + (self.since.elapsed().as_nanos() / STEP.as_nanos()) as usize;
        self.per_step.saturating_mul(steps) - self.started
    }

    pub fn count(&mut self, started: usize) {
        self.started += started;
    }

    /// When the next may start.
    pub fn next(&self) -> Instant {
        self.since + STEP * (self.started / self.per_step) as u32
    }

    fn with(per_step: usize) -> Self {
        Self {
            since: Instant::now(),
            per_step,
            started: 0,
        }
    }
}
