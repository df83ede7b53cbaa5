//! `Temporal.ZonedDateTime`.

use temporal_rs::TimeZone;
use temporal_rs::options::OffsetDisambiguation;
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "ZonedDateTime",
    2,
    construct,
    &PROTOTYPE,
    &[from!(ZonedDateTime), compare!(ZonedDateTime, compare_instant)],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    calendar_id!(ZonedDateTime),
    round!(ZonedDateTime),
    with_calendar!(ZonedDateTime),
    getter!("timeZoneId", |cx, this: ZonedDateTime| this.time_zone().identifier()),
    method!("equals", 1, |cx, this: ZonedDateTime, args| this.equals(&ZonedDateTime::convert(cx, args.get(0))?)),
    method!("with", 1, |cx, this: ZonedDateTime, args| {
        let fields = Fields::changes(cx, args.get(0), this.calendar(), DATE | TIME | OFFSET)?;
        let (disambiguation, offset, overflow) = options::zoned(cx, args.get(1))?;
        let offset = offset.unwrap_or(OffsetDisambiguation::Prefer);
        this.with(fields.zoned(cx, overflow)?.fields, Some(disambiguation), Some(offset), Some(overflow))
    }),
    method!("withPlainTime", 0, |cx, this: ZonedDateTime, args| this.with_plain_time(convert::optional(
        cx,
        args.get(0),
        PlainTime::convert
    )?)),
    method!("withTimeZone", 1, |cx, this: ZonedDateTime, args| this
        .with_timezone(convert::time_zone(cx, args.get(0))?)),
    method!("toString", 0, |cx, this: ZonedDateTime, args| {
        let options = Options::new(cx, args.get(0))?;
        let calendar = options.calendar_name(cx)?;
        let digits = options.digits(cx)?;
        let offset = options.choice(cx, key!("offset"))?.unwrap_or_default();
        let precision = options.text_rounding(cx, digits)?;
        let zone = options.choice(cx, key!("timeZoneName"))?.unwrap_or_default();
        this.to_ixdtf_string(offset, zone, calendar, precision)
    }),
    method!("getTimeZoneTransition", 1, |cx, this: ZonedDateTime, args| {
        let key = key!("direction");
        let direction = Options::required(cx, args.get(0), key)?.required_choice(cx, key)?;
        this.get_time_zone_transition(direction).or_throw(cx)?.map_or(Ok(Value::NULL), |next| next.output(cx))?
    }),
    method!("startOfDay", 0, |cx, this: ZonedDateTime, _| this.start_of_day()),
    method!("toInstant", 0, |cx, this: ZonedDateTime, _| this.to_instant()),
    method!("toPlainDate", 0, |cx, this: ZonedDateTime, _| this.to_plain_date()),
    method!("toPlainTime", 0, |cx, this: ZonedDateTime, _| this.to_plain_time()),
    method!("toPlainDateTime", 0, |cx, this: ZonedDateTime, _| this.to_plain_date_time()),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, ZonedDateTime::NAME)?;
    let instant = Instant::try_new(convert::epoch_nanoseconds(cx, args.get(0))?).or_throw(cx)?;
    let zone = TimeZone::try_from_identifier_str(&convert::text(cx, args.get(1))?).or_throw(cx)?;
    let calendar = convert::calendar_identifier(cx, args.get(2))?;
    ZonedDateTime::try_new_from_instant(instant, zone, calendar).or_throw(cx)?.instantiate(cx, new_target)
}

impl Convert for ZonedDateTime {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self> {
        if let Some(zoned) = Self::of(item) {
            options::zoned(cx, options)?;
            return Ok(zoned);
        }
        if !item.is_object() {
            let parsed = ParsedZonedDateTime::from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)?;
            let (disambiguation, offset, _) = options::zoned(cx, options)?;
            return Self::from_parsed(parsed, disambiguation, offset.unwrap_or(OffsetDisambiguation::Reject))
                .or_throw(cx);
        }
        let fields = Fields::of(cx, item, DATE | TIME | OFFSET | ZONE)?;
        if fields.zone.is_none() {
            return type_error(cx, "Must specify time zone.");
        }
        let (disambiguation, offset, overflow) = options::zoned(cx, options)?;
        Self::from_partial(fields.zoned(cx, overflow)?, Some(overflow), Some(disambiguation), offset).or_throw(cx)
    }
}
