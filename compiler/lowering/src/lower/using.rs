//! `using` declarations: a finalizer around the rest of their scope.

use ingot_ir::ops::{Operand, Reg, RuntimeOp, Test};
use swc_ecma_ast::{Decl, Stmt, UsingDecl};

use super::Lowerer;
use super::control::Pending;
use crate::builder::{boolean, number};

/// The registers of one declared resource.
#[derive(Clone, Copy)]
pub(super) struct Resource {
    value: Reg,
    /// The hole until the declaration has run, and `undefined` for a nullish value.
    method: Reg,
    is_await: bool,
}

/// The `using` declarations among some statements.
pub(super) fn declarations(statements: &[Stmt]) -> impl Iterator<Item = &UsingDecl> {
    statements.iter().filter_map(|statement| match statement {
        Stmt::Decl(Decl::Using(declaration)) => Some(&**declaration),
        _ => None,
    })
}

impl<'a> Lowerer<'a> {
    /// Runs `body`, which takes the resources of `declarations` in order, and then disposes of them.
    pub fn disposing(
        &mut self,
        declarations: impl Iterator<Item = &'a UsingDecl>,
        body: impl FnOnce(&mut Self, &mut dyn Iterator<Item = Resource>),
    ) {
        let mark = self.code.mark();
        let resources: Vec<_> = declarations
            .flat_map(|declaration| std::iter::repeat_n(declaration.is_await, declaration.decls.len()))
            .map(|is_await| Resource {
                value: self.code.hold(Operand::UNDEFINED),
                method: self.code.hold(Operand::HOLE),
                is_await,
            })
            .collect();
        if resources.is_empty() {
            return body(self, &mut std::iter::empty());
        }
        self.try_finally(
            |this| body(this, &mut resources.iter().copied()),
            |this, pending| this.dispose(&resources, pending),
        );
        self.code.release(mark);
    }

    /// `AddDisposableResource`.
    pub fn acquire(&mut self, resource: Resource, value: Operand) -> Operand {
        self.code.compute(resource.method, RuntimeOp::GetDisposeMethod, [value, boolean(resource.is_await)]);
        self.code.copy(resource.value, value)
    }

    /// `DisposeResources`.
    fn dispose(&mut self, resources: &[Resource], pending: Pending) {
        let is_async = resources.iter().any(|resource| resource.is_await);
        let (needs_await, has_awaited) = (self.code.hold(boolean(false)), self.code.hold(boolean(false)));
        let catch_up = |this: &mut Self| {
            if is_async {
                this.when(Test::Truthy, needs_await, |this| {
                    this.unless(Test::Truthy, has_awaited, |this| _ = this.awaited(Operand::UNDEFINED));
                    this.code.copy(needs_await, boolean(false));
                });
            }
        };
        for &Resource { value, method, is_await } in resources.iter().rev() {
            let next = self.code.block();
            self.code.jump_if(Test::Hole, method, next);
            self.when(Test::Undefined, method, |this| {
                if is_await {
                    this.code.copy(needs_await, boolean(true));
                }
                this.code.jump(next);
            });
            if !is_await {
                catch_up(self);
            }
            let call = |this: &mut Self| {
                this.with_temporaries(|this| {
                    let result = this.invoke(method.into(), value, &[], "");
                    if is_await {
                        this.code.copy(has_awaited, boolean(true));
                        this.awaited(result);
                    }
                });
            };
            self.try_catch(call, |this, error| this.suppress(pending, error));
            self.code.enter(next);
        }
        catch_up(self);
    }

    /// Makes `error` the pending completion, wrapped around the exception that it replaces, if any.
    fn suppress(&mut self, pending: Pending, error: Reg) {
        let replace = self.code.block();
        self.code.jump_unless_equal(pending.how, number(Pending::THROW), replace);
        self.code.compute(error, RuntimeOp::NewSuppressedError, [error.into(), pending.value.into()]);
        self.code.enter(replace);
        self.code.copy(pending.value, error);
        self.code.copy(pending.how, number(Pending::THROW));
    }
}
