//! `Intl.DateTimeFormat`, and the `toLocale…String` methods of `Date` and `Temporal`.

mod pattern;
mod request;
mod subject;
mod zone;

use icu_locale::Locale;
use icu_locale::extensions::unicode::key as extension;
use ingot_core::prelude::*;
use ingot_text::locale::FORMATTERS;

use self::pattern::Pattern;
use self::request::{BOTH, DATE, FIELDS, Field, Request, TIME};
use self::subject::Subject;
use self::zone::Zone;
use crate::data::{COMMON, Numerals, Table};
use crate::negotiation::{Resolved, canonical_keyword, set_keyword};
use crate::options::{Options, Report};
use crate::parts::Parts;
use crate::service::{Service, bound, formatter, range_ends, service};

static FILE: &[u8] = include_bytes!("../../data/dates.bin");

const HOUR_CYCLES: [&str; 4] = ["h11", "h12", "h23", "h24"];

service!(
    DateTimeFormat,
    "DateTimeFormat",
    "ingot_part_intl_date_time_format",
    [
        Builtin::method("formatToParts", 1, |cx, this, args| format(cx, this, args, "formatToParts")?.to_array(cx)),
        Builtin::getter("format", |cx, this, _| bound::<DateTimeFormat>(cx, this, "format", &FORMAT)),
        Builtin::method("formatRange", 2, |cx, this, args| format_range(cx, this, args, "formatRange")?.join(cx)),
        Builtin::method("formatRangeToParts", 2, |cx, this, args| {
            format_range(cx, this, args, "formatRangeToParts")?.to_array(cx)
        }),
    ]
);

static FORMAT: NativeCode = NativeCode::new("", 1, |cx, _, args| format(cx, args.capture(0), args, "format")?.join(cx));

macro_rules! localizer {
    ($name:literal, $fields:expr) => {
        Builtin::method($name, 2, |cx, value, args| {
            localize(cx, value, args, concat!("Date.prototype.", $name), $fields)
        })
    };
}

#[unsafe(export_name = "ingot_part_locale_dates")]
pub static LOCALE_DATES: Part = Part {
    extensions: &[(
        &FORMATTERS,
        &[
            localizer!("toLocaleString", BOTH),
            localizer!("toLocaleDateString", DATE),
            localizer!("toLocaleTimeString", TIME),
        ],
    )],
};

/// A method of `Date` that is meant to show `fields`, or the method of an object of `Temporal`.
fn localize(cx: &mut Context, value: Value, args: Args, caller: &'static str, fields: &[Field]) -> JsResult {
    let subject = Subject::new(cx, value)?;
    let fields = subject.temporal.as_ref().map_or(fields, |temporal| temporal.fields());
    let zone = subject.temporal.as_ref().and_then(|temporal| temporal.zone.as_deref());
    let (mut resolved, options) = Resolved::with_options(cx, caller, args)?;
    DateTimeFormat::create(cx, &mut resolved, &options, [fields; 2], zone)?.format(cx, &subject)?.join(cx)
}

/// A format has a zone of its own, so it takes no object that has one.
fn refuse_zoned(cx: &mut Context, subject: &Subject) -> JsResult<()> {
    subject.temporal.as_ref().filter(|temporal| temporal.zone.is_some()).map_or(Ok(()), |zoned| zoned.refuse(cx))
}

fn format(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Parts> {
    let (format, subject) = (formatter::<DateTimeFormat>(cx, this, method)?, Subject::new(cx, args.get(0))?);
    refuse_zoned(cx, &subject)?;
    format.format(cx, &subject)
}

fn format_range(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Parts> {
    let format = formatter::<DateTimeFormat>(cx, this, method)?;
    let mut ends = range_ends(cx, args, ["startDate", "endDate"])?;
    for end in &mut ends {
        if Subject::from_temporal(cx, *end)?.is_none() {
            *end = Value::number(end.to_number(cx)?);
        }
    }
    let [first, second] = [Subject::from_temporal(cx, ends[0])?, Subject::from_temporal(cx, ends[1])?];
    if first.as_ref().and_then(Subject::class) != second.as_ref().and_then(Subject::class) {
        return cx.type_error(format_args!("Invalid argument for Temporal {}", describe(ends[1])));
    }
    let (start, end) = (Subject::new(cx, ends[0])?, Subject::new(cx, ends[1])?);
    refuse_zoned(cx, &start)?;
    let mut request = format.request;
    for temporal in [&start, &end].into_iter().filter_map(|subject| subject.temporal.as_ref()) {
        request = format.request_for(cx, temporal)?;
    }
    let zone = format.zone_for(&start);
    let ends = [&zone.moment(start.time), &zone.moment(end.time)];
    let pattern = format.range_pattern(cx, &request, ends)?;
    format.fill(cx, &pattern, zone, ends, true)
}

pub struct DateTimeFormat {
    table: &'static Table,
    /// For the names of zones, with the numbering system.
    locale: Locale,
    calendar: String,
    system: String,
    numerals: Numerals,
    hour_cycle: String,
    zone: Zone,
    /// The fields in the options.
    given: Request,
    /// The same with the defaults for a time value, and their pattern.
    request: Request,
    pattern: Pattern,
}

impl Service for DateTimeFormat {
    const NAME: &'static str = "Intl.DateTimeFormat";
    const IS_CALLABLE: bool = true;
    const IS_CHAINABLE: bool = true;

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self> {
        Self::create(cx, resolved, options, [BOTH, DATE], None)
    }

    fn report(&self, report: &mut Report) {
        report.text("calendar", &self.calendar);
        report.text("numberingSystem", &self.system);
        report.text("timeZone", &self.zone.id);
        if self.request.has_any(&[Field::Hour, Field::TimeStyle]) {
            report.text("hourCycle", &self.hour_cycle);
            report.value("hour12", self.is_twelve_hour());
        }
        for (field, name, _) in FIELDS {
            let shown = self.pattern.iter().find(|item| item.kind == name).map(|item| item.detail);
            let width = match field {
                Field::Fraction | Field::DateStyle | Field::TimeStyle => self.request[field],
                _ => shown.filter(|width| !width.is_empty() && !self.request.has_style()),
            };
            match width.map(|width| (width, width.parse())) {
                Some((_, Ok(count))) => report.number(name, count),
                Some((width, _)) => report.text(name, width),
                None => {}
            }
        }
    }
}

impl DateTimeFormat {
    /// ECMA-402 `sec-createdatetimeformat`
    fn create(
        cx: &mut Context,
        resolved: &mut Resolved,
        options: &Options,
        [required, defaults]: [&[Field]; 2],
        fixed_zone: Option<&str>,
    ) -> JsResult<Self> {
        options.matcher(cx)?;
        let calendar = options.keyword(cx, "calendar")?;
        let system = options.keyword(cx, "numberingSystem")?;
        let (is_twelve, hour_cycle) = (options.flag(cx, "hour12")?, options.choice(cx, "hourCycle", &HOUR_CYCLES)?);
        let zone = match (options.text(cx, "timeZone")?, fixed_zone) {
            (Some(_), Some(name)) => return cx.type_error(format_args!("Invalid time zone specified: {name}")),
            (given, _) => given.as_deref().or(fixed_zone).map_or(Ok(None), |name| Zone::named(cx, name).map(Some))?,
        };
        let given = Request::new(cx, options)?;
        for (style, field) in [(Field::DateStyle, Field::Month), (Field::TimeStyle, Field::Hour)] {
            if given[style].is_some() && !required.contains(&field) {
                return cx.type_error(format_args!("Invalid option : {}", FIELDS[style as usize].1));
            }
        }

        let table = Table::load(cx, FILE, "DateTimeFormat", resolved.tag)?;
        let mut usual = table.list("defaults");
        let [default_calendar, _, cycle, twelve, twenty_four] =
            std::array::from_fn(|_| usual.next().unwrap_or_default());
        let calendar = calendar.as_deref().map(|name| canonical_keyword("ca", name));
        let calendar = resolved.setting(extension!("ca"), calendar, |name| COMMON.list("calendar").any(|c| c == name));
        let hour_cycle = match is_twelve {
            Some(is_twelve) => Some(if is_twelve { twelve } else { twenty_four }.into()),
            None => resolved.setting(extension!("hc"), hour_cycle, |name| HOUR_CYCLES.contains(&name)),
        };
        let (system, numerals) = resolved.numbering_system(system);
        let mut locale = resolved.locale.clone();
        set_keyword(&mut locale, "nu", &system);
        let mut format = Self {
            table,
            locale,
            calendar: calendar.unwrap_or_else(|| default_calendar.into()),
            system,
            numerals,
            hour_cycle: hour_cycle.unwrap_or_else(|| cycle.into()),
            zone: zone.unwrap_or_else(Zone::system),
            given,
            request: given.with_defaults(required, defaults),
            pattern: Pattern::new(),
        };
        format.pattern = format.pattern(cx, &format.request)?;
        Ok(format)
    }

    fn is_twelve_hour(&self) -> bool {
        matches!(self.hour_cycle.as_str(), "h11" | "h12")
    }

    fn zone_for(&self, subject: &Subject) -> &Zone {
        static UTC: std::sync::LazyLock<Zone> = std::sync::LazyLock::new(Zone::utc);
        if subject.temporal.as_ref().is_some_and(|temporal| temporal.is_plain()) { &UTC } else { &self.zone }
    }

    fn format(&self, cx: &mut Context, subject: &Subject) -> JsResult<Parts> {
        let pattern = match &subject.temporal {
            Some(temporal) => {
                let request = self.request_for(cx, temporal)?;
                &self.pattern(cx, &request)?
            }
            None => &self.pattern,
        };
        let zone = self.zone_for(subject);
        self.fill(cx, pattern, zone, [&zone.moment(subject.time); 2], false)
    }
}
