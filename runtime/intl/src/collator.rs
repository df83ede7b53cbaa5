//! `Intl.Collator`, on the collation of `localeCompare`.

use icu_locale::extensions::unicode::key;
use ingot_core::prelude::*;
use ingot_text::collation::Collation;

use crate::data::COMMON;
use crate::negotiation::{Resolved, collations, set_keyword};
use crate::options::{Options, Report};
use crate::service::{Service, bound, formatter, service};
use crate::unsupported;

service!(
    Collator,
    "Collator",
    "ingot_part_intl_collator",
    [Builtin::getter("compare", |cx, this, _| bound::<Collator>(cx, this, "compare", &COMPARE))]
);

static COMPARE: NativeCode = NativeCode::new("", 2, |cx, _, args| {
    let (left, right) = (args.get(0).to_string(cx)?, args.get(1).to_string(cx)?);
    match formatter::<Collator>(cx, args.capture(0), "compare")?.order {
        Some(order) => order.compare(cx, left, right),
        None => unsupported(cx, "Comparing with these options in this language"),
    }
});

const CASE_ORDERS: [&str; 3] = ["upper", "lower", "false"];
/// ICU4X has no collations for searching. In these languages, that of their own script is one for sorting.
const SEARCHABLE: [&str; 12] = ["da", "de", "en", "es", "fi", "fr", "it", "nb", "nl", "pt", "sv", "tr"];

pub struct Collator {
    usage: &'static str,
    sensitivity: &'static str,
    ignores_punctuation: bool,
    collation: String,
    is_numeric: bool,
    case_first: String,
    order: Option<Collation>,
}

impl Service for Collator {
    const NAME: &'static str = "Intl.Collator";
    const IS_CALLABLE: bool = true;

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self> {
        let usage = options.first_or(cx, "usage", &["sort", "search"])?;
        options.matcher(cx)?;
        let collation = options.keyword(cx, "collation")?;
        let numeric = options.flag(cx, "numeric")?.map(|flag| flag.to_string());
        let case_first = options.choice(cx, "caseFirst", &CASE_ORDERS)?;
        resolved.narrow("Collator");
        let (tag, language) = (resolved.tag, resolved.locale.id.language);
        let language = language.as_str();
        let is_collation = |name: &str| usage == "sort" && collations(tag).any(|known| known == name);
        let collation = resolved.setting(key!("co"), collation.as_deref(), is_collation);
        let numeric = resolved.setting(key!("kn"), numeric.as_deref(), |flag| matches!(flag, "true" | "false"));
        let case_first = resolved.setting(key!("kf"), case_first, |order| CASE_ORDERS.contains(&order));
        let mut collator = Self {
            usage,
            sensitivity: options.first_or(cx, "sensitivity", &["variant", "base", "accent", "case"])?,
            ignores_punctuation: options.flag(cx, "ignorePunctuation")?.unwrap_or(language == "th"),
            collation: collation.unwrap_or_else(|| COMMON.get(&format!("collation/{tag}")).unwrap_or("default").into()),
            is_numeric: numeric.is_some_and(|flag| flag == "true"),
            case_first: case_first
                .unwrap_or_else(|| if matches!(language, "da" | "mt") { "upper" } else { "false" }.into()),
            order: None,
        };
        // `Collation` cannot turn off the default of Thai, which is to ignore punctuation.
        if (usage == "sort" || SEARCHABLE.contains(&language)) && (language != "th" || collator.ignores_punctuation) {
            let mut locale = resolved.locale.clone();
            let is_german_search = usage == "search" && language == "de";
            set_keyword(&mut locale, "co", if is_german_search { "phonebk" } else { &collator.collation });
            let mut settings = Report::new(cx);
            collator.report(&mut settings);
            let (settings, tag) = (settings.object, JsString::new(cx, &locale.to_string()));
            collator.order = Some(Collation::from_arguments(cx, tag.into(), settings.into())?);
        }
        Ok(collator)
    }

    fn report(&self, report: &mut Report) {
        report.text("usage", self.usage);
        report.text("sensitivity", self.sensitivity);
        report.value("ignorePunctuation", self.ignores_punctuation);
        report.text("collation", &self.collation);
        report.value("numeric", self.is_numeric);
        report.text("caseFirst", &self.case_first);
    }
}
