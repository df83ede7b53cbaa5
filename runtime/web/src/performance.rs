//! `performance`: the clock, and the timeline of marks and measures.

use ingot_core::prelude::*;

use crate::clock::{now, time_origin};
use crate::interface::{array, attribute, filtered, illegal_constructor, option, prototype, require, show, snapshot};
use crate::{clone, event_target, exception};

pub static INSTANCE: Intrinsic = Intrinsic::custom(
    |cx, prototype| {
        let performance = JsObject::with_prototype(cx, prototype);
        event_target::initialize(cx, performance);
        let entries = JsArray::new(cx);
        performance.set_hidden(cx, &TIMELINE, entries.into());
        performance
    },
    &[],
)
.inherits(&PROTOTYPE);

/// An array of the entries, in the order in which they were made.
static TIMELINE: StaticSymbol = StaticSymbol::hidden();

/// The library's function that is told of each new entry.
static OBSERVER: StaticSymbol = StaticSymbol::hidden();

/// `ingot:timeline`, for `node:perf_hooks`.
pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::object("Performance", &PERFORMANCE).enumerable(),
    Builtin::object("PerformanceEntry", &ENTRY).enumerable(),
    Builtin::object("PerformanceMark", &MARK).enumerable(),
    Builtin::object("PerformanceMeasure", &MEASURE).enumerable(),
    Builtin::method("observeEntries", 1, |cx, _, args| {
        INSTANCE.get(cx).set_hidden(cx, &OBSERVER, args.get(0));
        Ok(Value::UNDEFINED)
    })
    .enumerable(),
]);

static PERFORMANCE: Intrinsic = Intrinsic::constructor("Performance", 0, illegal_constructor, &PROTOTYPE, &[])
    .inherits(&event_target::EVENT_TARGET);

static PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show(cx, this, args, &["timeOrigin"]),
    &[
        Builtin::object("constructor", &PERFORMANCE),
        Builtin::method("clearMarks", 0, |cx, _, args| clear(cx, string!("mark"), args.get(0))).enumerable(),
        Builtin::method("clearMeasures", 0, |cx, _, args| clear(cx, string!("measure"), args.get(0))).enumerable(),
        Builtin::method("getEntries", 0, |cx, _, _| entries(cx, Value::UNDEFINED, Value::UNDEFINED)).enumerable(),
        Builtin::method("getEntriesByName", 1, |cx, _, args| {
            require(cx, args, &["name"])?;
            entries(cx, args.get(1), args.get(0))
        })
        .enumerable(),
        Builtin::method("getEntriesByType", 1, |cx, _, args| {
            require(cx, args, &["type"])?;
            entries(cx, args.get(0), Value::UNDEFINED)
        })
        .enumerable(),
        Builtin::method("mark", 1, mark).enumerable(),
        Builtin::method("measure", 1, measure).enumerable(),
        Builtin::method("now", 0, |cx, _, _| Ok(Value::number(now(cx)))).enumerable(),
        Builtin::getter("timeOrigin", |cx, _, _| Ok(Value::number(time_origin(cx)))).enumerable(),
        Builtin::method("toJSON", 0, |cx, this, _| snapshot(cx, this, &["timeOrigin"])).enumerable(),
        Builtin::tag("Performance"),
    ]
)
.inherits(&event_target::PROTOTYPE);

object_class! {
    struct Entry { name: Value, kind: Value, detail: Value, start: f64, duration: f64 } as Class::new("PerformanceEntry");
}

const ENTRY_ATTRIBUTES: &[&str] = &["name", "entryType", "startTime", "duration", "detail"];

static ENTRY: Intrinsic = Intrinsic::constructor("PerformanceEntry", 0, illegal_constructor, &ENTRY_PROTOTYPE, &[]);

static ENTRY_PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show(cx, this, args, ENTRY_ATTRIBUTES),
    &[
        Builtin::object("constructor", &ENTRY),
        attribute!("name", |_, this: Entry| this.name()),
        attribute!("entryType", |_, this: Entry| this.kind()),
        attribute!("startTime", |_, this: Entry| Value::number(this.start())),
        attribute!("duration", |_, this: Entry| Value::number(this.duration())),
        attribute!("detail", |_, this: Entry| this.detail()),
        Builtin::method("toJSON", 0, |cx, this, _| snapshot(cx, this, ENTRY_ATTRIBUTES)).enumerable(),
    ]
);

static MARK: Intrinsic = Intrinsic::constructor("PerformanceMark", 1, illegal_constructor, &MARK_PROTOTYPE, &[]);
static MARK_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::object("constructor", &MARK), Builtin::tag("PerformanceMark")])
        .inherits(&ENTRY_PROTOTYPE);
static MEASURE: Intrinsic =
    Intrinsic::constructor("PerformanceMeasure", 0, illegal_constructor, &MEASURE_PROTOTYPE, &[]);
static MEASURE_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::object("constructor", &MEASURE), Builtin::tag("PerformanceMeasure")])
        .inherits(&ENTRY_PROTOTYPE);

fn timeline(cx: &mut Context) -> JsArray {
    array(INSTANCE.get(cx).get_hidden(cx, &TIMELINE).expect("it is made with the object"))
}

fn entry(value: Value) -> Gc<Entry> {
    value.downcast().expect("the timeline holds entries")
}

/// Accepts the entries of this type and name. `undefined` stands for any.
fn matcher(cx: &mut Context, kind: Value, name: Value) -> JsResult<impl Fn(&Value) -> bool + use<>> {
    let mut wanted = |value: Value| value.defined().map(|value| value.to_string(cx)).transpose();
    let (kind, name) = (wanted(kind)?, wanted(name)?);
    let accepts = |wanted: Option<JsString>, actual: Value| wanted.is_none() || wanted == actual.as_string();
    Ok(move |&value: &Value| accepts(kind, entry(value).kind()) && accepts(name, entry(value).name()))
}

fn entries(cx: &mut Context, kind: Value, name: Value) -> JsResult {
    let matches = matcher(cx, kind, name)?;
    let found: List = timeline(cx).values().filter(matches).collect();
    let mut order: Vec<_> = (0..found.len()).collect();
    order.sort_by(|&a, &b| entry(found[a]).start().total_cmp(&entry(found[b]).start()));
    let sorted: List = order.into_iter().map(|index| found[index]).collect();
    Ok(JsArray::from_values(cx, &sorted).into())
}

fn clear(cx: &mut Context, kind: JsString, name: Value) -> JsResult {
    let (matches, all) = (matcher(cx, kind.into(), name)?, timeline(cx));
    let kept = filtered(cx, all, |entry| !matches(entry));
    INSTANCE.get(cx).set_hidden(cx, &TIMELINE, kept.into());
    Ok(Value::UNDEFINED)
}

/// Adds an entry with the `detail` of `options` to the timeline.
fn record(cx: &mut Context, entry: Gc<Entry>, options: Value) -> JsResult {
    if let Some(detail) = option(cx, options, key!("detail"))?.defined() {
        entry.set_detail(clone::deep_copy(cx, detail)?);
    }
    timeline(cx).push(cx, entry.into())?;
    if let Some(observer) = INSTANCE.get(cx).get_hidden(cx, &OBSERVER) {
        observer.call(cx, Value::UNDEFINED, &[entry.into()])?;
    }
    Ok(entry.into())
}

fn mark(cx: &mut Context, _: Value, args: Args) -> JsResult {
    require(cx, args, &["name"])?;
    let name = args.get(0).to_string(cx)?.into();
    let start = option(cx, args.get(1), key!("startTime"))?.defined().map_or(Ok(now(cx)), |time| time.to_number(cx))?;
    let prototype = MARK_PROTOTYPE.get(cx);
    let entry = Entry::create(cx, prototype, name, string!("mark").into(), Value::NULL, start, 0.0);
    record(cx, entry, args.get(1))
}

/// A number, or the time of the latest mark of that name.
fn time_of(cx: &mut Context, mark: Value) -> JsResult<Option<f64>> {
    if mark.is_undefined() || mark.as_number().is_some() {
        return Ok(mark.as_number());
    }
    let name = mark.to_string(cx)?;
    let matches = matcher(cx, string!("mark").into(), name.into())?;
    match timeline(cx).values().rfind(matches) {
        Some(found) => Ok(Some(entry(found).start())),
        None => exception::throw(cx, "SyntaxError", &format!("The \"{name}\" performance mark has not been set")),
    }
}

fn measure(cx: &mut Context, _: Value, args: Args) -> JsResult {
    require(cx, args, &["name"])?;
    let name = args.get(0).to_string(cx)?.into();
    let (options, start) =
        if args.get(1).is_object() { (args.get(1), Value::UNDEFINED) } else { (Value::UNDEFINED, args.get(1)) };
    let mut time = |key, default: Value| {
        let given = option(cx, options, key)?;
        time_of(cx, given.defined().unwrap_or(default))
    };
    let (start, end) = (time(key!("start"), start)?, time(key!("end"), args.get(2))?);
    let duration = time(key!("duration"), Value::UNDEFINED)?;
    let end = end.or(start.zip(duration).map(|(start, duration)| start + duration)).unwrap_or_else(|| now(cx));
    let start = start.or(duration.map(|duration| end - duration)).unwrap_or(0.0);
    let prototype = MEASURE_PROTOTYPE.get(cx);
    let entry = Entry::create(cx, prototype, name, string!("measure").into(), Value::NULL, start, end - start);
    record(cx, entry, options)
}
