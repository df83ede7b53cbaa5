//! `URL`, on the parser of the `url` crate.

use std::cell::RefCell;
use std::rc::Rc;

use ingot_core::error::TYPE_ERROR_PROTOTYPE;
use ingot_core::foreign::Foreign;
use ingot_core::prelude::*;
use url::{Url, quirks};

use crate::interface::{attribute, new_instance, prototype, receiver, require, show, text, to_text};
use crate::search_params::SearchParams;

object_class! {
    pub struct UrlObject {
        state: Gc<Foreign>,
        /// Made when it is first asked for.
        params: Option<Gc<SearchParams>>,
    } as Class::new("URL");
}

impl UrlObject {
    fn wrap(cx: &mut Context, prototype: JsObject, url: Url) -> Value {
        let state = Foreign::new(cx, RefCell::new(url));
        Self::create(cx, prototype, state, None).into()
    }

    pub fn url(&self) -> Rc<RefCell<Url>> {
        self.state().share()
    }

    fn update_params(&self) {
        if let Some(params) = self.params() {
            params.parse(self.url().borrow().query().unwrap_or_default());
        }
    }
}

pub static URL: Intrinsic = Intrinsic::constructor(
    "URL",
    1,
    construct,
    &PROTOTYPE,
    &[
        Builtin::method("parse", 1, |cx, _, args| {
            let prototype = PROTOTYPE.get(cx);
            Ok(Input::from_arguments(cx, args)?.parse().map_or(Value::NULL, |url| UrlObject::wrap(cx, prototype, url)))
        })
        .enumerable(),
        Builtin::method("canParse", 1, |cx, _, args| Ok(Input::from_arguments(cx, args)?.parse().is_some().into()))
            .enumerable(),
    ],
);

/// A setter ignores a value that does not fit.
macro_rules! component {
    ($name:ident, $set:ident) => {
        Builtin::accessor(
            stringify!($name),
            |cx, this, _| get(cx, this, quirks::$name),
            |cx, this, args| {
                let (this, value) = (receiver::<UrlObject>(cx, this)?, to_text(cx, args.get(0))?);
                let _ = quirks::$set(&mut this.url().borrow_mut(), &value);
                this.update_params();
                Ok(Value::UNDEFINED)
            },
        )
        .enumerable()
    };
}

const SHOWN: &[&str] = &[
    "href",
    "origin",
    "protocol",
    "username",
    "password",
    "host",
    "hostname",
    "port",
    "pathname",
    "search",
    "searchParams",
    "hash",
];

static PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show(cx, this, args, SHOWN),
    &[
        Builtin::object("constructor", &URL),
        Builtin::method("toString", 0, href).enumerable(),
        Builtin::accessor("href", href, set_href).enumerable(),
        attribute!("origin", |cx, this: UrlObject| text(cx, &quirks::origin(&this.url().borrow()))),
        component!(protocol, set_protocol),
        component!(username, set_username),
        component!(password, set_password),
        component!(host, set_host),
        component!(hostname, set_hostname),
        component!(port, set_port),
        component!(pathname, set_pathname),
        component!(search, set_search),
        attribute!("searchParams", |cx, this: UrlObject| search_params(cx, this)),
        component!(hash, set_hash),
        Builtin::method("toJSON", 0, href).enumerable(),
        Builtin::tag("URL"),
    ]
);

struct Input {
    text: String,
    base: Option<String>,
}

impl Input {
    fn from_arguments(cx: &mut Context, args: Args) -> JsResult<Self> {
        require(cx, args, &["url"])?;
        let text = to_text(cx, args.get(0))?;
        Ok(Self { text, base: args.get(1).defined().map(|base| to_text(cx, base)).transpose()? })
    }

    fn parse(&self) -> Option<Url> {
        let base = self.base.as_deref().map(Url::parse).transpose().ok()?;
        Url::options().base_url(base.as_ref()).parse(&self.text).ok()
    }

    fn parse_or_throw(&self, cx: &mut Context) -> JsResult<Url> {
        if let Some(url) = self.parse() {
            return Ok(url);
        }
        let error = cx.new_error(&TYPE_ERROR_PROTOTYPE, &"Invalid URL");
        let details = [
            (key!("code"), Some("ERR_INVALID_URL")),
            (key!("input"), Some(self.text.as_str())),
            (key!("base"), self.base.as_deref()),
        ];
        for (key, detail) in details {
            if let Some(detail) = detail.map(|detail| text(cx, detail)) {
                error.put(cx, key, detail, Attributes::DEFAULT);
            }
        }
        cx.throw(error.into())
    }
}

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "URL", &PROTOTYPE)?;
    let url = Input::from_arguments(cx, args)?.parse_or_throw(cx)?;
    Ok(UrlObject::wrap(cx, prototype, url))
}

fn get(cx: &mut Context, this: Value, component: fn(&Url) -> &str) -> JsResult {
    let url = receiver::<UrlObject>(cx, this)?.url();
    Ok(text(cx, component(&url.borrow())))
}

fn href(cx: &mut Context, this: Value, _: Args) -> JsResult {
    get(cx, this, quirks::href)
}

fn set_href(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let this = receiver::<UrlObject>(cx, this)?;
    let url = Input { text: to_text(cx, args.get(0))?, base: None }.parse_or_throw(cx)?;
    this.url().replace(url);
    this.update_params();
    Ok(Value::UNDEFINED)
}

fn search_params(cx: &mut Context, this: Gc<UrlObject>) -> Gc<SearchParams> {
    this.params().unwrap_or_else(|| {
        let params = SearchParams::of_url(cx, this.state());
        this.set_params(Some(params));
        this.update_params();
        params
    })
}

/// `ingot:idna`, for `node:url`. A domain that is not valid becomes empty.
pub static IDNA: Intrinsic = Intrinsic::object(&[
    Builtin::method("toAscii", 1, |cx, _, args| convert_domain(cx, args, ::url::quirks::domain_to_ascii)).enumerable(),
    Builtin::method("toUnicode", 1, |cx, _, args| convert_domain(cx, args, ::url::quirks::domain_to_unicode))
        .enumerable(),
]);

fn convert_domain(cx: &mut Context, args: Args, convert: fn(&str) -> String) -> JsResult {
    let domain = to_text(cx, args.get(0))?;
    Ok(text(cx, &convert(&domain)))
}
