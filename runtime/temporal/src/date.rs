//! `Temporal.PlainDate`.

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PlainDate",
    3,
    construct,
    &PROTOTYPE,
    &[from!(PlainDate), compare!(PlainDate, compare_iso)],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    calendar_id!(PlainDate),
    equals!(PlainDate),
    with_calendar!(PlainDate),
    date_to_string!(PlainDate),
    method!("with", 1, |cx, this: PlainDate, args| {
        let fields = Fields::changes(cx, args.get(0), this.calendar(), DATE)?;
        this.with(fields.date, Some(options::overflow(cx, args.get(1))?))
    }),
    method!("toPlainYearMonth", 0, |cx, this: PlainDate, _| this.to_plain_year_month()),
    method!("toPlainMonthDay", 0, |cx, this: PlainDate, _| this.to_plain_month_day()),
    method!("toPlainDateTime", 0, |cx, this: PlainDate, args| this.to_plain_date_time(convert::optional(
        cx,
        args.get(0),
        PlainTime::convert
    )?)),
    method!("toZonedDateTime", 1, |cx, this: PlainDate, args| {
        let item = args.get(0);
        let zone =
            if item.is_object() { convert::property(cx, item, key!("timeZone"), convert::time_zone)? } else { None };
        match zone {
            Some(zone) => {
                this.to_zoned_date_time(zone, convert::property(cx, item, key!("plainTime"), PlainTime::convert)?)
            }
            None => this.to_zoned_date_time(convert::time_zone(cx, item)?, None),
        }
    }),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, PlainDate::NAME)?;
    let (year, month, day) = convert::iso_date(cx, args)?;
    let calendar = convert::calendar_identifier(cx, args.get(3))?;
    PlainDate::try_new(year, month, day, calendar).or_throw(cx)?.instantiate(cx, new_target)
}

impl Convert for PlainDate {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self> {
        let date = match Record::of(item) {
            Some(Record::PlainDate(date)) => Ok(date),
            Some(Record::PlainDateTime(date_time)) => Ok(date_time.to_plain_date()),
            Some(Record::ZonedDateTime(zoned)) => Ok(zoned.to_plain_date()),
            _ if item.is_object() => {
                let partial = Fields::of(cx, item, DATE)?.partial_date();
                return Self::from_partial(partial, Some(options::overflow(cx, options)?)).or_throw(cx);
            }
            _ => Self::from_parsed(ParsedDate::from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)?),
        };
        options::overflow(cx, options)?;
        date.or_throw(cx)
    }
}
