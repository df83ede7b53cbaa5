//! A whole program in ops, with the tables that its functions refer to.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use cranelift_entity::{PrimaryMap, entity_impl};
use foldhash::HashMap;
pub use ingot_abi::trace::Position;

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
    /// The files that the program can read, by their paths at run time.
    pub files: BTreeMap<String, Contents>,
}

#[derive(Clone, Debug)]
pub enum Contents {
    /// The text of a source, which the executable holds anyway. It is empty if that is stripped.
    Source(SourceId),
    Bytes(Arc<[u8]>),
}

impl Program {
    /// Whether a function is part of a package or of ingot's library, rather than of the project.
    pub fn is_dependency(&self, function: FunctionId) -> bool {
        let source = &self.sources[self.functions[function].source];
        source.is_library || source.name.contains("node_modules/")
    }

    pub const MAIN: FunctionId = FunctionId(0);

    /// What a function is called in a backtrace or a report.
    pub fn title(&self, id: FunctionId) -> String {
        let function = &self.functions[id];
        match (&function.label, self.strings.lossy(function.name)) {
            (Some(label), _) => label.to_string(),
            (None, name) if !name.is_empty() => name,
            (None, _) => if function.span.is_empty() { "<top level>" } else { "<anonymous>" }.to_owned(),
        }
    }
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
    /// What the code knows itself by when it runs: its `__filename`, or its `import.meta.url`.
    pub location: Option<String>,
    pub text: Arc<str>,
    /// Whether it is a file of ingot's own library, whose text stays out of the executable.
    pub is_library: bool,
    lines: OnceLock<Lines>,
}

/// What turns offsets into positions without reading the text.
#[derive(Clone, Debug)]
struct Lines {
    starts: Vec<u32>,
    /// The end of each character that is not ASCII, and by how much bytes outnumber code units up to there.
    wide: Vec<(u32, u32)>,
}

impl Lines {
    fn new(text: &str) -> Self {
        let (mut lines, mut excess) = (Self { starts: vec![0], wide: vec![(0, 0)] }, 0);
        for (start, character) in text.char_indices().filter(|&(_, character)| !matches!(character, ' '..='~')) {
            let end = start + character.len_utf8();
            if matches!(character, '\n' | '\u{2028}' | '\u{2029}')
                || (character == '\r' && !text[end..].starts_with('\n'))
            {
                lines.starts.push(end as u32);
            }
            if !character.is_ascii() {
                excess += (character.len_utf8() - character.len_utf16()) as u32;
                lines.wide.push((end as u32, excess));
            }
        }
        lines
    }

    fn units_before(&self, offset: u32) -> u32 {
        offset - self.wide[self.wide.partition_point(|&(end, _)| end <= offset) - 1].1
    }
}

impl Source {
    pub fn new(name: String, text: Arc<str>) -> Self {
        Self { name, location: None, text, is_library: false, lines: OnceLock::new() }
    }

    /// Whether someone has written it. The names of the texts that the compiler makes are in angle brackets.
    pub fn is_file(&self) -> bool {
        !self.name.starts_with('<')
    }

    pub fn position(&self, offset: u32) -> Position {
        let lines = self.lines.get_or_init(|| Lines::new(&self.text));
        let line = lines.starts.partition_point(|&start| start <= offset);
        let column = lines.units_before(offset) - lines.units_before(lines.starts[line - 1]) + 1;
        Position { line: line as u32, column }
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
