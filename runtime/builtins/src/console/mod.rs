//! `console`.

pub mod instance;
mod table;

use std::cell::Cell;

use ingot_core::output::{self, write_stderr, write_stdout};
use ingot_core::prelude::*;

use crate::inspect::{self, Options, format};

/// Offered each text with its descriptor. Returns whether it has dealt with the text.
type Redirect = fn(&mut Context, i32, &str) -> JsResult<bool>;

const fn method(name: &'static str, function: ingot_core::function::NativeFn) -> Builtin {
    Builtin::native(NativeCode::new(name, 0, function)).enumerable()
}

pub static CONSOLE: Intrinsic = Intrinsic::object(METHODS);

static METHODS: &[Builtin] = &[
    method("log", log),
    method("info", log),
    method("debug", log),
    method("warn", warn),
    method("error", warn),
    method("dir", dir),
    method("time", time),
    method("timeEnd", |cx, _, args| report_time(cx, args.get(0), &[], "timeEnd")),
    method("timeLog", |cx, _, args| report_time(cx, args.get(0), args.from(1), "timeLog")),
    method("trace", |cx, _, args| print_after(cx, "Trace", &args)),
    method("assert", |cx, _, args| {
        if args.get(0).to_boolean() { Ok(Value::UNDEFINED) } else { print_after(cx, "Assertion failed", args.from(1)) }
    }),
    method("clear", clear),
    method("count", count),
    method("countReset", count_reset),
    method("group", group),
    method("groupEnd", |_, _, _| {
        INDENT.set(INDENT.get().saturating_sub(2));
        Ok(Value::UNDEFINED)
    }),
    method("table", table::table),
    method("dirxml", log),
    method("groupCollapsed", group),
    // These only speak to a debugger.
    method("profile", |_, _, _| Ok(Value::UNDEFINED)),
    method("profileEnd", |_, _, _| Ok(Value::UNDEFINED)),
    method("timeStamp", |_, _, _| Ok(Value::UNDEFINED)),
    Builtin::tag("console"),
];

static COUNTS: Intrinsic = Intrinsic::object(&[]).inherits_nothing();
/// The start of each timer, in milliseconds.
static TIMERS: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

thread_local! {
    static INDENT: Cell<usize> = const { Cell::new(0) };
    static REDIRECT: Cell<Option<Redirect>> = const { Cell::new(None) };
}

pub fn set_redirect(redirect: Redirect) {
    REDIRECT.set(Some(redirect));
}

fn print_line(mut line: String, descriptor: i32) -> JsResult {
    if INDENT.get() > 0 {
        let indent = " ".repeat(INDENT.get());
        line = indent.clone() + &line.replace('\n', &format!("\n{indent}"));
    }
    line.push('\n');
    if let Some(state) = instance::current() {
        let cx = Context::current();
        let arguments = [Value::smi(descriptor), JsString::new(cx, &line).into()];
        return instance::with(None, || state.invoke(cx, key!("write"), &arguments));
    }
    if !REDIRECT.get().map_or(Ok(false), |redirect| redirect(Context::current(), descriptor, &line))? {
        (if descriptor == 1 { write_stdout } else { write_stderr })(line.as_bytes());
    }
    Ok(Value::UNDEFINED)
}

/// The options for what goes to `descriptor`: with colours on a terminal, unless the environment says otherwise.
fn options_for(cx: &mut Context, descriptor: i32) -> JsResult<Options> {
    thread_local! {
        static COLORS: [bool; 2] = [1, 2].map(|descriptor| {
            let variable = |name| std::env::var_os(name);
            let refused = ["NO_COLOR", "NODE_DISABLE_COLORS"].into_iter().any(|name| variable(name).is_some());
            variable("FORCE_COLOR").map_or_else(
                || output::is_terminal(descriptor) && !refused && variable("TERM").is_none_or(|name| name != "dumb"),
                |level| ["", "1", "2", "3", "true"].iter().any(|&forced| level == forced),
            )
        });
    }
    if let Some(state) = instance::current() {
        let given = state.invoke(cx, key!("inspectOptions"), &[Value::smi(descriptor)])?;
        return Options::default().with_program_defaults(cx)?.updated_from(cx, given);
    }
    Options { colors: COLORS.with(|colors| colors[descriptor as usize - 1]), ..Options::default() }
        .with_program_defaults(cx)
}

fn format_for(cx: &mut Context, descriptor: i32, arguments: &[Value]) -> JsResult<String> {
    let options = options_for(cx, descriptor)?;
    format(cx, arguments, options)
}

fn log(cx: &mut Context, _: Value, args: Args) -> JsResult {
    print_line(format_for(cx, 1, &args)?, 1)
}

fn warn(cx: &mut Context, _: Value, args: Args) -> JsResult {
    print_line(format_for(cx, 2, &args)?, 2)
}

/// Prints `heading` to standard error, with any arguments after a colon.
fn print_after(cx: &mut Context, heading: &str, arguments: &[Value]) -> JsResult {
    let separator = if arguments.is_empty() { "" } else { ": " };
    print_line(format!("{heading}{separator}{}", format_for(cx, 2, arguments)?), 2)
}

fn dir(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let options = Options { custom: false, ..options_for(cx, 1)? }.updated_from(cx, args.get(1))?;
    print_line(inspect::inspect(cx, args.get(0), options)?, 1)
}

fn clear(_: &mut Context, _: Value, _: Args) -> JsResult {
    if instance::current().is_none() && output::is_terminal(1) {
        write_stdout(b"\x1b[1;1H\x1b[0J");
    }
    Ok(Value::UNDEFINED)
}

fn group(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if !args.is_empty() {
        log(cx, this, args)?;
    }
    INDENT.set(INDENT.get() + 2);
    Ok(Value::UNDEFINED)
}

/// A table of the instance whose method is running, or else of the global console.
fn table_of(cx: &mut Context, name: PropertyKey, global: &'static Intrinsic) -> JsResult<JsObject> {
    match instance::current() {
        Some(state) => state.get(cx, name)?.to_object(cx),
        None => Ok(global.get(cx)),
    }
}

fn label(cx: &mut Context, value: Value) -> JsResult<PropertyKey> {
    let text = value.defined().map_or(Ok(string!("default")), |label| label.to_string(cx))?;
    Ok(PropertyKey::from_string(cx, text))
}

fn warning(text: std::fmt::Arguments) -> JsResult {
    write_stderr(format!("Warning: {text}\n").as_bytes());
    Ok(Value::UNDEFINED)
}

fn count(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (counts, label) = (table_of(cx, key!("counts"), &COUNTS)?, label(cx, args.get(0))?);
    let count = counts.peek(cx, label).and_then(Value::as_integer).unwrap_or(0) + 1;
    counts.put(cx, label, Value::integer(count), Attributes::DEFAULT);
    print_line(format!("{label}: {count}"), 1)
}

fn count_reset(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (counts, label) = (table_of(cx, key!("counts"), &COUNTS)?, label(cx, args.get(0))?);
    if counts.peek(cx, label).is_none() {
        return warning(format_args!("Count for '{label}' does not exist"));
    }
    counts.delete(cx, label).map(|_| Value::UNDEFINED)
}

fn milliseconds(cx: &Context) -> f64 {
    cx.process.started.elapsed().as_secs_f64() * 1000.0
}

fn time(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (timers, label) = (table_of(cx, key!("timers"), &TIMERS)?, label(cx, args.get(0))?);
    if timers.peek(cx, label).is_some() {
        return warning(format_args!("Label '{label}' already exists for console.time()"));
    }
    timers.put(cx, label, milliseconds(cx).into(), Attributes::DEFAULT);
    Ok(Value::UNDEFINED)
}

fn report_time(cx: &mut Context, name: Value, extra: &[Value], method: &str) -> JsResult {
    let (timers, label) = (table_of(cx, key!("timers"), &TIMERS)?, label(cx, name)?);
    let Some(start) = timers.peek(cx, label).and_then(Value::as_number) else {
        return warning(format_args!("No such label '{label}' for console.{method}()"));
    };
    if method == "timeEnd" {
        timers.delete(cx, label)?;
    }
    let heading = JsString::new(cx, &format!("{label}: {}", duration(milliseconds(cx) - start)));
    let arguments: List = [string!("%s").into(), heading.into()].into_iter().chain(extra.iter().copied()).collect();
    print_line(format_for(cx, 1, &arguments)?, 1)
}

fn duration(milliseconds: f64) -> String {
    let whole = (milliseconds + 0.5) as u64;
    let (hours, minutes, seconds, fraction) = (whole / 3_600_000, whole / 60_000 % 60, whole / 1000 % 60, whole % 1000);
    match whole {
        ..1000 => format!("{}ms", describe((((milliseconds * 1000.0 + 0.5) as u64) as f64 / 1000.0).into())),
        1000..60_000 => format!("{seconds}.{fraction:03}s"),
        60_000..3_600_000 => format!("{minutes}:{seconds:02}.{fraction:03} (m:ss.mmm)"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}.{fraction:03} (h:mm:ss.mmm)"),
    }
}
