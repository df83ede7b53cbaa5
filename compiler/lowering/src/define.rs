//! Constants that stand in for globals, or for properties of globals.

use std::str::FromStr;

use ingot_ir::ops::{Constant, Strings};
use swc_ecma_ast::{Expr, Ident, Lit, MemberExpr, MemberProp};

/// `NAME=VALUE`, where the name may be a path such as `process.env.NODE_ENV`.
#[derive(Clone, Debug, PartialEq)]
pub struct Define {
    path: Vec<String>,
    value: Replacement,
}

#[derive(Clone, Debug, PartialEq)]
enum Replacement {
    Constant(Constant),
    Text(Vec<u16>),
}

impl FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("there is no `=`; an example is DEBUG=false")?;
        let is_word =
            |word: &str| word.starts_with(Ident::is_valid_start) && word.chars().all(Ident::is_valid_continue);
        if !name.split('.').all(is_word) {
            return Err(format!("`{name}` is neither a name nor a path such as process.env.NODE_ENV"));
        }
        Ok(Self { path: name.split('.').map(str::to_owned).collect(), value: replacement(value)? })
    }
}

fn replacement(value: &str) -> Result<Replacement, String> {
    if value.starts_with(['{', '[']) {
        return Err("an object or an array cannot be a constant; put it in quotes to get its text".into());
    }
    if value.starts_with(['"', '\'']) {
        let tree = crate::parse(value, swc_ecma_parser::Syntax::default(), crate::Goal::Script, None).ok();
        let statements = tree.and_then(|tree| tree.script()).map(|script| script.body).unwrap_or_default();
        let only = statements
            .first()
            .filter(|_| statements.len() == 1)
            .and_then(|statement| statement.as_expr()?.expr.as_lit());
        let Some(Lit::Str(literal)) = only else { return Err(format!("{value} is no valid string")) };
        return Ok(Replacement::Text(literal.value.to_ill_formed_utf16().collect()));
    }
    // A shell takes the quotes off `NODE_ENV="production"`, so whatever is no other constant is text.
    let number = value.parse().ok().filter(|_| value.ends_with(|last: char| last.is_ascii_digit()));
    Ok(Replacement::Constant(match (value, number) {
        (_, Some(number)) => Constant::number(number),
        ("true" | "false", _) => Constant::Boolean(value == "true"),
        ("null", _) => Constant::Null,
        ("undefined", _) => Constant::Undefined,
        _ => return Ok(Replacement::Text(value.encode_utf16().collect())),
    }))
}

impl Define {
    /// The name that `expr` starts with, if it spells this path.
    pub(crate) fn root_in<'a>(&self, expr: &'a Expr) -> Option<&'a Ident> {
        let (root, keys) = self.path.split_first()?;
        let inner = keys.iter().try_rfold(expr, |expr, key| {
            let MemberExpr { obj, prop, .. } = expr.as_member().or_else(|| expr.as_opt_chain()?.base.as_member())?;
            let is_key = match prop {
                MemberProp::Ident(name) => name.sym == **key,
                MemberProp::Computed(computed) => {
                    matches!(&*computed.expr, Expr::Lit(Lit::Str(text)) if text.value == **key)
                }
                MemberProp::PrivateName(_) => false,
            };
            is_key.then(|| obj.unwrap_parens())
        })?;
        inner.as_ident().filter(|name| name.sym == **root)
    }

    pub(crate) fn constant(&self, strings: &mut Strings) -> Constant {
        match &self.value {
            Replacement::Constant(constant) => *constant,
            Replacement::Text(units) => Constant::String(strings.intern_units(units)),
        }
    }
}
