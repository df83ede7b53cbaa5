//! What stack traces call functions.
//!
//! V8 names a method after the receiver of each call. A trace here has only return addresses, so a method is named
//! after the class or the object that it is written in, which is the same unless it is inherited or borrowed.

use ingot_ir::ops::Function;
use swc_ecma_ast::{Expr, MemberExpr, MemberProp};

use super::Lowerer;

impl Lowerer<'_> {
    /// A function is added after those inside it.
    fn latest_function(&mut self) -> &mut Function {
        self.program.functions.last_mut().expect("a function has just been lowered").1
    }

    fn latest_name(&mut self) -> String {
        let name = self.latest_function().name;
        self.program.strings.lossy(name)
    }

    /// Labels the function that has just been lowered as a method of `owner`.
    pub fn label_method(&mut self, owner: &str) {
        let name = self.latest_name();
        if !owner.is_empty() && !["#", "get ", "set "].iter().any(|prefix| name.starts_with(prefix)) {
            let name = if name.is_empty() { "<anonymous>" } else { &name };
            self.latest_function().label = Some(format!("{owner}.{name}").into());
        }
    }

    /// Labels `value`, which has just been lowered, if it is a function that is assigned to `target`.
    pub fn label_assigned(&mut self, target: &MemberExpr, value: &Expr) {
        let Some(key) = target.prop.as_ident().filter(|_| is_function(value)) else { return };
        let owner = path(&target.obj).unwrap_or_default();
        let class = owner.strip_suffix(".prototype");
        if self.latest_name().is_empty() {
            let owner = class.unwrap_or(&owner);
            let dot = if owner.is_empty() { "" } else { "." };
            self.latest_function().label = Some(format!("{owner}{dot}{}", key.sym).into());
        } else {
            self.label_method(class.and_then(|class| class.rsplit('.').next()).unwrap_or("Object"));
        }
    }
}

pub(super) fn is_function(value: &Expr) -> bool {
    matches!(value.unwrap_parens(), Expr::Arrow(_) | Expr::Fn(_))
}

/// The text of a name, or of a chain of properties that starts at one.
fn path(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Ident(name) => Some(crate::display_name(&name.sym).to_owned()),
        Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(key), .. }) => {
            Some(format!("{}.{}", path(obj)?, key.sym))
        }
        _ => None,
    }
}
