//! Compiled patterns, and the cache that lets a literal in a loop compile once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;

use ingot_core::SlowPath;
use ingot_core::abi::cells::Str;
use ingot_core::abi::program::NativePattern;
use ingot_core::heap::RootedVec;
use ingot_core::prelude::*;
use ingot_regex::tree::GroupName;
use ingot_regex::{Flags, NativeCode, Regex, Text, Width, unicode_properties};

/// The cache starts afresh when it holds this many patterns.
const CACHE_CAPACITY: usize = 1024;
const RECENT_SLOTS: usize = 256;
/// A rough size of a compiled pattern outside the heap.
const EXTERNAL_BYTES: usize = 2048;

cell_type! {
    /// A source with its flags, compiled. It never changes, and any number of `RegExp` objects share it.
    pub struct Pattern {
        text: Gc<Str>,
        flags_text: Gc<Str>,
        /// The model of the `groups` objects, or `undefined` if no group has a name.
        groups: Value,
        /// From `Box::into_raw`. The finalizer frees it.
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
    /// Direct-mapped by the addresses of source and flags. Those of a literal never move.
    static RECENT: ManuallyDrop<RootedVec> = ManuallyDrop::new(std::iter::repeat_n(Value::UNDEFINED, RECENT_SLOTS).collect());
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

#[inline(always)]
fn recent_slot(source: Value, flags: Value) -> usize {
    ((source.bits() ^ flags.bits() << 7).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize % RECENT_SLOTS
}

/// Gives `regex` the machine code that the compiler has made for `source`, if any.
fn attach_code(cx: &Context, regex: &mut Regex, source: JsString) {
    // SAFETY: only the compiler makes a program.
    let all = unsafe { cx.program().patterns.get() };
    let source_of = |known: &NativePattern| JsString::from_cell(known.source);
    let from_length = &all[all.partition_point(|known| source_of(known).len() < source.len())..];
    let mut candidates = from_length.iter().take_while(|known| source_of(known).len() == source.len());
    let flags = regex.flags().of_pattern().bits();
    let Some(known) = candidates.find(|known| known.flags == flags && source_of(known) == source) else { return };
    for (width, code) in Width::ALL.into_iter().zip(known.code).filter(|(_, code)| !code.is_null()) {
        // SAFETY: the compiler has made this function of the same source and flags, for this width.
        unsafe { regex.set_native(width, std::mem::transmute::<*const (), NativeCode>(code)) };
    }
}

impl Pattern {
    /// The pattern that these very strings have lately made.
    #[inline(always)]
    pub fn recent(source: Value, flags: Value) -> Option<Gc<Self>> {
        let pattern = Self::from_value(RECENT.with(|recent| recent.at(recent_slot(source, flags))))?;
        (source == pattern.text().into() && flags == pattern.flags_text().into()).then_some(pattern)
    }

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
            RECENT.with(|recent| recent.set(recent_slot(source.into(), flags.into()), pattern.into()));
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
        let mut regex = Regex::new(text_of(source.units()), flags, Some(unicode_properties))
            .or_else(|error| cx.syntax_error(format_args!("Invalid regular expression: /{source}/{flags}: {error}")))?;
        attach_code(cx, &mut regex, source);
        let groups = if regex.names().is_empty() { Value::UNDEFINED } else { groups_model(cx, regex.names()).into() };
        let compiled = Box::into_raw(Box::new(regex));
        let pattern = Self::create(cx, source.cell(), flags_text.cell(), groups, compiled, flags.bits().into());
        cx.heap().add_external(EXTERNAL_BYTES);
        cx.heap().add_finalizer(pattern, |pattern| {
            Context::current().heap().remove_external(EXTERNAL_BYTES);
            // SAFETY: the cell owns the box, and is finalized once.
            drop(unsafe { Box::from_raw(pattern.compiled().cast_mut()) });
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

    /// The collector does not see this reference. The latest pattern to match is a root, until the program runs again.
    #[inline(always)]
    pub fn regex(&self) -> &Regex {
        // SAFETY: the cell owns the box.
        unsafe { &*self.compiled() }
    }
}
