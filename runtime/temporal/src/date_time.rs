//! `Temporal.PlainDateTime`.

use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::partial::PartialDateTime;

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PlainDateTime",
    3,
    construct,
    &PROTOTYPE,
    &[from!(PlainDateTime), compare!(PlainDateTime, compare_iso)],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    calendar_id!(PlainDateTime),
    equals!(PlainDateTime),
    round!(PlainDateTime),
    with_calendar!(PlainDateTime),
    method!("with", 1, |cx, this: PlainDateTime, args| {
        let fields = Fields::changes(cx, args.get(0), this.calendar(), DATE | TIME)?;
        let overflow = options::overflow(cx, args.get(1))?;
        this.with(fields.date_time(cx, overflow)?, Some(overflow))
    }),
    method!("withPlainTime", 0, |cx, this: PlainDateTime, args| this.with_time(convert::optional(
        cx,
        args.get(0),
        PlainTime::convert
    )?)),
    method!("toString", 0, |cx, this: PlainDateTime, args| {
        let options = Options::new(cx, args.get(0))?;
        let calendar = options.calendar_name(cx)?;
        this.to_ixdtf_string(options.precision(cx)?, calendar)
    }),
    method!("toZonedDateTime", 1, |cx, this: PlainDateTime, args| {
        this.to_zoned_date_time(
            convert::time_zone(cx, args.get(0))?,
            Options::new(cx, args.get(1))?.disambiguation(cx)?,
        )
    }),
    method!("toPlainDate", 0, |cx, this: PlainDateTime, _| this.to_plain_date()),
    method!("toPlainTime", 0, |cx, this: PlainDateTime, _| this.to_plain_time()),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, PlainDateTime::NAME)?;
    let (year, month, day) = convert::iso_date(cx, args)?;
    let clock = Clock::from_arguments(cx, args, 3)?;
    let calendar = convert::calendar_identifier(cx, args.get(9))?;
    let date = PlainDate::try_new(year, month, day, calendar).or_throw(cx)?;
    let time = crate::time::from_clock(cx, clock, Overflow::Reject)?;
    date.to_plain_date_time(Some(time)).or_throw(cx)?.instantiate(cx, new_target)
}

impl Convert for PlainDateTime {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self> {
        let date_time = match Record::of(item) {
            Some(Record::PlainDateTime(date_time)) => Ok(date_time),
            Some(Record::PlainDate(date)) => date.to_plain_date_time(None),
            Some(Record::ZonedDateTime(zoned)) => Ok(zoned.to_plain_date_time()),
            _ if item.is_object() => {
                let fields = Fields::of(cx, item, DATE | TIME)?;
                let overflow = options::overflow(cx, options)?;
                let partial = PartialDateTime { fields: fields.date_time(cx, overflow)?, calendar: fields.calendar };
                return Self::from_partial(partial, Some(overflow)).or_throw(cx);
            }
            _ => Self::from_parsed(ParsedDateTime::from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)?),
        };
        options::overflow(cx, options)?;
        date_time.or_throw(cx)
    }
}
