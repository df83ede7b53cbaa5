//! `Intl.Collator`, on the collation of `localeCompare`.

use ingot_core::prelude::*;
use ingot_text::locale::Collation;

use crate::options::Options;
use crate::service::{Service, bound, formatter, service};

service!(
    Collation,
    "Intl.Collator",
    [Builtin::getter("compare", |cx, this, _| bound::<Collation>(cx, this, "compare", &COMPARE))]
);

static COMPARE: NativeCode = NativeCode::new("", 2, |cx, _, args| {
    let (left, right) = (args.get(0).to_string(cx)?, args.get(1).to_string(cx)?);
    formatter::<Collation>(cx, args.capture(0), "compare")?.compare(cx, left, right)
});

impl Service for Collation {
    const NAME: &'static str = "Collator";
    const IS_CALLABLE: bool = true;

    fn new(cx: &mut Context, options: &Options, args: Args) -> JsResult<Self> {
        let flag = |cx: &mut Context, name: &str| {
            options.get(cx, name).map(|value| options.report(cx, name, value.is_some_and(Value::to_boolean).into()))
        };
        options.only(cx, "usage", &["sort"])?;
        options.report_text(cx, "usage", "sort");
        options.resolve(cx, "sensitivity", &["variant", "base", "accent", "case"])?;
        flag(cx, "ignorePunctuation")?;
        options.only(cx, "collation", &["default"])?;
        options.report_text(cx, "collation", "default");
        flag(cx, "numeric")?;
        options.resolve(cx, "caseFirst", &["false", "upper", "lower"])?;
        Self::from_arguments(cx, args.get(0), args.get(1))
    }
}
