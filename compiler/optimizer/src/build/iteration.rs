//! `for...of` and array patterns. Over arrays and typed arrays they are an index and no iterator.

use ingot_ir::ops::{BlockId, Constant, Operand, Reg, RuntimeOp, StringId};
use ingot_ir::ssa::{Comparison, Effort, Location, Member, Opcode, Rep, Static, Value};

use super::elements::{Element, Indexed};
use super::paths::{Cases, Otherwise, Path, any_of};
use super::{Builder, Item};
use crate::evidence::objects::Origin;
use crate::evidence::types::{Kinds, Type};

pub(super) const SCRATCH: Member = Member::word(Location::Frame, 0);

impl Builder<'_> {
    /// The cases of an iterable that is sure to be iterated by index.
    pub(super) fn indexed_source(&self, ty: Type) -> Option<Cases<Indexed>> {
        let is_plain = |(object, origin): (_, Origin)| {
            let data = &self.known.evidence.objects[object];
            let is_bare = origin.is_array() || (matches!(origin, Origin::Literal(_)) && data.steps.is_empty());
            matches!(origin, Origin::TypedArray(_)) || (is_bare && !data.escaped && !data.unstable)
        };
        let is_sure = ty.has_objects()
            && !ty.may_be(Kinds::UNKNOWN | Kinds::STRING)
            && self.known.evidence.origins(ty).all(is_plain);
        is_sure.then(|| self.indexed(ty).0).filter(|cases| !cases.is_empty())
    }

    pub(super) fn iterate(&mut self, state: Reg, iterable: Operand, text: StringId) -> Item {
        let iterable = self.read(iterable);
        let source = self.tagged(iterable.value);
        if let Some(cases) = self.indexed_source(iterable.ty) {
            self.assume_plain_arrays();
            self.dispatch(source, &any_of(cases), None, |_, _, (), _| iterable, |_| iterable);
            let start = self.constant(Constant::number(0.0));
            self.set(state, start);
            return Item { value: source, ..iterable };
        }
        let ty = iterable.ty.with(Kinds::UNKNOWN);
        let (cases, _) = self.array_cases(iterable.ty, |_| true);
        let by_index = |builder: &mut Self, _: &[u32], (): &(), _: &mut Vec<_>| {
            builder.assume_plain_arrays();
            let start = builder.body.tagged(Constant::number(0.0));
            builder.set(state, Item { value: start, ty: Type::UNKNOWN });
            Item { value: source, ty }
        };
        let cases = if cases.is_empty() || self.body.effort == Effort::Frugal { Cases::new() } else { any_of(cases) };
        self.dispatch(source, &cases, Some(Otherwise::Often), by_index, |builder| Item {
            value: builder.general_start(state, source, text),
            ty,
        })
    }

    fn general_start(&mut self, state: Reg, source: Value, text: StringId) -> Value {
        let (text, scratch, undefined) =
            (self.body.tagged(Constant::String(text)), self.body.address(Static::Scratch), self.undefined());
        self.store(SCRATCH, scratch, undefined.value);
        let source = self.runtime(RuntimeOp::Iterate, &[source, text, scratch]);
        self.take_state(state);
        source
    }

    fn take_state(&mut self, state: Reg) {
        let scratch = self.body.address(Static::Scratch);
        let value = self.load(SCRATCH, scratch, Rep::Tagged);
        self.set(state, Item { value, ty: Type::UNKNOWN });
    }

    /// The next value, or the hole, from the runtime.
    fn general_next(&mut self, source: Reg, state: Reg) -> Value {
        let (scratch, source, current) =
            (self.body.address(Static::Scratch), self.read_tagged(source), self.read_tagged(state));
        self.store(SCRATCH, scratch, current);
        // That is what a handler finds, as throwing finishes the iteration.
        let finished = self.constant(Constant::Hole);
        self.set(state, finished);
        let next = self.runtime(RuntimeOp::IterateNext, &[source, scratch]);
        self.take_state(state);
        next
    }

    /// The next value of an iteration that may well be over an array. A loop gives its item, its body, and a list for
    /// the paths on which the iteration has ended. Otherwise their value is `undefined`.
    fn next_of_any(&mut self, source: Reg, state: Reg, repeated: Option<(Reg, BlockId, &mut Vec<Path>)>) -> Item {
        let (head, exhausted) = repeated.map(|(item, body, exhausted)| ((item, body), exhausted)).unzip();
        let (holder, current) = (self.read_tagged(source), self.read_tagged(state));
        let (ty, general) = (self.register(source).ty, Some(Otherwise::Often));
        // Where flow has seen what is iterated, it is not also expected to be any array.
        let (mut cases, _) =
            self.indexed(if ty.has_objects() || ty.may_be(Kinds::STRING) { ty.without(Kinds::UNKNOWN) } else { ty });
        cases.retain(|&(_, indexed)| indexed != Indexed::String);
        let (is_loop, mut ended, mut ended_in_runtime) = (exhausted.is_some(), Vec::new(), None);
        let each = |builder: &mut Self, _: &[u32], &indexed: &Indexed, others: &mut Vec<_>| {
            let has_index = builder.emit(Opcode::IsSmi, &[current], Rep::Boolean);
            builder.expect(has_index, general, others);
            let index = builder.emit(Opcode::SmiValue, &[current], Rep::Integer);
            let element = Element { indexed, holder, index };
            if is_loop && matches!(indexed, Indexed::Array(_)) && builder.body.effort != Effort::Frugal {
                let has_next = builder.is_within(element);
                let (end, next) = (builder.fork(has_next, Otherwise::Often), builder.suspend_path());
                builder.resume_path(end);
                let length = builder.load(Member::ARRAY_LENGTH, holder, Rep::Integer);
                let is_exhausted = builder.compare(Comparison::LessEqual, length, index);
                builder.expect(is_exhausted, general, others);
                ended.extend(builder.suspend_path());
                builder.resume_path(next);
            }
            let (element, next) = (builder.load_present(element, general, others), builder.offset(index, 1));
            builder.set(state, Item { value: next, ty: Type::UNKNOWN });
            builder.expected(element)
        };
        let element = self.dispatch(holder, &cases, general, each, |builder| {
            head.into_iter().for_each(|(item, body)| builder.take_entry_apart(holder, current, item, body));
            let mut next = builder.general_next(source, state);
            if is_loop {
                let has_next = builder.is_not_hole(next);
                ended_in_runtime = builder.fork(has_next, Otherwise::Often);
            } else {
                next = builder.undefined_for_hole(next);
            }
            builder.expected(next)
        });
        exhausted.into_iter().for_each(|paths| paths.extend(ended.drain(..).chain(ended_in_runtime.take())));
        // An unboxed state would say that the iteration is sure to be by index.
        let value = self.read_tagged(state);
        self.set(state, Item { value, ty: Type::UNKNOWN });
        element
    }

    /// Exits unless an element that is out of reach is past the end.
    fn guard_exhausted(&mut self, element: Element) {
        // An array may end in holes, and a typed array whose buffer is detached seems empty, but throws.
        let member = if let Indexed::Array(_) = element.indexed { Member::ARRAY_LENGTH } else { Member::TYPED_LENGTH };
        let length = self.load(member, element.holder, Rep::Integer);
        let is_exhausted = self.compare(Comparison::LessEqual, length, element.index);
        self.guard(is_exhausted);
        if let Indexed::Typed(_) = element.indexed {
            let is_attached = self.attached_mask(element.holder);
            let is_attached = self.compare_with(Comparison::NotEqual, is_attached, 0);
            self.guard(is_attached);
        }
    }

    pub(super) fn iterate_next(&mut self, dst: Reg, source: Reg, state: Reg, body: BlockId, done: BlockId) {
        let (holder, finished) = (self.register(source), self.constant(Constant::Hole));
        let mut exhausted = Vec::new();
        let element = if let Some(cases) = self.indexed_source(holder.ty) {
            let index = self.convert(self.register(state).value, Rep::Integer);
            let element = self.dispatch(
                holder.value,
                &cases,
                None,
                |builder, _, &indexed, others| {
                    let element = Element { indexed, holder: holder.value, index };
                    let has_next = builder.is_within(element);
                    let (end, next) = (builder.fork(has_next, Otherwise::Often), builder.suspend_path());
                    builder.resume_path(end);
                    builder.guard_exhausted(element);
                    exhausted.extend(builder.suspend_path());
                    builder.resume_path(next);
                    let loaded = builder.load_present(element, None, others);
                    let loaded = builder.expected(loaded);
                    let is_tagged = builder.body.rep(loaded.value) == Rep::Tagged;
                    if is_tagged {
                        Item { value: builder.convert(loaded.value, loaded.ty.rep()), ..loaded }
                    } else {
                        loaded
                    }
                },
                |_| finished,
            );
            let next = self.offset(index, 1);
            self.set(state, Item { value: next, ty: Type::COUNT });
            element
        } else {
            self.next_of_any(source, state, Some((dst, body, &mut exhausted)))
        };
        self.set(dst, element);
        self.go_to_narrowed(body, Some((dst, element.ty)));
        self.merge(exhausted);
        self.set(state, finished);
        self.go_to(done);
    }

    pub(super) fn iterate_element(&mut self, source: Reg, state: Reg) -> Item {
        let (iterable, current) = (self.register(source), self.register(state).value);
        let (running, index) = match self.partial(current) {
            Some((running, index, _)) => (running, Some(index)),
            None => (self.body.boolean(true), (self.body.rep(current) == Rep::Integer).then_some(current)),
        };
        let (Some(index), Some(cases)) = (index, self.indexed_source(iterable.ty)) else {
            return self.next_of_any(source, state, None);
        };
        let (holder, next) = (iterable.value, self.offset(index, 1));
        let tolerant = self.facts().tolerant && cases.iter().all(|(_, indexed)| matches!(indexed, Indexed::Array(_)));
        // A finished iteration stays finished, even if the array grows.
        let index = if tolerant && self.body.as_boolean(running).is_none() {
            let none = self.int(-1);
            self.select(running, index, none)
        } else {
            self.guard(running);
            index
        };
        let element = self.dispatch(
            holder,
            &cases,
            None,
            |builder, _, &indexed, others| {
                let element = Element { indexed, holder, index };
                let loaded = if tolerant {
                    builder.load_or_undefined(element)
                } else {
                    builder.load_present(element, None, others)
                };
                builder.expected(loaded)
            },
            |_| iterable,
        );
        let value = if tolerant {
            let length = self.load(Member::ARRAY_LENGTH, holder, Rep::Integer);
            let has_next = self.compare(Comparison::Below, index, length);
            self.make_partial(has_next, next, Some(Constant::Hole))
        } else {
            next
        };
        self.set(state, Item { value, ty: Type::UNKNOWN });
        element
    }

    /// `iterate_close`, which has nothing to do if the state is an index.
    pub(super) fn close_any(&mut self, args: &[Item]) -> Item {
        let general = |builder: &mut Self| {
            builder.general(RuntimeOp::IterateClose, args);
            builder.undefined()
        };
        if self.body.effort == Effort::Frugal {
            return general(self);
        }
        let state = self.tagged(args[1].value);
        let is_index = self.emit(Opcode::IsSmi, &[state], Rep::Boolean);
        let nothing = |builder: &mut Self| {
            builder.assume_plain_arrays();
            builder.undefined()
        };
        self.choose(is_index, Otherwise::Often, nothing, general)
    }

    /// Closing an iteration by index does nothing.
    pub(super) fn close_indexed(&mut self, state: Item) -> Option<Item> {
        (self.body.rep(state.value) == Rep::Integer || self.partial(state.value).is_some()).then(|| {
            self.assume_plain_arrays();
            self.undefined()
        })
    }
}
