//! Builtins as static tables, which become objects when they are first used.

use ingot_abi::{JsResult, ShapeId, Value};

use crate::function::{self, NativeBody, NativeFn, StepFn};
use crate::intrinsics::{FUNCTION_PROTOTYPE, GLOBAL, OBJECT_PROTOTYPE};
use crate::object::{Accessor, Dictionary};
use crate::roots::LazyRoot;
use crate::symbol::well_known;
use crate::{Args, Attributes, Class, Context, JsObject, JsString, NativeCode, Property, PropertyKey, ValueExt, key};

/// A group of builtins that is linked as a whole. Those that are optional are listed in the front end's `parts.rs`.
pub struct Part {
    /// Properties for intrinsics that are declared elsewhere. Globals are those of [`GLOBAL`].
    pub extensions: &'static [(&'static Intrinsic, &'static [Builtin])],
}

/// An object that exists once per thread, and is made on first use. Declare one as a `static`.
pub struct Intrinsic {
    root: LazyRoot,
    /// The intrinsic constructor whose `prototype` this is, once that has been made.
    constructor: LazyRoot,
    kind: Kind,
    parent: Option<&'static Intrinsic>,
    builtins: &'static [Builtin],
    instances: Option<(ShapeId, &'static Class)>,
}

enum Kind {
    Object,
    Function { code: NativeCode, prototype: Option<&'static Intrinsic> },
    Custom(fn(&mut Context, Option<JsObject>) -> JsObject),
}

impl Intrinsic {
    const fn new(kind: Kind, parent: &'static Self, builtins: &'static [Builtin]) -> Self {
        Self {
            root: LazyRoot::new(),
            constructor: LazyRoot::new(),
            kind,
            parent: Some(parent),
            builtins,
            instances: None,
        }
    }

    /// An ordinary object, such as a prototype or `Math`.
    pub const fn object(builtins: &'static [Builtin]) -> Self {
        Self::new(Kind::Object, &OBJECT_PROTOTYPE, builtins)
    }

    /// An object that `create` makes from its prototype, without running code of the program.
    pub const fn custom(create: fn(&mut Context, Option<JsObject>) -> JsObject, builtins: &'static [Builtin]) -> Self {
        Self::new(Kind::Custom(create), &OBJECT_PROTOTYPE, builtins)
    }

    /// A function that is found under several keys, or that has properties.
    pub const fn function(code: NativeCode, builtins: &'static [Builtin]) -> Self {
        Self::new(Kind::Function { code, prototype: None }, &FUNCTION_PROTOTYPE, builtins)
    }

    /// A constructor. `function` tells `new` from a call by [`Args::new_target`], and makes the object itself.
    pub const fn constructor(
        name: &'static str,
        length: u16,
        function: NativeFn,
        prototype: &'static Self,
        builtins: &'static [Builtin],
    ) -> Self {
        let code = NativeCode::new(name, length, function).constructor();
        Self::new(Kind::Function { code, prototype: Some(prototype) }, &FUNCTION_PROTOTYPE, builtins)
    }

    /// Replaces the default `[[Prototype]]`.
    pub const fn inherits(self, parent: &'static Self) -> Self {
        Self { parent: Some(parent), ..self }
    }

    pub const fn inherits_nothing(self) -> Self {
        Self { parent: None, ..self }
    }

    /// Gives the new objects of `class` that have this prototype an id that the ABI reserves.
    pub const fn with_instances(self, shape: ShapeId, class: &'static Class) -> Self {
        Self { instances: Some((shape, class)), ..self }
    }

    /// The object. Making it never collects.
    #[inline(always)]
    pub fn get(&'static self, cx: &mut Context) -> JsObject {
        match self.root.get(cx) {
            // SAFETY: only `create` sets the root.
            Some(object) => JsObject(unsafe { ingot_abi::Gc::from_address(object.bits() as usize) }),
            None => self.create(cx),
        }
    }

    #[inline(always)]
    pub fn value(&'static self, cx: &mut Context) -> Value {
        self.get(cx).into()
    }

    /// Whether `value` is this intrinsic, which need not be made to tell.
    #[inline(always)]
    pub fn is(&'static self, cx: &Context, value: impl Into<Value>) -> bool {
        self.root.get(cx) == Some(value.into())
    }

    /// `GetPrototypeFromConstructor` with this as the default, which is also the answer for `undefined`.
    #[inline]
    pub fn for_new_target(&'static self, cx: &mut Context, new_target: Value) -> JsResult<JsObject> {
        if new_target.is_undefined() || self.constructor.get(cx) == Some(new_target) {
            return Ok(self.get(cx));
        }
        self.for_other_target(cx, new_target)
    }

    #[inline(never)]
    fn for_other_target(&'static self, cx: &mut Context, new_target: Value) -> JsResult<JsObject> {
        let own = new_target.get(cx, key!("prototype"))?.as_object();
        own.map_or_else(|| function::check_realm(cx, new_target).map(|()| self.get(cx)), Ok)
    }

    /// Whether the own property `key` has never been changed. Inside an [`Invariant`](crate::Invariant), a
    /// later change makes that check again.
    pub fn is_original(&'static self, cx: &mut Context, key: PropertyKey) -> bool {
        let holder = self.get(cx);
        crate::cache::rely_on_original(cx, holder, key).is_some()
    }

    /// As [`Intrinsic::is_original`], for a property that the object finds in `holder`.
    pub fn inherits_original(&'static self, cx: &mut Context, holder: &'static Self, key: PropertyKey) -> bool {
        let (start, parent) = (self.get(cx), holder.get(cx));
        let own = Dictionary::try_of(cx, start);
        own.is_some_and(|own| own.watch(key) && own.entry_of(key).is_none())
            && start.prototype(cx) == Some(parent)
            && holder.is_original(cx, key)
    }

    /// Whether the object neither has nor inherits `key`, for an [`Invariant`](crate::Invariant).
    pub fn lacks(&'static self, cx: &mut Context, key: PropertyKey) -> bool {
        let holder = self.get(cx);
        crate::cache::rely_on_absence(cx, Some(holder), key)
    }

    /// The property that `holder` started with, if it is an intrinsic. Programs are meant to replace the enumerable
    /// members of such objects as `process` and `console`, so those have no original.
    pub(crate) fn original_property(cx: &mut Context, holder: JsObject, key: PropertyKey) -> Option<Property> {
        Dictionary::try_of(cx, holder)?;
        let intrinsic = *cx.intrinsics.iter().find(|intrinsic| intrinsic.is(cx, holder))?;
        let row = intrinsic.rows(cx).find(|row| row.key(cx) == key)?;
        (GLOBAL.is(cx, holder) || !row.attributes.contains(Attributes::ENUMERABLE))
            .then(|| Property::from_stored(row.create(cx), row.attributes))
    }

    fn rows(&'static self, cx: &Context) -> impl Iterator<Item = &'static Builtin> + use<> {
        let extensions = cx.parts.iter().flat_map(|part| part.extensions);
        let extensions = extensions.filter(move |(target, _)| std::ptr::eq(*target, self));
        self.builtins.iter().chain(extensions.flat_map(|(_, builtins)| *builtins))
    }

    #[cold]
    fn create(&'static self, cx: &mut Context) -> JsObject {
        let _hold = cx.heap.no_collection();
        let parent = self.parent.map(|parent| parent.get(cx));
        let object = match &self.kind {
            Kind::Object => JsObject::with_capacity(cx, parent, 1),
            Kind::Function { code, .. } => function::new_bare_native(cx, code, parent),
            Kind::Custom(create) => create(cx, parent),
        };
        self.root.set(cx, object.into());
        cx.intrinsics.push(self);

        let builtins: Vec<_> = self.rows(cx).collect();
        object.become_dictionary(cx, builtins.len() + 3);
        if let Kind::Function { code, prototype } = &self.kind {
            let name = JsString::new(cx, code.name);
            function::define_length_and_name(cx, object, Value::smi(code.length.into()), name);
            if let Some(prototype) = prototype {
                prototype.constructor.set(cx, object.into());
                let prototype = prototype.value(cx);
                Dictionary::add_original(cx, object, key!("prototype"), prototype, Attributes::empty());
            }
        }
        for builtin in builtins {
            let key = builtin.key(cx);
            Dictionary::add_lazy(cx, object, key, builtin);
        }
        if let Some((shape, class)) = self.instances {
            cx.reserve_shape(shape, class, object);
        }
        object
    }
}

/// A row in the table of an intrinsic's properties. A key such as `"@@iterator"` names a well-known symbol.
pub struct Builtin {
    key: &'static str,
    pub(crate) attributes: Attributes,
    source: Source,
}

enum Source {
    Method(NativeCode),
    Getter(NativeCode),
    Accessor(NativeFn, NativeFn),
    Poisoned(&'static Intrinsic),
    Object(&'static Intrinsic),
    Number(f64),
    Text(&'static str),
    Computed(fn(&mut Context) -> Value),
}

impl Builtin {
    /// Writable and configurable, as are all that follow unless they say otherwise.
    pub const fn method(key: &'static str, length: u16, function: impl NativeBody) -> Self {
        Self::native(NativeCode::inlined(key, length, function))
    }

    /// The method `code`, under its own name.
    pub const fn native(code: NativeCode) -> Self {
        Self { key: code.name, attributes: Attributes::HIDDEN, source: Source::Method(code) }
    }

    /// The `next` method of an iterator. `for...of` calls `step` directly, and so makes no result objects.
    pub const fn next(step: StepFn) -> Self {
        Self::native(crate::iteration::next_method(step))
    }

    pub const fn getter(key: &'static str, get: NativeFn) -> Self {
        let source = Source::Getter(NativeCode::new(key, 0, get).getter());
        Self { key, attributes: Attributes::ACCESSOR.union(Attributes::CONFIGURABLE), source }
    }

    pub const fn accessor(key: &'static str, get: NativeFn, set: NativeFn) -> Self {
        Self { source: Source::Accessor(get, set), ..Self::getter(key, get) }
    }

    /// An accessor that has one function as its getter and its setter.
    pub const fn poisoned(key: &'static str, function: &'static Intrinsic) -> Self {
        Self { source: Source::Poisoned(function), ..Self::getter(key, nothing) }
    }

    /// `get [Symbol.species]`.
    pub const fn species() -> Self {
        Self::getter("@@species", |_, this, _| Ok(this))
    }

    pub const fn object(key: &'static str, intrinsic: &'static Intrinsic) -> Self {
        Self { key, attributes: Attributes::HIDDEN, source: Source::Object(intrinsic) }
    }

    /// Neither writable nor configurable.
    pub const fn constant(key: &'static str, number: f64) -> Self {
        Self { key, attributes: Attributes::empty(), source: Source::Number(number) }
    }

    pub const fn text(key: &'static str, text: &'static str) -> Self {
        Self { key, attributes: Attributes::HIDDEN, source: Source::Text(text) }
    }

    /// `Symbol.toStringTag`.
    pub const fn tag(text: &'static str) -> Self {
        Self::text("@@toStringTag", text).with(Attributes::CONFIGURABLE)
    }

    /// What `compute` returns when the property is first looked at. It runs no code of the program.
    pub const fn computed(key: &'static str, compute: fn(&mut Context) -> Value) -> Self {
        Self { key, attributes: Attributes::HIDDEN, source: Source::Computed(compute) }
    }

    /// Replaces the attributes.
    pub const fn with(self, attributes: Attributes) -> Self {
        Self { attributes: attributes.union(self.attributes.intersection(Attributes::ACCESSOR)), ..self }
    }

    pub const fn enumerable(self) -> Self {
        Self { attributes: self.attributes.union(Attributes::ENUMERABLE), ..self }
    }

    fn key(&self, cx: &mut Context) -> PropertyKey {
        match self.key.strip_prefix("@@") {
            Some(name) => well_known::by_name(name).expect("the key names a well-known symbol").key(),
            None => PropertyKey::from_text(cx, self.key),
        }
    }

    /// What the property's slot holds.
    pub(crate) fn create(&'static self, cx: &mut Context) -> Value {
        let _hold = cx.heap.no_collection();
        match &self.source {
            Source::Method(code) => code.instantiate(cx, &[]).into(),
            Source::Getter(code) => {
                let getter = code.instantiate(cx, &[]).into();
                Accessor::create(cx, getter, Value::UNDEFINED).into()
            }
            &Source::Accessor(get, set) => {
                let codes = [NativeCode::new(self.key, 0, get).getter(), NativeCode::new(self.key, 1, set).setter()];
                // This happens once for each row, and the functions refer to their code for ever.
                let [getter, setter] =
                    Box::leak(Box::new(codes)).each_ref().map(|code| code.instantiate(cx, &[]).into());
                Accessor::create(cx, getter, setter).into()
            }
            Source::Poisoned(function) => {
                let function = function.value(cx);
                Accessor::create(cx, function, function).into()
            }
            Source::Object(intrinsic) => intrinsic.value(cx),
            Source::Number(number) => Value::number(*number),
            Source::Text(text) => JsString::new(cx, text).intern(cx).into(),
            Source::Computed(compute) => compute(cx),
        }
    }
}

/// A function that does nothing.
pub(crate) fn nothing(_: &mut Context, _: Value, _: Args) -> JsResult {
    Ok(Value::UNDEFINED)
}
