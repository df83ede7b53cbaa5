//! `URLSearchParams` and its iterators.

use std::cell::RefCell;
use std::rc::Rc;

use ingot_builtins::inspect::{Options, display_width, inspect};
use ingot_builtins::require_callback;
use ingot_core::error::TYPE_ERROR_PROTOTYPE;
use ingot_core::foreign::Foreign;
use ingot_core::intrinsics::ITERATOR_PROTOTYPE;
use ingot_core::iteration::Yields;
use ingot_core::prelude::*;
use url::form_urlencoded;

use crate::interface::{
    attribute, constructor_name, new_instance, prototype, receiver, require, show_options, text, to_text,
};

type Pairs = Vec<(String, String)>;

object_class! {
    pub struct SearchParams {
        state: Gc<Foreign>,
        /// The `RefCell<Url>` whose query this is.
        owner: Option<Gc<Foreign>>,
    } as Class::new("URLSearchParams");
    struct PairIterator { params: Gc<SearchParams>, index: usize, yields: u64 } as Class::new("URLSearchParamsIterator");
}

impl SearchParams {
    pub fn of_url(cx: &mut Context, owner: Gc<Foreign>) -> Gc<Self> {
        let (prototype, state) = (PROTOTYPE.get(cx), Foreign::new(cx, RefCell::new(Pairs::new())));
        Self::create(cx, prototype, state, Some(owner))
    }

    /// Replaces the pairs, without telling the URL.
    pub fn parse(&self, query: &str) {
        self.pairs().replace(parse(query));
    }

    fn pairs(&self) -> Rc<RefCell<Pairs>> {
        self.state().share()
    }

    fn pair(&self, cx: &mut Context, index: usize) -> Option<(Value, Value)> {
        self.pairs().borrow().get(index).map(|(name, value)| (text(cx, name), text(cx, value)))
    }

    fn serialize(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs().borrow().iter()).finish()
    }

    fn update(&self, change: impl FnOnce(&mut Pairs)) -> JsResult {
        change(&mut self.pairs().borrow_mut());
        if let Some(owner) = self.owner() {
            let query = self.serialize();
            owner
                .share::<RefCell<url::Url>>()
                .borrow_mut()
                .set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        }
        Ok(Value::UNDEFINED)
    }
}

fn parse(query: &str) -> Pairs {
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

pub static SEARCH_PARAMS: Intrinsic = Intrinsic::constructor("URLSearchParams", 0, construct, &PROTOTYPE, &[]);

static ENTRIES: Intrinsic =
    Intrinsic::function(NativeCode::new("entries", 0, |cx, this, _| iterate(cx, this, Yields::Entries)), &[]);

static PROTOTYPE: Intrinsic = prototype!(
    show,
    &[
        Builtin::object("constructor", &SEARCH_PARAMS),
        attribute!("size", |_, this: SearchParams| Value::integer(this.pairs().borrow().len() as i64)),
        Builtin::method("append", 2, append).enumerable(),
        Builtin::method("delete", 1, delete).enumerable(),
        Builtin::method("get", 1, get).enumerable(),
        Builtin::method("getAll", 1, get_all).enumerable(),
        Builtin::method("has", 1, has).enumerable(),
        Builtin::method("set", 2, set).enumerable(),
        Builtin::method("sort", 0, sort).enumerable(),
        Builtin::object("entries", &ENTRIES).enumerable(),
        Builtin::method("forEach", 1, for_each).enumerable(),
        Builtin::method("keys", 0, |cx, this, _| iterate(cx, this, Yields::Keys)).enumerable(),
        Builtin::method("values", 0, |cx, this, _| iterate(cx, this, Yields::Values)).enumerable(),
        Builtin::method("toString", 0, to_string).enumerable(),
        Builtin::tag("URLSearchParams"),
        Builtin::object("@@iterator", &ENTRIES),
    ]
);

static PAIR_ITERATOR_PROTOTYPE: Intrinsic =
    prototype!(show_iterator, &[Builtin::next(step).enumerable(), Builtin::tag("URLSearchParams Iterator")])
        .inherits(&ITERATOR_PROTOTYPE);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "URLSearchParams", &PROTOTYPE)?;
    let pairs = match args.get(0).variant() {
        Variant::Undefined => Pairs::new(),
        Variant::Object(source) => pairs_of(cx, source)?,
        _ => {
            let query = to_text(cx, args.get(0))?;
            parse(query.strip_prefix('?').unwrap_or(&query))
        }
    };
    let state = Foreign::new(cx, RefCell::new(pairs));
    Ok(SearchParams::create(cx, prototype, state, None).into())
}

/// The pairs of a sequence or a record.
fn pairs_of(cx: &mut Context, source: JsObject) -> JsResult<Pairs> {
    let mut pairs = Pairs::new();
    let Some(method) = Value::from(source).get_method(cx, key!(Symbol.iterator))? else {
        source.for_each_enumerable(
            cx,
            |_| true,
            |cx, key, value| {
                let name = key.to_value(cx);
                pairs.push((to_text(cx, name)?, to_text(cx, value)?));
                Ok(())
            },
        )?;
        return Ok(pairs);
    };
    Iteration::from_method(cx, source.into(), method)?.drain(cx, |cx, pair| {
        let is_iterable = pair.is_object() && pair.get(cx, key!(Symbol.iterator))?.is_callable();
        let items = if is_iterable { Iteration::start(cx, pair)?.to_list(cx)? } else { List::new() };
        let [name, value] = items[..] else {
            let message = "Each query pair must be an iterable [name, value] tuple";
            return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_TUPLE", message);
        };
        pairs.push((to_text(cx, name)?, to_text(cx, value)?));
        Ok(())
    })?;
    Ok(pairs)
}

/// The receiver and the first argument of a method that needs the arguments `names`.
fn named(cx: &mut Context, this: Value, args: Args, names: &[&str]) -> JsResult<(Gc<SearchParams>, String)> {
    let this = receiver(cx, this)?;
    require(cx, args, names)?;
    Ok((this, to_text(cx, args.get(0))?))
}

fn append(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (this, name) = named(cx, this, args, &["name", "value"])?;
    let value = to_text(cx, args.get(1))?;
    this.update(|pairs| pairs.push((name, value)))
}

/// Accepts the pairs with this name, and with the value if one is given.
fn matcher(cx: &mut Context, name: String, value: Value) -> JsResult<impl Fn(&(String, String)) -> bool + use<>> {
    let value = value.defined().map(|value| to_text(cx, value)).transpose()?;
    Ok(move |pair: &(String, String)| pair.0 == name && value.as_ref().is_none_or(|value| pair.1 == *value))
}

fn delete(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (this, name) = named(cx, this, args, &["name"])?;
    let matches = matcher(cx, name, args.get(1))?;
    this.update(|pairs| pairs.retain(|pair| !matches(pair)))
}

fn has(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (this, name) = named(cx, this, args, &["name"])?;
    let matches = matcher(cx, name, args.get(1))?;
    Ok(this.pairs().borrow().iter().any(matches).into())
}

fn get(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (this, name) = named(cx, this, args, &["name"])?;
    Ok(this.pairs().borrow().iter().find(|pair| pair.0 == name).map_or(Value::NULL, |pair| text(cx, &pair.1)))
}

fn get_all(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (this, name) = named(cx, this, args, &["name"])?;
    let values: List =
        this.pairs().borrow().iter().filter(|pair| pair.0 == name).map(|pair| text(cx, &pair.1)).collect();
    Ok(JsArray::from_values(cx, &values).into())
}

fn set(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (this, name) = named(cx, this, args, &["name", "value"])?;
    let value = to_text(cx, args.get(1))?;
    this.update(|pairs| {
        let position = pairs.iter().position(|pair| pair.0 == name).unwrap_or(pairs.len());
        pairs.retain(|pair| pair.0 != name);
        pairs.insert(position, (name, value));
    })
}

fn sort(cx: &mut Context, this: Value, _: Args) -> JsResult {
    receiver::<SearchParams>(cx, this)?.update(|pairs| pairs.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16())))
}

fn to_string(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let query = receiver::<SearchParams>(cx, this)?.serialize();
    JsString::check_length(cx, query.len())?;
    Ok(text(cx, &query))
}

fn for_each(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (params, callback) = (receiver::<SearchParams>(cx, this)?, require_callback(cx, args.get(0))?);
    let mut index = 0;
    while let Some((name, value)) = params.pair(cx, index) {
        callback.call(cx, args.get(1), &[value, name, this])?;
        index += 1;
    }
    Ok(Value::UNDEFINED)
}

fn iterate(cx: &mut Context, this: Value, yields: Yields) -> JsResult {
    let (params, prototype) = (receiver(cx, this)?, PAIR_ITERATOR_PROTOTYPE.get(cx));
    Ok(PairIterator::create(cx, prototype, params, 0, yields as u64).into())
}

impl PairIterator {
    fn item(&self, cx: &mut Context, index: usize) -> Option<Value> {
        let (name, value) = self.params().pair(cx, index)?;
        Some(Yields::from_field(self.yields()).select(cx, name, value))
    }
}

fn step(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let iterator = receiver::<PairIterator>(cx, this)?;
    Ok(iterator.item(cx, iterator.index()).inspect(|_| iterator.set_index(iterator.index() + 1)))
}

fn show(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (params, options) = (receiver::<SearchParams>(cx, this)?, show_options(cx, args)?);
    if options.depth < 0 {
        return Ok(string!("[Object]").into());
    }
    let mut entries = Vec::new();
    while let Some((name, value)) = params.pair(cx, entries.len()) {
        entries.push(format!("{} => {}", inspect(cx, name, options)?, inspect(cx, value, options)?));
    }
    let (name, line) = (constructor_name(cx, this)?, entries.join(", "));
    let shown = match display_width(&line) {
        0 => format!("{name} {{}}"),
        width if width > options.width => format!("{name} {{\n  {} }}", entries.join(",\n  ")),
        _ => format!("{name} {{ {line} }}"),
    };
    Ok(text(cx, &shown))
}

fn show_iterator(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (iterator, options) = (receiver::<PairIterator>(cx, this)?, show_options(cx, args)?);
    if options.depth < 0 {
        return Ok(string!("[Object]").into());
    }
    let options = Options { depth: options.depth - 1, ..options };
    let items: List = (iterator.index()..).map_while(|index| iterator.item(cx, index)).collect();
    let entries = items.iter().map(|&item| inspect(cx, item, options)).collect::<JsResult<Vec<_>>>()?;
    let array = JsArray::from_values(cx, &items).into();
    let (start, separator) = if inspect(cx, array, options)?.contains('\n') { ("\n  ", ",\n  ") } else { (" ", ", ") };
    Ok(text(cx, &format!("URLSearchParams Iterator {{{start}{} }}", entries.join(separator))))
}
