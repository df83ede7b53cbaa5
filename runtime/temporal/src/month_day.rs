//! `Temporal.PlainMonthDay`.

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("PlainMonthDay", 2, construct, &PROTOTYPE, &[from!(PlainMonthDay)]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    calendar_id!(PlainMonthDay),
    equals!(PlainMonthDay),
    date_to_string!(PlainMonthDay),
    method!("with", 1, |cx, this: PlainMonthDay, args| {
        let fields = Fields::changes(cx, args.get(0), this.calendar(), DATE)?;
        this.with(fields.date, Some(options::overflow(cx, args.get(1))?))
    }),
    method!("toPlainDate", 1, |cx, this: PlainMonthDay, args| this
        .to_plain_date(Some(Fields::read(cx, args.get(0), this.calendar(), YEAR)?.date))),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, PlainMonthDay::NAME)?;
    let month = convert::truncated(cx, args.get(0))? as u8;
    let day = convert::truncated(cx, args.get(1))? as u8;
    let calendar = convert::calendar_identifier(cx, args.get(2))?;
    let year = convert::optional(cx, args.get(3), convert::truncated)?.map(|year| year as i32);
    PlainMonthDay::new_with_overflow(month, day, calendar, Overflow::Reject, year)
        .or_throw(cx)?
        .instantiate(cx, new_target)
}

impl Convert for PlainMonthDay {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self> {
        let month_day = match Self::of(item) {
            Some(month_day) => Ok(month_day),
            None if item.is_object() => {
                let partial = Fields::of(cx, item, DATE)?.partial_date();
                return Self::from_partial(partial, Some(options::overflow(cx, options)?)).or_throw(cx);
            }
            None => {
                Self::from_parsed(ParsedDate::month_day_from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)?)
            }
        };
        options::overflow(cx, options)?;
        month_day.or_throw(cx)
    }
}
