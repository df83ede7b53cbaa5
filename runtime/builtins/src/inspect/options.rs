//! The options of `util.inspect`, as Rust data and as objects of the program.

use std::cell::Cell;

use ingot_core::prelude::*;

#[derive(Clone, Copy)]
pub struct Options {
    /// Objects that are nested deeper show only their names.
    pub depth: i64,
    pub colors: bool,
    /// Whether properties that are not enumerable are shown.
    pub hidden: bool,
    /// Whether objects may describe themselves.
    pub custom: bool,
    /// Whether a proxy shows its handler.
    pub proxies: bool,
    pub max_items: usize,
    pub max_string_length: usize,
    /// The length of a line.
    pub width: usize,
    /// So many of the innermost levels may share a line.
    pub compact: usize,
    /// `compact: true`, which lets any level share a line and puts the brackets beside the entries.
    pub dense: bool,
    /// A boolean, or a function that compares the texts of two entries.
    pub sorted: Value,
    /// Which getters are called: a boolean, `"get"` for those without a setter, or `"set"` for the others.
    pub getters: Value,
    pub separates_digits: bool,
    /// The object that the program gave, whose other properties are passed on to objects that describe themselves.
    pub given: Value,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            depth: 2,
            colors: false,
            hidden: false,
            custom: true,
            proxies: false,
            max_items: 100,
            max_string_length: 10_000,
            width: 80,
            compact: 3,
            dense: false,
            sorted: false.into(),
            getters: false.into(),
            separates_digits: false,
            given: Value::UNDEFINED,
        }
    }
}

static DEFAULTS: Intrinsic = Intrinsic::object(&[]);

thread_local! {
    /// Until the program has had `DEFAULTS`, that is empty and is not read.
    static DEFAULTS_EXPOSED: Cell<bool> = const { Cell::new(false) };
}

/// `inspect.defaultOptions`
pub(super) fn defaults_object(cx: &mut Context) -> JsObject {
    let object = DEFAULTS.get(cx);
    if !DEFAULTS_EXPOSED.replace(true) {
        Options::default().write_to(cx, object);
    }
    object
}

impl Options {
    /// With the changes that the program has made to `inspect.defaultOptions`.
    pub fn with_program_defaults(self, cx: &mut Context) -> JsResult<Self> {
        if !DEFAULTS_EXPOSED.get() {
            return Ok(self);
        }
        let defaults = DEFAULTS.value(cx);
        let updated = self.updated_from(cx, defaults)?;
        Ok(Self { colors: self.colors || updated.colors, given: self.given, ..updated })
    }

    /// With the options that an object of the program gives.
    pub fn updated_from(mut self, cx: &mut Context, given: Value) -> JsResult<Self> {
        let Some(given) = given.as_object() else { return Ok(self) };
        self.given = given.into();
        for (key, flag) in [
            (key!("colors"), &mut self.colors),
            (key!("showHidden"), &mut self.hidden),
            (key!("customInspect"), &mut self.custom),
            (key!("showProxy"), &mut self.proxies),
            (key!("numericSeparator"), &mut self.separates_digits),
        ] {
            *flag = given.get(cx, key)?.defined().map_or(*flag, Value::to_boolean);
        }
        for (key, value) in [(key!("sorted"), &mut self.sorted), (key!("getters"), &mut self.getters)] {
            *value = given.get(cx, key)?.defined().unwrap_or(*value);
        }
        self.dense = given.get(cx, key!("compact"))?.defined().map_or(self.dense, |compact| compact == true.into());
        let mut limit = |key| -> JsResult<Option<f64>> {
            let value = given.get(cx, key)?.defined();
            value.map(|value| if value.is_null() { Ok(f64::INFINITY) } else { value.to_number(cx) }).transpose()
        };
        self.depth = limit(key!("depth"))?.map_or(self.depth, |depth| depth as i64);
        for (key, size) in [
            (key!("maxArrayLength"), &mut self.max_items),
            (key!("maxStringLength"), &mut self.max_string_length),
            (key!("breakLength"), &mut self.width),
            (key!("compact"), &mut self.compact),
        ] {
            *size = limit(key)?.map_or(*size, |size| size as usize);
        }
        Ok(self)
    }

    pub(super) fn write_to(self, cx: &mut Context, object: JsObject) {
        let limit = |size: usize| if size == usize::MAX { Value::number(f64::INFINITY) } else { size.into() };
        for (key, value) in [
            (key!("showHidden"), self.hidden.into()),
            (key!("depth"), self.depth_value()),
            (key!("colors"), self.colors.into()),
            (key!("customInspect"), self.custom.into()),
            (key!("showProxy"), self.proxies.into()),
            (key!("maxArrayLength"), limit(self.max_items)),
            (key!("maxStringLength"), limit(self.max_string_length)),
            (key!("breakLength"), limit(self.width)),
            (key!("compact"), if self.dense { true.into() } else { limit(self.compact) }),
            (key!("sorted"), self.sorted),
            (key!("getters"), self.getters),
            (key!("numericSeparator"), self.separates_digits.into()),
        ] {
            object.put(cx, key, value, Attributes::DEFAULT);
        }
    }

    pub(super) fn depth_value(self) -> Value {
        Value::number(if self.depth > i32::MAX.into() { f64::INFINITY } else { self.depth as f64 })
    }
}
