//! Text to a syntax tree.

use std::borrow::Cow;

use swc_common::comments::Comments;
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::{BlockStmt, EsVersion, Program, Stmt, UsingDecl};
use swc_ecma_parser::error::SyntaxError as Complaint;
use swc_ecma_parser::lexer::Lexer;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax};
use swc_ecma_visit::{VisitMut, VisitMutWith};

use crate::nesting::{self, Ration, Rationed};
use crate::{Goal, SyntaxError, syntax};

/// The grammar of standard JavaScript. Scope analysis decides where `super` may stand.
pub fn javascript() -> EsSyntax {
    EsSyntax {
        import_attributes: true,
        explicit_resource_management: true,
        allow_super_outside_method: true,
        ..EsSyntax::default()
    }
}

pub fn parse(
    text: &str,
    syntax: Syntax,
    goal: Goal,
    comments: Option<&dyn Comments>,
) -> Result<Program, Vec<SyntaxError>> {
    let (mut patched, mut heads) = (Cow::Borrowed(text), UsingHeads::default());
    loop {
        match parse_once(&patched, syntax, goal, comments) {
            Ok(mut program) => {
                if !heads.0.is_empty() {
                    program.visit_mut_with(&mut heads);
                }
                return Ok(program);
            }
            Err(errors) if errors.iter().any(|error| heads.disguise(&mut patched, error.span.start)) => {}
            Err(errors) => return Err(errors),
        }
    }
}

fn parse_once(
    text: &str,
    syntax: Syntax,
    goal: Goal,
    comments: Option<&dyn Comments>,
) -> Result<Program, Vec<SyntaxError>> {
    let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
    let ration = Ration::new(text);
    let mut parser = Parser::new_from(Rationed(Lexer::new(syntax, EsVersion::latest(), input, comments), &ration));
    let result = match goal {
        Goal::Module | Goal::Prelude => parser.parse_module().map(Program::Module),
        Goal::CommonJs => parser.parse_commonjs().map(Program::Script),
        Goal::Script | Goal::Eval => parser.parse_script().map(Program::Script),
    };
    if let Some(span) = ration.exhausted_at.get().or_else(|| nesting::too_deep(result.as_ref().ok()?)) {
        // Dropping it would recurse too.
        std::mem::forget(result);
        return Err(vec![SyntaxError::new(span, nesting::TOO_DEEP)]);
    }
    let mut errors = parser.take_errors();
    errors.retain(|error| !is_checked_later(error.kind(), goal));
    match result {
        Ok(program) if errors.is_empty() => return Ok(program),
        Ok(_) => {}
        Err(error) => errors.push(error),
    }
    Err(errors.iter().map(|error| SyntaxError::new(error.span(), error.kind().msg())).collect())
}

/// The parser knows neither all of Annex B nor the caller of `eval` code, so later passes judge these.
fn is_checked_later(error: &Complaint, goal: Goal) -> bool {
    match error {
        Complaint::DeclNotAllowed | Complaint::TS2406 => true,
        Complaint::InvalidNewTarget => goal == Goal::Eval,
        _ => false,
    }
}

/// The loops of the form `for (using name = ...; ...)`, which the parser refuses and its tree cannot hold.
/// It is shown a `const` instead, which then moves into a block around the loop.
#[derive(Default)]
struct UsingHeads(Vec<(usize, bool)>);

impl UsingHeads {
    /// Rewrites the `using` or `await using` at which parsing has stopped, if it starts the head of a loop.
    fn disguise(&mut self, text: &mut Cow<str>, stop: usize) -> bool {
        let before = text.get(..stop).unwrap_or_default().trim_end_matches([' ', '\t']);
        let Some(before) = before.strip_suffix("using") else { return false };
        let end = before.len() + "using".len();
        let without_await = before.trim_end_matches([' ', '\t']).strip_suffix("await");
        let (start, is_await) = (without_await.unwrap_or(before).len(), without_await.is_some());
        let is_head = text[..start].trim_end().strip_suffix('(').is_some_and(|rest| rest.trim_end().ends_with("for"));
        if is_head {
            text.to_mut().replace_range(start..end, &format!("{:1$}", "const", end - start));
            self.0.push((start, is_await));
        }
        is_head
    }

    fn take_declaration(&self, mut statement: &mut Stmt) -> Option<UsingDecl> {
        while let Stmt::Labeled(labeled) = statement {
            statement = &mut labeled.body;
        }
        let init = &mut statement.as_mut_for_stmt()?.init;
        let start = syntax::bytes(init.as_ref()?.as_var_decl()?.span).start;
        let &(_, is_await) = self.0.iter().find(|&&(head, _)| head == start)?;
        let declaration = init.take()?.var_decl()?;
        Some(UsingDecl { span: declaration.span, is_await, decls: declaration.decls })
    }
}

impl VisitMut for UsingHeads {
    fn visit_mut_stmt(&mut self, statement: &mut Stmt) {
        if let Some(declaration) = self.take_declaration(statement) {
            let span = statement.span();
            let stmts = vec![Stmt::Decl(declaration.into()), std::mem::take(statement)];
            *statement = BlockStmt { span, stmts, ..BlockStmt::default() }.into();
        }
        statement.visit_mut_children_with(self);
    }
}
