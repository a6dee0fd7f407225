//! Folding text into words. The index, queries, rules and highlights all see text through this.
//!
//! Folded text has no case, accents or punctuation, and one space on each side of every word. So a
//! word or a phrase is a plain substring of it. In scripts that are written without spaces, each
//! character is a word, and what a person would call a word is a phrase.

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup},
};

/// Stands for punctuation between two characters of an unspaced script, which no word spans.
const BREAK: &[u8] = b"_ ";

pub fn fold(text: &str) -> String {
    let mut folding = Folding::with_capacity(text.len());
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let taken = match folding.at {
            At::Gap | At::Word if character.is_ascii() => folding.push_ascii(rest),
            _ => {
                folding.push(character);
                character.len_utf8()
            }
        };
        rest = &rest[taken..];
    }
    folding.finish()
}

/// Also gives, for each byte of the folded text, where in `text` it came from.
pub fn fold_with_origins(text: &str) -> (String, Vec<usize>) {
    let mut folding = Folding::with_capacity(text.len());
    let mut origins = Vec::with_capacity(text.len() + 2);
    for (at, character) in text.char_indices() {
        folding.push(character);
        origins.resize(folding.bytes.len(), at);
    }
    let folded = folding.finish();
    origins.resize(folded.len(), text.len());
    (folded, origins)
}

/// Without case or accents, but whole, so that the folders “C++” and “C#” stay apart.
pub fn fold_name(name: &str) -> String {
    let mut folded = String::new();
    for character in name.trim().chars() {
        simplify(character, |simple| folded.push(simple));
    }
    folded
}

/// Whether a folded word is one character of a script that is written without spaces. Korean is
/// among them, as it joins particles to its words.
pub fn is_unspaced(word: &str) -> bool {
    word.starts_with(in_unspaced_script)
}

struct Folding {
    bytes: Vec<u8>,
    at: At,
}

#[derive(Clone, Copy, PartialEq)]
enum At {
    Gap,
    Word,
    Unspaced,
    /// Only white space has followed an unspaced character. Lines wrap in the middle of such words.
    Wrap,
    /// Punctuation has followed one.
    Break,
}

impl Folding {
    fn with_capacity(length: usize) -> Self {
        let mut bytes = Vec::with_capacity(length + 2);
        bytes.push(b' ');
        Self { bytes, at: At::Gap }
    }

    fn push(&mut self, character: char) {
        if character.is_ascii_alphanumeric() {
            return self.push_letter(character.to_ascii_lowercase());
        }
        if character.is_ascii() {
            return self.push_gap(character);
        }
        // Judged before it is simplified, or “™” would join its word as “tm”.
        let category = CodePointMapData::<GeneralCategory>::new().get(character);
        let is_mark = GeneralCategoryGroup::Mark.contains(category);
        if is_mark || character.is_alphanumeric() {
            simplify(character, |simple| self.push_simplified(simple));
        } else if category != GeneralCategory::Format || character == '\u{200b}' {
            self.push_gap(character);
        }
    }

    fn push_simplified(&mut self, character: char) {
        let category = CodePointMapData::<GeneralCategory>::new().get(character);
        let ends_hangul_syllable = matches!(character, '\u{1160}'..='\u{11ff}');
        if GeneralCategoryGroup::Mark.contains(category) || ends_hangul_syllable {
            if matches!(self.at, At::Word | At::Unspaced) {
                self.append(character);
            }
        } else if in_unspaced_script(character) {
            match self.at {
                At::Word | At::Unspaced => self.bytes.push(b' '),
                At::Break => self.bytes.extend(BREAK),
                At::Gap | At::Wrap => {}
            }
            self.append(character);
            self.at = At::Unspaced;
        } else if character.is_alphanumeric() {
            self.push_letter(character);
        } else {
            self.push_gap(character);
        }
    }

    fn push_letter(&mut self, letter: char) {
        if self.at == At::Unspaced {
            self.bytes.push(b' ');
        }
        self.append(letter);
        self.at = At::Word;
    }

    fn push_gap(&mut self, character: char) {
        if matches!(self.at, At::Word | At::Unspaced) {
            self.bytes.push(b' ');
        }
        self.at = match self.at {
            At::Gap | At::Word => At::Gap,
            At::Unspaced | At::Wrap if character.is_whitespace() => At::Wrap,
            At::Unspaced | At::Wrap | At::Break => At::Break,
        };
    }

    /// What `push` would do with the ASCII that `text` starts with, but without a branch to
    /// mispredict at each word's end. Returns how many bytes it took.
    fn push_ascii(&mut self, text: &str) -> usize {
        const FOLDED: [u8; 128] = {
            let (mut table, mut byte) = ([b' '; 128], 0_u8);
            while byte < 128 {
                if byte.is_ascii_alphanumeric() {
                    table[byte as usize] = byte.to_ascii_lowercase();
                }
                byte += 1;
            }
            table
        };
        let ascii = text.bytes().take_while(u8::is_ascii).count();
        let (mut end, mut in_word) = (self.bytes.len(), self.at == At::Word);
        self.bytes.resize(end + ascii, 0);
        let bytes = &mut self.bytes[..];
        for &byte in &text.as_bytes()[..ascii] {
            let folded = FOLDED[usize::from(byte & 0x7f)];
            bytes[end] = folded;
            end += usize::from(in_word | (folded != b' '));
            in_word = folded != b' ';
        }
        self.bytes.truncate(end);
        self.at = if in_word { At::Word } else { At::Gap };
        ascii
    }

    fn append(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(byte) if byte.is_ascii() => self.bytes.push(byte),
            _ => self
                .bytes
                .extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }

    fn finish(mut self) -> String {
        self.push_gap(' ');
        String::from_utf8(self.bytes).expect("only whole characters were appended")
    }
}

/// Gives the character in lower case, in its plainest form and without accents.
fn simplify(character: char, mut emit: impl FnMut(char)) {
    let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter([character].into_iter());
    for part in parts.flat_map(char::to_lowercase) {
        let spelt = match part {
            // Accents, Hebrew and Arabic vowel points, and variation selectors. Other marks, such
            // as Indic vowels and Japanese voicing, make a different word.
            '\u{300}'..='\u{36f}'
            | '\u{1ab0}'..='\u{1aff}'
            | '\u{1dc0}'..='\u{1dff}'
            | '\u{20d0}'..='\u{20ff}'
            | '\u{591}'..='\u{5c7}'
            | '\u{640}'
            | '\u{64b}'..='\u{65f}'
            | '\u{670}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{fe20}'..='\u{fe2f}'
            | '\u{e0100}'..='\u{e01ef}' => "",
            // Unicode does not take these apart.
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'ø' => "o",
            'đ' => "d",
            'ħ' => "h",
            'ı' => "i",
            'ł' => "l",
            'ς' => "σ",
            _ => {
                emit(part);
                continue;
            }
        };
        spelt.chars().for_each(&mut emit);
    }
}

fn in_unspaced_script(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1100}'..='\u{11ff}' // Hangul, taken apart
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{9fff}' // Kana, Bopomofo, Han
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}'
    )
}
