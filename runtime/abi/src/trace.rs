//! The tables that turn return addresses into places in the source.
//!
//! Codegen writes them once the machine code exists, and the runtime reads them only when a program asks for a
//! stack. They are therefore made small rather than quick.

use crate::description::{FunctionInfo, Slice};
use crate::varint;

/// The symbol of the program's [`CodeMap`].
pub const CODE_MAP_SYMBOL: &str = "ingot.code_map";

/// All that a stack trace needs to know of a program.
#[repr(C)]
pub struct Traces {
    pub code: *const CodeMap,
    /// Every compiled function. A function's number is its index here.
    pub functions: Slice<FunctionInfo>,
    /// By the numbers of the functions.
    pub origins: Slice<Origin>,
    /// The UTF-8 that [`Origin::label`] refers to. Each label ends with a line feed.
    pub labels: Slice<u8>,
    pub files: Slice<SourceFile>,
    /// Sorted by function and resume point.
    pub awaits: Slice<AwaitSite>,
}

impl Traces {
    /// For a program without compiled code.
    pub const EMPTY: Self = Self {
        code: &CodeMap { code: Slice::EMPTY, runs: Slice::EMPTY, rows: Slice::EMPTY },
        functions: Slice::EMPTY,
        origins: Slice::EMPTY,
        labels: Slice::EMPTY,
        files: Slice::EMPTY,
        awaits: Slice::EMPTY,
    };
}

/// Where a function is written.
#[repr(C)]
pub struct Origin {
    /// An index of [`Traces::files`], or [`NO_FILE`] for a function that the compiler made.
    pub file: u32,
    /// Where its label starts in [`Traces::labels`]. The label is empty if the function goes by its name.
    pub label: u32,
    pub position: Position,
}

pub const NO_FILE: u32 = u32::MAX;

#[repr(C)]
pub struct SourceFile {
    /// In UTF-8, as a frame shows it.
    pub name: Slice<u8>,
    /// Empty if the executable has no source text.
    pub text: Slice<u8>,
}

/// A place in a source, counted from one. Columns count UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// An `await` of an async function.
#[repr(C)]
pub struct AwaitSite {
    pub function: u32,
    pub resume: u32,
    pub position: Position,
}

/// The places that the machine code stands for.
#[repr(C)]
pub struct CodeMap {
    /// All the compiled code of the program.
    pub code: Slice<u8>,
    /// Sorted by address.
    pub runs: Slice<Run>,
    /// What [`MapWriter`] has written.
    pub rows: Slice<u8>,
}

/// Rows that can be read without those before them. They end where the next run starts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Run {
    /// An offset into the code.
    pub address: u32,
    /// An offset into the rows.
    pub start: u32,
}

/// What one function, compiled or inlined, is doing at an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub function: u32,
    pub position: Position,
    /// Whether it is in a `new`.
    pub constructs: bool,
}

const ROWS_PER_RUN: usize = 24;

const CONSTRUCTS: u32 = 1;
const NEW_FUNCTION: u32 = 2;
const HAS_INNER: u32 = 4;
const FLAG_BITS: u32 = 3;

/// Encodes rows, as [`varint`]s.
///
/// A row is the distance from the row before, and then its steps, outermost first. A step is its column with the
/// flags, its function if that differs from the last step's, and the change of line. A zero stands for no steps.
#[derive(Default)]
pub struct MapWriter {
    pub runs: Vec<Run>,
    pub rows: Vec<u8>,
    count: usize,
    address: u32,
    last: Step,
}

impl MapWriter {
    /// Says what the code is doing from `address` on, which is no less than that of the row before.
    pub fn push(&mut self, address: u32, steps: &[Step]) {
        if self.count.is_multiple_of(ROWS_PER_RUN) {
            self.runs.push(Run { address, start: self.rows.len() as u32 });
            (self.address, self.last) = (address, Step::default());
        }
        self.count += 1;
        self.number(address - self.address);
        self.address = address;
        if steps.is_empty() {
            self.number(0);
        }
        for (index, step) in steps.iter().enumerate() {
            let is_new = step.function != self.last.function;
            let flags = [(CONSTRUCTS, step.constructs), (NEW_FUNCTION, is_new), (HAS_INNER, index + 1 < steps.len())];
            let flags: u32 = flags.into_iter().map(|(flag, is_set)| flag * u32::from(is_set)).sum();
            self.number(step.position.column.min(u32::MAX >> FLAG_BITS) << FLAG_BITS | flags);
            if is_new {
                self.number(step.function);
            }
            let change = step.position.line.wrapping_sub(self.last.position.line) as i32;
            self.number((change << 1 ^ change >> 31) as u32);
            self.last = *step;
        }
    }

    fn number(&mut self, number: u32) {
        varint::write(&mut self.rows, number);
    }
}

/// The steps at the offset `address` of the code, outermost first.
pub fn steps_at(runs: &[Run], rows: &[u8], address: u32) -> Vec<Step> {
    let (before, after) = runs.split_at(runs.partition_point(|run| run.address <= address));
    let mut steps = Vec::new();
    let Some(run) = before.last() else { return steps };
    let mut bytes = &rows[run.start as usize..after.first().map_or(rows.len(), |next| next.start as usize)];
    let mut number = || varint::read(|| bytes.split_off_first().copied());
    let (mut reached, mut step) = (run.address, Step::default());
    while let Some(distance) = number().filter(|distance| reached + distance <= address) {
        reached += distance;
        steps.clear();
        while let Some(head) = number().filter(|&head| head != 0) {
            if head & NEW_FUNCTION != 0 {
                step.function = number().unwrap_or_default();
            }
            let change = number().unwrap_or_default();
            let line = step.position.line.wrapping_add(change >> 1 ^ (change & 1).wrapping_neg());
            (step.position, step.constructs) = (Position { line, column: head >> FLAG_BITS }, head & CONSTRUCTS != 0);
            steps.push(step);
            if head & HAS_INNER == 0 {
                break;
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_address_reads_as_the_row_that_covers_it() {
        let row = |index: u32| -> Vec<Step> {
            let step = |depth: u32| Step {
                function: (index / 5 + depth) % 300,
                position: Position { line: (index * 7919 + depth) % 100_000 + 1, column: index * index + 1 },
                constructs: index.is_multiple_of(3),
            };
            (0..index % 4).map(step).collect()
        };
        let mut writer = MapWriter::default();
        (0..1000).for_each(|index| writer.push(10 + index * 200, &row(index)));
        assert_eq!(steps_at(&writer.runs, &writer.rows, 9), []);
        for (index, within) in (0..1000).flat_map(|index| [(index, 0), (index, 199)]) {
            assert_eq!(steps_at(&writer.runs, &writer.rows, 10 + index * 200 + within), row(index));
        }
    }
}
