//! `Temporal.Now`.

use temporal_rs::TimeZone;

use crate::prelude::*;

pub static NOW: Intrinsic = Intrinsic::object(&[
    Builtin::tag("Temporal.Now"),
    function!("instant", 0, |cx, _| instant(cx)?),
    function!("timeZoneId", 0, |cx, _| system_zone(cx)?.identifier()),
    function!("plainDateTimeISO", 0, |cx, args| zoned(cx, args)?.to_plain_date_time()),
    function!("zonedDateTimeISO", 0, |cx, args| zoned(cx, args)?),
    function!("plainDateISO", 0, |cx, args| zoned(cx, args)?.to_plain_date()),
    function!("plainTimeISO", 0, |cx, args| zoned(cx, args)?.to_plain_time()),
]);

fn instant(cx: &mut Context) -> JsResult<Instant> {
    Instant::try_new(jiff::Timestamp::now().as_nanosecond()).or_throw(cx)
}

/// The zone that `Date` uses, or UTC if that has no name.
pub fn system_zone(cx: &mut Context) -> JsResult<TimeZone> {
    let system = jiff::tz::TimeZone::system();
    let named = system.iana_name().and_then(|name| TimeZone::try_from_identifier_str(name).ok());
    named.map_or(Ok(TimeZone::utc()), |zone| zone.primary_identifier()).or_throw(cx)
}

fn zoned(cx: &mut Context, args: Args) -> JsResult<ZonedDateTime> {
    let zone = convert::optional(cx, args.get(0), convert::time_zone)?.map_or_else(|| system_zone(cx), Ok)?;
    instant(cx)?.to_zoned_date_time_iso(zone).or_throw(cx)
}
