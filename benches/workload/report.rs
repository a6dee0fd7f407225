//! The table of results.

use std::fmt::{self, Display};
use std::time::Duration;

pub struct Row {
    pub work: String,
    pub figure: Figure,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Figure {
    Time(Duration),
    Bytes(u64),
    Count(usize),
    PerSecond(f64),
    /// A part of 1.
    Share(f64),
}

#[derive(Clone, Copy)]
pub enum Target {
    None,
    AtLeast(Figure),
    AtMost(Figure),
    /// So many times better than Miniflux.
    Ahead(f64),
    /// At most so many times the row of this name.
    Within(f64, &'static str),
    /// So many things a second, where the row does `count` of them.
    Rate {
        count: usize,
        per_second: f64,
    },
}

impl Row {
    /// Also shows it as progress.
    pub fn new(work: &str, figure: Figure, target: Target) -> Self {
        eprintln!("  {work}: {figure}");
        Self {
            work: work.to_owned(),
            figure,
            target,
        }
    }
}

/// The time that `percent` in 100 stay within. `None` if there are no times.
pub fn percentile(times: impl IntoIterator<Item = Duration>, percent: usize) -> Option<Duration> {
    let mut times = Vec::from_iter(times);
    let rank = (times.len() * percent / 100).min(times.len().checked_sub(1)?);
    Some(*times.select_nth_unstable(rank).1)
}

pub fn print(title: &str, roarfeed: &[Row], miniflux: &[Row]) {
    println!("{title}\n");
    println!("| Work | Roarfeed | Miniflux | Times better | Target | Met |");
    println!("| --- | ---: | ---: | ---: | --- | --- |");
    for row in roarfeed {
        let peer = find(miniflux, &row.work);
        let ratio = peer.map(|peer| peer.amount() / row.figure.amount());
        let (target, met) = judge(row, ratio, roarfeed);
        println!(
            "| {} | {} | {} | {} | {target} | {} |",
            row.work,
            row.figure,
            peer.map(|peer| peer.to_string()).unwrap_or_default(),
            ratio.map(rounded).unwrap_or_default(),
            met.map_or("", |met| if met { "yes" } else { "**no**" })
        );
    }
    println!();
}

/// The target in words, and whether it is met, if this run can tell.
fn judge(row: &Row, ratio: Option<f64>, rows: &[Row]) -> (String, Option<bool>) {
    match row.target {
        Target::None => (String::new(), None),
        Target::AtLeast(least) => (
            format!("At least {least}"),
            Some(row.figure.amount() >= least.amount()),
        ),
        Target::AtMost(most) => (
            format!("At most {most}"),
            Some(row.figure.amount() <= most.amount()),
        ),
        Target::Ahead(times) => (
            format!("{times} times better"),
            ratio.map(|ratio| ratio >= times),
        ),
        Target::Within(times, other) => {
            let base = find(rows, other).expect("a row is measured with its base");
            let multiple = row.figure.amount() / base.amount();
            let words = format!("At most {times} × “{other}”; is {}", rounded(multiple));
            (words, Some(multiple <= times))
        }
        Target::Rate { count, per_second } => {
            let rate = count as f64 / row.figure.amount();
            let words = format!("{per_second} a second; is {}", rounded(rate));
            (words, Some(rate >= per_second))
        }
    }
}

fn find(rows: &[Row], work: &str) -> Option<Figure> {
    let row = rows.iter().find(|row| row.work == work)?;
    Some(row.figure)
}

impl Figure {
    fn amount(self) -> f64 {
        match self {
            Self::Time(time) => time.as_secs_f64(),
            Self::Bytes(bytes) => bytes as f64,
            Self::Count(count) => count as f64,
            Self::PerSecond(amount) | Self::Share(amount) => amount,
        }
    }
}

impl Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (scale, unit) = match self {
            Self::Time(time) if time.as_secs() == 0 => (1e-3, "ms"),
            Self::Time(_) => (1.0, "s"),
            Self::Bytes(..1_000_000) => (1e3, "kB"),
            Self::Bytes(_) => (1e6, "MB"),
            Self::PerSecond(_) => (1.0, "a second"),
            Self::Count(count) => return write!(out, "{count}"),
            Self::Share(share) => return write!(out, "{:.0}%", share * 100.0),
        };
        write!(out, "{} {unit}", rounded(self.amount() / scale))
    }
}

/// With about three significant digits.
pub fn rounded(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{number:.decimals$}")
}
