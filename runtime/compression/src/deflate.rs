//! Deflate, bare or in a zlib or gzip wrapper. The window's bits select the wrapper, as they do in zlib.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

use crate::{Codec, Failure, Progress};

const FINISH: i32 = DeflateFlush::Finish as i32;
const GZIP_MAGIC: u8 = 0x1F;

/// The numbers must be within the ranges that zlib allows.
pub fn deflater(
    window_bits: i32,
    level: i32,
    mem_level: i32,
    strategy: i32,
    dictionary: Option<Vec<u8>>,
) -> Box<dyn Codec> {
    let strategy = Strategy::try_from(strategy).unwrap_or_default();
    let mut stream =
        Deflate::new_with_config(DeflateConfig { level, window_bits, mem_level, strategy, ..DeflateConfig::default() });
    // The gzip format has no dictionaries, and Node ignores one.
    _ = dictionary.map(|dictionary| stream.set_dictionary(&dictionary));
    Box::new(stream)
}

impl Codec for Deflate {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let (read, written) = (self.total_in(), self.total_out());
        let status = self
            .compress(input, output, DeflateFlush::try_from(flush).unwrap_or_default())
            .map_err(|error| Failure::new(-2, "Z_STREAM_ERROR", error.as_str()))?;
        let (consumed, produced) = ((self.total_in() - read) as usize, (self.total_out() - written) as usize);
        Ok(Progress { consumed, produced, is_ended: status == Status::StreamEnd })
    }

    fn set_level(&mut self, level: i32) -> bool {
        Deflate::set_level(self, level) == Ok(Status::Ok)
    }
}

struct Inflater {
    stream: Inflate,
    window_bits: i32,
    dictionary: Option<Vec<u8>>,
    /// Whether the input is gzip, in which another member may follow. Unknown before its first byte.
    has_members: Option<bool>,
    is_ended: bool,
}

pub fn inflater(window_bits: i32, dictionary: Option<Vec<u8>>) -> Box<dyn Codec> {
    let mut stream = new_stream(window_bits);
    // Bare data cannot ask for its dictionary.
    _ = dictionary.as_ref().filter(|_| window_bits < 0).map(|dictionary| stream.set_dictionary(dictionary));
    Box::new(Inflater { stream, window_bits, dictionary, has_members: None, is_ended: false })
}

fn new_stream(window_bits: i32) -> Inflate {
    Inflate::new(window_bits >= 0, window_bits.unsigned_abs() as u8)
}

impl Inflater {
    fn supply_dictionary(&mut self) -> Result<Status, Failure> {
        let needed = |message| Failure::new(2, "Z_NEED_DICT", message);
        let dictionary = self.dictionary.as_ref().ok_or_else(|| needed("Missing dictionary"))?;
        self.stream.set_dictionary(dictionary).map(|_| Status::Ok).map_err(|_| needed("Bad dictionary"))
    }
}

impl Codec for Inflater {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        if self.is_ended {
            // Zeroes after the last member are padding.
            if self.has_members != Some(true) || input.first().is_none_or(|&byte| byte == 0) {
                return Ok(Progress { is_ended: true, ..Progress::default() });
            }
            self.stream = new_stream(self.window_bits);
        }
        self.has_members = self.has_members.or(input.first().map(|&byte| byte == GZIP_MAGIC && self.window_bits > 15));
        let (read, written) = (self.stream.total_in(), self.stream.total_out());
        let status = match self.stream.decompress(input, output, InflateFlush::NoFlush) {
            Ok(status) => status,
            Err(InflateError::NeedDict { .. }) => self.supply_dictionary()?,
            Err(error) => {
                return Err(Failure::new(-3, "Z_DATA_ERROR", self.stream.error_message().unwrap_or(error.as_str())));
            }
        };
        let (consumed, produced) = (self.stream.total_in() - read, self.stream.total_out() - written);
        self.is_ended = status == Status::StreamEnd;
        if flush == FINISH && consumed + produced == 0 && !self.is_ended {
            return Err(Failure::truncated());
        }
        Ok(Progress { consumed: consumed as usize, produced: produced as usize, is_ended: self.is_ended })
    }
}
