//! The names of bindings that the source does not declare.

use swc_atoms::Atom;

pub const THIS: &str = "this";
pub const NEW_TARGET: &str = "new.target";
pub const ARGUMENTS: &str = "arguments";
/// The constructor whose parent `super(...)` calls.
pub const CONSTRUCTOR: &str = "%constructor";
pub const HOME: &str = "%home";
/// The function that initialises an instance's fields, where the constructor does not do so itself.
pub const FIELDS: &str = "%fields";
/// The object of a `with`, or the one that holds the variables that `eval` declares.
pub const OBJECT: &str = "%object";
/// What `export default` binds when it has no name.
pub const DEFAULT: &str = "*default*";

/// The private name that stands for all private methods of a class or of its instances.
pub fn brand(is_static: bool) -> Atom {
    if is_static { "%static-brand" } else { "%brand" }.into()
}

/// The setter of a private accessor.
pub fn setter(name: &str) -> Atom {
    format!("{name}%set").into()
}

/// The computed key of the class member at `index`.
pub fn key(index: usize) -> Atom {
    format!("%key{index}").into()
}
