//! Flow through properties and elements.

use ingot_ir::ops::{Key, StringId};

use super::natives::{Model, NativeId, Owner};
use super::objects::{Growth, ObjectId, Origin, Step};
use super::types::{Kinds, SetId, Type};
use super::{Analysis, Evidence, MAX_CHAIN};

/// The builtins that a property of an unknown object is likely to be, and that optimised code need not call.
const GUESSED: &[(Owner, &str)] = &[
    (Owner::String, "charCodeAt"),
    (Owner::String, "codePointAt"),
    (Owner::String, "charAt"),
    (Owner::String, "at"),
    (Owner::String, "startsWith"),
    (Owner::String, "endsWith"),
    (Owner::Array, "push"),
    (Owner::Array, "pop"),
    (Owner::Array, "forEach"),
    (Owner::Array, "map"),
    (Owner::Array, "filter"),
    (Owner::Array, "some"),
    (Owner::Array, "every"),
    (Owner::Array, "find"),
    (Owner::Array, "findIndex"),
    (Owner::Array, "findLast"),
    (Owner::Array, "reduce"),
    (Owner::Array, "at"),
    (Owner::Array, "sort"),
    (Owner::Array, "toSorted"),
    (Owner::Function, "call"),
];

impl Evidence {
    /// The builtin prototype that an object has, if it is one that evidence knows.
    pub fn owner_of(origin: Origin) -> Option<Owner> {
        match origin {
            _ if origin.is_array() => Some(Owner::Array),
            Origin::TypedArray(_) => Some(Owner::TypedArray),
            Origin::Map(_) => Some(Owner::Map),
            Origin::Set(_) => Some(Owner::Set),
            Origin::Native(native) if native.owner() == Owner::Global => Some(Owner::Namespace(native.name())),
            _ => None,
        }
    }
}

impl Analysis<'_> {
    fn is_named(&self, key: Key, name: &str) -> bool {
        matches!(key, Key::Name(id) if self.input.program.strings[id].len() == name.len() && self.input.program.strings[id].iter().copied().eq(name.encode_utf16()))
    }

    fn native_type(&mut self, native: NativeId) -> Type {
        match native.model() {
            Model::Constant(number) => Type::number(number),
            _ => self.type_of(Origin::Native(native)),
        }
    }

    fn is_count(&self, owner: Owner, key: Key) -> bool {
        match owner {
            Owner::Array | Owner::TypedArray | Owner::String | Owner::Function => self.is_named(key, "length"),
            Owner::Map | Owner::Set => self.is_named(key, "size"),
            _ => false,
        }
    }

    fn builtin_property(&mut self, owner: Owner, key: Key) -> Type {
        match key {
            _ if self.is_count(owner, key) => Type::COUNT,
            Key::Name(name) if let Some(native) = self.evidence.native(owner, name) => self.native_type(native),
            _ => self.unknown_property(key),
        }
    }

    fn unknown_property(&mut self, key: Key) -> Type {
        let (read, written) = (self.unknown_read(key), self.unknown_write(key));
        let (read, written) = (self.read(read), self.read(written));
        let mut found = self.join(read, written).with(Kinds::UNKNOWN);
        let Key::Name(name) = key else { return found };
        for &(owner, _) in GUESSED.iter().filter(|(_, guessed)| self.is_named(key, guessed)).collect::<Vec<_>>() {
            let native = self.evidence.native(owner, name).map_or(Type::NONE, |native| self.native_type(native));
            found = self.join(found, native);
        }
        // Whatever some objects keep under that name, it is mostly the length of an array or a string.
        if self.is_named(key, "length") { found.without(Kinds::INEXACT | Kinds::HUGE) } else { found }
    }

    pub(super) fn global(&mut self, name: StringId) -> Type {
        self.evidence.native(Owner::Global, name).map_or(Type::UNKNOWN, |native| self.native_type(native))
    }

    pub(super) fn get_property(&mut self, receiver: Type, key: Key) -> Type {
        self.get_for(receiver, key, None)
    }

    /// Reads `key` of `holder`. A getter is called on `receiver`, or else on the holder.
    pub(super) fn get_for(&mut self, holder: Type, key: Key, receiver: Option<Type>) -> Type {
        // The prelude is entered only with a plain array.
        if self.substitutes.contains(self.site.0) && holder.may_be(Kinds::UNKNOWN) && self.is_named(key, "length") {
            return Type::COUNT;
        }
        // A builtin that is not known to have the key is mostly a member of a union that the program has ruled out,
        // or what generic code is given elsewhere. It counts only if nothing else turns out to have the key.
        let is_strange = self.strange_reads.contains(&self.site);
        let (mut result, mut has_skipped) = (Type::NONE, false);
        let mut counts = |analysis: &Self, owner| {
            let counts = is_strange || analysis.is_native_key(owner, key) || analysis.evidence.is_inherited_by_all(key);
            has_skipped |= !counts;
            counts
        };
        for (kinds, owner) in
            [(Kinds::STRING, Owner::String), (Kinds::NUMBER | Kinds::BOOLEAN | Kinds::BIGINT, Owner::Number)]
        {
            if holder.may_be(kinds) && counts(self, owner) {
                let found = self.builtin_property(owner, key);
                result = self.join(result, found);
            }
        }
        if holder.may_be(Kinds::UNKNOWN) {
            self.evidence.cached_keys.insert(key);
            let found = self.unknown_property(key);
            let found = self.call_getters(found, Type::UNKNOWN);
            result = self.join(result, found);
        }
        for (object, origin) in self.members(holder) {
            if Evidence::owner_of(origin).is_some_and(|owner| !counts(self, owner)) {
                continue;
            }
            let found = self.look_up(object, key, object, 0);
            let this = receiver.unwrap_or_else(|| self.evidence.sets.of(&[object]));
            let found = self.call_getters(found, this);
            result = self.join(result, found);
        }
        if has_skipped {
            self.skipping_reads.insert(self.site);
        }
        result
    }

    fn is_native_key(&self, owner: Owner, key: Key) -> bool {
        matches!(key, Key::Name(name) if self.evidence.native(owner, name).is_some()) || self.is_count(owner, key)
    }

    fn look_up(&mut self, object: ObjectId, key: Key, first: ObjectId, depth: usize) -> Type {
        let origin = self.evidence.objects[object].origin;
        if let Origin::Closure(function) = origin
            && self.is_named(key, "prototype")
        {
            let cell = self.prototype_cell(function);
            return self.read(cell);
        }
        let field = self.field(object, key);
        let mut result = self.read(field.cell);
        if field.initial || (field.assigned && !matches!(origin, Origin::Literal(_) | Origin::Instance(_))) {
            return result;
        }
        let computed = match origin {
            Origin::Literal(_) | Origin::Instance(_) | Origin::Derived(_) | Origin::Prototype(_) => {
                self.read(self.evidence.objects[object].contents)
            }
            _ => Type::NONE,
        };
        result = self.join(result, computed);
        let parents = self.read(self.evidence.objects[object].parent);
        let inherited = if let Some(owner) = Evidence::owner_of(origin) {
            self.builtin_property(owner, key)
        } else if parents.may_be(Kinds::UNKNOWN) || depth == MAX_CHAIN {
            self.unknown_property(key)
        } else if parents.has_objects() {
            Type::NONE
        } else {
            self.at_end_of_chain(origin, key, first)
        };
        result = self.join(result, inherited);
        // Each fork in the chain counts for more, which bounds the paths.
        let deeper = (depth + self.members(parents).len().pow(2)).min(MAX_CHAIN);
        for (parent, _) in
            self.members(parents).into_iter().filter(|&(parent, _)| depth < MAX_CHAIN && parent != object)
        {
            let inherited = self.look_up(parent, key, first, deeper);
            result = self.join(result, inherited);
        }
        result
    }

    fn at_end_of_chain(&mut self, last: Origin, key: Key, first: ObjectId) -> Type {
        match last {
            Origin::Closure(_) if self.is_native_key(Owner::Function, key) => {
                self.builtin_property(Owner::Function, key)
            }
            _ if self.evidence.is_inherited_by_all(key) => self.builtin_property(Owner::Object, key),
            Origin::Literal(_)
            | Origin::Instance(_)
            | Origin::Derived(_)
            | Origin::Prototype(_)
            | Origin::Closure(_) => {
                if !self.field(first, key).missing {
                    self.misses.insert((first, key));
                }
                Type::NONE
            }
            _ => self.unknown_property(key),
        }
    }

    pub(super) fn settle_misses(&mut self) {
        for site in std::mem::take(&mut self.skipping_reads) {
            if self.evidence.at(site).result.is_none() && self.strange_reads.insert(site) {
                self.enqueue(site.0);
            }
        }
        for (object, key) in std::mem::take(&mut self.misses) {
            let is_inherited = !self.evidence.inherited(object, key).is_none();
            let data = &mut self.evidence.objects[object];
            let (is_opaque, field) =
                (data.escaped || matches!(data.origin, Origin::Closure(_)), &mut data.fields[&key]);
            field.missing = true;
            if !field.initial && !is_inherited {
                let missing = if is_opaque && !field.assigned { Type::UNKNOWN } else { Type::UNDEFINED };
                self.writes.push((field.cell, missing));
            }
        }
    }

    /// Replaces the accessors in the type of a property by what they return.
    fn call_getters(&mut self, found: Type, this: Type) -> Type {
        let members = self.members(found);
        let is_accessor = |origin| matches!(origin, Origin::Getter(_) | Origin::Setter(_));
        if !members.iter().any(|&(_, origin)| is_accessor(origin)) {
            return found;
        }
        let data: Vec<_> =
            members.iter().filter(|&&(_, origin)| !is_accessor(origin)).map(|&(object, _)| object).collect();
        let mut result = Type { objects: self.evidence.sets.of(&data).objects, ..found };
        for (_, origin) in members {
            if let Origin::Getter(function) = origin {
                let value = self.call_function(function, this, Type::UNDEFINED, &[], None);
                result = self.join(result, value);
            }
        }
        result
    }

    pub(super) fn set_property(&mut self, receiver: Type, key: Key, value: Type, defines: bool) {
        if receiver.may_be(Kinds::UNKNOWN) {
            self.evidence.cached_keys.insert(key);
            let cell = self.unknown_write(key);
            self.write(cell, value);
        }
        self.facts.written = receiver.objects;
        let (function, point) = self.site;
        let construction = self.constructions[function].as_ref();
        let adds = construction.is_some_and(|found| found.keys.iter().any(|&(other, at)| (other, at) == (key, point)));
        let fills = construction.is_some_and(|found| found.assignments.contains(&point));
        let is_placeholder = construction.is_some_and(|found| found.overwritten.contains(&point));
        for (object, origin) in self.members(receiver) {
            match origin {
                Origin::Closure(function) if self.is_named(key, "prototype") => {
                    let cell = self.prototype_cell(function);
                    self.write(cell, value);
                }
                _ if origin.is_array() && self.is_named(key, "length") => {
                    self.evidence.objects[object].growth |= Growth::SIZED
                }
                Origin::Native(_) => self.escape(value),
                _ if !defines && self.call_setters(object, key, value) => {}
                _ => {
                    let initial = adds || fills || (defines && !matches!(origin, Origin::Instance(_)));
                    self.write_field(object, key, if is_placeholder { Type::NONE } else { value }, initial);
                    if Evidence::owner_of(origin).is_some() || self.is_named(key, "__proto__") {
                        self.evidence.objects[object].unstable = true;
                    }
                }
            }
        }
    }

    /// Returns whether the property is an accessor.
    fn call_setters(&mut self, object: ObjectId, key: Key, value: Type) -> bool {
        let own = self.evidence.objects[object].fields.get(&key).filter(|field| field.initial);
        let found = own.map_or_else(|| self.evidence.inherited(object, key), |field| self.evidence.ty(field.cell));
        let this = self.evidence.sets.of(&[object]);
        self.members(found).into_iter().fold(false, |is_accessor, (_, origin)| {
            if let Origin::Setter(function) = origin {
                self.call_function(function, this, Type::UNDEFINED, &[value], None);
            }
            is_accessor || matches!(origin, Origin::Getter(_) | Origin::Setter(_))
        })
    }

    pub(super) fn get_element(&mut self, receiver: Type, key: Type, constant: Option<f64>) -> Type {
        let mut result = receiver.only(Kinds::STRING | Kinds::UNKNOWN).without(Kinds::QUALIFIERS);
        let mut is_indexed = receiver.may_be(Kinds::STRING);
        let members = self.members(receiver);
        let has_elements = |origin: Origin| origin.is_array() || matches!(origin, Origin::TypedArray(_));
        let is_about_elements = key.is(Kinds::NUMBER) && members.iter().any(|&(_, origin)| has_elements(origin));
        for (object, origin) in members {
            let found = if has_elements(origin) {
                is_indexed = true;
                self.element_of(object, constant.map(|index| index as usize))
            } else if is_about_elements
                || (key.is(Kinds::NUMBER)
                    && matches!(origin, Origin::Literal(_))
                    && !self.evidence.objects[object].escaped)
            {
                self.read(self.evidence.objects[object].contents)
            } else {
                self.any_property(object)
            };
            result = self.join(result, found);
        }
        if is_indexed {
            self.note_index(key);
        }
        // Callers leave arguments out.
        if self.members(receiver).iter().any(|(_, origin)| matches!(origin, Origin::Arguments(_))) {
            let read = self.site_number();
            self.tested.insert(read);
        }
        self.maybe_absent(result)
    }

    fn element_of(&mut self, array: ObjectId, position: Option<usize>) -> Type {
        let data = &self.evidence.objects[array];
        let (contents, rest) = (data.contents, data.keys);
        match position.and_then(|position| data.positions.get(position)) {
            Some(&cell) => {
                let (own, rest) = (self.read(cell), self.read(rest));
                self.join(own, rest)
            }
            None => self.read(contents),
        }
    }

    /// What a computed key can find in the object itself.
    pub(super) fn any_property(&mut self, object: ObjectId) -> Type {
        let data = &self.evidence.objects[object];
        if !matches!(data.origin, Origin::Literal(_) | Origin::Derived(_)) {
            let ty = self.evidence.sets.of(&[object]);
            self.escape(ty);
            return Type::UNKNOWN;
        }
        let mut result = self.read(data.contents);
        for (_, cell) in self.present_fields(object) {
            let found = self.read(cell);
            result = self.join(result, found);
        }
        let this = self.evidence.sets.of(&[object]);
        let result = self.call_getters(result, this);
        if self.evidence.objects[object].escaped { result.with(Kinds::UNKNOWN) } else { result }
    }

    pub(super) fn set_element(&mut self, receiver: Type, key: Type, value: Type) {
        if receiver.may_be(Kinds::UNKNOWN) {
            self.escape(value);
        }
        for (object, origin) in self.members(receiver) {
            let ty = self.evidence.sets.of(&[object]);
            if origin.is_array() || matches!(origin, Origin::TypedArray(_)) {
                self.note_index(key);
                self.note_growth(ty, Growth::INDEXED);
                self.evidence.objects[object].unstable |= key.may_be(Kinds::STRING) && origin.is_array();
                self.write_contents(ty, value);
            } else if matches!(origin, Origin::Literal(_) | Origin::Instance(_) | Origin::Derived(_)) {
                self.unsettle(ty);
                self.write_contents(ty, value);
                for (key, _) in self.present_fields(object) {
                    self.write_field(object, key, value, false);
                }
                // A symbol is no key that flow follows, and its value is often a method for the runtime to call.
                if key.may_be(Kinds::UNKNOWN)
                    && self.members(value).iter().any(|(_, origin)| matches!(origin, Origin::Closure(_)))
                {
                    self.escape(value);
                }
            } else {
                self.escape(value);
            }
        }
    }

    pub(super) fn unsettle(&mut self, ty: Type) {
        for (object, origin) in self.members(ty) {
            self.evidence.objects[object].unstable |= !matches!(origin, Origin::TypedArray(_));
        }
    }

    pub(super) fn contents(&mut self, holder: Type) -> Type {
        self.members(holder).into_iter().fold(
            holder.only(Kinds::UNKNOWN).without(Kinds::QUALIFIERS),
            |all, (object, _)| {
                let found = self.read(self.evidence.objects[object].contents);
                self.join(all, found)
            },
        )
    }

    pub(super) fn write_contents(&mut self, holder: Type, value: Type) {
        if holder.may_be(Kinds::UNKNOWN) {
            self.escape(value);
        }
        for (object, origin) in self.members(holder) {
            let data = &self.evidence.objects[object];
            if !matches!(origin, Origin::TypedArray(_)) {
                self.write(if origin.is_array() { data.keys } else { data.contents }, value);
            }
        }
    }

    /// What iterating yields, at `position` if that is known.
    pub(super) fn iterated(&mut self, iterable: Type, position: Option<usize>) -> Type {
        let mut result = iterable.only(Kinds::STRING | Kinds::UNKNOWN).without(Kinds::QUALIFIERS);
        for (object, origin) in self.members(iterable) {
            let found = match origin {
                Origin::Map(site) => self.pairs(site, object),
                Origin::TypedArray(_) | Origin::Set(_) | Origin::Iterator(_) | Origin::Generator(_) => {
                    self.element_of(object, None)
                }
                _ if origin.is_array() => self.element_of(object, position),
                // Only a computed key could make it iterable.
                Origin::Literal(_)
                    if self.evidence.objects[object].steps.is_empty() && !self.evidence.objects[object].unstable =>
                {
                    continue;
                }
                _ => {
                    let ty = self.evidence.sets.of(&[object]);
                    self.escape(ty);
                    Type::UNKNOWN
                }
            };
            result = self.join(result, found);
        }
        result
    }

    /// The entries of a map.
    pub(super) fn pairs(&mut self, site: crate::prelude::Site, map: ObjectId) -> Type {
        let data = &self.evidence.objects[map];
        let pair = [data.keys, data.contents].map(|cell| self.read(cell));
        self.new_tuple(Origin::Pair(site), &pair)
    }

    pub(super) fn parents(&mut self, ty: Type) -> Type {
        let mut result = ty.only(Kinds::UNKNOWN);
        for (object, _) in self.members(ty) {
            let found = self.read(self.evidence.objects[object].parent);
            result = self.join(result, found);
        }
        result
    }

    pub(super) fn set_parents(&mut self, ty: Type, parent: Type) {
        let is_builtin = self.members(parent).iter().any(|&(_, origin)| Evidence::owner_of(origin).is_some());
        let parent = if is_builtin {
            Type::UNKNOWN
        } else {
            Type { objects: parent.objects, ..Type::of(parent.kinds & Kinds::UNKNOWN) }
        };
        for (object, _) in self.members(ty) {
            self.write(self.evidence.objects[object].parent, parent);
        }
    }

    pub(super) fn copy_properties(&mut self, target: Type, source: Type, initial: bool) {
        if source.may_be(Kinds::UNKNOWN | Kinds::STRING) {
            self.set_element(target, Type::STRING, Type::UNKNOWN);
        }
        for (from, _) in self.members(source) {
            let computed = self.read(self.evidence.objects[from].contents);
            if !computed.is_none() {
                self.set_element(target, Type::STRING, computed);
            }
            for (key, cell) in self.present_fields(from).into_iter().filter(|(key, _)| matches!(key, Key::Name(_))) {
                let (found, this) = (self.read(cell), self.evidence.sets.of(&[from]));
                let value = self.call_getters(found, this);
                for (object, _) in self.members(target) {
                    self.write_field(object, key, value, initial);
                }
            }
        }
        if target.objects == SetId::EMPTY {
            self.escape(source);
        }
    }

    pub(super) fn record_step(&mut self, target: Type, step: Step) {
        if let [(object, Origin::Literal((function, _)))] = self.members(target)[..]
            && function == self.site.0
        {
            self.evidence.objects[object].steps.insert(self.site.1, step);
        }
    }
}
