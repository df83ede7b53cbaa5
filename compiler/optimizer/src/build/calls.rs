//! Calls: inlined, direct or generic.

use ingot_abi::Representation;
use ingot_abi::frame::{FIRST_PARAMETER, FunctionKind};
use ingot_ir::ops::{Constant, Function, FunctionId, Key, Operand, Reg, StaticShapeId, StringId};
use ingot_ir::shape_id;
use ingot_ir::ssa::{Allocation, Comparison, Effort, Member, Opcode, Rep, Static, Value};

use super::paths::{Arrivals, Otherwise, Path, any_of};
use super::{Builder, ByShape, Callee, Item, Outcome};
use crate::evidence::natives::{Model, NativeId, Owner};
use crate::evidence::objects::Origin;
use crate::evidence::types::{Kinds, Type};

/// A function of this many ops is no larger than its call.
const TINY: usize = 24;
const SMALL: usize = 140;
/// The loop dwarfs the call, unless the function is little else.
const SMALL_WITH_LOOP: usize = 50;
/// A function that is given a function, or is given to one, gains most from being inlined.
const HIGHER_ORDER: usize = 400;
/// Past this many instructions, a body takes only tiny functions; past four times as many, none.
const BODY_BUDGET: usize = 6000;
/// Inlining gains little in a body that has this many general paths, and each costs much code.
const MAX_GENERAL_PATHS: usize = 40;
/// Tiny functions may be nested twice as deep.
const MAX_DEPTH: usize = 10;
const FRUGAL_DEPTH: usize = 3;
/// The most functions that a call tests for.
const MAX_TARGETS: usize = 6;

/// How an inlined function is entered.
#[derive(Clone, Copy)]
pub(super) enum Invocation {
    Call,
    /// A function of the prelude, in place of a builtin. It may be for one kind of elements alone.
    Substitute(Option<Representation>),
    Construct {
        new_target: Item,
        shape: StaticShapeId,
    },
}

impl Builder<'_> {
    pub(super) fn call(&mut self, callee: Item, this: Item, args: &[Item], text: StringId) -> Item {
        let target = self.tagged(callee.value);
        if let Some(&known) = self.callees.get(&target) {
            return self.call_known(known, target, this, args, text);
        }
        if let Some(found) = self.by_shape.get(&target).cloned().filter(|found| found.cases.len() <= 2 * MAX_TARGETS) {
            return self.call_by_shape(&found, target, this, args, text);
        }
        let candidates = self.known.evidence.origins(callee.ty).filter_map(|(_, origin)| match origin {
            Origin::Closure(function) => Some(Callee::Function(function)),
            Origin::Native(native) => Some(Callee::Native(native)),
            _ => None,
        });
        let mut all: Vec<_> = candidates.collect();
        if let Some(registered) =
            self.registered_as.get(&target).and_then(|name| self.known.evidence.registered.get(name))
            && callee.ty.may_be(Kinds::UNKNOWN)
        {
            all = registered.iter().copied().map(Callee::Function).collect();
        }
        let most = match self.body.effort {
            Effort::Full | Effort::Forced => MAX_TARGETS,
            Effort::Frugal if callee.ty.may_be(Kinds::UNKNOWN) => 1,
            Effort::Frugal => 2,
        };
        if let Some(likely) = self.likely_callees.get(&target)
            && callee.ty.may_be(Kinds::UNKNOWN)
            && (all.is_empty() || all.len() > most)
        {
            all.clone_from(likely);
        }
        let is_worthwhile = |callee: &Callee| match *callee {
            Callee::Function(function) => {
                self.known.conventions[function].is_some() || self.should_inline(function, args)
            }
            Callee::Native(native) => super::intrinsics::has_fast_path(native) || self.substitute_for(native).is_some(),
        };
        let tested: Vec<_> = all.iter().copied().filter(is_worthwhile).collect();
        let natives = tested.iter().copied().filter(|callee| matches!(callee, Callee::Native(_)));
        let tested =
            if all.len() > most { natives.take(1).filter(|_| callee.ty.is_unknown()).collect() } else { tested };
        if tested.is_empty() || self.is_cold() {
            return self.call_generic(target, this, args, Some(text));
        }
        let general = (callee.ty.may_be(Kinds::UNKNOWN) || tested.len() < all.len()).then_some(Otherwise::Often);
        let (mut arrivals, mut others) = (Arrivals::default(), Vec::new());
        let has_function = tested.iter().any(|callee| matches!(callee, Callee::Function(_)));
        let code = if has_function { self.code_of(target, general, &mut others) } else { target };
        for (index, &candidate) in tested.iter().enumerate() {
            let (actual, expected) = match candidate {
                Callee::Function(function) => (code, self.body.address(Static::Function(function))),
                Callee::Native(native) => (target, self.native_value(native)),
            };
            let matches = self.compare(Comparison::Equal, actual, expected);
            let rest = self.require(matches, if index + 1 == tested.len() { general } else { Some(Otherwise::Often) });
            let result = self.call_known(candidate, target, this, args, text);
            self.arrive(&mut arrivals, result);
            self.resume_path(rest);
        }
        others.push(self.suspend_path());
        self.finish_with(arrivals, others, |builder| builder.call_generic(target, this, args, Some(text)))
    }

    fn call_known(&mut self, known: Callee, callee: Value, this: Item, args: &[Item], text: StringId) -> Item {
        let generic = |builder: &mut Self| builder.call_generic(callee, this, args, Some(text));
        match known {
            Callee::Function(function) => self.call_function(function, callee, this, args, Some(text)),
            Callee::Native(_) if self.is_cold() => generic(self),
            Callee::Native(native) if native.model() == Model::Call && !args.is_empty() => {
                let function = self.tagged(this.value);
                let is_callable = self.test_cell(function, Self::is_callable_cell);
                self.choose(is_callable, Otherwise::Rarely, |builder| builder.call_through(this, args, text), generic)
            }
            Callee::Native(native) => match self.substitute_for(native) {
                Some(substitute) if native.owner() != Owner::Array => {
                    self.array_from(substitute, this, args).unwrap_or_else(|| generic(self))
                }
                Some(substitute) if matches!(native.model(), Model::Reorder | Model::Copy) => {
                    let in_place = self.constant(Constant::Boolean(native.model() == Model::Reorder));
                    let sorted = self.call_substitute(substitute, this, &[args[0], in_place], generic);
                    self.expected(sorted.value)
                }
                Some(substitute) => self.call_substitute(substitute, this, args, generic),
                None => self.intrinsic(native, this, args, generic).unwrap_or_else(|| generic(self)),
            },
        }
    }

    /// `function.call(...args)`.
    fn call_through(&mut self, function: Item, args: &[Item], text: StringId) -> Item {
        // The fast paths of builtins expect the receivers that they are found on.
        let has_natives =
            self.known.evidence.origins(function.ty).any(|(_, origin)| matches!(origin, Origin::Native(_)));
        if has_natives || matches!(self.callees.get(&function.value), Some(Callee::Native(_))) {
            return self.call_generic(function.value, args[0], &args[1..], Some(text));
        }
        self.call(function, args[0], &args[1..], text)
    }

    /// The code of a value that is expected to be callable.
    pub(super) fn code_of(
        &mut self,
        callee: Value,
        general: Option<Otherwise>,
        others: &mut Vec<Option<Path>>,
    ) -> Value {
        let is_pointer = self.is_pointer(callee);
        self.expect(is_pointer, general, others);
        let is_callable = self.is_callable_cell(callee);
        self.expect(is_callable, general, others);
        self.load(Member::CODE, callee, Rep::Integer)
    }

    /// Calls the method that the receiver's shape has led to.
    fn call_by_shape(&mut self, found: &ByShape, target: Value, this: Item, args: &[Item], text: StringId) -> Item {
        let mut arrivals = Arrivals::default();
        for (index, (ids, outcome)) in found.cases.iter().enumerate() {
            let matches = self.one_of(found.shape, ids);
            let rest = self.require(matches, (index + 1 < found.cases.len()).then_some(Otherwise::Often));
            let this = Item { ty: self.with_shapes(this.ty, ids), ..this };
            let result = match *outcome {
                Outcome::Method(function) => self.call_function(function, target, this, args, Some(text)),
                Outcome::Constant(_) => self.call_generic(target, this, args, Some(text)),
            };
            self.arrive(&mut arrivals, result);
            self.resume_path(rest);
        }
        self.join(arrivals)
    }

    /// `text` is absent for an accessor, which is sure to be callable.
    pub(super) fn call_generic(&mut self, callee: Value, this: Item, args: &[Item], text: Option<StringId>) -> Item {
        let mut values = vec![callee, self.tagged(this.value)];
        values.extend(args.iter().map(|arg| self.tagged(arg.value)));
        self.emit(Opcode::CheckStack, &[], Rep::Nothing);
        let result = self.emit(Opcode::CallGeneric(text.unwrap_or(self.function().name)), &values, Rep::Tagged);
        self.unbox_result(self.expected(result))
    }

    fn substitute_for(&self, native: NativeId) -> Option<FunctionId> {
        let (program, substitute) = (self.known.program, self.facts().substitute?);
        let name = program.strings.lossy(program.functions[substitute].name);
        let stands_in = matches!(native.owner(), Owner::Array | Owner::Namespace("Array"))
            && name.strip_suffix("FromFirst").unwrap_or(&name) == native.name().replace("toSorted", "sort");
        (stands_in && self.has_room(HIGHER_ORDER)).then_some(substitute)
    }

    fn call_substitute(
        &mut self,
        substitute: FunctionId,
        this: Item,
        args: &[Item],
        generic: impl FnOnce(&mut Self) -> Item,
    ) -> Item {
        let (cases, general) = self.array_cases(this.ty, |_| true);
        let (array, args) = (self.tagged(this.value), [&[this], args].concat());
        // A loop that is little else gets a copy for each kind of elements, if nothing tells which the array has.
        let is_light = |callback: FunctionId| self.known.weights[callback] <= 2 * TINY;
        let is_split = this.ty.may_be(Kinds::UNKNOWN)
            && self.known.cfgs[substitute].size <= SMALL_WITH_LOOP
            && self.known.evidence.only_function(args[1].ty).is_none_or(is_light);
        let cases = match is_split {
            true => cases.into_iter().map(|(ids, kind)| (ids, Some(kind))).collect(),
            false => any_of(cases).into_iter().map(|(ids, ())| (ids, None)).collect(),
        };
        let each =
            |builder: &mut Self, _: &[u32], &kind: &_, _: &mut _| builder.inline_substitute(substitute, &args, kind);
        self.dispatch(array, &cases, general, each, generic)
    }

    fn array_from(&mut self, substitute: FunctionId, this: Item, args: &[Item]) -> Option<Item> {
        let (Callee::Native(constructor), Some(Allocation::Object(shape))) =
            (*self.callees.get(&this.value)?, self.body.as_allocation(args[0].value))
        else {
            return None;
        };
        let key = Key::Name(self.known.program.strings.find("length")?);
        let layout = Some(&self.known.layouts.shapes[shape])
            .filter(|layout| layout.constructor.is_none() && constructor.model() == Model::NewArray)?;
        let index = layout.position(key)?;
        let (actual, expected) =
            (self.load(Member::SHAPE, args[0].value, Rep::Integer), self.int(shape_id(shape).0.into()));
        self.guard_equal(actual, expected);
        let length = self.load(Member::property(key, index), args[0].value, layout.slots[index].representation.into());
        let length = self.convert(length, Rep::Integer);
        let is_valid = self.compare_with(Comparison::Below, length, u32::MAX.into());
        self.guard(is_valid);
        Some(self.inline_substitute(substitute, args, None))
    }

    /// The second of `args` is the callback.
    fn inline_substitute(&mut self, substitute: FunctionId, args: &[Item], elements: Option<Representation>) -> Item {
        let (callback, nothing) = (self.tagged(args[1].value), self.undefined());
        self.assume_plain_arrays();
        self.code_of(callback, None, &mut Vec::new());
        self.inline(substitute, nothing.value, nothing, args, Invocation::Substitute(elements))
    }

    pub(super) fn has_room(&self, size: usize) -> bool {
        let (budget, depth) = match self.body.effort {
            Effort::Frugal if size > TINY => return false,
            Effort::Frugal => (BODY_BUDGET, FRUGAL_DEPTH),
            Effort::Full | Effort::Forced if size > TINY => (BODY_BUDGET, MAX_DEPTH),
            Effort::Full | Effort::Forced => (4 * BODY_BUDGET, 2 * MAX_DEPTH),
        };
        let general_paths = if size > TINY { MAX_GENERAL_PATHS } else { 3 * MAX_GENERAL_PATHS };
        // What leads up to a loop must not use up the share of the loop.
        let (nesting, has_loops) = (self.loop_depth(), !self.known.cfgs[self.body.function].graph.loops.is_empty());
        let spent = self.general_paths[nesting..].iter().sum::<usize>() << usize::from(nesting == 0 && has_loops);
        self.frames.len() < depth
            && spent < general_paths
            && self.body.insts.len() < if self.is_first_choice() { budget } else { budget / 8 }
    }

    /// Whether the function can be interpreted in a frame of the builder's.
    pub(super) fn can_inline(&self, id: FunctionId) -> bool {
        let function = &self.known.program.functions[id];
        !function.signature.kind.is_coroutine() && !function.runs_once && self.known.evidence.functions[id].is_some()
    }

    fn should_inline(&self, id: FunctionId, args: &[Item]) -> bool {
        let (cfg, function) = (&self.known.cfgs[id], &self.known.program.functions[id]);
        // The program's own code is small enough to take its general paths along.
        let size = if self.known.program.is_dependency(id) || self.body.effort == Effort::Frugal {
            self.known.sizes[id]
        } else {
            cfg.size
        };
        let is_function = |item: &Item| self.known.evidence.only_function(item.ty).is_some();
        let limit = if self.is_cold() || (!cfg.graph.loops.is_empty() && !self.is_first_choice()) {
            0
        } else if args.iter().any(is_function) || self.frame().is_substitute {
            HIGHER_ORDER
        } else if !cfg.graph.loops.is_empty() {
            SMALL_WITH_LOOP
        } else {
            SMALL
        };
        // One level of a recursion halves its calls.
        let repeats = self.frames.iter().filter(|frame| frame.function == id).count();
        let may_repeat = repeats == 0
            || (repeats == 1 && self.frames.len() == 1 && cfg.size <= SMALL / 2 && cfg.graph.loops.is_empty());
        // What a handler catches is finished in the baseline body, of every inlined caller too.
        let catches =
            function.blocks.values().any(|block| block.handler.is_some_and(|handler| !cfg.always_throws(handler)));
        let is_plain = matches!(function.signature.kind, FunctionKind::Ordinary | FunctionKind::Plain);
        is_plain && self.can_inline(id) && size <= limit && may_repeat && !catches && self.has_room(size)
    }

    /// Calls `callee`, which is proved to be a closure of `function`.
    pub(super) fn call_function(
        &mut self,
        function: FunctionId,
        callee: Value,
        this: Item,
        args: &[Item],
        text: Option<StringId>,
    ) -> Item {
        if self.should_inline(function, args) {
            return self.inline(function, callee, this, args, Invocation::Call);
        }
        let Some(convention) = self.known.conventions[function].as_ref() else {
            return self.call_generic(callee, this, args, text);
        };
        let fixed = [Item { value: callee, ty: Type::UNKNOWN }, this, self.undefined()];
        let mut values = Vec::new();
        for &(register, rep) in &convention.parameters {
            let value = self.argument(function, register, fixed, args).value;
            values.push(self.convert(value, rep));
        }
        self.emit(Opcode::CheckStack, &[], Rep::Nothing);
        let result = self.emit(Opcode::CallDirect(function), &values, convention.result);
        let returned =
            self.known.evidence.interfaces[function].as_ref().map(|interface| self.known.evidence.ty(interface.result));
        Item { value: result, ty: super::known_or_unknown(returned.unwrap_or_default()) }
    }

    /// The type of the objects of one origin.
    pub(super) fn type_of(&self, origin: Origin) -> Type {
        self.known.evidence.find(origin).map_or(Type::UNKNOWN, |object| self.known.evidence.sets.of(&[object]))
    }

    /// What a call puts in one of the first registers of `function`. `fixed` are the callee, `this` and `new.target`.
    fn argument(&mut self, function: FunctionId, register: Reg, fixed: [Item; 3], args: &[Item]) -> Item {
        let signature = self.known.program.functions[function].signature;
        let listed = match register.0.checked_sub(FIRST_PARAMETER) {
            None => return fixed[register.index()],
            Some(index) if index < signature.parameters => {
                return args.get(index as usize).copied().unwrap_or_else(|| self.undefined());
            }
            Some(index) if signature.rest && index == signature.parameters => {
                args.get(index as usize..).unwrap_or_default()
            }
            Some(_) => args,
        };
        Item {
            value: self.new_array(listed, Representation::Tagged, listed.len()),
            ty: self.type_of(Origin::Arguments(function)),
        }
    }

    pub(super) fn inline(
        &mut self,
        id: FunctionId,
        callee: Value,
        this: Item,
        args: &[Item],
        invocation: Invocation,
    ) -> Item {
        let signature = self.known.program.functions[id].signature;
        let (new_target, instance) = match invocation {
            Invocation::Construct { new_target, shape } => (new_target, Some(shape)),
            _ => (self.undefined(), None),
        };
        let fixed = [Item { value: callee, ty: self.type_of(Origin::Closure(id)) }, this, new_target];
        let live = self.known.cfgs[id].live_in(Function::ENTRY);
        let given = (0..signature.first_local())
            .map(Reg)
            .filter(|&register| register.0 < FIRST_PARAMETER || live.contains(register));
        let given: Vec<_> = given.map(|register| (register, self.argument(id, register, fixed, args))).collect();

        let registers = self.env.len();
        self.push_frame(id, instance);
        if let Invocation::Substitute(elements) = invocation {
            (self.frame_mut().is_substitute, self.frame_mut().elements) = (true, elements);
        }
        self.frame_mut().rest = args.get(signature.parameters as usize..).unwrap_or_default().to_vec();
        given.into_iter().for_each(|(register, item)| self.set(register, item));
        self.interpret();
        let returns = self.frames.pop().expect("the frame has just been pushed").returns;
        self.env.truncate(registers);
        self.join(returns)
    }

    pub(super) fn return_inlined(&mut self, operand: Operand) {
        let result = match self.frame().instance {
            Some(_) => self.constructed(operand),
            None => {
                let item = self.read(operand);
                self.settle(item)
            }
        };
        let (base, mut returns) = (self.frame().base, std::mem::take(&mut self.frame_mut().returns));
        self.arrive_from(&mut returns, base, result);
        self.frame_mut().returns = returns;
    }
}
