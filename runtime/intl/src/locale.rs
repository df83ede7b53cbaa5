//! `Intl.Locale`: a tag and its subtags.

use icu_locale_core::Locale;
use icu_locale_core::extensions::unicode::{Key, key as keyword};
use ingot_core::foreign::Foreign;
use ingot_core::prelude::*;
use ingot_text::locale::LOCALE_CLASS_NAME;

use crate::options::{Options, parse_tag};
use crate::unsupported;

object_class! {
    pub struct LocaleObject { locale: Gc<Foreign> } as Class::new(LOCALE_CLASS_NAME);
}

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("Locale", 1, construct, &PROTOTYPE, &[]);

macro_rules! subtag {
    ($name:literal, $read:expr) => {
        Builtin::getter($name, |cx, this, _| read(cx, this, concat!("Intl.Locale.prototype.", $name), $read))
    };
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CONSTRUCTOR),
    Builtin::method("toString", 0, |cx, this, _| {
        read(cx, this, "Intl.Locale.prototype.toString", |locale| Some(locale.to_string()))
    }),
    Builtin::method("maximize", 0, |cx, _, _| unsupported(cx, "maximize")),
    Builtin::method("minimize", 0, |cx, _, _| unsupported(cx, "minimize")),
    subtag!("language", |locale| Some(locale.id.language.to_string())),
    subtag!("script", |locale| locale.id.script.map(|script| script.to_string())),
    subtag!("region", |locale| locale.id.region.map(|region| region.to_string())),
    subtag!("variants", |locale| Some(locale.id.variants.to_string()).filter(|variants| !variants.is_empty())),
    subtag!("baseName", |locale| Some(locale.id.to_string())),
    subtag!("calendar", |locale| extension(locale, keyword!("ca"))),
    subtag!("caseFirst", |locale| extension(locale, keyword!("kf"))),
    subtag!("collation", |locale| extension(locale, keyword!("co"))),
    subtag!("firstDayOfWeek", |locale| extension(locale, keyword!("fw"))),
    subtag!("hourCycle", |locale| extension(locale, keyword!("hc"))),
    subtag!("numberingSystem", |locale| extension(locale, keyword!("nu"))),
    Builtin::getter("numeric", |cx, this, _| {
        let locale = this.receiver::<LocaleObject>(cx, "Intl.Locale.prototype.numeric")?.locale().share();
        Ok(extension(&locale, keyword!("kn")).is_some_and(|value| value != "false").into())
    }),
    Builtin::tag("Intl.Locale"),
]);

fn extension(locale: &Locale, key: Key) -> Option<String> {
    locale.extensions.unicode.keywords.get(&key).map(ToString::to_string)
}

fn read(cx: &mut Context, this: Value, method: &str, subtag: fn(&Locale) -> Option<String>) -> JsResult {
    let locale = this.receiver::<LocaleObject>(cx, method)?.locale().share();
    Ok(subtag(&locale).map_or(Value::UNDEFINED, |text| JsString::new(cx, &text).into()))
}

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "Intl.Locale")?;
    let (prototype, locale) = (PROTOTYPE.for_new_target(cx, new_target)?, parse_tag(cx, args.get(0))?);
    let options = Options::for_locale(cx, "Locale", locale, args.get(1))?;
    let overrides = "language script region variants calendar collation firstDayOfWeek hourCycle caseFirst numeric";
    overrides.split(' ').chain(["numberingSystem"]).try_for_each(|name| options.only(cx, name, &[]))?;
    let locale = Foreign::new(cx, options.locale);
    Ok(LocaleObject::create(cx, prototype, locale).into())
}
