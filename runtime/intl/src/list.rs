//! `Intl.ListFormat`.

use std::fmt;

use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use icu_locale::Locale;
use ingot_core::prelude::*;
use writeable::{Part as Annotation, PartsWrite, Writeable};

use crate::data::COMMON;
use crate::negotiation::Resolved;
use crate::options::{LENGTHS, Options, Report};
use crate::parts::{Parts, Piece};
use crate::service::{Service, formatter, service};

service!(
    ListFormat,
    "ListFormat",
    "ingot_part_intl_list_format",
    [
        Builtin::method("format", 1, |cx, this, args| format(cx, this, args, "format")?.join(cx)),
        Builtin::method("formatToParts", 1, |cx, this, args| format(cx, this, args, "formatToParts")?.to_array(cx)),
    ]
);

pub struct ListFormat {
    kind: &'static str,
    style: &'static str,
    formatter: ListFormatter,
}

impl Service for ListFormat {
    const NAME: &'static str = "Intl.ListFormat";
    const COERCES_OPTIONS: bool = false;

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self> {
        options.matcher(cx)?;
        let kind = options.first_or(cx, "type", &["conjunction", "disjunction", "unit"])?;
        let style = options.first_or(cx, "style", &LENGTHS)?;
        // For a language that it does not know, ICU4X gives the patterns of the root locale.
        let language = resolved.locale.id.language;
        let probe = ListFormatter::try_new_and((&Locale::from(language)).into(), Default::default());
        let probe = probe.ok().map(|probe| plain_hyphens(&probe.format(["a", "b", "c"].iter()).to_string()));
        if probe.as_deref() != COMMON.get(&format!("list/{language}")) {
            return crate::unsupported(cx, format_args!("Intl.ListFormat in the locale {language}"));
        }
        let load = match kind {
            "disjunction" => ListFormatter::try_new_or,
            "unit" => ListFormatter::try_new_unit,
            _ => ListFormatter::try_new_and,
        };
        let length = match style {
            "short" => ListLength::Short,
            "narrow" => ListLength::Narrow,
            _ => ListLength::Wide,
        };
        let formatter = load((&resolved.locale).into(), ListFormatterOptions::default().with_length(length));
        Ok(Self { kind, style, formatter: formatter.or_else(|error| cx.range_error(error))? })
    }

    fn report(&self, report: &mut Report) {
        report.text("type", self.kind);
        report.text("style", self.style);
    }
}

fn format(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Parts> {
    let (format, mut items) = (formatter::<ListFormat>(cx, this, method)?, Vec::new());
    if let Some(list) = args.get(0).defined() {
        Iteration::for_each(cx, list, |cx, item| {
            let Some(text) = item.as_string() else {
                return cx.type_error(format_args!("Iterable yielded {} which is not a string", describe(item)));
            };
            items.push(text.to_string());
            Ok(())
        })?;
    }
    let mut sink = Sink(Parts::default());
    format.formatter.format(items.iter()).write_to_parts(&mut sink).expect("writing to memory succeeds");
    sink.0.0.retain(|piece| !piece.text.is_empty());
    for piece in sink.0.0.iter_mut().filter(|piece| piece.kind == "literal") {
        piece.text = plain_hyphens(&piece.text);
    }
    Ok(sink.0)
}

/// ICU4X has a non-breaking hyphen after the Hebrew "and".
fn plain_hyphens(text: &str) -> String {
    text.replace('\u{2011}', "-")
}

/// ICU4X writes all the text of a list within annotations, which do not nest.
struct Sink(Parts);

impl fmt::Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.0.last_mut().ok_or(fmt::Error)?.text.push_str(text);
        Ok(())
    }
}

impl PartsWrite for Sink {
    type SubPartsWrite = Self;

    fn with_part(&mut self, part: Annotation, mut write: impl FnMut(&mut Self) -> fmt::Result) -> fmt::Result {
        self.0.0.push(Piece { kind: part.value, text: String::new(), note: None });
        write(self)
    }
}
