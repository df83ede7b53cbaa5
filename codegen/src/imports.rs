//! What a module of code refers to outside itself.
//!
//! Offsets into shared data, the ids in the symbols of functions and the ids of shapes all change when some other file
//! does. So a module calls each of these by a number of its own, in the order of first use, and `combine` puts the real
//! ones into its object.

use std::cell::RefCell;

use indexmap::IndexSet;

use crate::plan::Place;

const PREFIX: &str = "import.";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Import {
    Place(Place),
    /// The symbol of a function of the program, whether the module calls or defines it.
    Function(String),
    /// Eight bytes of constant data.
    Word(u64),
}

#[derive(Default)]
pub struct Imports(RefCell<IndexSet<Import, foldhash::fast::RandomState>>);

impl Imports {
    /// The name that the module has for `import`.
    pub fn name(&self, import: Import) -> String {
        format!("{PREFIX}{}", self.0.borrow_mut().insert_full(import).0)
    }

    pub fn take(&self) -> Vec<Import> {
        self.0.take().into_iter().collect()
    }
}

/// The number in the name of an import.
pub fn number_in(symbol: &str) -> Option<usize> {
    symbol.strip_prefix(PREFIX)?.parse().ok()
}
