//! In the library, reads the builtins that the program may have replaced as they were at the start.

use foldhash::HashSet;
use ingot_ir::ops::{Constant, Operand, RuntimeOp};
use swc_atoms::Atom;
use swc_ecma_ast::Expr;

use super::Lowerer;

/// The builtins that a program may replace.
#[derive(Default)]
pub struct Patches {
    pub globals: HashSet<Atom>,
    /// The names of methods and accessors, of whichever builtin.
    pub members: HashSet<Atom>,
    pub all_members: bool,
    /// `Symbol.iterator`, or the `next` of an iterator.
    pub iteration: bool,
}

impl Patches {
    pub fn add(&mut self, other: &Self) {
        self.globals.extend(other.globals.iter().cloned());
        self.members.extend(other.members.iter().cloned());
        self.all_members |= other.all_members;
        self.iteration |= other.iteration;
    }
}

/// Whether a builtin iterates its first argument.
fn takes_iterable(callee: &Expr) -> bool {
    match callee {
        Expr::Ident(name) => matches!(&*name.sym, "Map" | "Set" | "WeakSet" | "AggregateError"),
        Expr::Member(member) => member.obj.as_ident().zip(member.prop.as_ident()).is_some_and(|(object, method)| {
            matches!((&*object.sym, &*method.sym), ("Array", "from") | ("Object", "fromEntries"))
                || object.sym == "Promise" && matches!(&*method.sym, "all" | "allSettled" | "any" | "race")
        }),
        _ => false,
    }
}

impl Lowerer<'_> {
    pub fn is_patched_global(&self, name: &Atom) -> bool {
        self.linkage.patches.as_ref().is_some_and(|patches| patches.globals.contains(name))
    }

    pub fn is_patched_member(&self, key: Operand) -> bool {
        let (Some(patches), Operand::Constant(Constant::String(name))) = (&self.linkage.patches, key) else {
            return false;
        };
        patches.all_members
            || !patches.members.is_empty() && patches.members.contains(&Atom::from(self.program.strings.lossy(name)))
    }

    /// What to iterate in place of `iterable`.
    pub fn original_iterable(&mut self, iterable: Operand) -> Operand {
        if self.linkage.patches.as_ref().is_some_and(|patches| patches.iteration) {
            return self.code.computed(RuntimeOp::OriginalIterable, [iterable]);
        }
        iterable
    }

    pub fn pass_original_iterable(&mut self, callee: &Expr, arguments: &mut [Operand]) {
        if let Some(first) = arguments.first_mut().filter(|_| takes_iterable(callee)) {
            *first = self.original_iterable(*first);
        }
    }
}
