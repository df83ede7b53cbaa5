//! Questions about the syntax tree that both scope analysis and lowering ask.

use std::ops::Range;

use swc_atoms::{Atom, Wtf8Atom};
use swc_common::Span;
use swc_ecma_ast::*;

/// The identity of a node while its tree lives. The size tells a node from its first field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(usize, usize);

impl Node {
    pub fn of<T>(node: &T) -> Self {
        Self(std::ptr::from_ref(node).addr(), size_of::<T>())
    }
}

/// The bytes of a span. Text is always parsed from position one, since zero means "nowhere".
pub fn bytes(span: Span) -> Range<usize> {
    (span.lo.0 as usize).saturating_sub(1)..(span.hi.0 as usize).saturating_sub(1)
}

pub fn utf16(text: &Wtf8Atom) -> Vec<u16> {
    text.to_ill_formed_utf16().collect()
}

/// An assignment target, whichever of the tree's three types for one spells it.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Name(&'a Ident),
    /// A name in parentheses, which gives no name to a function.
    WrappedName(&'a Ident),
    Member(&'a MemberExpr),
    Super(&'a SuperPropExpr),
    Array(&'a ArrayPat),
    Object(&'a ObjectPat),
    /// A call, which sloppy code may assign to, and which then throws.
    Call(&'a Expr),
    Invalid,
}

impl<'a> Target<'a> {
    pub fn of_expression(expr: &'a Expr) -> Self {
        match expr.unwrap_parens() {
            Expr::Ident(name) if expr.is_paren() => Self::WrappedName(name),
            Expr::Ident(name) => Self::Name(name),
            Expr::Member(member) => Self::Member(member),
            Expr::SuperProp(member) => Self::Super(member),
            call @ Expr::Call(CallExpr { callee: Callee::Expr(_), .. }) => Self::Call(call),
            _ => Self::Invalid,
        }
    }

    pub fn of_pattern(pattern: &'a Pat) -> Self {
        match pattern {
            Pat::Ident(name) => Self::Name(&name.id),
            Pat::Array(array) => Self::Array(array),
            Pat::Object(object) => Self::Object(object),
            Pat::Expr(expr) => Self::of_expression(expr),
            Pat::Rest(_) | Pat::Assign(_) | Pat::Invalid(_) => Self::Invalid,
        }
    }

    pub fn of_assignment(target: &'a AssignTarget) -> Self {
        match target {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => Self::Name(&name.id),
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => Self::Member(member),
            AssignTarget::Simple(SimpleAssignTarget::SuperProp(member)) => Self::Super(member),
            AssignTarget::Simple(SimpleAssignTarget::Paren(inner)) => match Self::of_expression(&inner.expr) {
                Self::Name(name) => Self::WrappedName(name),
                other => other,
            },
            AssignTarget::Pat(AssignTargetPat::Array(array)) => Self::Array(array),
            AssignTarget::Pat(AssignTargetPat::Object(object)) => Self::Object(object),
            _ => Self::Invalid,
        }
    }

    /// The target of an element of a pattern, with its default. A rest element gives its argument.
    pub fn of_element(pattern: &'a Pat) -> (Self, Option<&'a Expr>) {
        match pattern {
            Pat::Assign(assign) => (Self::of_pattern(&assign.left), Some(&assign.right)),
            Pat::Rest(rest) => (Self::of_pattern(&rest.arg), None),
            _ => (Self::of_pattern(pattern), None),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Function,
    Arrow,
    Method,
    Constructor { derived: bool },
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Statements(&'a [Stmt]),
    Expression(&'a Expr),
}

/// Any kind of function.
pub struct Callable<'a> {
    pub node: Node,
    pub form: Form,
    pub parameters: Vec<&'a Pat>,
    pub body: Body<'a>,
    pub is_async: bool,
    pub is_generator: bool,
    pub span: Span,
}

fn body_of(body: Option<&FunctionBody>) -> Body<'_> {
    Body::Statements(body.map_or(&[], |body| &body.stmts))
}

impl<'a> Callable<'a> {
    pub fn function(function: &'a Function, form: Form) -> Self {
        Self {
            node: Node::of(function),
            form,
            parameters: function.params.iter().map(|parameter| &parameter.pat).collect(),
            body: body_of(function.body.as_ref()),
            is_async: function.is_async,
            is_generator: function.is_generator,
            span: function.span,
        }
    }

    pub fn arrow(arrow: &'a ArrowExpr) -> Self {
        Self {
            node: Node::of(arrow),
            form: Form::Arrow,
            parameters: arrow.params.iter().collect(),
            body: match &*arrow.body {
                ArrowFunctionBody::FunctionBody(body) => Body::Statements(&body.stmts),
                ArrowFunctionBody::Expr(expr) => Body::Expression(expr),
            },
            is_async: arrow.is_async,
            is_generator: false,
            span: arrow.span,
        }
    }

    /// The constructor of a class, which is empty if the class has none.
    pub fn constructor(class: &'a Class) -> Self {
        let written = written_constructor(class);
        let parameters = written.iter().flat_map(|constructor| &constructor.params);
        Self {
            node: Node::of(class),
            form: Form::Constructor { derived: class.super_class.is_some() },
            parameters: parameters.filter_map(|parameter| Some(&parameter.as_param()?.pat)).collect(),
            body: body_of(written.and_then(|constructor| constructor.body.as_ref())),
            is_async: false,
            is_generator: false,
            span: class.span,
        }
    }

    pub fn has_simple_parameters(&self) -> bool {
        self.parameters.iter().all(|parameter| parameter.is_ident())
    }
}

pub fn written_constructor(class: &Class) -> Option<&Constructor> {
    class.body.iter().find_map(ClassMember::as_constructor)
}

pub fn has_use_strict(statements: &[Stmt]) -> bool {
    directives(statements).any(|text| matches!(text.raw.as_deref(), Some("'use strict'" | "\"use strict\"")))
}

fn directives(statements: &[Stmt]) -> impl Iterator<Item = &Str> {
    statements.iter().map_while(|statement| statement.as_expr()?.expr.as_lit()?.as_str())
}

pub fn without_labels(mut statement: &Stmt) -> &Stmt {
    while let Stmt::Labeled(labeled) = statement {
        statement = &labeled.body;
    }
    statement
}

/// The function that a statement declares, under any labels.
pub fn declared_function(statement: &Stmt) -> Option<&FnDecl> {
    without_labels(statement).as_decl()?.as_fn_decl()
}

pub fn is_loop(statement: &Stmt) -> bool {
    matches!(statement, Stmt::While(_) | Stmt::DoWhile(_) | Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_))
}

/// The text from its first token on.
pub fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        let block = text.strip_prefix("/*").and_then(|rest| rest.split_once("*/"));
        match block.or_else(|| text.strip_prefix("//")?.split_once(['\n', '\r', '\u{2028}', '\u{2029}'])) {
            Some((_, after)) => text = after,
            None => return text,
        }
    }
}

/// The name that a call applies, if that could be the `eval` function.
pub fn direct_eval(callee: &Expr) -> Option<&Ident> {
    callee.unwrap_parens().as_ident().filter(|name| name.sym == "eval")
}

/// `IsAnonymousFunctionDefinition`.
pub fn is_anonymous_function(expr: &Expr) -> bool {
    matches!(
        expr.unwrap_parens(),
        Expr::Arrow(_) | Expr::Fn(FnExpr { ident: None, .. }) | Expr::Class(ClassExpr { ident: None, .. })
    )
}

pub fn private_name(name: &PrivateName) -> Atom {
    format!("#{}", name.name).into()
}

/// Calls `found` with each name that a pattern binds.
pub fn bound_names<'a>(pattern: &'a Pat, found: &mut impl FnMut(&'a Ident)) {
    match pattern {
        Pat::Ident(name) => found(&name.id),
        Pat::Array(array) => array.elems.iter().flatten().for_each(|element| bound_names(element, found)),
        Pat::Rest(rest) => bound_names(&rest.arg, found),
        Pat::Assign(assign) => bound_names(&assign.left, found),
        Pat::Object(object) => object.props.iter().for_each(|property| match property {
            ObjectPatProp::KeyValue(pair) => bound_names(&pair.value, found),
            ObjectPatProp::Assign(shorthand) => found(&shorthand.key.id),
            ObjectPatProp::Rest(rest) => bound_names(&rest.arg, found),
        }),
        Pat::Expr(_) | Pat::Invalid(_) => {}
    }
}

/// `ContainsExpression`.
pub fn contains_expression(pattern: &Pat) -> bool {
    match pattern {
        Pat::Assign(_) => true,
        Pat::Array(array) => array.elems.iter().flatten().any(contains_expression),
        Pat::Rest(rest) => contains_expression(&rest.arg),
        Pat::Object(object) => object.props.iter().any(|property| match property {
            ObjectPatProp::KeyValue(pair) => pair.key.is_computed() || contains_expression(&pair.value),
            ObjectPatProp::Assign(shorthand) => shorthand.value.is_some(),
            ObjectPatProp::Rest(_) => false,
        }),
        Pat::Ident(_) | Pat::Expr(_) | Pat::Invalid(_) => false,
    }
}

/// The key and the function of a method or accessor in an object literal.
pub fn literal_method(property: &Prop) -> Option<(&PropName, &Function, MethodKind)> {
    match property {
        Prop::Method(method) => Some((&method.key, &method.function, MethodKind::Method)),
        Prop::Getter(getter) => Some((&getter.key, &getter.function, MethodKind::Getter)),
        Prop::Setter(setter) => Some((&setter.key, &setter.function, MethodKind::Setter)),
        Prop::Shorthand(_) | Prop::KeyValue(_) | Prop::Assign(_) => None,
    }
}

/// Whether a key spells `name` without computing it.
pub fn key_is(key: &PropName, name: &str) -> bool {
    match key {
        PropName::Ident(ident) => ident.sym == name,
        PropName::Str(text) => text.value.as_str() == Some(name),
        _ => false,
    }
}

/// What follows each backslash that starts an escape.
fn escapes(raw: &str) -> impl Iterator<Item = &[u8]> {
    let mut rest = raw.as_bytes();
    std::iter::from_fn(move || {
        let escape = &rest[rest.iter().position(|&byte| byte == b'\\')? + 1..];
        rest = escape.get(1..).unwrap_or_default();
        Some(escape)
    })
}

/// Whether there is an octal escape, `\8` or `\9`.
pub fn has_legacy_escape(raw: &str) -> bool {
    escapes(raw).any(|escape| matches!(escape, [b'1'..=b'9', ..] | [b'0', b'0'..=b'9', ..]))
}

/// Whether a `\u{...}` has a numeric separator.
pub fn has_separated_escape(raw: &str) -> bool {
    let digits = escapes(raw).filter_map(|escape| escape.strip_prefix(b"u{"));
    digits.filter_map(|digits| digits.iter().find(|byte| !byte.is_ascii_hexdigit())).any(|&byte| byte == b'_')
}

/// The value of a part of a template, unless it has an invalid escape.
pub fn cooked(element: &TplElement) -> Option<&Wtf8Atom> {
    element.cooked.as_ref().filter(|_| !has_legacy_escape(&element.raw) && !has_separated_escape(&element.raw))
}
