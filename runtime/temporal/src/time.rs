//! `Temporal.PlainTime`.

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("PlainTime", 0, construct, &PROTOTYPE, &[from!(PlainTime), compare!(PlainTime, cmp)]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    equals!(PlainTime),
    round!(PlainTime),
    method!("with", 1, |cx, this: PlainTime, args| {
        let fields = Fields::changes(cx, args.get(0), &Calendar::ISO, TIME)?;
        let overflow = options::overflow(cx, args.get(1))?;
        this.with(fields.clock.regulate(cx, overflow)?, Some(overflow))
    }),
    method!("toString", 0, |cx, this: PlainTime, args| this
        .to_ixdtf_string(Options::new(cx, args.get(0))?.precision(cx)?)),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, PlainTime::NAME)?;
    let clock = Clock::from_arguments(cx, args, 0)?;
    from_clock(cx, clock, Overflow::Reject)?.instantiate(cx, new_target)
}

pub fn from_clock(cx: &mut Context, clock: Clock, overflow: Overflow) -> JsResult<PlainTime> {
    PlainTime::from_partial(clock.regulate(cx, overflow)?, Some(overflow)).or_throw(cx)
}

impl Convert for PlainTime {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self> {
        let time = match Record::of(item) {
            Some(Record::PlainTime(time)) => time,
            Some(Record::PlainDateTime(date_time)) => date_time.to_plain_time(),
            Some(Record::ZonedDateTime(zoned)) => zoned.to_plain_time(),
            _ if item.is_object() => {
                let clock = Fields::read(cx, item, &Calendar::ISO, TIME)?.clock;
                if clock.is_empty() {
                    return type_error(cx, "Must specify at least one time field.");
                }
                let overflow = options::overflow(cx, options)?;
                return from_clock(cx, clock, overflow);
            }
            _ => Self::from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)?,
        };
        options::overflow(cx, options)?;
        Ok(time)
    }
}
