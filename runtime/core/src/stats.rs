//! The counters that `INGOT_STATS` prints.

use std::fmt::Write;

use ingot_abi::description::FunctionInfo;
use ingot_abi::trace::Position;

use crate::{Context, trace};

/// Work that a builtin's fast path would have saved, or that one has done.
#[derive(Clone, Copy)]
pub enum SlowPath {
    /// A `RegExp` method looked up `exec`.
    RegExpExec,
    /// A pattern was not in the cache.
    RegExpCompilation,
    /// A text was searched by the interpreter of patterns.
    RegExpInterpreted,
    /// A text was searched by a pattern's machine code.
    RegExpNative,
    /// `JSON.parse` had no model for an object.
    JsonShape,
    /// A named read missed its site and the quick table.
    PropertyMiss,
    /// `instanceof` missed the quick table.
    InstanceWalk,
    /// An `arguments` object was made.
    Arguments,
    /// A sort made a call for each comparison: of a comparator that was not inlined, or to compare two strings.
    SortCall,
    /// A method of `DataView` or `Buffer` that reads or writes a number was called.
    BinaryCall,
    /// A method of arrays called its callback, and did not have it inlined.
    VisitCall,
    /// An operator copied BigInts to `dashu_int`.
    LargeBigInt,
    /// A call with a spread gathered its arguments in an array.
    ArgumentList,
    /// A computed key was looked up in the table of interned strings.
    KeyLookup,
    /// A buffer got its bytes from `calloc`.
    BufferAllocation,
    /// An operator on two BigInts was not done in a word.
    BigIntCall,
    /// A computed name missed the tables, or a builtin searched an object for a property that it may own.
    ComputedMiss,
    /// `delete` searched for its key.
    DeleteSearch,
    /// A call copied the elements that it spreads.
    SpreadCopy,
}

impl SlowPath {
    const NAMES: [&str; 19] = [
        "regexp_exec_lookups",
        "regexp_compilations",
        "regexp_interpreted",
        "regexp_native",
        "json_shape_lookups",
        "property_misses",
        "instance_walks",
        "arguments_objects",
        "sort_calls",
        "binary_calls",
        "visit_calls",
        "large_bigint_operations",
        "argument_lists",
        "key_lookups",
        "buffer_allocations",
        "bigint_calls",
        "computed_misses",
        "delete_searches",
        "spread_copies",
    ];

    #[inline]
    pub fn count(self, cx: &mut Context) {
        cx.counters.slow_paths[self as usize] += 1;
    }
}

#[derive(Default)]
pub(crate) struct Counters {
    pub memo_hits: u64,
    pub memo_installs: u64,
    guard_exits: u64,
    slow_paths: [u64; SlowPath::NAMES.len()],
    /// The exits by location, if `INGOT_STATS=exits` asks for them.
    pub exits: Option<Vec<(&'static FunctionInfo, Position, u64)>>,
}

impl Counters {
    pub fn count_exit(&mut self, function: &'static FunctionInfo, position: Position) {
        self.guard_exits += 1;
        let Some(exits) = &mut self.exits else { return };
        match exits.iter_mut().find(|&&mut (known, at, _)| at == position && std::ptr::eq(known, function)) {
            Some((.., count)) => *count += 1,
            None => exits.push((function, position, 1)),
        }
    }
}

/// One line of JSON.
pub(crate) fn report(cx: &Context) -> String {
    let Counters { memo_hits, memo_installs, guard_exits, slow_paths, exits } = &cx.counters;
    let mut line =
        format!("{{\"memo_hits\":{memo_hits},\"memo_installs\":{memo_installs},\"guard_exits\":{guard_exits}");
    for (name, count) in cx.heap.stats().fields().into_iter().chain(SlowPath::NAMES.into_iter().zip(*slow_paths)) {
        _ = write!(line, ",\"{name}\":{count}");
    }
    if let Some(exits) = exits {
        let quote = |place: String| place.replace('\\', "\\\\").replace('"', "\\\"");
        let count = |&(function, at, count): &_| format!("\"{}\":{count}", quote(trace::place(function, at)));
        let counts: Vec<_> = exits.iter().map(count).collect();
        _ = write!(line, ",\"exits\":{{{}}}", counts.join(","));
    }
    line + "}\n"
}
