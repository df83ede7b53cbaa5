//! Joins the objects of the pieces into one, as a relocatable link does, with their imports resolved and the code map added.

use std::mem::offset_of;

use foldhash::HashMap;
use ingot_abi::description::Slice;
use ingot_abi::trace::{CODE_MAP_SYMBOL, CodeMap, MapWriter};
use object::read::elf::{ElfFile64, ElfSection64};
use object::write::{self, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, Object, ObjectSection, ObjectSymbol, RelocationEncoding, RelocationFlags, RelocationKind,
    RelocationTarget, SectionFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf,
};

use crate::imports::{self, Import};
use crate::piece::Compiled;
use crate::plan::{Place, Plan};
use crate::target::llvm_error;
use crate::{Error, code_map};

/// What a symbol of a piece has become.
#[derive(Clone, Copy)]
enum Resolved {
    Address(SymbolId, i64),
    Word(u64),
}

struct Combiner<'a> {
    plan: &'a Plan<'a>,
    output: write::Object<'static>,
    text: SectionId,
    sections: HashMap<String, SectionId>,
    globals: HashMap<String, SymbolId>,
    map: MapWriter,
}

pub fn combine(plan: &Plan, pieces: Vec<Compiled>) -> Result<Vec<u8>, Error> {
    let mut output = write::Object::new(BinaryFormat::Elf, plan.target.architecture(), Endianness::Little);
    let text = output.section_id(StandardSection::Text);
    let sections = [(code_map::SECTION.to_owned(), text)].into_iter().collect();
    let mut combiner =
        Combiner { plan, output, text, sections, globals: HashMap::default(), map: MapWriter::default() };
    for piece in pieces {
        combiner.add(&piece)?;
    }
    combiner.add_code_map()?;
    combiner.output.write().map_err(llvm_error)
}

impl Combiner<'_> {
    fn add(&mut self, piece: &Compiled) -> Result<(), Error> {
        let file = ElfFile64::<Endianness>::parse(&*piece.object).map_err(llvm_error)?;
        let mut placed = HashMap::default();
        for section in file.sections() {
            let Some((id, base)) = self.add_section(&section)? else { continue };
            placed.insert(section.index(), (id, base));
            if id == self.text {
                code_map::write(&mut self.map, self.plan, base as u32, &piece.rows, &piece.sites);
            }
        }

        let mut symbols = vec![None; file.elf_symbol_table().len()];
        for symbol in file.symbols() {
            let name = symbol.name().map_err(llvm_error)?;
            let place = symbol.section_index().and_then(|index| placed.get(&index));
            let place = place.map(|&(section, base)| (section, base + symbol.address()));
            let definition = |(section, value)| (section, value, symbol.size(), symbol.kind());
            symbols[symbol.index().0] = match imports::number_in(name).map(|number| &piece.imports[number]) {
                Some(&Import::Word(word)) => Some(Resolved::Word(word)),
                Some(&Import::Place(Place(name, offset))) => {
                    Some(Resolved::Address(self.global(name, None), offset as i64))
                }
                Some(Import::Function(name)) => Some(Resolved::Address(self.global(name, place.map(definition)), 0)),
                None if symbol.is_global() => Some(Resolved::Address(self.global(name, place.map(definition)), 0)),
                None => place.map(|(section, value)| {
                    // Profilers show local functions, and disassemblers for AArch64 follow the symbols `$x` and `$d`.
                    if symbol.kind() == SymbolKind::Text || name.starts_with('$') {
                        let id = self.symbol(name, SymbolScope::Compilation);
                        self.define(id, definition((section, value)));
                    }
                    Resolved::Address(self.output.section_symbol(section), value as i64)
                }),
            };
        }

        for section in file.sections() {
            let Some(&(id, base)) = placed.get(&section.index()) else { continue };
            for (offset, relocation) in section.relocations() {
                let target =
                    if let RelocationTarget::Symbol(index) = relocation.target() { symbols[index.0] } else { None };
                let offset = base + offset;
                match target.ok_or_else(|| llvm_error("a relocation has no target"))? {
                    Resolved::Word(word) => self.write_word(id, offset, word),
                    Resolved::Address(symbol, addend) => {
                        let (addend, flags) = (addend + relocation.addend(), relocation.flags());
                        self.output
                            .add_relocation(id, write::Relocation { offset, symbol, addend, flags })
                            .map_err(llvm_error)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Appends a section to that of the same name, and tells where it starts, unless it is left out.
    fn add_section(&mut self, section: &ElfSection64<Endianness>) -> Result<Option<(SectionId, u64)>, Error> {
        let name = section.name().map_err(llvm_error)?;
        if section.kind() == SectionKind::Metadata || (name.starts_with(".debug") && !self.plan.options.debug_info) {
            return Ok(None);
        }
        let id = *self.sections.entry(name.to_owned()).or_insert_with(|| {
            let id = self.output.add_section(Vec::new(), name.into(), section.kind());
            if let SectionFlags::Elf { sh_flags } = section.flags() {
                // Addends into the joined section would confuse the linker's merging.
                let sh_flags = sh_flags & !u64::from(elf::SHF_MERGE | elf::SHF_STRINGS);
                self.output.section_mut(id).flags = SectionFlags::Elf { sh_flags };
            }
            id
        });
        let alignment = section.align().max(1);
        let base = if section.kind().is_bss() {
            self.output.append_section_bss(id, section.size(), alignment)
        } else {
            self.output.append_section_data(id, section.data().map_err(llvm_error)?, alignment)
        };
        Ok(Some((id, base)))
    }

    fn symbol(&mut self, name: &str, scope: SymbolScope) -> SymbolId {
        let (kind, section, flags) = (SymbolKind::Unknown, SymbolSection::Undefined, SymbolFlags::None);
        self.output.add_symbol(write::Symbol {
            name: name.into(),
            value: 0,
            size: 0,
            kind,
            scope,
            weak: false,
            section,
            flags,
        })
    }

    fn define(&mut self, id: SymbolId, (section, value, size, kind): Definition) {
        let symbol = self.output.symbol_mut(id);
        (symbol.section, symbol.value, symbol.size) = (SymbolSection::Section(section), value, size);
        symbol.kind = if kind == SymbolKind::Unknown { SymbolKind::Label } else { kind };
    }

    fn global(&mut self, name: &str, definition: Option<Definition>) -> SymbolId {
        let id = self.globals.get(name).copied().unwrap_or_else(|| {
            let id = self.symbol(name, SymbolScope::Dynamic);
            self.globals.insert(name.to_owned(), id);
            id
        });
        definition.into_iter().for_each(|definition| self.define(id, definition));
        id
    }

    fn write_word(&mut self, section: SectionId, offset: u64, word: u64) {
        self.output.section_mut(section).data_mut()[offset as usize..][..8].copy_from_slice(&word.to_le_bytes());
    }

    fn add_code_map(&mut self) -> Result<(), Error> {
        let section = self.output.add_section(Vec::new(), b".rodata.code_map".into(), SectionKind::ReadOnlyData);
        let header = self.output.append_section_data(section, &[0; size_of::<CodeMap>()], 8);
        self.global(CODE_MAP_SYMBOL, Some((section, header, size_of::<CodeMap>() as u64, SymbolKind::Data)));
        let MapWriter { runs, rows, .. } = std::mem::take(&mut self.map);
        let words: Vec<u8> = runs.iter().flat_map(|run| [run.address, run.start]).flat_map(u32::to_le_bytes).collect();
        let slices = [
            (offset_of!(CodeMap, code), self.text, 0, self.output.section(self.text).data().len()),
            (offset_of!(CodeMap, runs), section, self.output.append_section_data(section, &words, 4), runs.len()),
            (offset_of!(CodeMap, rows), section, self.output.append_section_data(section, &rows, 1), rows.len()),
        ];
        for (field, target, start, length) in slices {
            let at = |member: usize| header + (field + member) as u64;
            self.write_word(section, at(offset_of!(Slice<u8>, length)), length as u64);
            let (offset, symbol) = (at(offset_of!(Slice<u8>, start)), self.output.section_symbol(target));
            let flags = RelocationFlags::Generic {
                kind: RelocationKind::Absolute,
                encoding: RelocationEncoding::Generic,
                size: 64,
            };
            let relocation = write::Relocation { offset, symbol, addend: start as i64, flags };
            self.output.add_relocation(section, relocation).map_err(llvm_error)?;
        }
        Ok(())
    }
}

/// The section, the offset, the size and the kind of a symbol.
type Definition = (SectionId, u64, u64, SymbolKind);
