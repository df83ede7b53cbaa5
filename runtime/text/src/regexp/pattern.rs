//! Compiled patterns, and the cache that lets a literal in a loop compile once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use ingot_core::SlowPath;
use ingot_core::abi::cells::Str;
use ingot_core::heap::RootedVec;
use ingot_core::prelude::*;
use ingot_regex::tree::GroupName;
use ingot_regex::{Flags, Regex, Text, unicode_properties};

/// The cache starts afresh when it holds this many patterns.
const CACHE_CAPACITY: usize = 1024;
/// A rough size of a compiled pattern outside the heap.
const EXTERNAL_BYTES: usize = 2048;

cell_type! {
    /// A source with its flags, compiled. It never changes, and any number of `RegExp` objects share it.
    pub struct Pattern {
        text: Gc<Str>,
        flags_text: Gc<Str>,
        /// The model of the `groups` objects, or `undefined` if no group has a name.
        groups: Value,
        /// From `Rc::into_raw`. The finalizer releases it.
        compiled: *const Regex,
        flag_bits: u64,
    }
}

#[derive(Default)]
struct Cache {
    /// From the hashes of source and flags to an index in `patterns`.
    indices: HashMap<(u32, u32), usize, foldhash::fast::FixedState>,
    patterns: RootedVec<Gc<Pattern>>,
}

thread_local! {
    static CACHE: ManuallyDrop<RefCell<Cache>> = ManuallyDrop::default();
}

#[inline]
pub fn text_of(units: Units<'_>) -> Text<'_> {
    match units {
        Units::Latin1(bytes) => Text::Latin1(bytes),
        Units::Utf16(units) => Text::Utf16(units),
    }
}

fn groups_model(cx: &mut Context, names: &[GroupName]) -> JsObject {
    let model = JsObject::with_capacity(cx, None, names.len() as u32);
    for group in names {
        let key = PropertyKey::from_text(cx, &group.name);
        model.put(cx, key, Value::UNDEFINED, Attributes::DEFAULT);
    }
    model
}

impl Pattern {
    /// Throws a `SyntaxError` if `source` or `flags` is invalid.
    pub fn get(cx: &mut Context, source: JsString, flags: JsString) -> JsResult<Gc<Self>> {
        let key = (source.hash(), flags.hash());
        let cached = CACHE.with(|cache| {
            let cache = cache.borrow();
            cache.indices.get(&key).map(|&index| cache.patterns.at(index))
        });
        if let Some(pattern) = cached
            && pattern.source() == source
            && JsString::from_cell(pattern.flags_text()) == flags
        {
            return Ok(pattern);
        }
        let pattern = Self::compile(cx, source, flags)?;
        CACHE.with(|cache| {
            let Cache { indices, patterns } = &mut *cache.borrow_mut();
            if patterns.len() == CACHE_CAPACITY {
                indices.clear();
                patterns.clear();
            }
            indices.insert(key, patterns.len());
            patterns.push(pattern);
        });
        Ok(pattern)
    }

    #[cold]
    fn compile(cx: &mut Context, source: JsString, flags_text: JsString) -> JsResult<Gc<Self>> {
        SlowPath::RegExpCompilation.count(cx);
        let Some(flags) = Flags::parse(flags_text.units().iter().map(u32::from)) else {
            return cx.syntax_error(format_args!("Invalid flags supplied to RegExp constructor '{flags_text}'"));
        };
        let regex = Regex::new(text_of(source.units()), flags, Some(unicode_properties))
            .or_else(|error| cx.syntax_error(format_args!("Invalid regular expression: /{source}/{flags}: {error}")))?;
        let groups = if regex.names().is_empty() { Value::UNDEFINED } else { groups_model(cx, regex.names()).into() };
        let compiled = Rc::into_raw(Rc::new(regex));
        let pattern = Self::create(cx, source.cell(), flags_text.cell(), groups, compiled, flags.bits().into());
        cx.heap().add_external(EXTERNAL_BYTES);
        cx.heap().add_finalizer(pattern, |pattern| {
            Context::current().heap().remove_external(EXTERNAL_BYTES);
            // SAFETY: the cell owns one count, and is finalized once.
            unsafe { Rc::decrement_strong_count(pattern.compiled()) }
        });
        Ok(pattern)
    }

    pub fn source(&self) -> JsString {
        JsString::from_cell(self.text())
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.flag_bits() as u8)
    }

    /// The value of the `flags` property.
    pub fn sorted_flags(&self, cx: &mut Context) -> JsString {
        let given = JsString::from_cell(self.flags_text());
        if given.units().iter().is_sorted() { given } else { JsString::new(cx, &self.flags().to_string()) }
    }

    /// A handle that stays valid even if this cell dies.
    #[inline]
    pub fn regex(&self) -> Rc<Regex> {
        // SAFETY: the cell owns one count, and the new one is for the handle.
        unsafe {
            Rc::increment_strong_count(self.compiled());
            Rc::from_raw(self.compiled())
        }
    }
}
