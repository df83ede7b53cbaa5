//! Text that a running program asks to have compiled.

use ingot_ir::ops::{Program, Source};
use swc_ecma_ast::{self as ast, ExprStmt, Stmt};
use swc_ecma_parser::Syntax;

use crate::{Environment, Goal, Linkage, Lowered, SyntaxError, Unit, syntax};

const FUNCTION_NAME: &str = "anonymous";

#[derive(PartialEq, Eq, Hash)]
pub enum Text {
    Script(String),
    Indirect(String),
    /// `environment` and `module` are as the `direct_eval` operation was given them.
    Direct {
        text: String,
        environment: String,
        module: u32,
    },
    /// What a `Function` constructor was given. `keyword` is `function`, `async function*` or the like.
    Function {
        keyword: String,
        parameters: String,
        body: String,
    },
}

impl Text {
    /// A program of its own, whose body returns the value of the text. An error is the message of a `SyntaxError`.
    pub fn compile(&self, expose_home_object: bool) -> Result<(Program, Lowered), String> {
        let (text, body_start) = match self {
            Self::Script(text) | Self::Indirect(text) | Self::Direct { text, .. } => (text.clone(), None),
            Self::Function { keyword, parameters, body } => {
                let head = format!("({keyword} {FUNCTION_NAME}({parameters}\n) ");
                (format!("{head}{{\n{body}\n}})"), Some(head.len()))
            }
        };
        let (environment, module) = match self {
            Self::Direct { environment, module, .. } => {
                (Environment::parse(environment).expect("the front end described it"), *module)
            }
            _ => (Environment::default(), Linkage::NO_MODULE),
        };
        let goal = if matches!(self, Self::Script(_)) { Goal::Script } else { Goal::Eval };
        let first = |mut errors: Vec<SyntaxError>| errors.swap_remove(0).message;
        crate::with_stack_for(text.len(), || {
            let mut tree = crate::parse(&text, Syntax::Es(crate::javascript()), goal, None).map_err(first)?;
            if let Some(start) = body_start {
                unbind_name(&mut tree, start..text.len() - 1)
                    .ok_or("The parameters or the body of the function end early")?;
            }
            let mut unit = Unit::analyze(tree, &text, goal, environment, expose_home_object).map_err(first)?;
            // Static slots and private names belong to the compiled program.
            unit.scopes.frames[unit.top.frame].runs_once = false;
            let mut program = Program::default();
            let source = program.sources.push(Source::new("<anonymous>".into(), text.as_str().into()));
            let lowered = unit.lower(&mut program, source, &Linkage { module, ..Linkage::default() });
            if body_start.is_some() {
                let name = program.strings.intern(FUNCTION_NAME);
                program
                    .functions
                    .values_mut()
                    .filter(|function| function.span.start == 1)
                    .for_each(|function| function.name = name);
            }
            Ok((program, lowered))
        })
    }
}

/// Takes the name from the one function that `tree` must be, with its body at `body`.
fn unbind_name(tree: &mut ast::Program, body: std::ops::Range<usize>) -> Option<()> {
    let [Stmt::Expr(ExprStmt { expr, .. })] = &mut tree.as_mut_script()?.body[..] else { return None };
    let expr = expr.as_mut_paren()?.expr.as_mut_fn_expr()?;
    expr.ident = None;
    (syntax::bytes(expr.function.body.as_ref()?.span) == body).then_some(())
}
