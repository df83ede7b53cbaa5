//! Named properties.

use ingot_abi::cells::slot_offset;
use ingot_abi::program::AssumptionKind;
use ingot_abi::{Representation, ShapeId};
use ingot_ir::ops::{Constant, FunctionId, Key, Operand, RuntimeOp, StaticShapeId, StringId};
use ingot_ir::ssa::{Comparison, Effort, Location, Member, Opcode, Rep, Static, Value, Width};
use ingot_ir::{Assumption, shape_id};

use super::ops::boolean;
use super::paths::{Cases, Otherwise, add_case};
use super::strings::STRING_LENGTH;
use super::{Builder, ByShape, Callee, Item, Outcome};
use crate::evidence::Evidence;
use crate::evidence::natives::{Model, NativeId, Owner};
use crate::evidence::objects::{ObjectId, Origin};
use crate::evidence::types::{Kinds, Type};

/// With more different cases than this, a cache is the smaller and the faster.
const MAX_CASES: usize = 20;
const MAX_FRUGAL_CASES: usize = 4;
const MIN_GATHERED: usize = 3;
/// The most shapes that are tried for a receiver of which only the key is known.
const MAX_GUESSES: usize = 3;
pub(super) const STRING_SHAPES: [u32; 4] = [ShapeId::LATIN1.0, ShapeId::UTF16.0, ShapeId::SLICE.0, ShapeId::ROPE.0];

/// How a property is reached in objects of some shapes. A `ShapeId` stands for all with its prototype.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Slot(usize, Representation),
    /// A table by shape tells the slot.
    AnySlot(Representation),
    /// Adding the property leads to this static shape.
    Add(StaticShapeId, ShapeId),
    Method(ShapeId, FunctionId),
    Accessor(ShapeId, FunctionId),
    Absent(ShapeId),
    Native(NativeId),
    ArrayLength,
    StringLength,
    TypedLength(ShapeId),
    Size(ShapeId),
}

impl Access {
    /// Whether compiled code can do this read through a site's cache.
    fn suits_cache(self) -> bool {
        matches!(self, Self::Slot(_, Representation::Tagged) | Self::Method(..) | Self::Absent(_) | Self::Native(_))
    }
}

/// The cases of a receiver, and how often any other is expected.
struct Receivers {
    cases: Cases<Access>,
    general: Option<Otherwise>,
}

impl Builder<'_> {
    /// The static shapes that a value can have, each with an origin of its objects; and whether it can be anything else.
    fn static_shapes(&self, ty: Type, key: Key) -> (Vec<(ObjectId, StaticShapeId)>, Option<Otherwise>) {
        let (mut shapes, mut general) = (Vec::new(), ty.is_unknown().then_some(Otherwise::Often));
        for (object, origin) in self.known.evidence.origins(ty) {
            let (own, is_complete) = self.known.layouts.shapes_of(object);
            shapes.extend(own.iter().map(|&shape| (object, shape)));
            let data = &self.known.evidence.objects[object];
            if Evidence::owner_of(origin).is_some() && !matches!(origin, Origin::Native(_)) {
                general =
                    general.or((data.unstable || (data.escaped && origin.is_array())).then_some(Otherwise::Rarely));
            } else if !is_complete {
                general = if own.is_empty() || data.unstable {
                    Some(Otherwise::Often)
                } else {
                    general.or(Some(Otherwise::Rarely))
                };
            }
        }
        let guesses = self.known.layouts.with_key(key);
        if ty.is_unknown() && guesses.len() <= MAX_GUESSES {
            shapes.extend(guesses);
        }
        shapes.sort_by_key(|&(_, shape)| shape);
        shapes.dedup_by_key(|&mut (_, shape)| shape);
        (shapes, general)
    }

    /// The receiver of the current access, with the type that a profile has seen where flow cannot tell its shapes.
    pub(super) fn read_receiver(&mut self, operand: Operand) -> Item {
        let item = self.read(operand);
        let is_sure = !item.ty.is_unknown()
            && self.known.evidence.origins(item.ty).all(|(object, _)| self.known.layouts.shapes_of(object).1);
        Item { ty: self.facts().receiver.filter(|_| !is_sure).unwrap_or(item.ty), ..item }
    }

    /// A shape that has the same prototype, and is the same for as many shapes as possible.
    fn representative(&self, shape: StaticShapeId, key: Key) -> ShapeId {
        let shapes = &self.known.layouts.shapes;
        let constructor = shapes[shape].constructor;
        let first = constructor.map_or_else(
            || self.known.layouts.first_literal_without(key),
            |id| self.known.program.functions[id].instance,
        );
        shape_id(first.filter(|&first| shapes[first].position(key).is_none()).unwrap_or(shape))
    }

    fn receivers(&self, ty: Type, key: Key, plan: impl Fn(ObjectId, StaticShapeId) -> Option<Access>) -> Receivers {
        let (shapes, mut general) = match self.facts().receiver.filter(|&seen| seen == ty) {
            Some(seen) => {
                let has_shapes = |(object, origin)| {
                    !self.known.layouts.shapes_of(object).0.is_empty() || Evidence::owner_of(origin).is_some()
                };
                let is_covered = self.known.evidence.origins(seen).all(has_shapes);
                // The build that was trained knew of fewer keys, and may have had them in another order.
                let is_ordered =
                    self.known.evidence.origins(seen).all(|(object, _)| self.known.layouts.is_ordered(object));
                let general =
                    if is_covered { (!is_ordered).then_some(Otherwise::Rarely) } else { Some(Otherwise::Often) };
                (self.static_shapes(seen, key).0, general)
            }
            None => self.static_shapes(ty, key),
        };
        let mut cases = Cases::new();
        for (object, shape) in shapes {
            match plan(object, shape) {
                Some(access) => add_case(&mut cases, shape_id(shape).0, access),
                None => general = Some(Otherwise::Often),
            }
        }
        // Where a cache is needed anyway, cases only save a little time, for twice the code.
        let is_frugal = self.body.effort == Effort::Frugal;
        if cases.len() > if is_frugal { MAX_FRUGAL_CASES } else { MAX_CASES }
            || (is_frugal && general == Some(Otherwise::Often))
        {
            return Receivers { cases: Cases::new(), general: Some(Otherwise::Often) };
        }
        if self.facts().receiver.is_some()
            && !self.facts().result.is_none()
            && !self.facts().result.may_be(Kinds::UNDEFINED | Kinds::UNKNOWN)
        {
            cases.retain(|(_, access)| !matches!(access, Access::Absent(_)));
        }
        // What is missing is most often a member of a union that the program has ruled out.
        cases.sort_by_key(|(_, access)| matches!(access, Access::Absent(_)));
        Receivers { cases, general }
    }

    /// As [`Builder::receivers`], for an operation that leaves arrays and collections to the runtime.
    fn ordinary_receivers(
        &self,
        ty: Type,
        key: Key,
        plan: impl Fn(ObjectId, StaticShapeId) -> Option<Access>,
    ) -> Receivers {
        let receivers = self.receivers(ty, key, plan);
        let has_builtins = self.known.evidence.origins(ty).any(|(_, origin)| Evidence::owner_of(origin).is_some());
        Receivers { general: if has_builtins { Some(Otherwise::Often) } else { receivers.general }, ..receivers }
    }

    fn read_access(&self, object: ObjectId, shape: StaticShapeId, key: Key) -> Option<Access> {
        let layout = &self.known.layouts.shapes[shape];
        if let Some(index) = layout.position(key) {
            return Some(Access::Slot(index, layout.slots[index].representation));
        }
        let Key::Name(_) = key else { return None };
        let (inherited, holder) = (self.known.evidence.inherited(object, key), self.representative(shape, key));
        let getter = self
            .known
            .evidence
            .origins(inherited)
            .find_map(|(_, origin)| if let Origin::Getter(id) = origin { Some(id) } else { None });
        match (getter, self.known.evidence.only_function(inherited)) {
            _ if inherited.is_none() => Some(Access::Absent(holder)),
            (Some(function), _) => Some(Access::Accessor(holder, function)),
            (_, Some(function)) if inherited.kinds.is_empty() => Some(Access::Method(holder, function)),
            _ => None,
        }
    }

    /// Adds the cases of strings, arrays and collections.
    fn add_builtin_cases(&self, receivers: &mut Receivers, ty: Type, name: StringId) {
        let text = self.known.program.strings.lossy(name);
        // As in evidence, a builtin that is not known to have the key is passed over if another receiver has it.
        let has_other_cases = receivers.cases.iter().any(|(_, access)| !matches!(access, Access::Absent(_)));
        let mut add = |ids: &[u32], owner, (counted, count): (&str, Access)| {
            let native = self.known.evidence.native(owner, name).filter(|_| owner != Owner::TypedArray);
            match (counted == text).then_some(count).or(native.map(Access::Native)) {
                Some(access) => ids.iter().for_each(|&id| add_case(&mut receivers.cases, id, access)),
                None if has_other_cases && !self.known.evidence.is_inherited_by_all(Key::Name(name)) => {}
                None => receivers.general = Some(Otherwise::Often),
            }
        };
        let guesses_length = ty.is_unknown() && text == "length";
        if ty.may_be(Kinds::STRING) || guesses_length {
            add(&STRING_SHAPES, Owner::String, ("length", Access::StringLength));
        }
        // The build that was trained may have given its arrays other elements.
        let is_observed = self.known.evidence.origins(ty).any(|(_, origin)| matches!(origin, Origin::ObservedArray(_)));
        let arrays = match guesses_length || is_observed {
            true => Representation::ALL.to_vec(),
            false => self.array_kinds(Type { kinds: Kinds::empty(), ..ty }),
        };
        if !arrays.is_empty() {
            let ids: Vec<_> = arrays.iter().map(|&kind| ShapeId::array(kind).0).collect();
            add(&ids, Owner::Array, ("length", Access::ArrayLength));
        }
        for (_, origin) in self.known.evidence.origins(ty) {
            match origin {
                Origin::TypedArray(kind) => {
                    for shape in self.typed_shapes(kind) {
                        add(&[shape.0], Owner::TypedArray, ("length", Access::TypedLength(shape)));
                    }
                }
                Origin::Map(_) => add(&[ShapeId::MAP.0], Owner::Map, ("size", Access::Size(ShapeId::MAP))),
                Origin::Set(_) => add(&[ShapeId::SET.0], Owner::Set, ("size", Access::Size(ShapeId::SET))),
                _ => {}
            }
        }
        if let Some(call) = self.known.evidence.native(Owner::Function, name)
            && ty.is_unknown()
            && self.body.effort != Effort::Frugal
        {
            add_case(&mut receivers.cases, ShapeId::CLOSURE.0, Access::Native(call));
        }
        if ty.may_be(Kinds::NUMBER | Kinds::BOOLEAN | Kinds::BIGINT)
            && (!ty.has_objects() || self.known.evidence.is_inherited_by_all(Key::Name(name)))
        {
            receivers.general = Some(Otherwise::Often);
        }
    }

    /// The value of a builtin, which is assumed to be in its original place.
    pub(super) fn native_value(&mut self, native: NativeId) -> Value {
        let name = |name| self.known.program.strings.find(name).expect("the program names the builtin");
        let key = name(native.name());
        let global = |key, member| Assumption {
            key: Some(key),
            member,
            ..Assumption::new(AssumptionKind::Global, ShapeId::NONE)
        };
        let method = |shape| Assumption { kind: AssumptionKind::Method, shape, ..global(key, None) };
        let assumption = match native.owner() {
            Owner::Global => global(key, None),
            Owner::Namespace(namespace) => global(name(namespace), Some(key)),
            Owner::Array => method(ShapeId::array(Representation::Tagged)),
            Owner::String => method(ShapeId::LATIN1),
            Owner::Map => method(ShapeId::MAP),
            Owner::Set => method(ShapeId::SET),
            Owner::Buffer => method(ShapeId::BUFFER),
            Owner::DataView => method(ShapeId::DATA_VIEW),
            Owner::Function => method(ShapeId::CLOSURE),
            Owner::TypedArray | Owner::Number | Owner::Object => {
                unreachable!("the runtime looks these up")
            }
        };
        let value = self.assume(assumption, None);
        self.callees.insert(value, Callee::Native(native));
        value
    }

    /// The key that a value is, if it is a constant and no index.
    pub(super) fn constant_key(&self, key: Item) -> Option<Key> {
        match self.body.as_tagged(key.value)? {
            Constant::String(name)
                if !self.known.program.strings.lossy(name).starts_with(|c: char| c.is_ascii_digit()) =>
            {
                Some(Key::Name(name))
            }
            Constant::Private(name) => Some(Key::Private(name)),
            _ => None,
        }
    }

    pub(super) fn get_property(&mut self, receiver: Item, key: Key) -> Item {
        if let (Some(&Callee::Native(namespace)), Key::Name(name)) = (self.callees.get(&receiver.value), key)
            && let Some(member) = self
                .known
                .evidence
                .native(Owner::Namespace(namespace.name()), name)
                .filter(|_| namespace.owner() == Owner::Global)
        {
            let value = self.native_value(member);
            return if let Model::Constant(number) = member.model() {
                self.constant(Constant::number(number))
            } else {
                self.expected(value)
            };
        }
        let mut receivers = self.receivers(receiver.ty, key, |object, shape| self.read_access(object, shape, key));
        if let Key::Name(name) = key {
            self.add_builtin_cases(&mut receivers, receiver.ty, name);
        }
        let object = self.tagged(receiver.value);
        let methods = methods_of(&receivers.cases);
        // With nothing but a cache, the read can be made once for a whole loop.
        if receivers.general == Some(Otherwise::Often) && self.is_invariant(object) {
            receivers.cases.retain(|(_, access)| !access.suits_cache());
        }
        let outcomes = receivers.general.is_none().then(|| self.outcomes(&receivers.cases)).flatten();
        let shape = outcomes.as_ref().map(|_| {
            let is_pointer = self.is_pointer(object);
            self.guard(is_pointer);
            self.load(Member::SHAPE, object, Rep::Integer)
        });
        gather_slots(&mut receivers.cases);
        let result = self.dispatch(
            object,
            &receivers.cases,
            receivers.general,
            |builder, ids, &access, _| match access {
                Access::AnySlot(representation) => builder.read_any_slot(object, ids, key, representation),
                _ => builder.read_by(access, Item { value: object, ty: builder.with_shapes(receiver.ty, ids) }, key),
            },
            |builder| {
                let key = builder.body.tagged(key.into());
                builder.cached_get(object, key)
            },
        );
        if !methods.is_empty() {
            self.likely_callees.insert(result.value, methods);
        }
        match (outcomes, shape) {
            (Some(cases), _) if let [(_, Outcome::Constant(constant))] = cases[..] => return self.constant(constant),
            (Some(cases), Some(shape)) if !self.is_dead => {
                _ = self.by_shape.insert(result.value, ByShape { shape, cases })
            }
            _ => {}
        }
        result
    }

    /// What the property is for each shape, if the shape alone tells.
    fn outcomes(&self, cases: &Cases<Access>) -> Option<Cases<Outcome>> {
        let mut outcomes = Cases::new();
        for (id, access) in cases.iter().flat_map(|(ids, access)| ids.iter().map(move |&id| (id, access))) {
            let outcome = match *access {
                Access::Slot(index, _) => Outcome::Constant(self.known.layouts.shape(id).slots[index].constant?),
                Access::Method(_, function) => Outcome::Method(function),
                _ => return None,
            };
            add_case(&mut outcomes, id, outcome);
        }
        (!outcomes.is_empty()).then_some(outcomes)
    }

    fn read_by(&mut self, access: Access, receiver: Item, key: Key) -> Item {
        let inherited = |builder: &mut Self, kind, shape, function| {
            let Key::Name(name) = key else { unreachable!("a private name is never inherited") };
            builder.assume_inherited(kind, shape, name, function)
        };
        let count = |value| Item { value, ty: Type::COUNT };
        let value = match access {
            Access::Slot(index, representation) => {
                self.load(Member::property(key, index), receiver.value, representation.into())
            }
            Access::Method(shape, function) => {
                let method = inherited(self, AssumptionKind::Method, shape, Some(function));
                self.callees.insert(method, Callee::Function(function));
                method
            }
            Access::Accessor(shape, function) => {
                let getter = inherited(self, AssumptionKind::Getter, shape, Some(function));
                return self.call_function(function, getter, receiver, &[], None);
            }
            Access::Absent(shape) => {
                inherited(self, AssumptionKind::Absent, shape, None);
                return self.undefined();
            }
            Access::Native(native) => self.native_value(native),
            Access::ArrayLength => return count(self.array_length(receiver)),
            Access::StringLength => return count(self.load(STRING_LENGTH, receiver.value, Rep::Integer)),
            Access::TypedLength(shape) => {
                inherited(self, AssumptionKind::Getter, shape, None);
                return count(self.typed_length(receiver.value));
            }
            Access::Size(shape) => {
                inherited(self, AssumptionKind::Getter, shape, None);
                self.runtime(RuntimeOp::MapSize, &[receiver.value])
            }
            Access::Add(..) | Access::AnySlot(_) => unreachable!("this is no single way to read"),
        };
        self.expected(value)
    }

    fn read_any_slot(&mut self, object: Value, ids: &[u32], key: Key, representation: Representation) -> Item {
        let word = |id| self.known.layouts.shape(id).position(key).map(|slot| (id, (slot_offset(slot) / 8) as u8));
        let (table, shape) =
            (ids.iter().copied().filter_map(word).collect(), self.load(Member::SHAPE, object, Rep::Integer));
        let index = self.emit(Opcode::LookUp(table), &[shape], Rep::Integer);
        let value = self.emit(Opcode::LoadItem(any_slot(key)), &[object, index], representation.into());
        self.expected(value)
    }

    /// Whether a key is a constant of a module that evidence knows nothing of, as it does not of symbols.
    pub(super) fn may_be_fixed_symbol(&self, key: Item) -> bool {
        let inst = &self.body.insts[key.value];
        matches!(inst.opcode, Opcode::Load(Member { location: Location::Immutable, .. }))
            && matches!(self.body.opcode(inst.args[0]), Opcode::Address(Static::Slot(_)))
            && key.ty.is(Kinds::UNKNOWN)
    }

    /// `get_element` or `set_element` with a key that never changes, so that a symbol can have a cache as a name has.
    pub(super) fn access_by_symbol(&mut self, op: RuntimeOp, args: &[Item]) -> Item {
        let (object, key) = (self.tagged(args[0].value), args[1].value);
        let is_symbol = self.test_cell(key, |builder, cell| {
            let kind = builder.load(Member::KIND, cell, Rep::Integer);
            builder.compare_with(Comparison::Equal, kind, ShapeId::SYMBOL.0.into())
        });
        let cached = |builder: &mut Self| match *args {
            [_, _, value, strict] => {
                let strict = builder.body.as_boolean(strict.value).expect("strictness is a constant");
                builder.cached_put(object, key, value, Some(strict))
            }
            _ => builder.cached_get(object, key),
        };
        self.choose(is_symbol, Otherwise::Rarely, cached, |builder| builder.general(op, args))
    }

    fn cached_get(&mut self, object: Value, key: Value) -> Item {
        let mut args = vec![object, key, self.new_cache()];
        args.extend((self.body.effort != Effort::Frugal && !self.is_cold()).then(|| self.new_cache()));
        let value = self.runtime(RuntimeOp::GetProperty, &args);
        self.unbox_result(self.expected(value))
    }

    fn write_access(&self, object: ObjectId, shape: StaticShapeId, key: Key, defines: bool) -> Option<Access> {
        let layout = &self.known.layouts.shapes[shape];
        let is_private = matches!(key, Key::Private(_));
        if let Some(index) = layout.position(key) {
            let slot = layout.slots[index];
            return (slot.constant.is_none() && !(is_private && defines))
                .then_some(Access::Slot(index, slot.representation));
        }
        let (inherited, holder) = (self.known.evidence.inherited(object, key), self.representative(shape, key));
        let setter = self
            .known
            .evidence
            .origins(inherited)
            .find_map(|(_, origin)| if let Origin::Setter(id) = origin { Some(id) } else { None });
        match setter {
            _ if is_private && !defines => None,
            Some(function) if !defines => Some(Access::Accessor(holder, function)),
            _ if defines || inherited.is_none() => {
                self.known.layouts.child(shape, key).map(|child| Access::Add(child, holder))
            }
            _ => None,
        }
    }

    /// Assigns, in strict mode or not, or defines if `strict` is `None`.
    pub(super) fn put_property(&mut self, operand: Operand, key: Key, value: Operand, strict: Option<bool>) {
        let value = self.read(value);
        if self.write_unfinished(operand, key, value.value, strict.is_none()) {
            return;
        }
        let receiver = self.read_receiver(operand);
        let receivers = self.ordinary_receivers(receiver.ty, key, |object, shape| {
            self.write_access(object, shape, key, strict.is_none())
        });
        let object = self.tagged(receiver.value);
        self.dispatch(
            object,
            &receivers.cases,
            receivers.general,
            |builder, ids, &access, _| {
                builder.write_by(
                    access,
                    Item { value: object, ty: builder.with_shapes(receiver.ty, ids) },
                    key,
                    value,
                    strict.is_none(),
                );
                builder.undefined()
            },
            |builder| {
                let key = builder.body.tagged(key.into());
                builder.cached_put(object, key, value, strict)
            },
        );
    }

    fn write_by(&mut self, access: Access, receiver: Item, key: Key, value: Item, defines: bool) {
        let (index, representation) = match (access, key) {
            (Access::Slot(index, representation), _) => (index, representation),
            (Access::Add(child, holder), _) => {
                if let (Key::Name(name), false) = (key, defines) {
                    self.assume_inherited(AssumptionKind::Absent, holder, name, None);
                }
                let slots = &self.known.layouts.shapes[child].slots;
                (slots.len() - 1, slots[slots.len() - 1].representation)
            }
            (Access::Accessor(shape, function), Key::Name(name)) => {
                let setter = self.assume_inherited(AssumptionKind::Setter, shape, name, Some(function));
                self.call_function(function, setter, receiver, &[value], None);
                return;
            }
            _ => unreachable!("no other access writes"),
        };
        let stored = self.convert(value.value, representation.into());
        self.store_in_cell(Member::property(key, index), &[receiver.value], stored);
        if let Access::Add(child, _) = access {
            let shape = self.int(shape_id(child).0.into());
            self.store(Member::SHAPE, receiver.value, shape);
        }
    }

    fn cached_put(&mut self, object: Value, key: Value, value: Item, strict: Option<bool>) -> Item {
        let mut args = vec![object, key, self.tagged(value.value)];
        args.extend(strict.map(|strict| self.int(strict.into())));
        args.push(self.new_cache());
        self.runtime(if strict.is_some() { RuntimeOp::SetProperty } else { RuntimeOp::DefineProperty }, &args);
        self.undefined()
    }

    /// `"name" in object`.
    pub(super) fn has_property(&mut self, key: Key, name: Item, receiver: Item) -> Item {
        let plan = |object, shape| match self.read_access(object, shape, key)? {
            Access::Slot(..) => Some(Access::Slot(0, Representation::Tagged)),
            absent @ Access::Absent(_) => Some(absent),
            _ => None,
        };
        let receivers = self.ordinary_receivers(receiver.ty, key, plan);
        let object = self.tagged(receiver.value);
        self.dispatch(
            object,
            &receivers.cases,
            receivers.general,
            |builder, _, &access, _| {
                if let Access::Absent(_) = access {
                    builder.read_by(access, receiver, key);
                }
                boolean(builder.body.boolean(matches!(access, Access::Slot(..))))
            },
            |builder| builder.general_test(RuntimeOp::HasElement, &[name, receiver]),
        )
    }
}

fn methods_of(cases: &Cases<Access>) -> Vec<Callee> {
    let mut methods = Vec::new();
    for (_, access) in cases {
        let method = match *access {
            Access::Native(native) => Callee::Native(native),
            Access::Method(_, function) => Callee::Function(function),
            _ => continue,
        };
        methods.extend(Some(method).filter(|method| !methods.contains(method)));
    }
    methods
}

/// The words of a cell, as places where the property may be.
fn any_slot(key: Key) -> Member {
    Member { location: Location::Property(key), offset: 0, width: Width::Word }
}

/// Makes one case of those that differ only in the slot, if they are many: branches on such shapes are hard to predict.
fn gather_slots(cases: &mut Cases<Access>) {
    for representation in Representation::ALL {
        let is_gathered = |access: &Access| matches!(*access, Access::Slot(slot, other) if other == representation && slot < usize::from(u8::MAX));
        if cases.iter().filter(|(_, access)| is_gathered(access)).count() >= MIN_GATHERED {
            let mut ids: Vec<_> =
                cases.extract_if(.., |(_, access)| is_gathered(access)).flat_map(|(ids, _)| ids).collect();
            ids.sort_unstable();
            cases.insert(0, (ids, Access::AnySlot(representation)));
        }
    }
}
