//! The heap verifier.
//!
//! It checks that each cell has a format and the flags of its space, that each traced word and each
//! root is a number, an immediate or the start of a cell, that the write barrier has seen each
//! pointer from an old cell to a young one, and that no word which is declared raw points at a cell.

use std::fmt;

use foldhash::HashMap;
use ingot_abi::layout::Field;
use ingot_abi::value::NOT_POINTER_MASK;
use ingot_abi::{Header, ShapeId};

use super::{kind_name, member_name, members};
use crate::cell::{self, WORD};
use crate::embedder::{Collection, Embedder, Tracer, Visitor};
use crate::format::Formats;
use crate::roots;
use crate::space::Spaces;
use crate::space::memory::PAGE;

/// The first thing that the verifier found wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

pub(crate) fn verify(spaces: &Spaces, formats: &Formats, embedder: &dyn Embedder) -> Result<(), VerifyError> {
    let mut verifier = Verifier { spaces, formats, young: Vec::new(), bad_root: None };
    for address in spaces.young.regions().into_iter().flat_map(|region| region.cells(formats)) {
        verifier.check_header(address)?;
        verifier.young.push(address);
    }
    verifier.young.sort_unstable();

    let mut members_by_shape: HashMap<ShapeId, Vec<Field>> = HashMap::default();
    for address in verifier.young.iter().copied().chain(spaces.large.cells()).chain(spaces.blocks.cells()) {
        let shape = verifier.check_header(address)?;
        verifier.check_cell(address, members_by_shape.entry(shape).or_insert_with(|| members(formats, shape)))?;
    }

    let mut tracer = Tracer { visitor: &mut verifier, collection: Collection::Major };
    roots::trace(&mut tracer);
    embedder.trace_roots(&mut tracer);
    verifier.bad_root.map_or(Ok(()), Err)
}

struct Verifier<'a> {
    spaces: &'a Spaces,
    formats: &'a Formats,
    /// The cells of the young spaces, in order of address.
    young: Vec<usize>,
    bad_root: Option<VerifyError>,
}

impl Verifier<'_> {
    fn check_header(&self, address: usize) -> Result<ShapeId, VerifyError> {
        // SAFETY: the spaces name only addresses within their memory.
        let header = unsafe { cell::header(address) };
        let problem = if self.formats.find(header.shape()).is_none() {
            "has a shape without a format"
        } else if header.has(Header::STATIC) {
            "is in the heap, but is flagged as static"
        } else if !header.has(Header::OLD) && header.shape() != cell::FILLER && self.needs_old_flag(address) {
            "has lost the flag of an old cell"
        } else {
            return Ok(header.shape());
        };
        Err(VerifyError(format!("the cell at {address:#x} with shape {} {problem}", header.shape().0)))
    }

    fn needs_old_flag(&self, address: usize) -> bool {
        // SAFETY: the spaces name only addresses within their memory.
        self.spaces.blocks.contains(address) || unsafe { cell::header(address) }.has(Header::BARRIER)
    }

    fn check_cell(&self, address: usize, members: &[Field]) -> Result<(), VerifyError> {
        let formats = self.formats;
        // SAFETY: the header has been checked.
        let (shape, size) = unsafe { (cell::header(address).shape(), formats.size_of(address)) };
        let error = |member: String, slot: usize, problem: &str| {
            // SAFETY: the slot lies in the cell.
            let (word, kind) = (unsafe { cell::load(slot) }, kind_name(formats, shape));
            VerifyError(format!(
                "{member} of the {kind} at {address:#x} with shape {} is {word:#x}, which {problem}",
                shape.0
            ))
        };
        for field in members.iter().filter(|field| field.size == WORD && field.offset.is_multiple_of(WORD)) {
            let slot = address + field.offset;
            self.check_member(address, slot, field.traced)
                .map_err(|problem| error(member_name(field), slot, problem))?;
        }
        let format = formats.get(shape);
        if format.has_traced_tail() {
            for (index, slot) in (address + format.size()..address + size).step_by(WORD).enumerate() {
                self.check_member(address, slot, true)
                    .map_err(|problem| error(format!("item {index}"), slot, problem))?;
            }
        }
        Ok(())
    }

    fn check_member(&self, holder: usize, slot: usize, traced: bool) -> Result<(), &'static str> {
        // SAFETY: the holder is a cell, and the slot lies in it.
        let (holder, word) = unsafe { (cell::header(holder), cell::load(slot)) };
        if !traced {
            return if self.is_cell(word as usize) { Err("points at a cell, but is declared raw") } else { Ok(()) };
        }
        let young =
            self.check_traced(word)?.is_some_and(|target| !target.has(Header::OLD) && target.shape() != cell::FILLER);
        if young && holder.has(Header::BARRIER) && !self.spaces.remembered.has_card_bit(slot) {
            return Err("is young, but was stored without the write barrier");
        }
        Ok(())
    }

    /// Returns the cell that a traced word points at.
    fn check_traced(&self, word: u64) -> Result<Option<&Header>, &'static str> {
        let address = word as usize;
        if word == 0 || word & NOT_POINTER_MASK != 0 {
            return Ok(None);
        }
        if word == cell::POISON {
            return Err("was never initialised, or was read from freed memory");
        }
        if address < PAGE || address >> 48 != 0 || !address.is_multiple_of(WORD) {
            return Err("is no value");
        }
        let spaces = self.spaces;
        // SAFETY: the header is read only where there is memory of the heap, or where a static cell should be.
        let header = || unsafe { cell::header(address) };
        if !spaces.range().contains(&address) {
            return if header().has(Header::STATIC) { Ok(None) } else { Err("points outside the heap") };
        }
        // A dead cell may still point at where a store began before it was trimmed.
        let may_be_trimmed = || spaces.blocks.contains(address) || spaces.large.cell_in_pages_of(address).is_some();
        if self.is_cell(address) || may_be_trimmed() && header().shape() == cell::FILLER {
            Ok(Some(header()))
        } else {
            Err("points at no cell")
        }
    }

    fn is_cell(&self, address: usize) -> bool {
        let spaces = self.spaces;
        if spaces.blocks.contains(address) {
            address.is_multiple_of(WORD) && spaces.blocks.is_start(address)
        } else if spaces.young.contains(address) {
            self.young.binary_search(&address).is_ok()
        } else {
            spaces.large.cell_in_pages_of(address) == Some(address)
        }
    }
}

impl Visitor for Verifier<'_> {
    unsafe fn visit_words(&mut self, first: *mut u64, count: usize) {
        for index in 0..count {
            // SAFETY: the caller vouches for the words.
            let word = unsafe { *first.add(index) };
            if let Err(problem) = self.check_traced(word) {
                self.bad_root.get_or_insert_with(|| VerifyError(format!("a root is {word:#x}, which {problem}")));
            }
        }
    }

    fn mark_shape(&mut self, _shape: ShapeId) {}
}
