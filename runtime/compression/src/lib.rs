//! Deflate and Brotli behind one streaming interface, with the numbers and the errors that Node uses.
//!
//! It knows nothing of the heap, so a change to the runtime does not compile the generic code of these crates again.

pub mod brotli;
pub mod deflate;

pub use zlib_rs::crc32::crc32;

pub trait Codec {
    /// Does some of the work. It has done all that it can when it neither takes nor gives a byte.
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure>;

    /// Whether the level has changed.
    fn set_level(&mut self, _level: i32) -> bool {
        false
    }
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub consumed: usize,
    pub produced: usize,
    /// Whether the compressed stream is complete.
    pub is_ended: bool,
}

pub struct Failure {
    pub errno: i32,
    pub code: String,
    pub message: &'static str,
}

impl Failure {
    fn new(errno: i32, code: &str, message: &'static str) -> Self {
        Self { errno, code: code.into(), message }
    }

    fn truncated() -> Self {
        Self::new(-5, "Z_BUF_ERROR", "unexpected end of file")
    }
}

/// Fills `output` until the codec can do no more, or has made `limit` bytes.
pub fn drive(
    codec: &mut dyn Codec,
    input: &[u8],
    output: &mut Vec<u8>,
    flush: i32,
    limit: usize,
) -> Result<Progress, Failure> {
    let mut total = Progress::default();
    while total.produced < limit {
        if total.produced == output.len() {
            output.resize((2 * output.len()).max(input.len().saturating_mul(4).clamp(256, 64 << 10)).min(limit), 0);
        }
        let step = codec.step(&input[total.consumed..], &mut output[total.produced..], flush)?;
        (total.consumed, total.produced) = (total.consumed + step.consumed, total.produced + step.produced);
        total.is_ended = step.is_ended;
        if step.consumed + step.produced == 0 {
            break;
        }
    }
    Ok(total)
}
