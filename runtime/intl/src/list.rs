//! `Intl.ListFormat`.

use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use ingot_core::prelude::*;

use crate::options::Options;
use crate::parts::Parts;
use crate::service::{Service, formatter, service};

service!(
    ListFormatter,
    "Intl.ListFormat",
    [
        Builtin::method("format", 1, |cx, this, args| format(cx, this, args, "format")?.join(cx)),
        Builtin::method("formatToParts", 1, |cx, this, args| format(cx, this, args, "formatToParts")?.to_array(cx)),
    ]
);

impl Service for ListFormatter {
    const NAME: &'static str = "ListFormat";

    fn new(cx: &mut Context, options: &Options, _: Args) -> JsResult<Self> {
        let load = match options.resolve(cx, "type", &["conjunction", "disjunction", "unit"])? {
            "disjunction" => Self::try_new_or,
            "unit" => Self::try_new_unit,
            _ => Self::try_new_and,
        };
        let length = match options.resolve(cx, "style", &["long", "short", "narrow"])? {
            "short" => ListLength::Short,
            "narrow" => ListLength::Narrow,
            _ => ListLength::Wide,
        };
        load((&options.locale).into(), ListFormatterOptions::default().with_length(length))
            .or_else(|error| cx.range_error(error))
    }
}

fn format(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Parts> {
    let (formatter, mut items) = (formatter::<ListFormatter>(cx, this, method)?, Vec::new());
    if let Some(list) = args.get(0).defined() {
        Iteration::for_each(cx, list, |cx, item| {
            let Some(text) = item.as_string() else {
                return cx.type_error(format_args!("Iterable yielded {} which is not a string", describe(item)));
            };
            items.push(text.to_string());
            Ok(())
        })?;
    }
    Ok(Parts::of(&formatter.format(items.iter())))
}
