//! Reading a JSON file of any length, with a bound on what is held at once.

use std::{
    cell::Cell,
    io::{self, BufReader, Read},
    rc::Rc,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{de::IoRead, error::Category};

use crate::error::Error;

const MAX_RECORD_BYTES: u64 = 64 << 20;

pub type Parser = serde_json::Deserializer<IoRead<BufReader<Box<dyn Read>>>>;

/// How far the parser has come.
#[derive(Default)]
pub struct Meter {
    length: Option<u64>,
    read: Cell<u64>,
    record_start: Cell<u64>,
}

struct Metered<R>(R, Rc<Meter>);

/// `length` is the file's, if that is known.
pub fn open(file: impl Read + 'static, length: Option<u64>) -> (Parser, Rc<Meter>) {
    let meter = Rc::new(Meter {
        length,
        ..Meter::default()
    });
    let text: Box<dyn Read> = Box::new(text(Metered(file, meter.clone())));
    (Parser::from_reader(BufReader::new(text)), meter)
}

/// UTF-8, unless a byte order mark says otherwise.
pub fn text(bytes: impl Read) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn fault(error: &serde_json::Error) -> Error {
    Error::Invalid(match error.classify() {
        Category::Eof => return cut_off(),
        Category::Io => format!("The file cannot be read: {error}."),
        Category::Syntax => format!("The file is not valid JSON in UTF-8: {error}."),
        Category::Data => {
            // The message may quote a value of any length.
            let message = error.to_string();
            let what = message
                .rsplit_once(" at line ")
                .map_or(&*message, |(what, _)| what);
            format!(
                "The file holds something unexpected at line {}: {what:.200}.",
                error.line()
            )
        }
    })
}

pub fn cut_off() -> Error {
    Error::Invalid("The file is cut off. Import a complete copy to get the rest.".into())
}

impl Meter {
    /// Ends a record. Returns the share of the file that has been read.
    pub fn record_ended(&self) -> Option<f64> {
        self.record_start.set(self.read.get());
        let share = |length: u64| self.read.get() as f64 / length as f64;
        self.length.filter(|&length| length > 0).map(share)
    }
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, meter) = (self.0.read(buffer)?, &self.1);
        meter.read.update(|read| read + count as u64);
        if meter.read.get() - meter.record_start.get() > MAX_RECORD_BYTES {
            let limit = format!("one record is larger than {} MiB", MAX_RECORD_BYTES >> 20);
            return Err(io::Error::other(limit));
        }
        Ok(count)
    }
}
