//! `Temporal.PlainYearMonth`.

use temporal_rs::partial::PartialYearMonth;

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PlainYearMonth",
    2,
    construct,
    &PROTOTYPE,
    &[from!(PlainYearMonth), compare!(PlainYearMonth, compare_iso)],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    calendar_id!(PlainYearMonth),
    equals!(PlainYearMonth),
    date_to_string!(PlainYearMonth),
    method!("with", 1, |cx, this: PlainYearMonth, args| {
        let fields = Fields::changes(cx, args.get(0), this.calendar(), YEAR | MONTH)?;
        this.with(fields.date.into(), Some(options::overflow(cx, args.get(1))?))
    }),
    method!("toPlainDate", 1, |cx, this: PlainYearMonth, args| this
        .to_plain_date(Some(Fields::read(cx, args.get(0), this.calendar(), DAY)?.date))),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, PlainYearMonth::NAME)?;
    let year = convert::truncated(cx, args.get(0))? as i32;
    let month = convert::truncated(cx, args.get(1))? as u8;
    let calendar = convert::calendar_identifier(cx, args.get(2))?;
    let day = convert::optional(cx, args.get(3), convert::positive)?;
    PlainYearMonth::try_new(year, month, day, calendar).or_throw(cx)?.instantiate(cx, new_target)
}

impl Convert for PlainYearMonth {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self> {
        let year_month = match Self::of(item) {
            Some(year_month) => Ok(year_month),
            None if item.is_object() => {
                let fields = Fields::of(cx, item, YEAR | MONTH)?;
                let partial = PartialYearMonth { calendar_fields: fields.date.into(), calendar: fields.calendar };
                return Self::from_partial(partial, Some(options::overflow(cx, options)?)).or_throw(cx);
            }
            None => {
                Self::from_parsed(ParsedDate::year_month_from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx)?)
            }
        };
        options::overflow(cx, options)?;
        year_month.or_throw(cx)
    }
}
