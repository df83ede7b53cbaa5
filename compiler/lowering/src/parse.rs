//! Text to a syntax tree.

use swc_common::comments::Comments;
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::{EsVersion, Program};
use swc_ecma_parser::lexer::Lexer;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax};

use crate::{Goal, SyntaxError};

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
    let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
    let mut parser = Parser::new_from(Lexer::new(syntax, EsVersion::latest(), input, comments));
    let result = match goal {
        Goal::Module | Goal::Prelude => parser.parse_module().map(Program::Module),
        Goal::CommonJs => parser.parse_commonjs().map(Program::Script),
        Goal::Script | Goal::Eval => parser.parse_script().map(Program::Script),
    };
    let mut errors = parser.take_errors();
    match result {
        Ok(program) if errors.is_empty() => return Ok(program),
        Ok(_) => {}
        Err(error) => errors.push(error),
    }
    Err(errors.iter().map(|error| SyntaxError::new(error.span(), error.kind().msg())).collect())
}
