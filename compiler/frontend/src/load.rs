//! From the text of one file to an analysed unit.

use foldhash::HashMap;
use ingot_ir::ops::{Annotation, Source};
use ingot_lowering::{Environment, Goal, Patches, SyntaxError, Unit};
use swc_core::common::Span;
use swc_core::common::comments::SingleThreadedComments;
use swc_ecma_ast::{ExprStmt, ModuleDecl, ModuleItem, Program, Str};
use swc_ecma_parser::{EsSyntax, Syntax, TsSyntax};

use crate::dynamic::{self, Requests};
use crate::node_api::MissingUses;
use crate::provided::Mentions;
use crate::typescript::{self, Settings};
use crate::{annotations, commonjs, library, missing_globals, patches};

pub struct Loaded {
    pub unit: Unit,
    pub goal: Goal,
    pub requests: Requests,
    pub mentions: Mentions,
    pub patches: Patches,
    /// For a CommonJS file, what an ES module may import from it.
    pub exports: commonjs::Exports,
    pub missing: MissingUses,
    pub missing_globals: missing_globals::Calls,
    pub annotations: HashMap<Span, Annotation>,
}

pub type Outcome = Result<Loaded, Vec<SyntaxError>>;

fn analyze(
    tree: Program,
    text: &str,
    goal: Goal,
    annotations: HashMap<Span, Annotation>,
    expose_home_object: bool,
) -> Outcome {
    let (requests, mut mentions) = (dynamic::find(&tree), Mentions::of(&tree));
    let exports = if goal == Goal::CommonJs { commonjs::find(&tree) } else { commonjs::Exports::default() };
    let (missing, missing_globals, patches) =
        (MissingUses::of(&tree), missing_globals::find(&tree), patches::find(&tree));
    let unit = Unit::analyze(tree, text, goal, Environment::default(), expose_home_object)?;
    mentions.variables.retain(|name| goal == Goal::Script || !unit.declares(name));
    Ok(Loaded { unit, goal, requests, mentions, patches, exports, missing, missing_globals, annotations })
}

/// Without a goal, a text is CommonJS unless it is valid only as a module, as in Node.
fn detect(goal: Option<Goal>, load: impl Fn(Goal) -> Outcome) -> Outcome {
    let Some(goal) = goal else {
        let start = |errors: &[SyntaxError]| errors.iter().map(|error| error.span.start).min();
        return load(Goal::CommonJs).or_else(|first| {
            load(Goal::Module).map_err(|second| if start(&second) > start(&first) { second } else { first })
        });
    };
    load(goal)
}

pub fn javascript(source: &Source, goal: Option<Goal>, expose_home_object: bool) -> Outcome {
    detect(goal, |goal| {
        let tree = ingot_lowering::parse(&source.text, Syntax::Es(ingot_lowering::javascript()), goal, None)?;
        analyze(tree, &source.text, goal, HashMap::default(), expose_home_object)
    })
}

pub fn jsx(source: &Source, goal: Option<Goal>, settings: &Settings, expose_home_object: bool) -> Outcome {
    let syntax = Syntax::Es(EsSyntax { jsx: true, ..ingot_lowering::javascript() });
    detect(goal, |goal| transformed(source, syntax, goal, settings, expose_home_object))
}

pub fn typescript(
    source: &Source,
    goal: Option<Goal>,
    tsx: bool,
    settings: &Settings,
    expose_home_object: bool,
) -> Outcome {
    let syntax = Syntax::Typescript(TsSyntax { tsx, decorators: true, ..TsSyntax::default() });
    // tsc would turn the imports and exports of a CommonJS file into `require` and `exports`.
    let goal = goal.filter(|&goal| goal != Goal::CommonJs);
    detect(goal, |goal| transformed(source, syntax, goal, settings, expose_home_object))
}

fn transformed(source: &Source, syntax: Syntax, goal: Goal, settings: &Settings, expose_home_object: bool) -> Outcome {
    let comments = SingleThreadedComments::default();
    let parse = |goal| ingot_lowering::parse(&source.text, syntax, goal, syntax.jsx().then_some(&comments as _));
    let mut tree = parse(goal).or_else(|errors| match goal {
        Goal::CommonJs => parse(Goal::Module).ok().filter(is_commonjs_with_declarations).ok_or(errors),
        _ => Err(errors),
    })?;
    if goal == Goal::CommonJs && tree.is_module() && !is_commonjs_with_declarations(&tree) {
        return Err(vec![SyntaxError::new(Span::default(), "Cannot use import statement outside a module")]);
    }
    if let Some(name) = source.name.strip_prefix("node:").filter(|_| source.is_library) {
        library::bind_require(&mut tree, name);
    }
    let annotations = annotations::collect(&tree);
    let mut tree = typescript::transform(tree, source, syntax, goal, settings, &comments)?;
    if let (Program::Module(module), Goal::CommonJs) = (&mut tree, goal) {
        // To tsc, a file with imports or exports is strict whatever it becomes.
        let directive = Str { raw: Some("'use strict'".into()), ..Str::from("use strict") };
        module.body.insert(0, ExprStmt { span: Span::default(), expr: directive.into() }.into());
    }
    analyze(tree, "", goal, annotations, expose_home_object)
}

/// Whether a tree has module declarations, but only those that TypeScript allows in CommonJS.
fn is_commonjs_with_declarations(tree: &Program) -> bool {
    let items = tree.as_module().into_iter().flat_map(|module| &module.body);
    let mut declarations = items.filter_map(ModuleItem::as_module_decl).peekable();
    declarations.peek().is_some()
        && declarations.all(|declaration| match declaration {
            ModuleDecl::TsImportEquals(import) => !import.is_export,
            ModuleDecl::TsExportAssignment(_) => true,
            ModuleDecl::Import(import) => import.type_only,
            ModuleDecl::ExportNamed(export) => export.type_only,
            ModuleDecl::ExportDecl(export) => export.decl.is_ts_interface() || export.decl.is_ts_type_alias(),
            _ => false,
        })
}
