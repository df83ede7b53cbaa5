//! Flow through calls.

use ingot_abi::frame::{FIRST_PARAMETER, FunctionKind};
use ingot_ir::ops::{FunctionId, Key, Reg};

use super::objects::Origin;
use super::types::{Kinds, Type};
use super::{Analysis, Interface};

/// The methods that the runtime calls on objects that have not escaped.
const CALLED_IMPLICITLY: &[&str] = &["toString", "valueOf", "toJSON", "then"];

impl Analysis<'_> {
    pub(super) fn interface(&mut self, id: FunctionId) -> &Interface {
        if self.evidence.interfaces[id].is_none() {
            let function = &self.input.program.functions[id];
            let parameters = (0..FIRST_PARAMETER + function.signature.parameters).map(|_| self.new_cell()).collect();
            let captures = (0..function.captures).map(|_| self.new_cell()).collect();
            self.evidence.interfaces[id] = Some(Interface { parameters, captures, result: self.new_cell() });
        }
        self.evidence.interfaces[id].as_ref().expect("it has just been made")
    }

    /// `rest` is the type of the arguments that a spread adds.
    pub(super) fn call(&mut self, callee: Type, this: Type, args: &[Type], rest: Option<Type>) -> Type {
        let mut result = Type::NONE;
        self.note_passed(args);
        if callee.may_be(Kinds::UNKNOWN) {
            result = self.call_unknown(this, args, rest);
        }
        for (_, origin) in self.members(callee) {
            let returned = match origin {
                Origin::Closure(function) => {
                    let this = self.receivers_of(function, this);
                    self.call_function(function, this, Type::UNDEFINED, args, rest)
                }
                Origin::Native(native) => self.call_native(native, this, args, rest),
                _ => continue,
            };
            result = self.join(result, returned);
        }
        if !result.may_be(Kinds::ABSENT) {
            return result;
        }
        let result = self.maybe_absent(result.without(Kinds::ABSENT));
        if self.tested.contains(&result.read) {
            for (_, origin) in self.members(callee) {
                if let Origin::Closure(function) = origin
                    && self.results_tested.insert(function)
                {
                    self.enqueue(function);
                }
            }
        }
        result
    }

    fn note_passed(&mut self, args: &[Type]) {
        for &ty in args.iter().filter(|ty| ty.has_objects() && !ty.may_be(Kinds::UNKNOWN)) {
            for (_, origin) in self.members(ty) {
                if let Origin::Closure(function) = origin {
                    self.evidence.passed.insert(function);
                }
            }
        }
    }

    /// The part of `this` that can have `method`, so that an override does not see its siblings' instances.
    fn receivers_of(&mut self, method: FunctionId, this: Type) -> Type {
        let key = Key::Name(self.input.program.functions[method].name);
        let closure = self.evidence.find(Origin::Closure(method));
        let has_method = |object| {
            let own = self.evidence.objects[object].fields.get(&key).filter(|field| field.initial);
            let found = own.map_or_else(|| self.evidence.inherited(object, key), |field| self.evidence.ty(field.cell));
            closure.is_some_and(|closure| self.evidence.sets.members(found).contains(&closure))
        };
        let all = self.evidence.sets.members(this);
        let having: Vec<_> = all.iter().copied().filter(|&object| all.len() > 1 && has_method(object)).collect();
        // Through `super` or `call`, a method runs on receivers that would find another.
        let is_direct = self.is_member_call();
        if having.is_empty() || !is_direct {
            return this;
        }
        Type { objects: self.evidence.sets.of(&having).objects, ..this.only(Kinds::UNKNOWN) }
    }

    /// Whether the callee of the current op is a property of its receiver, as far as the block shows.
    fn is_member_call(&self) -> bool {
        use ingot_ir::ops::{Op, Operand};
        let (function, point) = self.site;
        let ops = &self.input.program.functions[function].blocks[point.block].ops;
        let Some(&Op::Call { callee: Operand::Reg(callee), this, .. }) =
            ops.get(point.index as usize).map(|op| &op.item)
        else {
            return false;
        };
        let definition = ops[..point.index as usize].iter().rev().find(|op| op.item.result() == Some(callee));
        definition.is_some_and(|op| matches!(op.item, Op::GetProperty { object, .. } if object == this))
    }

    pub(super) fn call_unknown(&mut self, this: Type, args: &[Type], rest: Option<Type>) -> Type {
        for &ty in args.iter().chain([&this]).chain(&rest) {
            self.escape(ty);
        }
        Type::UNKNOWN
    }

    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        this: Type,
        new_target: Type,
        args: &[Type],
        rest: Option<Type>,
    ) -> Type {
        self.calls.insert((id, self.site.1.block));
        self.facts.callee = Some(id);
        self.pass(id, this, new_target, args, rest);
        let result = self.interface(id).result;
        match self.input.program.functions[id].signature.kind {
            FunctionKind::Generator => self.type_of(Origin::Generator(id)),
            FunctionKind::Async => {
                let promise = self.object(Origin::Promise(id));
                let contents = self.evidence.objects[promise].contents;
                let resolved = self.read(result);
                self.write(contents, resolved);
                self.type_of(Origin::Promise(id))
            }
            FunctionKind::AsyncGenerator => {
                self.escape_results(id);
                Type::UNKNOWN
            }
            _ => self.read(result),
        }
    }

    fn pass(&mut self, id: FunctionId, this: Type, new_target: Type, args: &[Type], rest: Option<Type>) {
        let signature = self.input.program.functions[id].signature;
        let cells = self.interface(id).parameters.clone();
        self.write(cells[Reg::THIS.index()], this);
        self.write(cells[Reg::NEW_TARGET.index()], new_target);
        for (index, &cell) in cells[FIRST_PARAMETER as usize..].iter().enumerate() {
            let arg = args.get(index).copied().or(rest).unwrap_or(Type::UNDEFINED);
            if arg.may_be(Kinds::ABSENT) {
                let read = self.parameter_number(id, Reg::parameter(index as u32));
                if self.tested.contains(&read) {
                    self.note_tested(arg);
                }
            }
            self.write_exactly(cell, Type { read: 0, ..arg });
        }
        if signature.rest || signature.arguments {
            let first = if signature.arguments { 0 } else { args.len().min(signature.parameters as usize) };
            let list = self.new_tuple(
                Origin::Arguments(id),
                if signature.rest && signature.arguments { &[] } else { &args[first..] },
            );
            for &ty in rest.iter().chain(args.iter().filter(|_| signature.rest && signature.arguments)) {
                self.write_contents(list, ty);
            }
        }
        if self.called.insert(id) {
            self.enqueue(id);
        }
    }

    pub(super) fn call_from_unknown(&mut self, id: FunctionId) {
        if !self.evidence.called_by_unknown.insert(id) {
            return;
        }
        let kind = self.input.program.functions[id].signature.kind;
        let (this, new_target) = match kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                let instance = self.type_of(Origin::Instance(id));
                self.escape(instance);
                (instance, self.type_of(Origin::Closure(id)))
            }
            FunctionKind::Ordinary if self.is_named_like_constructor(id) => {
                let instance = self.type_of(Origin::Instance(id));
                self.escape(instance);
                (instance.with(Kinds::UNKNOWN), Type::UNKNOWN)
            }
            FunctionKind::Ordinary => (Type::UNKNOWN, Type::UNKNOWN),
            _ => (Type::UNKNOWN, Type::UNDEFINED),
        };
        self.pass(id, this, new_target, &[], Some(Type::UNKNOWN));
        self.escape_results(id);
    }

    fn is_named_like_constructor(&self, id: FunctionId) -> bool {
        let program = self.input.program;
        program.strings.lossy(program.functions[id].name).starts_with(|first: char| first.is_ascii_uppercase())
    }

    fn escape_results(&mut self, id: FunctionId) {
        let result = self.interface(id).result;
        self.escape_cell(result);
        let generator = self.type_of(Origin::Generator(id));
        self.escape(generator);
    }

    /// Takes the methods that the runtime calls by name, and top levels that it runs, to be called. Returns whether any was new.
    pub(super) fn call_hidden_callees(&mut self) -> bool {
        let program = self.input.program;
        let names: Vec<_> = CALLED_IMPLICITLY.iter().filter_map(|name| program.strings.find(name)).collect();
        let is_hidden = |id: &FunctionId| {
            let function = &program.functions[*id];
            let is_getter = self.evidence.find(Origin::Getter(*id)).is_some();
            let is_implicit = names.contains(&function.name) && !self.evidence.called_by_unknown.contains(*id);
            self.evidence.interfaces[*id].is_some()
                && (is_implicit || (!self.called.contains(*id) && (function.runs_once || is_getter)))
        };
        let hidden: Vec<_> = program.functions.keys().filter(is_hidden).collect();
        hidden.iter().for_each(|&id| self.call_from_unknown(id));
        !hidden.is_empty()
    }

    /// `new_target` is given for `super(...)`.
    pub(super) fn construct(
        &mut self,
        callee: Type,
        new_target: Option<Type>,
        args: &[Type],
        rest: Option<Type>,
    ) -> Type {
        let mut result = Type::NONE;
        self.note_passed(args);
        let subclasses = new_target.map(|ty| self.instances(ty));
        if callee.may_be(Kinds::UNKNOWN) {
            let unknown = self.call_unknown(subclasses.unwrap_or_default(), args, rest);
            result = subclasses.unwrap_or(unknown);
        }
        for (object, origin) in self.members(callee) {
            let made = match origin {
                Origin::Closure(function) => {
                    let new_target = new_target.unwrap_or_else(|| self.evidence.sets.of(&[object]));
                    let instances = self.instances(new_target);
                    let returned = self.call_function(function, instances, new_target, args, rest);
                    let others =
                        self.members(returned).into_iter().filter(|(_, origin)| !matches!(origin, Origin::Instance(_)));
                    let others = self.evidence.sets.of(&others.map(|(object, _)| object).collect::<Vec<_>>());
                    self.join(instances, others.with(returned.kinds & Kinds::UNKNOWN))
                }
                Origin::Native(native) if new_target.is_none() => self.construct_native(native, args, rest),
                _ => subclasses.unwrap_or_else(|| self.call_unknown(Type::NONE, args, rest)),
            };
            result = self.join(result, made);
        }
        result
    }

    fn instances(&mut self, new_target: Type) -> Type {
        self.members(new_target).into_iter().fold(new_target.only(Kinds::UNKNOWN), |all, (_, origin)| match origin {
            Origin::Closure(function) => {
                let instance = self.type_of(Origin::Instance(function));
                self.join(all, instance)
            }
            _ => all,
        })
    }
}
