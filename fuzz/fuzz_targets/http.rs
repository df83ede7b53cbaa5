//! The HTTP parser finds the same messages in any bytes, however they are cut into reads.

#![no_main]

#[path = "../../runtime/node/src/http/parser.rs"]
#[allow(dead_code, reason = "the natives that use the rest are not here")]
mod parser;

use parser::{Event, Expected, Parser};

const MAX_HEAD: usize = 200;

/// Where each head and message ends, and each byte of a body, up to any failure.
fn framing(input: &[u8], expected: Expected, size: usize) -> Vec<(char, usize)> {
    let (mut parser, mut marks, mut offset) = (Parser::new(MAX_HEAD), Vec::new(), 0);
    for mut piece in input.chunks(size) {
        let mut idle_steps = 0;
        while !piece.is_empty() {
            let used = parser.step(piece, expected, |used, event| {
                match event {
                    Event::NeedMore => {}
                    Event::Head { .. } => marks.push(('h', offset + used)),
                    Event::Body { .. } => marks.extend((offset..offset + used).map(|at| ('b', at))),
                    Event::End { .. } => marks.push(('e', offset + used)),
                    Event::Failed(_) => return None,
                }
                Some(used)
            });
            let Some(used) = used else { return marks };
            idle_steps = if used == 0 { idle_steps + 1 } else { 0 };
            assert!(idle_steps < 4, "the parser makes no progress");
            (piece, offset) = (&piece[used..], offset + used);
        }
    }
    marks
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, input @ ..] = data else { return };
    let expected = [Expected::Request, Expected::Response, Expected::BodilessResponse][usize::from(choice % 3)];
    assert_eq!(framing(input, expected, usize::MAX), framing(input, expected, usize::from(choice / 3) + 1));
});
