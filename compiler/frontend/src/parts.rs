//! The optional parts of the runtime. A program links those that it can reach, and the linker drops the rest.

use foldhash::HashSet;
use ingot_ir::ops::{Constant, Key, Op, Operand, Program};
use ingot_lowering::EVAL_MARKER;

/// A group of builtins that is linked as a whole.
pub struct Part {
    /// The symbol of the runtime's description of the part.
    pub symbol: &'static str,
    /// The globals that the part defines. It is linked if the program has one of them as a string
    /// constant, or can name globals at run time.
    pub globals: &'static [&'static str],
    /// Other string constants that need the part: methods that it adds to builtins outside it, and
    /// specifiers of built-in modules. One that starts with `%` is a directive of `console.log`, and
    /// counts wherever it occurs in a constant.
    pub names: &'static [&'static str],
}

/// The symbols of the parts that a program can reach.
pub fn reached_by(program: &Program) -> Vec<&'static str> {
    let has_directive = |name: &str| {
        let directive: Vec<_> = name.encode_utf16().collect();
        name.starts_with('%')
            && program.strings.iter().any(|(_, text)| text.windows(directive.len()).any(|at| at == directive))
    };
    let listed = listed_names(program);
    let is_mentioned =
        |name: &&str| program.strings.find(name).is_some() || listed.contains(*name) || has_directive(name);
    let mentions = |names: &[&str]| names.iter().any(is_mentioned);
    let evaluates = mentions(EVAL_PART.names);
    let reached = PARTS.iter().filter(|part| {
        let is_global = !part.globals.is_empty();
        // Evaluated code can name anything but a module.
        let is_evaluated = evaluates && (is_global || part.names.iter().any(|name| !name.contains(':')));
        is_evaluated || program.reflects_on_globals && is_global || mentions(part.names) || mentions(part.globals)
    });
    let mut symbols: Vec<_> = reached.map(|part| part.symbol).collect();
    let has_dates = symbols.contains(&"ingot_part_date") || symbols.contains(&"ingot_part_temporal");
    if has_dates && (evaluates || mentions(&["toLocaleString", "toLocaleDateString", "toLocaleTimeString"])) {
        symbols.push("ingot_part_locale_dates");
    }
    if symbols.contains(&"ingot_part_intl") {
        // A program that names no constructor must be finding them by reflection.
        let takes_all = evaluates || !mentions(&INTL_PARTS.map(|(name, _)| name));
        symbols.extend(INTL_PARTS.iter().filter(|(name, _)| takes_all || mentions(&[name])).map(|&(_, symbol)| symbol));
    }
    symbols
}

/// The words of constants such as that in `"trim normalize".split(" ")`.
fn listed_names(program: &Program) -> HashSet<String> {
    let split = program.strings.find("split").map(Key::Name);
    let ops = program.functions.values().flat_map(|function| function.blocks.values()).flat_map(|block| &block.ops);
    let mut names = HashSet::default();
    for op in ops {
        if let Op::GetProperty { object: Operand::Constant(Constant::String(list)), key, .. } = op.item
            && Some(key) == split
        {
            names.extend(program.strings.lossy(list).split(|c: char| !c.is_alphanumeric()).map(str::to_owned));
        }
    }
    names
}

/// The constructors of `Intl` and their parts, each of which has much data of its own.
const INTL_PARTS: [(&str, &str); 8] = [
    ("DateTimeFormat", "ingot_part_intl_date_time_format"),
    ("NumberFormat", "ingot_part_intl_number_format"),
    ("Collator", "ingot_part_intl_collator"),
    ("PluralRules", "ingot_part_intl_plural_rules"),
    ("RelativeTimeFormat", "ingot_part_intl_relative_time_format"),
    ("ListFormat", "ingot_part_intl_list_format"),
    ("Locale", "ingot_part_intl_locale"),
    ("Segmenter", "ingot_part_intl_segmenter"),
];

pub const EVAL_PART: Part =
    Part { symbol: "ingot_part_eval", globals: &[], names: &[EVAL_MARKER, "evalScript", "_compile", "node:vm"] };

pub const PARTS: &[Part] = &[
    EVAL_PART,
    Part {
        symbol: "ingot_part_bigint",
        globals: &["BigInt"],
        names: &[
            "BigInt64Array",
            "BigUint64Array",
            "DataView",
            "bigint",
            "readBigInt64LE",
            "readBigInt64BE",
            "readBigUInt64LE",
            "readBigUInt64BE",
        ],
    },
    Part {
        symbol: "ingot_part_buffers",
        globals: &[
            "ArrayBuffer",
            "SharedArrayBuffer",
            "DataView",
            "Atomics",
            "Int8Array",
            "Uint8Array",
            "Uint8ClampedArray",
            "Int16Array",
            "Uint16Array",
            "Int32Array",
            "Uint32Array",
            "Float16Array",
            "Float32Array",
            "Float64Array",
            "BigInt64Array",
            "BigUint64Array",
        ],
        names: &["TextEncoder", "Buffer", "ingot:buffer"],
    },
    Part { symbol: "ingot_part_node_buffer", globals: &["Buffer"], names: &["ingot:buffer"] },
    Part { symbol: "ingot_part_async_context", globals: &[], names: &["ingot:context"] },
    Part { symbol: "ingot_part_inspect", globals: &[], names: &["ingot:inspect"] },
    Part { symbol: "ingot_part_types", globals: &[], names: &["ingot:types"] },
    Part { symbol: "ingot_part_event_target", globals: &[], names: &["ingot:event-target"] },
    Part { symbol: "ingot_part_idna", globals: &[], names: &["ingot:idna"] },
    Part { symbol: "ingot_part_zlib", globals: &[], names: &["ingot:zlib"] },
    Part { symbol: "ingot_part_brotli", globals: &[], names: &["ingot:brotli"] },
    Part { symbol: "ingot_part_brotli_decoder", globals: &[], names: &["ingot:brotli-decoder"] },
    Part { symbol: "ingot_part_hash", globals: &[], names: &["ingot:hash"] },
    Part { symbol: "ingot_part_random", globals: &[], names: &["ingot:random"] },
    Part { symbol: "ingot_part_cipher", globals: &[], names: &["ingot:cipher"] },
    Part { symbol: "ingot_part_keys", globals: &[], names: &["ingot:keys"] },
    Part { symbol: "ingot_part_weak", globals: &["WeakMap", "WeakSet", "WeakRef", "FinalizationRegistry"], names: &[] },
    Part { symbol: "ingot_part_collation", globals: &[], names: &["localeCompare"] },
    Part { symbol: "ingot_part_collections", globals: &["Map", "Set"], names: &[] },
    Part { symbol: "ingot_part_console", globals: &[], names: &["ingot:console"] },
    Part { symbol: "ingot_part_commonjs", globals: &[], names: &["ingot:commonjs"] },
    Part { symbol: "ingot_part_from_async", globals: &[], names: &["fromAsync"] },
    Part { symbol: "ingot_part_internals", globals: &[], names: &["ingot:internals"] },
    Part { symbol: "ingot_part_library", globals: &[], names: &["ingot:library"] },
    Part { symbol: "ingot_part_process", globals: &["process"], names: &["node:process"] },
    Part {
        symbol: "ingot_part_process_system",
        globals: &[],
        names: &[
            "title",
            "version",
            "versions",
            "release",
            "features",
            "config",
            "argv0",
            "ppid",
            "debugPort",
            "memoryUsage",
            "constrainedMemory",
            "availableMemory",
            "cpuUsage",
            "threadCpuUsage",
            "resourceUsage",
            "kill",
            "abort",
            "reallyExit",
            "umask",
            "chdir",
            "getuid",
            "geteuid",
            "getgid",
            "getegid",
            "getgroups",
            "setuid",
            "seteuid",
            "setgid",
            "setegid",
            "setgroups",
            "sourceMapsEnabled",
            "setSourceMapsEnabled",
        ],
    },
    Part { symbol: "ingot_part_errno", globals: &[], names: &["ingot:errno"] },
    Part { symbol: "ingot_part_fs", globals: &[], names: &["ingot:fs"] },
    Part { symbol: "ingot_part_http", globals: &[], names: &["ingot:http"] },
    Part { symbol: "ingot_part_net", globals: &[], names: &["ingot:net"] },
    Part { symbol: "ingot_part_os", globals: &[], names: &["node:os"] },
    Part { symbol: "ingot_part_signals", globals: &[], names: &["ingot:signals"] },
    Part { symbol: "ingot_part_spawn", globals: &[], names: &["ingot:spawn"] },
    Part { symbol: "ingot_part_tls", globals: &[], names: &["ingot:tls"] },
    Part { symbol: "ingot_part_tty", globals: &[], names: &["ingot:tty"] },
    Part { symbol: "ingot_part_promise", globals: &["Promise"], names: &[] },
    Part { symbol: "ingot_part_proxy", globals: &["Proxy"], names: &[] },
    Part { symbol: "ingot_part_reflect", globals: &["Reflect"], names: &[] },
    Part {
        symbol: "ingot_part_timers",
        globals: &[
            "setTimeout",
            "setInterval",
            "setImmediate",
            "clearTimeout",
            "clearInterval",
            "clearImmediate",
            "queueMicrotask",
        ],
        names: &[],
    },
    Part { symbol: "ingot_part_date", globals: &["Date"], names: &[] },
    Part { symbol: "ingot_part_disposable", globals: &["DisposableStack", "AsyncDisposableStack"], names: &[] },
    Part {
        symbol: "ingot_part_iterator",
        globals: &["Iterator"],
        names: &[
            "chunks", "drop", "every", "filter", "find", "flatMap", "forEach", "includes", "map", "reduce", "some",
            "take", "toArray", "windows",
        ],
    },
    Part { symbol: "ingot_part_intl", globals: &["Intl"], names: &[] },
    Part { symbol: "ingot_part_locale_numbers", globals: &[], names: &["toLocaleString"] },
    Part { symbol: "ingot_part_json", globals: &["JSON"], names: &["%j"] },
    Part { symbol: "ingot_part_math", globals: &["Math"], names: &[] },
    Part { symbol: "ingot_part_normalize", globals: &[], names: &["normalize"] },
    Part { symbol: "ingot_part_path", globals: &[], names: &["ingot:path"] },
    Part { symbol: "ingot_part_timeline", globals: &[], names: &["ingot:timeline"] },
    Part { symbol: "ingot_part_temporal", globals: &["Temporal"], names: &["toTemporalInstant"] },
    Part { symbol: "ingot_part_regexp", globals: &["RegExp"], names: &["match", "matchAll", "search"] },
    Part { symbol: "ingot_part_base64", globals: &["atob", "btoa"], names: &[] },
    Part { symbol: "ingot_part_clone", globals: &["structuredClone"], names: &[] },
    Part { symbol: "ingot_part_dom_exception", globals: &["DOMException"], names: &[] },
    Part {
        symbol: "ingot_part_events",
        globals: &["Event", "CustomEvent", "EventTarget", "AbortController", "AbortSignal"],
        names: &[],
    },
    Part { symbol: "ingot_part_performance", globals: &["performance"], names: &[] },
    Part { symbol: "ingot_part_text_decoder", globals: &["TextDecoder"], names: &[] },
    Part { symbol: "ingot_part_text_encoder", globals: &["TextEncoder"], names: &[] },
    Part { symbol: "ingot_part_url", globals: &["URL", "URLSearchParams"], names: &[] },
];
