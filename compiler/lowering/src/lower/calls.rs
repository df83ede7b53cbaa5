//! Calls, construction, optional chains and direct `eval`.

use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{BlockId, Constant, Op, Operand, Reg, RuntimeOp, StringId, Test};
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::places::Place;
use super::{Location, Lowerer};
use crate::builder::number;
use crate::scopes::Storage;
use crate::scopes::environment::Environment;
use crate::{Goal, hidden, syntax};

/// Evaluated arguments.
#[derive(Clone)]
pub(super) enum Arguments {
    Each(Vec<Operand>),
    /// An array, for a call with a spread.
    List(Operand),
}

/// A function with the `this` of its call.
#[derive(Clone, Copy)]
struct Bound {
    callee: Operand,
    this: Operand,
}

impl<'a> Lowerer<'a> {
    fn arguments(&mut self, arguments: &'a [ExprOrSpread]) -> Arguments {
        if arguments.iter().any(|argument| argument.spread.is_some()) {
            return Arguments::List(self.fresh(|this, dst| this.list(arguments.iter().map(Some), dst)));
        }
        Arguments::Each(arguments.iter().map(|argument| self.value(&argument.expr)).collect())
    }

    fn arguments_of(&mut self, callee: &Expr, arguments: &'a [ExprOrSpread]) -> Arguments {
        let mut arguments = self.arguments(arguments);
        if let Arguments::Each(each) = &mut arguments {
            self.pass_original_iterable(callee, each);
        }
        arguments
    }

    fn emit_call(&mut self, dst: Reg, Bound { callee, this }: Bound, arguments: Arguments, text: StringId) -> Operand {
        match arguments {
            Arguments::Each(args) => self.code.emit(Op::Call { dst, callee, this, args, text }),
            Arguments::List(list) => {
                self.code.compute(dst, RuntimeOp::CallList, [callee, this, list, Constant::String(text).into()]);
            }
        }
        dst.into()
    }

    /// Calls a function that the source does not mention, into a new temporary.
    pub fn invoke(&mut self, callee: Operand, this: impl Into<Operand>, args: &[Operand], text: &str) -> Operand {
        let (dst, text) = (self.code.temporary(), self.intern(text));
        self.emit_call(dst, Bound { callee, this: this.into() }, Arguments::Each(args.to_vec()), text)
    }

    fn emit_construct(
        &mut self,
        dst: Reg,
        callee: Operand,
        new_target: Operand,
        arguments: Arguments,
        text: StringId,
    ) -> Operand {
        match arguments {
            Arguments::Each(args) => self.code.emit(Op::Construct { dst, callee, new_target, args, text }),
            Arguments::List(list) => {
                self.code.compute(
                    dst,
                    RuntimeOp::ConstructList,
                    [callee, new_target, list, Constant::String(text).into()],
                );
            }
        }
        dst.into()
    }

    /// Evaluates a callee. `short` is where the optional chain that it is part of goes when it is cut short.
    fn callee(&mut self, callee: &'a Expr, short: Option<BlockId>, dst: Reg) -> Bound {
        let place = match (callee, short) {
            (Expr::OptChain(chain), Some(short)) => match self.chain_place(chain, short, dst) {
                Ok(place) => place,
                Err(callee) => return Bound { callee, this: Operand::UNDEFINED },
            },
            _ => match callee.unwrap_parens() {
                Expr::Member(member) => {
                    let this = self.first_operand(&member.obj, dst);
                    let register = self.code.temporary();
                    let callee = self.namespace_member(member, register).unwrap_or_else(|| {
                        let place = self.member_place(this, member);
                        self.read_place(place, register)
                    });
                    return Bound { callee, this };
                }
                Expr::SuperProp(member) => self.super_place(member),
                Expr::Ident(name) => Place::Name(self.name_place(name)),
                Expr::OptChain(chain) if chain.base.is_member() => {
                    let (receiver, register) = (self.code.hold(Operand::UNDEFINED), self.code.temporary());
                    let callee = self.chain_or(Operand::UNDEFINED, register, |this, short| {
                        let bound = this.callee(callee.unwrap_parens(), Some(short), register);
                        this.code.copy(receiver, bound.this);
                        bound.callee
                    });
                    return Bound { callee, this: receiver.into() };
                }
                _ => return Bound { callee: self.first_operand(callee, dst), this: Operand::UNDEFINED },
            },
        };
        let this = match place {
            Place::Property { object, .. } | Place::PrivateMember { object, .. } => object,
            Place::Super { receiver, .. } => receiver,
            Place::Name(name) => name.dynamic.map_or(Operand::UNDEFINED, |dynamic| dynamic.receiver.into()),
            Place::Invalid => Operand::UNDEFINED,
        };
        Bound { callee: self.fresh(|lowerer, dst| lowerer.read_place(place, dst)), this }
    }

    pub fn call(&mut self, call: &'a CallExpr, dst: Reg) -> Operand {
        let callee = match &call.callee {
            Callee::Expr(callee) => callee,
            Callee::Super(_) => {
                self.at(call.span);
                return self.super_call(dst, |this| this.arguments(&call.args));
            }
            Callee::Import(_) => {
                let mut arguments = call.args.iter().map(|argument| self.value(&argument.expr));
                let [specifier, options] = [(); 2].map(|()| arguments.next().unwrap_or(Operand::UNDEFINED));
                self.at(call.span);
                return self.code.compute(
                    dst,
                    RuntimeOp::ImportModule,
                    [number(self.linkage.module), specifier, options],
                );
            }
        };
        if let Some(value) =
            self.intrinsic(callee, &call.args, dst).or_else(|| self.call_with_receiver(callee, &call.args, dst))
        {
            return value;
        }
        self.at(call.span);
        let bound = self.callee(callee, None, dst);
        self.at_call_of(callee);
        let offset = self.code.offset;
        let (arguments, text) = (self.arguments_of(callee, &call.args), self.text(callee));
        self.code.offset = offset;
        if syntax::direct_eval(callee).is_none() {
            return self.emit_call(dst, bound, arguments, text);
        }
        let (end, is_eval) = (self.code.block(), self.code.computed(RuntimeOp::IsEval, [bound.callee]));
        self.when(Test::Truthy, is_eval, |this| {
            this.direct_eval(&arguments, dst);
            this.code.jump(end);
        });
        self.emit_call(dst, bound, arguments, text);
        self.code.enter(end);
        dst.into()
    }

    /// As in V8, a call is at the name of its callee, or else at its parenthesis.
    fn at_call_of(&mut self, callee: &Expr) {
        let member = callee.as_member().or_else(|| callee.as_opt_chain()?.base.as_member());
        match member.map(|member| &member.prop).filter(|key| !key.is_computed()) {
            Some(key) => self.at(key.span()),
            None if callee.is_ident() => self.at(callee.span()),
            None => self.at(callee.span().shrink_to_hi()),
        }
    }

    fn direct_eval(&mut self, arguments: &Arguments, dst: Reg) {
        let text = match arguments {
            Arguments::Each(args) => args.first().copied().unwrap_or(Operand::UNDEFINED),
            Arguments::List(list) => self.fresh(|this, dst| this.get(dst, *list, number(0))),
        };
        let environment = Environment::describe(self.scopes, self.scope, |id| match self.locations[id] {
            Some(Location::Slot(slot)) => Some(self.out.outer_slots.get(&slot).copied().unwrap_or(slot.as_u32())),
            _ => None,
        });
        let mut args = vec![text, self.string(&environment), number(self.linkage.module)];
        for id in self.scopes.visible_bindings(self.scope) {
            if self.scopes.bindings[id].storage == Storage::Cell {
                args.push(self.fresh(|this, dst| this.capturable(id, dst).into()));
            }
        }
        self.code.compute(dst, RuntimeOp::DirectEval, args);
    }

    /// In the library, `function.call(receiver, ...)` looks nothing up, as in Node.
    fn call_with_receiver(&mut self, callee: &'a Expr, arguments: &'a [ExprOrSpread], dst: Reg) -> Option<Operand> {
        let member = callee.as_member().filter(|member| member.prop.is_ident_with("call"))?;
        let (receiver, rest) = arguments.split_first().filter(|(receiver, _)| receiver.spread.is_none())?;
        self.linkage.patches.is_some().then(|| self.call_on(&member.obj, &receiver.expr, rest, dst))
    }

    fn call_on(&mut self, function: &'a Expr, receiver: &'a Expr, arguments: &'a [ExprOrSpread], dst: Reg) -> Operand {
        let bound = Bound { callee: self.value(function), this: self.value(receiver) };
        let (arguments, text) = (self.arguments(arguments), self.text(function));
        self.at_call_of(function);
        self.emit_call(dst, bound, arguments, text)
    }

    /// In a prelude, `$call(callee, this, ...)` or `$operation(...)`.
    fn intrinsic(&mut self, callee: &'a Expr, arguments: &'a [ExprOrSpread], dst: Reg) -> Option<Operand> {
        let callee =
            callee.as_ident().filter(|callee| self.goal == Goal::Prelude && self.find(callee.sym.clone()).is_none())?;
        let name = callee.sym.strip_prefix('$')?;
        if let ("call", [function, receiver, rest @ ..]) = (name, arguments) {
            return Some(self.call_on(&function.expr, &receiver.expr, rest, dst));
        }
        let operation = RuntimeOp::ALL.iter().find(|operation| operation.row().name == name)?;
        let args: Vec<_> = arguments.iter().map(|argument| self.value(&argument.expr)).collect();
        self.at(callee.span);
        Some(self.code.compute(dst, *operation, args))
    }

    pub fn construction(&mut self, new: &'a NewExpr, dst: Reg) -> Operand {
        let callee = self.first_operand(&new.callee, dst);
        let (arguments, text) =
            (self.arguments_of(&new.callee, new.args.as_deref().unwrap_or_default()), self.text(&new.callee));
        self.at(new.span);
        self.emit_construct(dst, callee, callee, arguments, text)
    }

    pub fn super_call(&mut self, dst: Reg, arguments: impl FnOnce(&mut Self) -> Arguments) -> Operand {
        let (object, offset) = (self.code.scratch(dst), self.code.offset);
        self.with_temporaries(|this| {
            let constructor = this.hidden(hidden::CONSTRUCTOR);
            let parent = this.code.compute(object, RuntimeOp::GetParent, [constructor]);
            let (new_target, arguments, text) =
                (this.hidden(hidden::NEW_TARGET), arguments(this), this.intern("super"));
            this.code.offset = offset;
            this.emit_construct(object, parent, new_target, arguments, text);
        });
        let binding = self.find(hidden::THIS).expect("a derived constructor has a `this`");
        let old = self.loaded(binding);
        self.unless(Test::Hole, old, |this| {
            this.throw(ErrorKind::Reference, "Super constructor may only be called once")
        });
        self.store(binding, object.into());
        match self.function.inline_fields {
            Some(class) => self.instance_fields(class, object),
            None => {
                let initializer = self.hidden(hidden::FIELDS);
                self.invoke(initializer, object, &[], "<instance_members_initializer>");
            }
        }
        object.into()
    }

    pub fn tagged_template(&mut self, tagged: &'a TaggedTpl, dst: Reg) -> Operand {
        let bound = self.callee(&tagged.tag, None, dst);
        let mut args = vec![self.template_object(&tagged.tpl)];
        args.extend(tagged.tpl.exprs.iter().map(|expr| self.value(expr)));
        let text = self.text(&tagged.tag);
        self.at(tagged.tpl.span);
        self.emit_call(dst, bound, Arguments::Each(args), text)
    }

    pub fn optional_chain(&mut self, chain: &'a OptChainExpr, dst: Reg) -> Operand {
        self.chain_or(Operand::UNDEFINED, dst, |this, short| this.chain_value(chain, short, dst))
    }

    /// The value of `lower`, or `otherwise` if it leaves for the block that it is given.
    pub fn chain_or(
        &mut self,
        otherwise: Operand,
        dst: Reg,
        lower: impl FnOnce(&mut Self, BlockId) -> Operand,
    ) -> Operand {
        let (short, end) = (self.code.block(), self.code.block());
        let value = self.with_temporaries(|this| lower(this, short));
        self.code.copy(dst, value);
        self.code.jump(end);
        self.code.enter(short);
        self.code.copy(dst, otherwise);
        self.code.enter(end);
        dst.into()
    }

    fn chain_value(&mut self, chain: &'a OptChainExpr, short: BlockId, dst: Reg) -> Operand {
        self.towards(dst, |this, dst| {
            this.chain_place(chain, short, dst).map_or_else(|value| value, |place| this.read_place(place, dst))
        })
    }

    /// One link of a chain: the place of a member, or else the result of a call.
    pub fn chain_place(&mut self, chain: &'a OptChainExpr, short: BlockId, dst: Reg) -> Result<Place<'a>, Operand> {
        let scratch = self.code.scratch(dst);
        match &*chain.base {
            OptChainBase::Member(member) => {
                let object = match &*member.obj {
                    Expr::OptChain(inner) => self.chain_value(inner, short, scratch),
                    object => self.expression(object, scratch),
                };
                if chain.optional {
                    self.code.jump_if(Test::Nullish, object, short);
                }
                Ok(self.member_place(object, member))
            }
            OptChainBase::Call(call) => {
                let bound = self.callee(&call.callee, Some(short), scratch);
                if chain.optional {
                    self.code.jump_if(Test::Nullish, bound.callee, short);
                }
                let (arguments, text) = (self.arguments(&call.args), self.text(&call.callee));
                self.at_call_of(&call.callee);
                Err(self.emit_call(scratch, bound, arguments, text))
            }
        }
    }
}
