//! `Intl.Locale`: a tag, its subtags, and what CLDR knows of its region.

use std::rc::Rc;
use std::str::FromStr;

use icu_locale::subtags::{Region, Variant as Subtag, Variants, language};
use icu_locale::{Locale, LocaleDirectionality, LocaleExpander};
use ingot_core::foreign::Foreign;
use ingot_core::prelude::*;

use crate::data::COMMON;
use crate::negotiation::{
    LocaleObject, available, canonicalize, collations, default_numbering_system, keyword, set_keyword, tag_text,
};
use crate::options::{Options, Report, is_keyword, strings};

const WEEKDAYS: [&str; 8] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];

#[unsafe(export_name = "ingot_part_intl_locale")]
pub static PART: Part = Part { extensions: &[(&crate::INTL, &[Builtin::object("Locale", &CONSTRUCTOR)])] };

static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("Locale", 1, construct, &PROTOTYPE, &[]);

macro_rules! subtag {
    ($name:literal, $read:expr) => {
        Builtin::getter($name, |cx, this, _| {
            let read: fn(&Locale) -> Option<String> = $read;
            Ok(read(&*receiver(cx, this, $name)?).map_or(Value::UNDEFINED, |text| JsString::new(cx, &text).into()))
        })
    };
}

macro_rules! method {
    ($name:literal, $run:expr) => {
        Builtin::method($name, 0, |cx, this, _| {
            let (run, locale): (fn(&mut Context, &Locale) -> Value, _) = ($run, receiver(cx, this, $name)?);
            Ok(run(cx, &locale))
        })
    };
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    method!("toString", |cx, locale| JsString::new(cx, &locale.to_string()).into()),
    method!("maximize", |cx, locale| wrap(cx, maximized(locale))),
    method!("minimize", |cx, locale| {
        let mut locale = maximized(locale);
        LocaleExpander::new_extended().minimize(&mut locale.id);
        wrap(cx, locale)
    }),
    subtag!("language", |locale| Some(locale.id.language.to_string())),
    subtag!("script", |locale| locale.id.script.map(|script| script.to_string())),
    subtag!("region", |locale| locale.id.region.map(|region| region.to_string())),
    subtag!("variants", |locale| Some(locale.id.variants.to_string()).filter(|variants| !variants.is_empty())),
    subtag!("baseName", |locale| Some(locale.id.to_string())),
    subtag!("calendar", |locale| keyword(locale, "ca")),
    subtag!("caseFirst", |locale| keyword(locale, "kf")),
    subtag!("collation", |locale| keyword(locale, "co")),
    subtag!("firstDayOfWeek", |locale| keyword(locale, "fw")),
    subtag!("hourCycle", |locale| keyword(locale, "hc")),
    Builtin::getter("numeric", |cx, this, _| {
        Ok(keyword(&*receiver(cx, this, "numeric")?, "kn").is_some_and(|value| value.is_empty()).into())
    }),
    subtag!("numberingSystem", |locale| keyword(locale, "nu")),
    method!("getCalendars", |cx, locale| preferred(cx, locale, "ca", regional(locale, "calendars"))),
    method!("getCollations", |cx, locale| preferred(cx, locale, "co", collations(data_tag(locale)))),
    method!("getHourCycles", hour_cycles),
    method!("getNumberingSystems", |cx, locale| {
        preferred(cx, locale, "nu", [default_numbering_system(data_tag(locale))])
    }),
    method!("getTimeZones", |cx, locale| {
        locale.id.region.map_or(Value::UNDEFINED, |region| strings(cx, COMMON.list(&format!("zones/{region}"))))
    }),
    method!("getTextInfo", |cx, locale| {
        let mut report = Report::new(cx);
        let is_reversed = LocaleDirectionality::new_extended().is_right_to_left(&locale.id);
        report.text("direction", if is_reversed { "rtl" } else { "ltr" });
        report.object.into()
    }),
    method!("getWeekInfo", week_info),
    Builtin::tag("Intl.Locale"),
]);

fn receiver(cx: &mut Context, this: Value, name: &str) -> JsResult<Rc<Locale>> {
    Ok(this.receiver::<LocaleObject>(cx, &format!("Intl.Locale.prototype.{name}"))?.get())
}

fn wrap(cx: &mut Context, locale: Locale) -> Value {
    let (prototype, locale) = (PROTOTYPE.get(cx), Foreign::new(cx, locale));
    LocaleObject::create(cx, prototype, locale).into()
}

fn maximized(locale: &Locale) -> Locale {
    let mut locale = locale.clone();
    let expander = LocaleExpander::new_extended();
    expander.maximize(&mut locale.id);
    if locale.id.language.is_unknown() {
        // CLDR has English as the likeliest of all languages. ICU4X leaves that entry out.
        locale.id.language = language!("en");
        expander.maximize(&mut locale.id);
    }
    locale
}

fn data_tag(locale: &Locale) -> &'static str {
    available(locale).unwrap_or("und")
}

/// The region with which the value of an extension key begins.
fn region_in(locale: &Locale, key: &str) -> Option<Region> {
    keyword(locale, key)?.get(..2)?.parse().ok()
}

fn hour_cycles(cx: &mut Context, locale: &Locale) -> Value {
    // A language can have its own custom within a region, as French has in Canada.
    let tag = data_tag(locale);
    if tag == locale.id.to_string() && region_in(locale, "rg").is_none() {
        return preferred(cx, locale, "hc", [COMMON.get(&format!("cycle/{tag}")).unwrap_or("h23")]);
    }
    preferred(cx, locale, "hc", regional(locale, "cycles"))
}

/// A list of the locale's region, or else of the world.
fn regional(locale: &Locale, topic: &str) -> impl Iterator<Item = &'static str> + use<> {
    let subdivision = || region_in(locale, "sd").filter(|_| locale.id.region.is_none());
    let region = region_in(locale, "rg").or_else(subdivision).or_else(|| maximized(locale).id.region);
    let key = region.map(|region| format!("{topic}/{region}"));
    COMMON.list(&key.filter(|key| COMMON.get(key).is_some()).unwrap_or_else(|| format!("{topic}/001")))
}

/// The value of an extension key, or else the usual values.
fn preferred(cx: &mut Context, locale: &Locale, key: &str, usual: impl IntoIterator<Item = &'static str>) -> Value {
    match keyword(locale, key) {
        Some(value) => strings(cx, [value]),
        None => strings(cx, usual),
    }
}

fn week_info(cx: &mut Context, locale: &Locale) -> Value {
    let days: List = regional(locale, "week").filter_map(|day| day.parse().ok()).map(Value::smi).collect();
    let chosen = keyword(locale, "fw").and_then(|name| WEEKDAYS.iter().rposition(|day| *day == name));
    let weekend = JsArray::from_values(cx, &days[1..]);
    let mut report = Report::new(cx);
    report.value("firstDay", chosen.map_or(days[0], |day| Value::smi(day as i32)));
    report.value("weekend", weekend);
    report.object.into()
}

fn malformed<T>(cx: &mut Context) -> JsResult<T> {
    cx.range_error("Incorrect locale information provided")
}

fn subtag_option<T: FromStr>(cx: &mut Context, options: &Options, name: &str) -> JsResult<Option<T>> {
    options.text(cx, name)?.map(|text| text.parse().or_else(|_| malformed(cx))).transpose()
}

fn parse_variants(text: &str) -> Option<Variants> {
    let mut variants: Vec<Subtag> = text.split('-').map(|variant| variant.parse().ok()).collect::<Option<_>>()?;
    variants.sort();
    variants.is_sorted_by(|a, b| a < b).then(|| Variants::from_vec_unchecked(variants))
}

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "Intl.Locale")?;
    let (prototype, tag) = (PROTOTYPE.for_new_target(cx, new_target)?, tag_text(cx, args.get(0))?);
    let options = Options::coerce(cx, "Intl.Locale", args.get(1))?;
    let mut locale: Locale = tag.parse().or_else(|_| malformed(cx))?;
    canonicalize(&mut locale);
    locale.id.language = subtag_option(cx, &options, "language")?.unwrap_or(locale.id.language);
    locale.id.script = subtag_option(cx, &options, "script")?.or(locale.id.script);
    locale.id.region = subtag_option(cx, &options, "region")?.or(locale.id.region);
    if let Some(text) = options.text(cx, "variants")? {
        locale.id.variants = parse_variants(&text).map_or_else(|| malformed(cx), Ok)?;
    }
    let (calendar, collation) = (options.keyword(cx, "calendar")?, options.keyword(cx, "collation")?);
    let first_day = options.text(cx, "firstDayOfWeek")?.map(|day| match day.as_bytes() {
        [digit @ b'0'..=b'7'] => WEEKDAYS[usize::from(digit - b'0')].into(),
        _ => day,
    });
    if first_day.as_deref().is_some_and(|day| !is_keyword(day)) {
        return malformed(cx);
    }
    let keywords = [
        ("ca", calendar),
        ("co", collation),
        ("fw", first_day),
        ("hc", options.choice(cx, "hourCycle", &["h11", "h12", "h23", "h24"])?.map(String::from)),
        ("kf", options.choice(cx, "caseFirst", &["upper", "lower", "false"])?.map(String::from)),
        ("kn", options.flag(cx, "numeric")?.map(|flag| flag.to_string())),
        ("nu", options.keyword(cx, "numberingSystem")?),
    ];
    for (name, value) in keywords.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        set_keyword(&mut locale, name, &value);
    }
    canonicalize(&mut locale);
    let locale = Foreign::new(cx, locale);
    Ok(LocaleObject::create(cx, prototype, locale).into())
}
