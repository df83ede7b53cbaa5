//! Destructuring.

use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{Constant, Op, Operand, Reg, RuntimeOp, Terminator, Test};
use swc_ecma_ast::*;

use super::Lowerer;
use super::control::Iteration;
use super::describe::describe;
use super::places::Place;
use crate::builder::boolean;
use crate::syntax::{Node, Target};

/// What a pattern does to the names in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binder {
    /// Assigns to them, as `var` does too.
    Assign,
    /// Initialises them in the current scope.
    Initialize,
}

/// A target that has been evaluated, and waits for its value.
#[derive(Clone, Copy)]
pub(super) enum Sink<'a> {
    Place(Place<'a>),
    Declaration(&'a Ident),
    Array(&'a ArrayPat, Binder),
    Object(&'a ObjectPat, Binder),
}

impl<'a> Lowerer<'a> {
    pub fn sink(&mut self, target: Target<'a>, binder: Binder) -> Sink<'a> {
        match target {
            Target::Array(array) => Sink::Array(array, binder),
            Target::Object(object) => Sink::Object(object, binder),
            Target::Name(name) if binder == Binder::Initialize => Sink::Declaration(name),
            _ => Sink::Place(self.place(target, false)),
        }
    }

    /// The register that pouring into `sink` amounts to writing.
    pub fn sink_register(&self, sink: Sink<'a>) -> Option<Reg> {
        match sink {
            Sink::Place(place) => self.place_register(place),
            Sink::Declaration(name) => self.register_of(self.scopes.scopes[self.scope].get(name.sym.clone())?),
            Sink::Array(..) | Sink::Object(..) => None,
        }
    }

    /// Gives a target its value. `source` is the expression that the value came from, for errors.
    pub fn pour(&mut self, sink: Sink<'a>, value: Operand, source: Option<&Expr>) {
        self.with_temporaries(|this| match sink {
            Sink::Place(place) => this.write_place(place, value),
            Sink::Declaration(name) => this.initialize_name(&name.sym, value),
            Sink::Array(array, binder) => this.array_pattern(array, binder, value, source),
            Sink::Object(object, binder) => this.object_pattern(object, binder, value, source),
        });
    }

    /// Evaluates a target, then gets its value with `fetch`, and falls back on `default`.
    pub fn element(
        &mut self,
        (target, default): (Target<'a>, Option<&'a Expr>),
        binder: Binder,
        fetch: impl FnOnce(&mut Self, Reg) -> Operand,
    ) {
        self.with_temporaries(|this| {
            let sink = this.sink(target, binder);
            let direct = this.sink_register(sink).filter(|_| default.is_none());
            let dst = direct.unwrap_or_else(|| this.code.temporary());
            let mut value = this.towards(dst, fetch);
            if let Some(default) = default {
                value = this.code.copy(dst, value);
                this.when(Test::Undefined, value, |this| {
                    let name = this.target_name(target, default);
                    let value = this.named(default, name, dst);
                    this.code.copy(dst, value);
                });
            }
            this.pour(sink, value, None);
            this.annotate_declared(target, this.sink_register(sink).map_or(value, Operand::from));
        });
    }

    pub fn annotate_declared(&mut self, target: Target<'a>, value: Operand) {
        if let Target::Name(name) = target {
            self.annotate(name.span, value);
        }
    }

    /// Whether binding an element can neither throw nor suspend.
    fn is_harmless(&self, element: &Pat, binder: Binder) -> bool {
        let (Target::Name(name), default) = Target::of_element(element) else { return false };
        let lookup = self.scopes.lookup(self.scope, &name.sym);
        let is_assignable = |id| lookup.objects.is_empty() && self.is_safely_assignable(id, Node::of(name));
        default.is_none_or(Expr::is_lit) && (binder == Binder::Initialize || lookup.binding.is_some_and(is_assignable))
    }

    pub fn iterate(&mut self, iterable: Operand, source: Option<&Expr>) -> (Reg, Reg) {
        let text = source.map(|source| self.text(source)).unwrap_or_else(|| self.intern(""));
        let iterable = self.original_iterable(iterable);
        let (source, state) = (self.code.temporary(), self.code.temporary());
        self.code.emit(Op::Iterate { source, state, iterable, text });
        (source, state)
    }

    fn array_pattern(&mut self, array: &'a ArrayPat, binder: Binder, value: Operand, origin: Option<&Expr>) {
        self.at(array.span);
        let (source, state) = self.iterate(value, origin);
        let elements = |this: &mut Self| {
            for (element, position) in array.elems.iter().zip(0..) {
                let next = |this: &mut Self, dst: Reg| {
                    this.code.emit(Op::IterateElement { dst, source, state, position });
                    Operand::from(dst)
                };
                match element {
                    None => _ = this.with_temporaries(|this| this.fresh(next)),
                    Some(rest @ Pat::Rest(_)) => {
                        this.element(Target::of_element(rest), binder, |this, dst| this.remaining(source, state, dst));
                    }
                    Some(element) => this.element(Target::of_element(element), binder, next),
                }
            }
        };
        if array.elems.iter().flatten().all(|element| self.is_harmless(element, binder)) {
            elements(self);
        } else {
            self.closing_on_exit(Iteration::Sync { source, state }, elements);
        }
        self.code.perform(RuntimeOp::IterateClose, [source.into(), state.into(), boolean(false)]);
    }

    /// An array of what is left of an iteration.
    fn remaining(&mut self, source: Reg, state: Reg, dst: Reg) -> Operand {
        let (array, item) = (self.code.scratch(dst), self.code.temporary());
        let (header, body, done) = (self.code.block(), self.code.block(), self.code.block());
        self.code.emit(Op::NewArray { dst: array, elements: vec![], kind: None });
        self.code.enter(header);
        self.code.terminate(Terminator::IterateNext { dst: item, source, state, body, done });
        self.code.enter(body);
        self.code.perform(RuntimeOp::Append, [array.into(), item.into()]);
        self.code.jump(header);
        self.code.enter(done);
        array.into()
    }

    fn object_pattern(&mut self, object: &'a ObjectPat, binder: Binder, value: Operand, source: Option<&Expr>) {
        self.at(object.span);
        self.when(Test::Nullish, value, |this| this.refuse_nullish(object, value, source));
        let has_rest = object.props.last().is_some_and(ObjectPatProp::is_rest);
        let mut keys = vec![];
        for property in &object.props {
            let mark = self.code.mark();
            let (key, element) = match property {
                ObjectPatProp::KeyValue(pair) => (self.property_key(&pair.key), Target::of_element(&pair.value)),
                ObjectPatProp::Assign(AssignPatProp { key, value, .. }) => {
                    (self.name_key(&key.sym), (Target::Name(key), value.as_deref()))
                }
                ObjectPatProp::Rest(rest) => {
                    return self.element(Target::of_element(&rest.arg), binder, |this, dst| {
                        let dst = this.code.scratch(dst);
                        this.code.emit(Op::OpenObject { dst, shape: None });
                        this.code.perform(RuntimeOp::CopyProperties, [vec![dst.into(), value], keys].concat());
                        this.code.emit(Op::FinishObject { object: dst, shape: None });
                        dst.into()
                    });
                }
            };
            self.element(element, binder, |this, dst| this.get(dst, value, key));
            if has_rest { keys.push(key) } else { self.code.release(mark) }
        }
    }

    fn refuse_nullish(&mut self, object: &'a ObjectPat, value: Operand, source: Option<&Expr>) {
        let first = match object.props.first() {
            Some(ObjectPatProp::Assign(shorthand)) => Some(shorthand.key.sym.as_str()),
            Some(ObjectPatProp::KeyValue(pair)) => pair.key.as_ident().map(|name| name.sym.as_str()),
            _ => None,
        };
        let property = first.map(|name| format!("property '{name}' of ")).unwrap_or_default();
        let start = self.string(&format!("Cannot destructure {property}'"));
        let described = source.map_or(value, |source| Constant::String(self.intern(&describe(source))).into());
        let parts = [start, described, self.string("' as it is "), value, self.string(".")];
        self.throw_parts(ErrorKind::Type, &parts);
    }
}
