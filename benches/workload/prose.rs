//! Made-up text that compresses and indexes about as real text does.

use std::fmt::Write;
use std::iter::repeat_n;

use fastrand::Rng;

const VOCABULARY: usize = 50_000;

pub struct Prose {
    words: Vec<String>,
    /// Indexes of `words`, each repeated in inverse proportion to its rank: Zipf's law.
    draws: Vec<u16>,
}

impl Prose {
    pub fn new(rng: &mut Rng) -> Self {
        let words = (1..=VOCABULARY).map(|rank| word(rank, rng)).collect();
        let draws = (0..VOCABULARY)
            .flat_map(|index| repeat_n(index as u16, 2 * VOCABULARY / (index + 1)))
            .collect();
        Self { words, draws }
    }

    pub fn title(&self, rng: &mut Rng) -> String {
        let words: Vec<_> = (0..rng.usize(4..10)).map(|_| self.draw(rng)).collect();
        words.join(" ")
    }

    /// Paragraphs of HTML, with links and emphasis.
    pub fn body(&self, rng: &mut Rng, least_bytes: usize) -> String {
        let mut html = String::new();
        while html.len() < least_bytes {
            html += "<p>";
            for _ in 0..rng.usize(40..80) {
                let word = self.draw(rng);
                let _ = match rng.u8(..100) {
                    0 => write!(html, r#"<a href="https://example.org/{word}">{word}</a> "#),
                    1 => write!(html, "<em>{word}</em> "),
                    _ => write!(html, "{word} "),
                };
            }
            html.pop();
            html += ".</p>";
        }
        html
    }

    /// The commonest has rank 1.
    pub fn word(&self, rank: usize) -> &str {
        &self.words[rank - 1]
    }

    fn draw(&self, rng: &mut Rng) -> &str {
        &self.words[usize::from(self.draws[rng.usize(..self.draws.len())])]
    }
}

/// Common words are short.
fn word(rank: usize, rng: &mut Rng) -> String {
    let shortest = 2 + rank.ilog10();
    let length = rng.u32(shortest..shortest + 4);
    (0..length).map(|_| rng.lowercase()).collect()
}
