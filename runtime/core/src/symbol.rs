//! Symbols, private names, and the hidden keys under which the runtime keeps state on objects.

use std::fmt;

use ingot_abi::cells::{PRIVATE_NAME, Symbol};
use ingot_abi::{Gc, Header, ShapeId, Value};

use crate::string::{STATIC_FLAGS, StaticStr};
use crate::{Context, JsString, PropertyKey, ValueExt};

const ORDINARY: u32 = 0;
/// Made by `Symbol.for`.
const REGISTERED: u32 = 2;
const HIDDEN: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct JsSymbol(pub(crate) Gc<Symbol>);

impl JsSymbol {
    pub fn new(cx: &mut Context, description: Option<JsString>) -> Self {
        Self::of_kind(cx, description, ORDINARY)
    }

    /// A symbol for the registry of `Symbol.for`, which the caller keeps.
    pub fn new_registered(cx: &mut Context, key: JsString) -> Self {
        Self::of_kind(cx, Some(key), REGISTERED)
    }

    pub fn new_private_name(cx: &mut Context, description: JsString) -> Self {
        Self::of_kind(cx, Some(description), PRIVATE_NAME)
    }

    fn of_kind(cx: &mut Context, description: Option<JsString>, kind: u32) -> Self {
        // SAFETY: the description is set before anything can read it.
        let symbol = unsafe { cx.allocate::<Symbol>(ShapeId::SYMBOL, 0, 0) };
        symbol.set_description(description.map_or(Value::UNDEFINED, Value::from));
        symbol.set_kind(kind);
        symbol.set_state(cx.next_identity_hash());
        Self(symbol)
    }

    pub fn description(self) -> Option<JsString> {
        self.0.description().as_string()
    }

    pub fn is_registered(self) -> bool {
        self.0.kind() == REGISTERED
    }

    /// Whether this is a `#name` or a hidden key: never inherited, trapped or listed.
    #[inline(always)]
    pub fn is_private(self) -> bool {
        matches!(self.0.kind(), PRIVATE_NAME | HIDDEN)
    }

    #[inline(always)]
    pub fn hash(self) -> u32 {
        match self.0.state() {
            // Only static symbols have none, and they never move.
            0 => (self.0.address() as u32 >> 3).wrapping_mul(0x9E37_79B9),
            hash => hash,
        }
    }
}

/// `SymbolDescriptiveString`, or the name of a private name.
impl fmt::Display for JsSymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self.description().unwrap_or_else(JsString::empty);
        if self.is_private() { description.fmt(f) } else { write!(f, "Symbol({description})") }
    }
}

impl From<JsSymbol> for Value {
    #[inline(always)]
    fn from(symbol: JsSymbol) -> Self {
        symbol.0.into()
    }
}

/// A symbol that is data of the executable. Declare one as a `static`.
#[repr(C)]
pub struct StaticSymbol {
    header: Header,
    description: &'static StaticStr<32>,
    kind: u32,
    state: u32,
}

const _: () = assert!(size_of::<StaticSymbol>() == size_of::<Symbol>());
const _: () = assert!(std::mem::offset_of!(StaticSymbol, description) == Symbol::DESCRIPTION.offset);
const _: () = assert!(std::mem::offset_of!(StaticSymbol, kind) == Symbol::KIND.offset);

// SAFETY: a static symbol is never written.
unsafe impl Sync for StaticSymbol {}

static HIDDEN_DESCRIPTION: StaticStr<32> = StaticStr::new(b"<hidden>");

impl StaticSymbol {
    /// A key that programs cannot see or name. Use it with [`JsObject::get_hidden`](crate::JsObject::get_hidden).
    pub const fn hidden() -> Self {
        Self::new(&HIDDEN_DESCRIPTION, HIDDEN)
    }

    const fn new(description: &'static StaticStr<32>, kind: u32) -> Self {
        Self { header: Header::new(ShapeId::SYMBOL, STATIC_FLAGS), description, kind, state: 0 }
    }

    #[inline(always)]
    pub fn get(&'static self) -> JsSymbol {
        // SAFETY: this has the layout of a `Symbol`, and lives for ever.
        JsSymbol(unsafe { Gc::from_address(std::ptr::from_ref(self) as usize) })
    }

    #[inline(always)]
    pub fn key(&'static self) -> PropertyKey {
        self.get().into()
    }
}

macro_rules! well_known {
    ($($name:ident = $text:literal),* $(,)?) => {
        /// The well-known symbols, under their names in the language. `key!(Symbol.iterator)` is short for one.
        #[expect(non_upper_case_globals)]
        pub mod well_known {
            use super::{ORDINARY, StaticStr, StaticSymbol};

            $(pub static $name: StaticSymbol = {
                static DESCRIPTION: StaticStr<32> = StaticStr::new(concat!("Symbol.", $text).as_bytes());
                StaticSymbol::new(&DESCRIPTION, ORDINARY)
            };)*

            pub fn by_name(name: &str) -> Option<&'static StaticSymbol> {
                match name {
                    $($text => Some(&$name),)*
                    _ => None,
                }
            }
        }
    };
}
well_known! {
    asyncDispose = "asyncDispose",
    asyncIterator = "asyncIterator",
    dispose = "dispose",
    hasInstance = "hasInstance",
    homeObject = "homeObject",
    isConcatSpreadable = "isConcatSpreadable",
    iterator = "iterator",
    r#match = "match",
    matchAll = "matchAll",
    replace = "replace",
    search = "search",
    species = "species",
    split = "split",
    toPrimitive = "toPrimitive",
    toStringTag = "toStringTag",
    unscopables = "unscopables",
}
