//! A whole program in ops, with the tables that its functions refer to.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use cranelift_entity::{PrimaryMap, entity_impl};
use foldhash::HashMap;

use super::{Function, FunctionId, PrivateId, SlotId, StringId, handles};

handles! {
    SourceId = "source";
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The first is `main`, which has no captures and is called once.
    pub functions: PrimaryMap<FunctionId, Function>,
    pub strings: Strings,
    /// The description of each, `#` included.
    pub private_names: PrimaryMap<PrivateId, StringId>,
    pub slots: PrimaryMap<SlotId, Slot>,
    pub sources: PrimaryMap<SourceId, Source>,
    /// Whether the program can name a global that it does not spell out, as through `eval` or `globalThis[name]`.
    pub reflects_on_globals: bool,
    pub expose_home_object: bool,
    /// The symbols of the optional parts of the runtime that the program can reach.
    pub parts: Vec<&'static str>,
}

impl Program {
    /// Whether a function is part of a package or of ingot's library, rather than of the project.
    pub fn is_dependency(&self, function: FunctionId) -> bool {
        let source = &self.sources[self.functions[function].source];
        source.is_library || source.name.contains("node_modules/")
    }

    pub const MAIN: FunctionId = FunctionId(0);
}

/// A binding of a scope that is entered at most once. It starts as the hole.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: StringId,
    /// Whether exactly one `StoreSlot` writes it, at most once, and nothing else does.
    pub constant: bool,
    /// Whether the runtime or `eval` code can read or write it by its index.
    pub exposed: bool,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The path as a user would write it, without the builder's directories.
    pub name: String,
    pub text: Arc<str>,
    /// Whether it is a file of ingot's own library, whose text stays out of the executable.
    pub is_library: bool,
    line_starts: OnceLock<Vec<u32>>,
}

/// A place in a source, counted from one. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    pub fn new(name: String, text: Arc<str>) -> Self {
        Self { name, text, is_library: false, line_starts: OnceLock::new() }
    }

    pub fn position(&self, offset: u32) -> Position {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let before = self.text.get(starts[line - 1] as usize..offset as usize).unwrap_or_default();
        Position { line, column: before.chars().count() + 1 }
    }
}

/// The distinct string constants of a program, in UTF-16.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    units: PrimaryMap<StringId, Arc<[u16]>>,
    ids: HashMap<Arc<[u16]>, StringId>,
}

impl Strings {
    pub fn intern_units(&mut self, units: &[u16]) -> StringId {
        if let Some(&id) = self.ids.get(units) {
            return id;
        }
        let units: Arc<[u16]> = units.into();
        let id = self.units.push(units.clone());
        self.ids.insert(units, id);
        id
    }

    pub fn intern(&mut self, text: &str) -> StringId {
        self.intern_units(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn find(&self, text: &str) -> Option<StringId> {
        self.ids.get(text.encode_utf16().collect::<Vec<_>>().as_slice()).copied()
    }

    /// The string for a reader, with lone surrogates replaced.
    pub fn lossy(&self, id: StringId) -> String {
        String::from_utf16_lossy(&self[id])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (StringId, &[u16])> {
        self.units.iter().map(|(id, units)| (id, &**units))
    }
}

impl Index<StringId> for Strings {
    type Output = [u16];

    fn index(&self, id: StringId) -> &[u16] {
        &self.units[id]
    }
}
