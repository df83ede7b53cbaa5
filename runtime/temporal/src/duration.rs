//! `Temporal.Duration`.

use temporal_rs::options::RelativeTo;

use crate::prelude::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Duration",
    0,
    construct,
    &PROTOTYPE,
    &[
        from!(Duration),
        function!("compare", 2, |cx, args| {
            let (one, two) = (Duration::convert(cx, args.get(0))?, Duration::convert(cx, args.get(1))?);
            let options = Options::new(cx, args.get(2))?;
            one.compare(&two, relative_to(cx, options)?)
        }),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    getter!("sign", |cx, this: Duration| this.sign() as i8),
    method!("with", 1, |cx, this: Duration, args| with(cx, &this, args.get(0))?),
    method!("negated", 0, |cx, this: Duration, _| this.negated()),
    method!("abs", 0, |cx, this: Duration, _| this.abs()),
    method!("add", 1, |cx, this: Duration, args| this.add(&Duration::convert(cx, args.get(0))?)),
    method!("subtract", 1, |cx, this: Duration, args| this.subtract(&Duration::convert(cx, args.get(0))?)),
    method!("round", 1, |cx, this: Duration, args| {
        let options = Options::required(cx, args.get(0), key!("smallestUnit"))?;
        let largest_unit = options.choice(cx, key!("largestUnit"))?;
        let start = relative_to(cx, options)?;
        this.round(options.rounding(cx, largest_unit)?, start)
    }),
    method!("total", 1, |cx, this: Duration, args| {
        let options = Options::required(cx, args.get(0), key!("unit"))?;
        let start = relative_to(cx, options)?;
        this.total(options.required_choice(cx, key!("unit"))?, start).map(|total| total.as_inner())
    }),
    method!("toString", 0, |cx, this: Duration, args| this
        .as_temporal_string(Options::new(cx, args.get(0))?.precision(cx)?)),
]);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, Duration::NAME)?;
    let mut units = [0; 10];
    for (index, slot) in units.iter_mut().enumerate() {
        *slot = convert::optional(cx, args.get(index), unit)?.unwrap_or(0);
    }
    from_units(cx, units)?.instantiate(cx, new_target)
}

/// One unit. The limit is beyond every valid duration, and keeps sums from overflowing.
fn unit(cx: &mut Context, value: Value) -> JsResult<i128> {
    Ok(convert::integral(cx, value)?.clamp(-1e26, 1e26) as i128)
}

fn from_units(cx: &mut Context, units: [i128; 10]) -> JsResult<Duration> {
    let [years, months, weeks, days, hours, minutes, seconds, milliseconds, ..] =
        units.map(|unit| unit.clamp((-i64::MAX).into(), i64::MAX.into()) as i64);
    Duration::new(years, months, weeks, days, hours, minutes, seconds, milliseconds, units[8], units[9]).or_throw(cx)
}

/// `base`, with the units that `bag` has.
fn with(cx: &mut Context, base: &Duration, bag: Value) -> JsResult<Duration> {
    if !bag.is_object() {
        return type_error(cx, "Duration argument must be Duration or string.");
    }
    let alphabetical = [
        (key!("days"), 3, base.days().into()),
        (key!("hours"), 4, base.hours().into()),
        (key!("microseconds"), 8, base.microseconds()),
        (key!("milliseconds"), 7, base.milliseconds().into()),
        (key!("minutes"), 5, base.minutes().into()),
        (key!("months"), 1, base.months().into()),
        (key!("nanoseconds"), 9, base.nanoseconds()),
        (key!("seconds"), 6, base.seconds().into()),
        (key!("weeks"), 2, base.weeks().into()),
        (key!("years"), 0, base.years().into()),
    ];
    let (mut units, mut found) = ([0; 10], false);
    for (key, index, default) in alphabetical {
        let given = convert::property(cx, bag, key, unit)?;
        found |= given.is_some();
        units[index] = given.unwrap_or(default);
    }
    if found { from_units(cx, units) } else { type_error(cx, "Did not provide any valid Duration fields.") }
}

/// `GetTemporalRelativeToOption`.
fn relative_to(cx: &mut Context, options: Options) -> JsResult<Option<RelativeTo>> {
    let Some(item) = options.get(cx, key!("relativeTo"))?.defined() else { return Ok(None) };
    let start = match Record::of(item) {
        Some(Record::ZonedDateTime(zoned)) => Ok(zoned.into()),
        Some(Record::PlainDate(date)) => Ok(date.into()),
        Some(Record::PlainDateTime(date_time)) => Ok(date_time.to_plain_date().into()),
        _ if item.is_object() => {
            let fields = Fields::of(cx, item, DATE | TIME | OFFSET | ZONE)?;
            if fields.zone.is_some() {
                ZonedDateTime::from_partial(fields.zoned(cx, Overflow::Constrain)?, None, None, None).map(Into::into)
            } else {
                PlainDate::from_partial(fields.partial_date(), None).map(Into::into)
            }
        }
        _ => RelativeTo::try_from_str(&convert::text(cx, item)?),
    };
    start.or_throw(cx).map(Some)
}

impl Convert for Duration {
    fn convert_with(cx: &mut Context, item: Value, _: Value) -> JsResult<Self> {
        match Self::of(item) {
            Some(duration) => Ok(duration),
            None if item.is_string() => Self::from_utf8(convert::text(cx, item)?.as_bytes()).or_throw(cx),
            None => with(cx, &Self::default(), item),
        }
    }
}
