//! `Temporal.Instant`.

use ingot_text::DateObject;

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Instant",
    1,
    construct,
    &PROTOTYPE,
    &[
        from!(Instant),
        compare!(Instant, cmp),
        function!("fromEpochMilliseconds", 1, |cx, args| from_milliseconds(cx, args.get(0))?),
        function!("fromEpochNanoseconds", 1, |cx, args| Instant::try_new(convert::epoch_nanoseconds(cx, args.get(0))?)),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    equals!(Instant),
    round!(Instant),
    method!("toString", 0, |cx, this: Instant, args| {
        let options = Options::new(cx, args.get(0))?;
        let precision = options.precision(cx)?;
        let zone = options.get(cx, key!("timeZone"))?;
        this.to_ixdtf_string(convert::optional(cx, zone, convert::time_zone)?, precision)
    }),
    method!("toZonedDateTimeISO", 1, |cx, this: Instant, args| this
        .to_zoned_date_time_iso(convert::time_zone(cx, args.get(0))?)),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, Instant::NAME)?;
    Instant::try_new(convert::epoch_nanoseconds(cx, args.get(0))?).or_throw(cx)?.instantiate(cx, new_target)
}

fn from_milliseconds(cx: &mut Context, value: Value) -> JsResult<Instant> {
    Instant::from_epoch_milliseconds(convert::integral(cx, value)? as i64).or_throw(cx)
}

/// `Date.prototype.toTemporalInstant`.
pub fn from_date(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let date = this.receiver::<DateObject>(cx, "Date.prototype.toTemporalInstant")?;
    from_milliseconds(cx, Value::number(date.time()))?.output(cx)
}

impl Convert for Instant {
    fn convert_with(cx: &mut Context, item: Value, _: Value) -> JsResult<Self> {
        match Record::of(item) {
            Some(Record::Instant(instant)) => Ok(instant),
            Some(Record::ZonedDateTime(zoned)) => Ok(zoned.to_instant()),
            _ => {
                let item = item.to_primitive(cx, Hint::String)?;
                Self::from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)
            }
        }
    }
}
