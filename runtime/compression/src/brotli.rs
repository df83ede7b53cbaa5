//! Brotli.

use brotli::enc::StandardAlloc;
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

use crate::{Codec, Failure, Progress};

const FLUSH: i32 = 1;
const FINISH: i32 = 2;

pub const PARAMETER_COUNT: usize = 7;

/// In the order of their numbers.
const PARAMETERS: [BrotliEncoderParameter; PARAMETER_COUNT] = [
    BrotliEncoderParameter::BROTLI_PARAM_MODE,
    BrotliEncoderParameter::BROTLI_PARAM_QUALITY,
    BrotliEncoderParameter::BROTLI_PARAM_LGWIN,
    BrotliEncoderParameter::BROTLI_PARAM_LGBLOCK,
    BrotliEncoderParameter::BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING,
    BrotliEncoderParameter::BROTLI_PARAM_SIZE_HINT,
    BrotliEncoderParameter::BROTLI_PARAM_LARGE_WINDOW,
];

type Encoder = BrotliEncoderStateStruct<StandardAlloc>;
type Decoder = BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>;

pub fn encoder(values: [Option<u32>; PARAMETER_COUNT]) -> Result<Box<dyn Codec>, Failure> {
    let mut encoder = Encoder::new(StandardAlloc::default());
    let mut settings = PARAMETERS.into_iter().zip(values);
    if settings.all(|(parameter, value)| value.is_none_or(|value| encoder.set_parameter(parameter, value))) {
        return Ok(Box::new(encoder));
    }
    Err(Failure::new(-1, "ERR_BROTLI_PARAM_SET_FAILED", "Setting parameter failed"))
}

impl Codec for Encoder {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let operation = match flush {
            FLUSH => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
            FINISH => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
        };
        let (mut consumed, mut produced) = (0, 0);
        let succeeded = self.is_finished()
            || self.compress_stream(
                operation,
                &mut input.len(),
                input,
                &mut consumed,
                &mut output.len(),
                output,
                &mut produced,
                &mut None,
                &mut |_, _, _, _| (),
            );
        succeeded
            .then(|| Progress { consumed, produced, is_ended: self.is_finished() })
            .ok_or_else(|| Failure::new(-1, "ERR_BROTLI_COMPRESSION_FAILED", "Compression failed"))
    }
}

pub fn decoder() -> Box<dyn Codec> {
    Box::new(Decoder::new(StandardAlloc::default(), StandardAlloc::default(), StandardAlloc::default()))
}

impl Codec for Decoder {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let (mut consumed, mut produced) = (0, 0);
        let (mut unread, mut room) = (input.len(), output.len());
        match BrotliDecompressStream(&mut unread, &mut consumed, input, &mut room, &mut produced, output, &mut 0, self)
        {
            BrotliResult::ResultFailure => {
                let code = format!("{:?}", self.error_code).replace("BROTLI_DECODER", "ERR_");
                Err(Failure::new(self.error_code as i32, &code, "Decompression failed"))
            }
            BrotliResult::NeedsMoreInput if flush == FINISH && consumed + produced == 0 => Err(Failure::truncated()),
            result => Ok(Progress { consumed, produced, is_ended: matches!(result, BrotliResult::ResultSuccess) }),
        }
    }
}
