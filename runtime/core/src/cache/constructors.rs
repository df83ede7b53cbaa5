//! What `new` and `instanceof` have found out about the functions that they were last given.

use std::cell::Cell;
use std::mem::MaybeUninit;

use ingot_abi::ShapeId;
use ingot_abi::frame::FunctionKind;

use super::{Access, assumption, is_young};
use crate::prelude::*;

const ROWS: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Constructor {
    function: JsObject,
    expiry: u64,
    pub prototype: JsObject,
    /// Whether `instanceof` only looks for the prototype.
    pub has_ordinary_instances: bool,
    /// Whether it is a function of the program that makes its own `this`.
    pub is_base: bool,
    /// The shape and the capacity that `new` starts an object with.
    pub start: Option<(ShapeId, u32)>,
    /// The shape that an object last had when the constructor returned, and the one that it then got whatever its values.
    pub finish: (ShapeId, ShapeId),
}

/// An entry is initialised unless its function is `None`.
struct Row {
    function: Cell<Option<JsObject>>,
    entry: Cell<MaybeUninit<Constructor>>,
}

pub(super) struct Constructors(&'static [Row; ROWS]);

impl Default for Constructors {
    fn default() -> Self {
        // SAFETY: a row of zeroes has no function.
        Self(unsafe { crate::process::zeroed_table() })
    }
}

/// The answer of `instanceof`, if the quick table has it.
#[inline(always)]
pub(crate) fn known_instance_of(cx: &Context, value: Value, constructor: Value) -> Option<Value> {
    let cell = value.as_cell().filter(|_| constructor.is_pointer())?;
    Some(cx.caches.quick.find(Access::InstanceOf, cell.shape(), constructor)?.read(cell))
}

/// Whether `value` inherits from the prototype of `known`, if its shape can be relied on to tell.
pub(crate) fn remember_instance_of(cx: &mut Context, value: Value, known: &Constructor) -> Option<bool> {
    let answer = match value.as_object() {
        Some(object) if object.proxy_target().is_some() => return None,
        Some(object) => assumption::inherits(cx, object.shape_id(), known.prototype)?,
        None => false,
    };
    cx.caches.quick.add_constant(Access::InstanceOf, value.as_cell()?.shape(), known.function.into(), answer.into());
    Some(answer)
}

impl Context {
    #[inline(always)]
    fn constructor_row(&self, function: JsObject) -> &Row {
        let hash = function.cell().address().wrapping_mul(0x9E37_79B9_7F4A_7C15);
        &self.caches.constructors.0[hash >> (usize::BITS - ROWS.ilog2())]
    }

    #[inline(always)]
    pub(crate) fn recall_constructor(&self, function: JsObject) -> Option<Constructor> {
        let row = self.constructor_row(function);
        // SAFETY: the row has a function.
        let known = (row.function.get() == Some(function)).then(|| unsafe { row.entry.get().assume_init() })?;
        (known.expiry > self.caches.epoch.get()).then_some(known)
    }

    /// `None` if the function's `prototype` is no object, or changes too often to be relied on.
    #[inline(always)]
    pub(crate) fn constructor(&mut self, function: JsObject) -> Option<Constructor> {
        self.recall_constructor(function).or_else(|| self.study_constructor(function))
    }

    #[inline(never)]
    fn study_constructor(&mut self, function: JsObject) -> Option<Constructor> {
        (function.is_callable() && function.class().exotic.is_none()).then_some(())?;
        let _hold = self.heap.no_collection();
        function.become_dictionary(self, 0);
        let prototype = assumption::assume_prototype(self, function)?;
        let has_ordinary_instances = assumption::has_ordinary_instances(self, function);
        let expiry = self.caches.expiry(is_young(function.into()) || is_young(prototype.into()));
        let finish = (ShapeId::NONE, ShapeId::NONE);
        let kind = crate::function::info_of(function.into()).map(|info| info.signature.kind);
        let is_base = matches!(kind, Some(FunctionKind::Ordinary | FunctionKind::BaseConstructor));
        let known = Constructor { function, expiry, prototype, has_ordinary_instances, is_base, start: None, finish };
        self.update_constructor(known);
        Some(known)
    }

    /// Keeps a changed copy, which expires when the original does.
    pub(crate) fn update_constructor(&self, known: Constructor) {
        let row = self.constructor_row(known.function);
        row.function.set(Some(known.function));
        row.entry.set(MaybeUninit::new(known));
    }
}
