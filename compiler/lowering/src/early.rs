//! The early errors that are neither the parser's nor about scopes.

use swc_atoms::Atom;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::syntax::{self, Body, Callable, Form, Target};
use crate::{Goal, SyntaxError};

const RESERVED: [&str; 36] = [
    "break",
    "case",
    "catch",
    "class",
    "const",
    "continue",
    "debugger",
    "default",
    "delete",
    "do",
    "else",
    "enum",
    "export",
    "extends",
    "false",
    "finally",
    "for",
    "function",
    "if",
    "import",
    "in",
    "instanceof",
    "new",
    "null",
    "return",
    "super",
    "switch",
    "this",
    "throw",
    "true",
    "try",
    "typeof",
    "var",
    "void",
    "while",
    "with",
];
const RESERVED_IF_STRICT: [&str; 9] =
    ["implements", "interface", "let", "package", "private", "protected", "public", "static", "yield"];

struct Checker<'a> {
    text: &'a str,
    is_module: bool,
    errors: Vec<SyntaxError>,
    context: Context,
}

/// What holds in the innermost function, field or static block.
#[derive(Clone, Default)]
struct Context {
    strict: bool,
    reserves_await: bool,
    reserves_yield: bool,
    can_await: bool,
    can_yield: bool,
    can_return: bool,
    can_break: bool,
    can_continue: bool,
    /// Each with whether it labels a loop.
    labels: Vec<(Atom, bool)>,
}

/// `text` is empty if the tree is no longer as it was parsed. `strict` is for `eval` code, which inherits that from its caller.
pub fn check(program: &Program, text: &str, goal: Goal, strict: bool) -> Vec<SyntaxError> {
    let is_module = goal == Goal::Module;
    let strict = strict || is_module || program.as_script().is_some_and(|script| syntax::has_use_strict(&script.body));
    let context = Context { strict, can_await: is_module, can_return: goal == Goal::CommonJs, ..Context::default() };
    let mut checker = Checker { text, is_module, errors: vec![], context };
    if let (Program::Script(script), Goal::Script | Goal::Eval) = (program, goal) {
        checker.forbid_using(&script.body);
    }
    program.visit_with(&mut checker);
    checker.errors
}

impl Checker<'_> {
    fn refuse_if(&mut self, condition: bool, span: Span, message: &str) {
        if condition {
            self.errors.push(SyntaxError::new(span, message));
        }
    }

    fn with(&mut self, context: Context, check: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        check(self);
        self.context = outer;
    }

    fn source(&self, span: Span) -> &str {
        self.text.get(syntax::bytes(span)).unwrap_or_default()
    }

    fn forbid_using(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.refuse_if(matches!(statement, Stmt::Decl(Decl::Using(_))), statement.span(), "Unexpected identifier");
        }
    }

    fn identifier(&mut self, Ident { sym: name, span, .. }: &Ident) {
        self.spelling(name, *span);
        let Context { strict, reserves_await, reserves_yield, .. } = self.context;
        let is_reserved = name == "await" && (reserves_await || self.is_module) || name == "yield" && reserves_yield;
        self.refuse_if(is_reserved || RESERVED.contains(&name.as_str()), *span, "Unexpected reserved word");
        self.refuse_if(
            strict && RESERVED_IF_STRICT.contains(&name.as_str()),
            *span,
            "Unexpected strict mode reserved word",
        );
    }

    /// Checks the escapes of a name, which the lexer is lax about.
    fn spelling(&mut self, name: &str, span: Span) {
        let is_invalid = name.starts_with(['\u{200C}', '\u{200D}']) || syntax::has_separated_escape(self.source(span));
        self.refuse_if(is_invalid, span, "Invalid Unicode escape sequence");
    }

    /// Checks the keywords from the start of `span` up to `end`, which must not contain escapes.
    fn keywords(&mut self, span: Span, end: BytePos) {
        let text = self.source(span.with_hi(end));
        self.refuse_if(text.contains('\\') && !text.contains('/'), span, "Keyword must not contain escaped characters");
    }

    /// Checks that a semicolon follows the test of a `for`, where the parser would insert one.
    fn for_semicolons(&mut self, statement: &ForStmt) {
        let head = statement.span.with_hi(statement.body.span_lo());
        self.refuse_if(!self.text.is_empty() && self.source(head).matches(';').count() < 2, head, "Expected ';'");
    }

    fn assigned(&mut self, name: &Ident) {
        self.identifier(name);
        let is_restricted = self.context.strict && (name.sym == "eval" || name.sym == "arguments");
        self.refuse_if(is_restricted, name.span, "Unexpected eval or arguments in strict mode");
    }

    /// `takes_calls` is for the operators that sloppy code may apply to a call, by Annex B.
    fn target(&mut self, target: Target, span: Span, takes_calls: bool) {
        match target {
            Target::Name(name) | Target::WrappedName(name) => self.assigned(name),
            Target::Call(_) if takes_calls && !self.context.strict => {}
            Target::Call(_) | Target::Invalid => self.refuse_if(true, span, "Invalid left-hand side in assignment"),
            _ => {}
        }
    }

    fn callable(&mut self, callable: &Callable, name: Option<&Ident>) {
        let use_strict = matches!(callable.body, Body::Statements(body) if syntax::has_use_strict(body));
        let message = "Illegal 'use strict' directive in function with non-simple parameter list";
        self.refuse_if(use_strict && !callable.has_simple_parameters(), callable.span, message);
        let own = Context {
            strict: self.context.strict || use_strict,
            reserves_await: callable.is_async,
            reserves_yield: callable.is_generator,
            can_return: true,
            ..Context::default()
        };
        let is_arrow = callable.form == Form::Arrow;
        let parameters = Context {
            reserves_await: own.reserves_await || is_arrow && self.context.reserves_await,
            reserves_yield: own.reserves_yield || is_arrow && self.context.reserves_yield,
            ..own.clone()
        };
        self.with(Context { strict: own.strict, ..Context::default() }, |this| {
            name.iter().for_each(|name| this.assigned(name))
        });
        self.with(parameters, |this| callable.parameters.iter().for_each(|parameter| parameter.visit_with(this)));
        self.with(Context { can_await: callable.is_async, can_yield: callable.is_generator, ..own }, |this| {
            match callable.body {
                Body::Statements(statements) => statements.visit_with(this),
                Body::Expression(expr) => expr.visit_with(this),
            }
        });
    }

    fn method(&mut self, function: &Function, kind: MethodKind) {
        let parameters = &function.params[..];
        self.refuse_if(
            kind == MethodKind::Getter && !parameters.is_empty(),
            function.span,
            "Getter must not have any formal parameters.",
        );
        let is_single = matches!(parameters, [only] if !only.pat.is_rest());
        self.refuse_if(
            kind == MethodKind::Setter && !is_single,
            function.span,
            "Setter must have exactly one formal parameter.",
        );
        self.callable(&Callable::function(function, Form::Method), None);
    }

    fn class(&mut self, class: &Class, name: Option<&Ident>) {
        let outer = std::mem::replace(&mut self.context.strict, true);
        name.iter().for_each(|name| self.assigned(name));
        class.super_class.visit_with(self);
        for constructor in class.body.iter().filter(|member| member.is_constructor()).skip(1) {
            self.refuse_if(true, constructor.span(), "A class may only have one constructor");
        }
        self.callable(&Callable::constructor(class), None);
        class.body.iter().for_each(|member| self.class_member(member));
        self.context.strict = outer;
    }

    fn class_member(&mut self, member: &ClassMember) {
        let initializer = Context { strict: true, ..Context::default() };
        let (key, is_static) = match member {
            ClassMember::Method(ClassMethod { key, is_static, .. })
            | ClassMember::ClassProp(ClassProp { key, is_static, .. }) => (Some(key), *is_static),
            _ => (None, false),
        };
        if let Some(key) = key {
            key.visit_with(self);
            self.refuse_if(
                is_static && syntax::key_is(key, "prototype"),
                key.span(),
                "Classes may not have a static property named 'prototype'",
            );
            let takes_name = syntax::key_is(key, "constructor") && (!is_static || member.is_class_prop());
            self.refuse_if(takes_name, key.span(), "Classes may not have a special member named 'constructor'");
        }
        if let ClassMember::PrivateMethod(PrivateMethod { key, .. })
        | ClassMember::PrivateProp(PrivateProp { key, .. }) = member
        {
            key.visit_with(self);
            self.refuse_if(key.name == "constructor", key.span, "Classes may not have a field named '#constructor'");
        }
        match member {
            ClassMember::Method(ClassMethod { function, kind, .. })
            | ClassMember::PrivateMethod(PrivateMethod { function, kind, .. }) => self.method(function, *kind),
            ClassMember::ClassProp(ClassProp { value, .. }) | ClassMember::PrivateProp(PrivateProp { value, .. }) => {
                self.with(initializer, |this| value.visit_with(this));
            }
            ClassMember::StaticBlock(block) => {
                self.with(Context { reserves_await: true, ..initializer }, |this| block.body.visit_with(this))
            }
            _ => {}
        }
    }

    /// The body of a statement, which cannot be a declaration. `takes_function` is Annex B's exception.
    fn substatement(&mut self, statement: &Stmt, takes_function: bool) {
        let is_allowed = match statement {
            Stmt::Decl(Decl::Var(declaration)) => declaration.kind == VarDeclKind::Var,
            Stmt::Decl(Decl::Fn(FnDecl { function, .. })) => {
                takes_function && !self.context.strict && !function.is_async && !function.is_generator
            }
            Stmt::Decl(_) => false,
            _ => true,
        };
        self.refuse_if(!is_allowed, statement.span(), "This declaration cannot appear in a single-statement context");
        statement.visit_with(self);
    }

    fn body(&mut self, body: &Stmt, takes_function: bool) {
        let is_labeled_function = body.is_labeled() && syntax::declared_function(body).is_some();
        self.refuse_if(is_labeled_function, body.span(), "A labelled function cannot be the body of a statement");
        self.substatement(body, takes_function);
    }

    fn loop_body(&mut self, body: &Stmt) {
        let outer = (self.context.can_break, self.context.can_continue);
        (self.context.can_break, self.context.can_continue) = (true, true);
        self.body(body, false);
        (self.context.can_break, self.context.can_continue) = outer;
    }

    fn for_head(&mut self, head: &ForHead, is_for_in: bool) {
        let (declarators, takes_initializer) = match head {
            ForHead::Pat(pattern) => {
                self.target(Target::of_pattern(pattern), pattern.span(), true);
                return pattern.visit_children_with(self);
            }
            ForHead::VarDecl(declaration) => {
                (&declaration.decls, is_for_in && declaration.kind == VarDeclKind::Var && !self.context.strict)
            }
            ForHead::UsingDecl(declaration) => (&declaration.decls, false),
        };
        let is_valid =
            matches!(&declarators[..], [only] if only.init.is_none() || takes_initializer && only.name.is_ident());
        self.refuse_if(
            !is_valid,
            head.span(),
            "A for-in or for-of loop must declare a single binding without an initializer",
        );
        self.declarators(
            declarators,
            head.as_var_decl().is_none_or(|declaration| declaration.kind != VarDeclKind::Var),
        );
    }

    fn declarators(&mut self, declarators: &[VarDeclarator], is_lexical: bool) {
        for declarator in declarators {
            syntax::bound_names(&declarator.name, &mut |name| {
                self.refuse_if(
                    is_lexical && name.sym == "let",
                    name.span,
                    "let is disallowed as a lexically bound name",
                );
            });
            declarator.visit_with(self);
        }
    }

    fn jump(&mut self, label: Option<&Ident>, is_continue: bool, span: Span) {
        let Some(label) = label else {
            let is_allowed = if is_continue { self.context.can_continue } else { self.context.can_break };
            return self.refuse_if(
                !is_allowed,
                span,
                if is_continue {
                    "Illegal continue statement: no surrounding iteration statement"
                } else {
                    "Illegal break statement"
                },
            );
        };
        let exists = self.context.labels.iter().any(|(name, is_loop)| *name == label.sym && (*is_loop || !is_continue));
        self.refuse_if(!exists, label.span, &format!("Undefined label '{}'", label.sym));
    }

    /// A rest element is last, without a comma after it.
    fn rest_is_last(&mut self, rest: Span, pattern: Span) {
        let after = syntax::skip_trivia(self.source(pattern.with_lo(rest.hi)));
        self.refuse_if(after.starts_with(','), rest, "Rest element must be last element");
    }
}

impl Visit for Checker<'_> {
    fn visit_ident(&mut self, name: &Ident) {
        self.identifier(name);
    }

    fn visit_binding_ident(&mut self, name: &BindingIdent) {
        self.assigned(name);
    }

    fn visit_module_export_name(&mut self, _: &ModuleExportName) {}

    fn visit_import_specifier(&mut self, specifier: &ImportSpecifier) {
        self.assigned(specifier.local());
    }

    fn visit_private_name(&mut self, name: &PrivateName) {
        self.spelling(&name.name, name.span);
        let after = self.source(name.span).strip_prefix('#').unwrap_or_default();
        self.refuse_if(syntax::skip_trivia(after).len() != after.len(), name.span, "Invalid or unexpected token");
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.spelling(&name.sym, name.span);
    }

    fn visit_meta_prop_expr(&mut self, meta: &MetaPropExpr) {
        self.keywords(meta.span, meta.span.hi);
    }

    fn visit_expr_stmt(&mut self, statement: &ExprStmt) {
        let after_let = self.source(statement.span).strip_prefix("let").map(syntax::skip_trivia);
        self.refuse_if(
            after_let.is_some_and(|rest| rest.starts_with('[')),
            statement.span,
            "Lexical declaration cannot appear in a single-statement context",
        );
        statement.expr.visit_with(self);
    }

    fn visit_number(&mut self, literal: &Number) {
        let is_legacy = matches!(literal.raw.as_deref().map(str::as_bytes), Some([b'0', b'0'..=b'9', ..]));
        self.refuse_if(
            self.context.strict && is_legacy,
            literal.span,
            "Octal literals are not allowed in strict mode.",
        );
    }

    fn visit_str(&mut self, literal: &Str) {
        self.spelling("", literal.span);
        let is_legacy = self.context.strict && literal.raw.as_deref().is_some_and(syntax::has_legacy_escape);
        self.refuse_if(is_legacy, literal.span, "Octal escape sequences are not allowed in strict mode.");
    }

    fn visit_regex(&mut self, literal: &Regex) {
        self.refuse_if(
            literal.exp.contains(['\u{2028}', '\u{2029}']),
            literal.span,
            "Invalid regular expression: missing /",
        );
        if let Err(message) = ingot_regex::validate(&literal.exp, &literal.flags) {
            self.refuse_if(true, literal.span, &message);
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let mut refuse_if =
            |condition, message| self.errors.extend(bool::then(condition, || SyntaxError::new(expr.span(), message)));
        let Context { strict, can_await, can_yield, .. } = self.context;
        match expr {
            Expr::Await(_) => {
                refuse_if(!can_await, "await is only valid in async functions and the top level bodies of modules")
            }
            Expr::Yield(_) => refuse_if(!can_yield, "Yield expression not allowed here"),
            Expr::MetaProp(meta) => refuse_if(
                meta.kind == MetaPropKind::ImportMeta && !self.is_module,
                "Cannot use 'import.meta' outside a module",
            ),
            Expr::Tpl(template) => refuse_if(
                template.quasis.iter().any(|element| syntax::cooked(element).is_none()),
                "Invalid escape sequence in template string",
            ),
            Expr::TaggedTpl(tagged) => {
                refuse_if(tagged.tag.is_opt_chain(), "Invalid tagged template on optional chain")
            }
            Expr::New(new) => refuse_if(!is_member_expression(&new.callee), "Invalid callee for new"),
            Expr::Call(CallExpr { callee: Callee::Import(import), args, .. }) => {
                refuse_if(import.phase != ImportPhase::Evaluation, "Source and deferred imports are not supported");
                refuse_if(
                    !matches!(args.len(), 1 | 2) || args.iter().any(|argument| argument.spread.is_some()),
                    "import() takes a specifier and optional options",
                );
            }
            Expr::Unary(UnaryExpr { op: UnaryOp::Delete, arg, .. }) => {
                let operand = arg.unwrap_parens();
                let member = operand.as_member().or_else(|| operand.as_opt_chain()?.base.as_member());
                refuse_if(strict && operand.is_ident(), "Delete of an unqualified identifier in strict mode.");
                refuse_if(
                    member.is_some_and(|member| member.prop.is_private_name()),
                    "Private fields can not be deleted",
                );
            }
            Expr::Object(object) => {
                let pairs = object.props.iter().filter_map(|property| property.as_prop()?.as_key_value());
                refuse_if(
                    pairs.filter(|pair| syntax::key_is(&pair.key, "__proto__")).count() > 1,
                    "Duplicate __proto__ fields are not allowed in object literals",
                );
            }
            Expr::Update(update) => self.target(Target::of_expression(&update.arg), update.arg.span(), true),
            Expr::Assign(assign) => {
                self.target(Target::of_assignment(&assign.left), assign.left.span(), !assign.op.may_short_circuit())
            }
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        if let Pat::Expr(expr) = pattern {
            self.target(Target::of_expression(expr), expr.span(), false);
        }
        self.refuse_if(pattern.is_invalid(), pattern.span(), "Invalid destructuring assignment target");
        pattern.visit_children_with(self);
    }

    fn visit_array_pat(&mut self, array: &ArrayPat) {
        for rest in array.elems.iter().flatten().filter_map(Pat::as_rest) {
            self.rest_is_last(rest.span.with_hi(rest.arg.span_hi()), array.span);
            self.refuse_if(rest.arg.is_assign(), rest.span, "Rest parameter may not have a default initializer");
        }
        array.visit_children_with(self);
    }

    fn visit_object_pat(&mut self, object: &ObjectPat) {
        for rest in object.props.iter().filter_map(ObjectPatProp::as_rest) {
            self.rest_is_last(rest.span.with_hi(rest.arg.span_hi()), object.span);
            self.refuse_if(
                !rest.arg.is_ident() && !rest.arg.is_expr(),
                rest.span,
                "`...` must be followed by an assignable reference",
            );
        }
        object.visit_children_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        let Some((key, function, kind)) = syntax::literal_method(property) else {
            return property.visit_children_with(self);
        };
        key.visit_with(self);
        self.keywords(property.span(), key.span_lo());
        let prefix = self.source(function.span.with_hi(key.span_lo())).strip_prefix("async").unwrap_or_default();
        let gap = &prefix[..prefix.len() - syntax::skip_trivia(prefix).len()];
        self.refuse_if(gap.contains(['\n', '\r']), key.span(), "Unexpected line break after 'async'");
        self.method(function, kind);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.callable(&Callable::arrow(arrow), None);
    }

    fn visit_fn_expr(&mut self, FnExpr { ident, function }: &FnExpr) {
        if let Some(name) = ident {
            let is_reserved = name.sym == "await" && function.is_async || name.sym == "yield" && function.is_generator;
            self.refuse_if(is_reserved, name.span, "Unexpected reserved word");
        }
        self.callable(&Callable::function(function, Form::Function), ident.as_ref());
    }

    fn visit_fn_decl(&mut self, declaration: &FnDecl) {
        self.identifier(&declaration.ident);
        self.callable(&Callable::function(&declaration.function, Form::Function), Some(&declaration.ident));
    }

    fn visit_class_expr(&mut self, expr: &ClassExpr) {
        self.class(&expr.class, expr.ident.as_ref());
    }

    fn visit_class_decl(&mut self, declaration: &ClassDecl) {
        self.class(&declaration.class, Some(&declaration.ident));
    }

    fn visit_var_decl(&mut self, declaration: &VarDecl) {
        for VarDeclarator { name, span, .. } in declaration.decls.iter().filter(|declarator| declarator.init.is_none())
        {
            self.refuse_if(
                declaration.kind == VarDeclKind::Const || !name.is_ident(),
                *span,
                "Missing initializer in declaration",
            );
        }
        self.declarators(&declaration.decls, declaration.kind != VarDeclKind::Var);
    }

    fn visit_using_decl(&mut self, declaration: &UsingDecl) {
        self.refuse_if(declaration.is_await && !self.context.can_await, declaration.span, "Unexpected reserved word");
        let is_valid =
            declaration.decls.iter().all(|declarator| declarator.name.is_ident() && declarator.init.is_some());
        self.refuse_if(!is_valid, declaration.span, "A using declaration needs a name and an initializer");
        self.declarators(&declaration.decls, true);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Break(BreakStmt { label, span }) => self.jump(label.as_ref(), false, *span),
            Stmt::Continue(ContinueStmt { label, span }) => self.jump(label.as_ref(), true, *span),
            Stmt::Return(ReturnStmt { arg, span }) => {
                self.refuse_if(!self.context.can_return, *span, "Illegal return statement");
                arg.visit_with(self);
            }
            Stmt::Labeled(LabeledStmt { label, body, .. }) => {
                self.identifier(label);
                let is_repeated = self.context.labels.iter().any(|(name, _)| *name == label.sym);
                self.refuse_if(is_repeated, label.span, &format!("Label '{}' has already been declared", label.sym));
                self.context.labels.push((label.sym.clone(), syntax::is_loop(syntax::without_labels(body))));
                self.substatement(body, true);
                self.context.labels.pop();
            }
            Stmt::If(IfStmt { test, cons, alt, .. }) => {
                test.visit_with(self);
                [cons].into_iter().chain(alt).for_each(|arm| self.body(arm, true));
            }
            Stmt::With(WithStmt { obj, body, span }) => {
                self.refuse_if(self.context.strict, *span, "Strict mode code may not include a with statement");
                obj.visit_with(self);
                self.body(body, false);
            }
            Stmt::Switch(switch) => {
                switch.cases.iter().for_each(|case| self.forbid_using(&case.cons));
                let outer = std::mem::replace(&mut self.context.can_break, true);
                switch.visit_children_with(self);
                self.context.can_break = outer;
            }
            Stmt::While(WhileStmt { test, body, .. }) | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                test.visit_with(self);
                self.loop_body(body);
            }
            Stmt::For(head @ ForStmt { init, test, update, body, .. }) => {
                self.for_semicolons(head);
                init.visit_with(self);
                [test, update].iter().for_each(|expr| expr.visit_with(self));
                self.loop_body(body);
            }
            Stmt::ForIn(ForInStmt { left, right, body, span })
            | Stmt::ForOf(ForOfStmt { left, right, body, span, .. }) => {
                let awaits = statement.as_for_of().is_some_and(|each| each.is_await)
                    || left.as_using_decl().is_some_and(|using| using.is_await);
                self.refuse_if(awaits && !self.context.can_await, *span, "Unexpected reserved word");
                self.for_head(left, statement.is_for_in());
                right.visit_with(self);
                self.loop_body(body);
            }
            _ => statement.visit_children_with(self),
        }
    }
}

/// Whether `new` can apply to an expression without parentheses around it.
fn is_member_expression(expr: &Expr) -> bool {
    match expr {
        Expr::Member(member) => is_member_expression(&member.obj),
        Expr::Call(call) => !call.callee.is_import(),
        _ => !expr.is_opt_chain(),
    }
}
