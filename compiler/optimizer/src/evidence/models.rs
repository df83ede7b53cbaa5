//! Flow through the builtins that evidence understands.

use ingot_abi::shape::ScalarKind;
use ingot_ir::ops::FunctionId;

use super::binary::BinaryAccess;
use super::natives::{Model, NativeId, Owner};
use super::objects::{Growth, Origin};
use super::types::{Kinds, Type};
use super::{Analysis, Evidence};

impl Analysis<'_> {
    /// A new array that a builtin makes at this site.
    pub(super) fn empty_array(&mut self) -> Type {
        self.facts.fresh_array = Some(self.object(Origin::Array(self.site)));
        self.type_of(Origin::Array(self.site))
    }

    pub(super) fn fresh_array(&mut self, elements: Type) -> Type {
        let array = self.empty_array();
        self.note_growth(array, Growth::FILLED);
        self.write_contents(array, elements);
        array
    }

    fn fresh_iterator(&mut self, values: Type) -> Type {
        let iterator = self.type_of(Origin::Iterator(self.site));
        self.write_contents(iterator, values);
        iterator
    }

    fn join_all(&mut self, types: impl IntoIterator<Item = Type>) -> Type {
        types.into_iter().fold(Type::NONE, |all, ty| self.join(all, ty))
    }

    /// The part of `this` that has `owner` as its prototype.
    fn owned_by(&mut self, this: Type, owner: Owner) -> Type {
        let members = self.members(this).into_iter().filter(|&(_, origin)| Evidence::owner_of(origin) == Some(owner));
        self.evidence.sets.of(&members.map(|(object, _)| object).collect::<Vec<_>>())
    }

    fn map_keys(&mut self, maps: Type) -> Type {
        let keys: Vec<_> =
            self.members(maps).into_iter().map(|(map, _)| self.read(self.evidence.objects[map].keys)).collect();
        self.join_all(keys)
    }

    fn add_entry(&mut self, maps: Type, key: Type, value: Type) {
        for (map, _) in self.members(maps) {
            self.write(self.evidence.objects[map].keys, key);
        }
        self.write_contents(maps, value);
    }

    /// Calls a function as a builtin's loop does.
    pub(super) fn call_back(&mut self, callback: Type, args: &[Type]) -> Type {
        let before = self.calls.len();
        let result = self.call(callback.without(Kinds::NULLISH), Type::UNDEFINED, args, None);
        let facts = self.facts;
        for index in before..self.calls.len() {
            self.evidence.called_by_builtins.insert(self.calls[index].0);
        }
        self.facts = facts;
        result.settled()
    }

    /// The elements of the arrays in `ty`, and its other values as they are.
    fn flattened(&mut self, ty: Type) -> Type {
        let arrays = self.owned_by(ty, Owner::Array);
        let others: Vec<_> =
            self.members(ty).into_iter().filter(|(_, origin)| !origin.is_array()).map(|(object, _)| object).collect();
        let (elements, others) = (self.contents(arrays), self.evidence.sets.of(&others));
        self.join(elements, Type { objects: others.objects, ..ty })
    }

    pub(super) fn call_native(&mut self, native: NativeId, this: Type, args: &[Type], rest: Option<Type>) -> Type {
        let arg = |index: usize| args.get(index).copied().or(rest).unwrap_or(Type::UNDEFINED);
        let from = |first: usize| args.iter().skip(first).chain(&rest).copied();
        let owner = native.owner();
        let (given, this) = (this, self.owned_by(this, owner));
        let elements = if matches!(native.model(), Model::Returns(_) | Model::Push | Model::Fill) {
            Type::NONE
        } else {
            self.contents(this)
        };
        match native.model() {
            Model::Returns(ty) => ty,
            Model::Calls(ty) => {
                for (object, origin) in from(0).flat_map(|ty| self.members(ty)).collect::<Vec<_>>() {
                    if matches!(origin, Origin::Closure(_)) {
                        self.evidence.sets.dropped.get_mut().push(object);
                        self.escape(arg(0));
                    }
                }
                ty
            }
            Model::Parses if native.name() == "Number" && arg(0).is(Kinds::NUMBER) => arg(0).settled(),
            Model::Parses => self.maybe_whole(Type::FLOAT),
            Model::Rounds(may_lose_sign) => arg(0).rounded(may_lose_sign),
            Model::Picks => {
                let picked = self.join_all(from(0).map(Type::numeric));
                match native.name() {
                    "abs" => picked.without(Kinds::NEGATIVE | Kinds::NEGATIVE_ZERO).with(picked.kinds & Kinds::ZERO),
                    "max"
                        if args
                            .iter()
                            .any(|ty| ty.is(Kinds::INTEGER) && ty.magnitude <= 1 && !ty.may_be(Kinds::NEGATIVE)) =>
                    {
                        picked.without(Kinds::NEGATIVE | Kinds::NEGATIVE_ZERO)
                    }
                    _ if args.is_empty() && rest.is_none() => Type::FLOAT,
                    _ => picked,
                }
            }
            Model::CodeUnit => {
                self.note_index(arg(0));
                if native.name() == "charCodeAt" { Type::natural(16) } else { Type::natural(21).with(Kinds::ABSENT) }
            }
            Model::Binary => {
                let access = BinaryAccess::of(native);
                self.note_index(arg(access.offset_position()));
                access.result()
            }
            Model::Strings => self.fresh_array(Type::STRING),
            Model::Push => {
                self.note_growth(this, Growth::PUSHED);
                from(0).for_each(|ty| self.write_contents(this, ty));
                self.forget_positions(this, native.name() == "unshift");
                Type::COUNT
            }
            Model::Take => {
                self.forget_positions(this, native.name() == "shift");
                elements.with(Kinds::ABSENT)
            }
            Model::Fill => {
                self.note_growth(this, Growth::FILLED);
                self.write_contents(this, arg(0));
                this
            }
            Model::Reorder | Model::Copy => {
                if matches!(native.name(), "sort" | "toSorted") {
                    self.call_back(arg(0), &[elements, elements]);
                    let arrays = this.with(given.kinds & Kinds::UNKNOWN);
                    if let Some(&substitute) = self.input.substitutes.get(&self.site)
                        && owner == Owner::Array
                        && !arrays.is_none()
                    {
                        self.call_substitute(substitute, &[arrays, arg(0), Type::BOOLEAN]);
                        self.facts.fresh_array = None;
                    }
                }
                // The result of a guess is unknown already.
                if !this.has_objects() {
                    return Type::NONE;
                }
                self.forget_positions(this, native.model() == Model::Reorder);
                if native.model() == Model::Copy { self.fresh_array(elements) } else { this }
            }
            Model::Splice => {
                from(2).for_each(|ty| self.write_contents(this, ty));
                self.forget_positions(this, true);
                self.fresh_array(elements)
            }
            Model::Concat => {
                let added = self.join_all(from(0));
                let added = self.flattened(added);
                let all = self.join(elements, added);
                self.fresh_array(all)
            }
            Model::Flatten if args.is_empty() => {
                let inner = self.flattened(elements);
                self.fresh_array(inner)
            }
            Model::Visits(_)
                if owner == Owner::Array
                    && given.may_be(Kinds::UNKNOWN)
                    && let Some(&substitute) = self.input.substitutes.get(&self.site) =>
            {
                self.call_substitute(substitute, &[&[this.with(Kinds::UNKNOWN)], args].concat())
            }
            Model::Visits(result) => self.visit(native, this, elements, args, result),
            Model::Keys => {
                let keys = if owner == Owner::Map { self.map_keys(this) } else { Type::COUNT };
                self.fresh_iterator(keys)
            }
            Model::Values => self.fresh_iterator(elements),
            Model::Entries => {
                let keys = if owner == Owner::Map { self.map_keys(this) } else { Type::COUNT };
                let pairs = self.new_tuple(Origin::Pair(self.site), &[keys, elements]);
                self.fresh_iterator(pairs)
            }
            Model::MapGet => elements.with(Kinds::ABSENT),
            Model::MapSet => {
                self.add_entry(this, arg(0), arg(1));
                this
            }
            Model::OwnValues { pairs } => {
                let values: Vec<_> =
                    self.members(arg(0)).into_iter().map(|(object, _)| self.any_property(object)).collect();
                let values = self.join_all(values).with(arg(0).kinds & Kinds::UNKNOWN);
                let elements =
                    if pairs { self.new_tuple(Origin::Pair(self.site), &[Type::STRING, values]) } else { values };
                self.fresh_array(elements)
            }
            Model::Reshapes | Model::Assign => {
                from(1).for_each(|source| self.copy_properties(arg(0), source, false));
                self.unsettle(arg(0));
                arg(0)
            }
            Model::Create => {
                let object = self.type_of(Origin::Derived(self.site));
                self.set_parents(object, arg(0));
                from(1).for_each(|descriptors| self.escape(descriptors));
                object
            }
            Model::Call if !args.is_empty() => self.call(given, arg(0), &args[1..], rest),
            Model::NewArray => self.construct_native(native, args, rest),
            Model::Bytes => self.type_of(Origin::TypedArray(ScalarKind::Uint8)),
            Model::ArrayFrom => {
                let is_literal = |&(object, origin): &(_, Origin)| {
                    matches!(origin, Origin::Literal(_)) && !self.evidence.objects[object].unstable
                };
                let has_only_length = arg(0).kinds.is_empty() && self.members(arg(0)).iter().all(is_literal);
                if let Some(&substitute) = self.input.substitutes.get(&self.site).filter(|_| has_only_length) {
                    return self.call_substitute(substitute, args);
                }
                let values = if has_only_length { Type::UNDEFINED } else { self.iterated(arg(0), None) };
                let elements = if args.len() > 1 { self.call_back(arg(1), &[values, Type::COUNT]) } else { values };
                self.fresh_array(elements)
            }
            _ => self.call_unknown(given, args, rest),
        }
    }

    /// Elements that move no longer have the types of their positions.
    fn forget_positions(&mut self, arrays: Type, moves: bool) {
        if moves {
            let elements = self.contents(arrays);
            self.write_contents(arrays, elements);
        }
    }

    fn call_substitute(&mut self, substitute: FunctionId, args: &[Type]) -> Type {
        let result = self.call_function(substitute, Type::UNDEFINED, Type::UNDEFINED, args, None);
        let is_own = |origin| matches!(origin, Origin::Array((function, _)) if function == substitute);
        self.facts.substitute = Some(substitute);
        self.facts.fresh_array =
            self.members(result).into_iter().find(|&(_, origin)| is_own(origin)).map(|(array, _)| array);
        result
    }

    fn visit(&mut self, native: NativeId, this: Type, elements: Type, args: &[Type], result: Type) -> Type {
        let (owner, callback) = (native.owner(), args.first().copied().unwrap_or_default());
        if !this.has_objects() {
            return Type::NONE;
        }
        if let Some(&substitute) = self.input.substitutes.get(&self.site).filter(|_| owner == Owner::Array) {
            return self.call_substitute(substitute, &[&[this], args].concat());
        }
        if native.name().starts_with("reduce") {
            return self.call_unknown(elements, args, None);
        }
        let key = match owner {
            Owner::Map => self.map_keys(this),
            Owner::Set => elements,
            _ => Type::COUNT,
        };
        let returned = self.call_back(callback, &[elements, key, this]);
        match native.name() {
            "flatMap" => {
                let inner = self.flattened(returned);
                self.fresh_array(inner)
            }
            "map" => self.fresh_array(returned),
            "filter" => self.fresh_array(elements),
            "find" | "findLast" => elements.with(Kinds::UNDEFINED),
            _ => result,
        }
    }

    pub(super) fn construct_native(&mut self, native: NativeId, args: &[Type], rest: Option<Type>) -> Type {
        let first = args.first().copied().or(rest).unwrap_or_default();
        match native.model() {
            Model::NewArray => {
                self.note_index(first);
                let is_length = args.len() == 1 && first.may_be(Kinds::NUMBER | Kinds::UNKNOWN);
                let elements = if is_length { Type::NONE } else { self.join_all(args.iter().chain(&rest).copied()) };
                let array = self.empty_array();
                self.note_growth(array, if is_length { Growth::SIZED } else { Growth::empty() });
                self.write_contents(array, elements);
                array
            }
            Model::NewTypedArray(kind) => {
                self.note_index(first);
                self.type_of(Origin::TypedArray(kind))
            }
            Model::NewMap => {
                let (map, entries) = (self.type_of(Origin::Map(self.site)), self.iterated(first, None));
                let [key, value] = [0, 1].map(|position| self.iterated(entries, Some(position)));
                self.add_entry(map, key, value);
                map
            }
            Model::NewSet => {
                let (set, values) = (self.type_of(Origin::Set(self.site)), self.iterated(first, None));
                self.write_contents(set, values);
                set
            }
            _ => self.call_unknown(Type::NONE, args, rest),
        }
    }
}
