//! Reading the `locales` argument, and choosing among the locales that exist.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use icu_locale::extensions::unicode::{Key, Keywords, Value as Keyword, key};
use icu_locale::{Locale, LocaleCanonicalizer};
use ingot_core::foreign::Foreign;
use ingot_core::prelude::*;
use ingot_text::locale::LOCALE_CLASS_NAME;

use crate::data::{COMMON, Numerals};
use crate::options::{Options, strings};

const DEFAULT: &str = "en-US";

/// The deprecated values of Unicode extension keys, which ICU4X does not replace.
const ALIASES: [(&str, &str, &str); 7] = [
    ("ca", "ethiopic-amete-alem", "ethioaa"),
    ("ca", "islamicc", "islamic-civil"),
    ("ks", "primary", "level1"),
    ("ks", "tertiary", "level3"),
    ("ms", "imperial", "uksystem"),
    ("kn", "yes", "true"),
    ("kb", "yes", "true"),
];

pub fn canonicalize(locale: &mut Locale) {
    LocaleCanonicalizer::new_extended().canonicalize(locale);
    if !locale.extensions.unicode.keywords.is_empty() {
        for (name, old, new) in ALIASES {
            if keyword(locale, name).is_some_and(|value| value == old) {
                set_keyword(locale, name, new);
            }
        }
    }
}

pub fn canonical_keyword<'a>(name: &str, value: &'a str) -> &'a str {
    ALIASES.iter().find(|alias| (alias.0, alias.1) == (name, value)).map_or(value, |alias| alias.2)
}

/// The value of a Unicode extension key. That of `true` is empty.
pub fn keyword(locale: &Locale, name: &str) -> Option<String> {
    locale.extensions.unicode.keywords.get(&name.parse().ok()?).map(ToString::to_string)
}

pub fn set_keyword(locale: &mut Locale, name: &str, value: &str) {
    if let (Ok(name), Ok(value)) = (name.parse::<Key>(), value.parse::<Keyword>()) {
        locale.extensions.unicode.keywords.set(name, value);
    }
}

object_class! {
    pub struct LocaleObject { locale: Gc<Foreign> } as Class::new(LOCALE_CLASS_NAME);
}

impl LocaleObject {
    pub fn get(&self) -> Rc<Locale> {
        self.locale().share()
    }
}

/// The text of a string or an object that names a locale.
pub fn tag_text(cx: &mut Context, tag: Value) -> JsResult<String> {
    match tag.downcast::<LocaleObject>() {
        Some(object) => Ok(object.get().to_string()),
        None if tag.is_object() || tag.as_string().is_some() => Ok(tag.to_string(cx)?.to_string()),
        None => cx.type_error("Language ID should be string or object."),
    }
}

/// ECMA-402 `sec-canonicalizelocalelist`
pub fn requested(cx: &mut Context, locales: Value) -> JsResult<Vec<Locale>> {
    let mut list = Vec::new();
    let mut add = |cx: &mut Context, tag: Value| {
        let tag = tag_text(cx, tag)?;
        let Ok(mut locale) = tag.parse() else { return cx.range_error(format_args!("Invalid language tag: {tag}")) };
        canonicalize(&mut locale);
        if !list.contains(&locale) {
            list.push(locale);
        }
        Ok(())
    };
    if locales.as_string().is_some() || locales.downcast::<LocaleObject>().is_some() {
        add(cx, locales)?;
    } else if !locales.is_undefined() {
        let object = locales.to_object(cx)?;
        for index in 0..object.length_of_array_like(cx)? {
            let key = PropertyKey::from_text(cx, &index.to_string());
            if object.has_property(cx, key)? {
                let tag = object.get(cx, key)?;
                add(cx, tag)?;
            }
        }
    }
    Ok(list)
}

/// The longest beginning of a tag that is a locale of CLDR.
pub fn available(locale: &Locale) -> Option<&'static str> {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON.list("locale").collect());
    let tag = locale.id.to_string();
    beginnings(&tag).find_map(|tag| ALL.get(tag).copied())
}

fn beginnings(tag: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(tag), |tag| Some(tag.rsplit_once('-')?.0))
}

pub fn canonical_locales(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let locales = requested(cx, args.get(0))?;
    Ok(strings(cx, locales.iter().map(Locale::to_string)))
}

pub fn supported_locales(cx: &mut Context, service: &'static str, args: Args) -> JsResult {
    let locales = requested(cx, args.get(0))?;
    Options::coerce(cx, service, args.get(1))?.matcher(cx)?;
    Ok(strings(cx, locales.iter().filter(|locale| available(locale).is_some()).map(Locale::to_string)))
}

/// The result of ECMA-402 `sec-resolvelocale`.
pub struct Resolved {
    /// The locale whose data applies.
    pub tag: &'static str,
    /// The same, with the extension keys that took effect.
    pub locale: Locale,
    asked: Keywords,
    is_default: bool,
}

impl Resolved {
    /// Reads the `locales` argument, and takes the `options` after it.
    pub fn with_options(cx: &mut Context, caller: &'static str, args: Args) -> JsResult<(Self, Options)> {
        let locales = requested(cx, args.get(0))?;
        Ok((Self::new(&locales), Options::coerce(cx, caller, args.get(1))?))
    }

    pub fn new(requested: &[Locale]) -> Self {
        let found = requested.iter().find_map(|locale| Some((available(locale)?, &locale.extensions.unicode.keywords)));
        let (tag, asked) = found.map_or((DEFAULT, Keywords::new()), |(tag, keywords)| (tag, keywords.clone()));
        Self { tag, locale: tag.parse().expect("the tags of CLDR are well-formed"), asked, is_default: found.is_none() }
    }

    /// Shortens the tag to one of the fewer locales that `service` tells apart.
    pub fn narrow(&mut self, service: &str) {
        let list = format!("locale/{service}");
        let tag = beginnings(self.tag).find(|&tag| COMMON.list(&list).any(|known| known == tag));
        if let Some(locale) = tag.filter(|_| !self.is_default).and_then(|tag| tag.parse().ok()) {
            self.locale = locale;
        }
    }

    /// The setting that a valid option gives, or else the extension key. The key stays in the tag if it is that setting.
    pub fn setting(&mut self, key: Key, option: Option<&str>, is_valid: impl Fn(&str) -> bool) -> Option<String> {
        let asked = self.asked.get(&key).map(ToString::to_string);
        let asked = asked.map(|value| if value.is_empty() { "true".into() } else { value }).filter(|v| is_valid(v));
        let setting = option.filter(|option| is_valid(option)).map(str::to_owned).or_else(|| asked.clone());
        if let Some(value) = asked.filter(|asked| Some(asked) == setting.as_ref()) {
            set_keyword(&mut self.locale, key.as_str(), &value);
        }
        setting
    }

    pub fn numbering_system(&mut self, option: Option<String>) -> (String, Numerals) {
        let system = self.setting(key!("nu"), option.as_deref(), |system| Numerals::of(system).is_some());
        let system = system.unwrap_or_else(|| default_numbering_system(self.tag).into());
        let numerals = Numerals::of(&system).expect("the default of each locale has digits");
        (system, numerals)
    }
}

pub fn default_numbering_system(tag: &str) -> &'static str {
    COMMON.get(&format!("system/{tag}")).unwrap_or("latn")
}

pub fn collations(tag: &str) -> impl Iterator<Item = &'static str> {
    COMMON.get(&format!("collations/{tag}")).unwrap_or("emoji|eor").split('|')
}
