//! The map from machine code to the source, which stack traces use: read from each object's line table, and written as
//! [`ingot_abi::trace`] describes.

use gimli::{DebugLine, DebugLineOffset, LittleEndian};
use ingot_abi::trace::{MapWriter, Step};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};

use crate::Error;
use crate::locations::{HIDDEN, Sites};
use crate::plan::Plan;
use crate::target::llvm_error;

pub const SECTION: &str = ".text";

/// From this offset of an object's code on, the code stands for this site.
#[derive(Clone, Copy)]
pub struct Row {
    address: u32,
    site: u32,
}

/// The rows of an object, in the order of their addresses. `for_debugger` says whether its lines are real ones.
pub fn read(object: &[u8], for_debugger: bool) -> Result<Vec<Row>, Error> {
    let file = ElfFile64::<Endianness>::parse(object).map_err(llvm_error)?;
    let text = file.section_by_name(SECTION).map(|text| text.index());
    debug_assert!(file.sections().all(|section| section.kind() != SectionKind::Text || Some(section.index()) == text));
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.section_index() == text);
    let mut rows: Vec<_> = functions.map(|function| Row { address: function.address() as u32, site: HIDDEN }).collect();
    if let Some(section) = file.section_by_name(".debug_line") {
        let mut table = section.data().map_err(llvm_error)?.to_vec();
        // Each sequence starts with an address that is left to the linker.
        for (offset, relocation) in section.relocations().filter(|(_, relocation)| relocation.size() == 64) {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
            let address =
                file.symbol_by_index(symbol).map_err(llvm_error)?.address().wrapping_add_signed(relocation.addend());
            table[offset as usize..][..8].copy_from_slice(&address.to_le_bytes());
        }
        let program = DebugLine::new(&table, LittleEndian).program(DebugLineOffset(0), 8, None, None);
        let mut lines = program.map_err(llvm_error)?.rows();
        while let Some((_, row)) = lines.next_row().map_err(llvm_error)? {
            // Code without a line makes no call that can throw.
            if let Some(line) = row.line().filter(|_| !row.end_sequence()) {
                let site = if for_debugger { row.discriminator() } else { line.get() - 1 };
                rows.push(Row { address: row.address() as u32, site: site as u32 });
            }
        }
    }
    rows.sort_by_key(|row| row.address);
    rows.dedup_by_key(|row| row.site);
    Ok(rows)
}

/// Adds the rows of an object whose code starts at `base`.
pub fn write(map: &mut MapWriter, plan: &Plan, base: u32, rows: &[Row], sites: &Sites) {
    let mut steps = Vec::new();
    for row in rows {
        steps.clear();
        steps.extend(sites.get(row.site).iter().filter_map(|&spot| {
            let (function, position) = (plan.number(spot.function)?, spot.position(&plan.unit.program));
            Some(Step { function, position, constructs: spot.constructs })
        }));
        map.push(base + row.address, &steps);
    }
}
