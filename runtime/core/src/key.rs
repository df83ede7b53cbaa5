//! Property keys.

use std::fmt;

use ingot_abi::Value;

use crate::roots::LazyRoot;
use crate::string::Units;
use crate::{Context, JsString, JsSymbol, ValueExt, number};

/// An array index, a symbol, or an interned string that is no array index. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct PropertyKey(Value);

impl PropertyKey {
    /// The greatest array index.
    pub const MAX_INDEX: u32 = u32::MAX - 1;

    /// The key of an integer of any size up to 2^53.
    #[inline(always)]
    pub fn index(index: u64) -> Self {
        if index <= Self::MAX_INDEX.into() { Self(Value::integer(index as i64)) } else { Self::huge_index(index) }
    }

    #[cold]
    fn huge_index(index: u64) -> Self {
        Self::from_text(Context::current(), number::Digits::new().format(index as f64))
    }

    #[inline(always)]
    pub fn from_string(cx: &mut Context, string: JsString) -> Self {
        match parse_index(string.units()) {
            Some(index) => Self::index(index.into()),
            None => Self(string.intern(cx).into()),
        }
    }

    /// `None` if no property has this key.
    #[inline]
    pub(crate) fn existing(cx: &mut Context, string: JsString) -> Option<Self> {
        match parse_index(string.units()) {
            Some(index) => Some(Self::index(index.into())),
            None => string.interned(cx).map(|name| Self(name.into())),
        }
    }

    /// Allocates only if no such key exists yet.
    #[inline]
    pub fn from_units(cx: &mut Context, units: Units) -> Self {
        match parse_index(units) {
            Some(index) => Self::index(index.into()),
            None => Self(JsString::intern_units(cx, units).into()),
        }
    }

    pub fn from_text(cx: &mut Context, text: &str) -> Self {
        if text.is_ascii() {
            return Self::from_units(cx, Units::Latin1(text.as_bytes()));
        }
        let string = JsString::new(cx, text);
        Self::from_string(cx, string)
    }

    /// The key that [`PropertyKey::as_stored`] gave, or that the compiler emitted.
    #[inline(always)]
    pub fn from_stored(value: Value) -> Self {
        Self(value)
    }

    /// The key as it is stored, where an index is a number.
    #[inline(always)]
    pub fn as_stored(self) -> Value {
        self.0
    }

    /// The key as programs see it: a string or a symbol.
    #[inline]
    pub fn to_value(self, cx: &mut Context) -> Value {
        match self.0.as_number() {
            Some(index) => number::to_string(cx, index).into(),
            None => self.0,
        }
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_number().map(|index| index as u32)
    }

    /// The string, unless the key is an index or a symbol.
    #[inline(always)]
    pub fn as_name(self) -> Option<JsString> {
        self.0.as_string()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<JsSymbol> {
        self.0.as_symbol()
    }

    #[inline(always)]
    pub fn is_index(self) -> bool {
        self.0.is_number()
    }

    #[inline(always)]
    pub fn is_symbol(self) -> bool {
        self.as_symbol().is_some()
    }

    /// Whether this is a `#name` or a hidden key.
    #[inline(always)]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(JsSymbol::is_private)
    }

    /// A hash that survives collections.
    #[inline(always)]
    pub fn hash(self) -> u32 {
        match (self.as_name(), self.as_symbol()) {
            (Some(name), _) => name.hash(),
            (_, Some(symbol)) => symbol.hash(),
            _ => crate::table::hash_immediate(self.0),
        }
    }
}

/// The array index of which `text` is the canonical form.
#[inline(always)]
fn parse_index(text: Units) -> Option<u32> {
    let first = text.get(0)?.checked_sub(b'0'.into()).filter(|&digit| digit < 10)?;
    if text.len() > 10 || (first == 0 && text.len() > 1) {
        return None;
    }
    let index = text.iter().try_fold(0, |index: u64, unit| {
        let digit = unit.wrapping_sub(b'0'.into());
        (digit < 10).then(|| index * 10 + u64::from(digit))
    })?;
    u32::try_from(index).ok().filter(|&index| index <= PropertyKey::MAX_INDEX)
}

impl From<JsSymbol> for PropertyKey {
    #[inline(always)]
    fn from(symbol: JsSymbol) -> Self {
        Self(symbol.into())
    }
}

impl fmt::Display for PropertyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::describe(self.0).fmt(f)
    }
}

impl fmt::Debug for PropertyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A string that is interned when it is first used. See [`key!`](crate::key!) and [`string!`](crate::string!).
#[doc(hidden)]
pub struct LazyString {
    root: LazyRoot,
    text: &'static str,
}

impl LazyString {
    pub const fn new(text: &'static str) -> Self {
        Self { root: LazyRoot::new(), text }
    }

    pub const fn name(text: &'static str) -> Self {
        assert!(!matches!(text.as_bytes(), [b'0'..=b'9', ..]), "use `PropertyKey::index`");
        Self::new(text)
    }

    #[inline(always)]
    pub fn get(&self) -> JsString {
        let value = self.root.get(Context::current()).unwrap_or_else(|| self.intern());
        // SAFETY: only `intern` sets the root.
        JsString(unsafe { ingot_abi::Gc::from_address(value.bits() as usize) })
    }

    #[cold]
    fn intern(&self) -> Value {
        let cx = Context::current();
        let string = JsString::new(cx, self.text).intern(cx).into();
        self.root.set(cx, string);
        string
    }
}

/// The [`PropertyKey`] of a name, as in `key!("length")`, or of a well-known symbol, as in `key!(Symbol.iterator)`.
#[macro_export]
macro_rules! key {
    (Symbol.match) => {
        $crate::symbol::well_known::r#match.key()
    };
    (Symbol.$name:ident) => {
        $crate::symbol::well_known::$name.key()
    };
    ($text:literal) => {{
        static NAME: $crate::key::LazyString = $crate::key::LazyString::name($text);
        $crate::PropertyKey::from_stored(NAME.get().into())
    }};
}

/// The interned [`JsString`] of a literal.
#[macro_export]
macro_rules! string {
    ($text:literal) => {{
        static STRING: $crate::key::LazyString = $crate::key::LazyString::new($text);
        STRING.get()
    }};
}
