//! Turns TypeScript, decorators and JSX into JavaScript, as tsc would.

use std::sync::{Arc, Mutex};

use foldhash::HashSet;
use ingot_ir::ops::Source;
use ingot_lowering::{COMMONJS_PARAMETERS, Goal, SyntaxError};
use oxc_resolver::CompilerOptions;
use swc_core::common::comments::SingleThreadedComments;
use swc_core::common::errors::{DiagnosticBuilder, Emitter, HANDLER, Handler};
use swc_core::common::sync::Lrc;
use swc_core::common::{FileName, GLOBALS, Globals, Mark, SourceMap, Span, SyntaxContext};
use swc_core::ecma::transforms::base::helpers::{HELPERS, Helpers, inject_helpers};
use swc_core::ecma::transforms::base::resolver;
use swc_core::ecma::transforms::proposal::{decorator_2023_11, decorators};
use swc_core::ecma::transforms::react;
use swc_core::ecma::transforms::typescript::{self, TsImportExportAssignConfig, TsxConfig};
use swc_core::ecma::visit::{Visit, VisitMut, VisitMutWith, VisitWith};
use swc_ecma_ast::*;
use swc_ecma_parser::Syntax;

use crate::assigned_fields::AssignedFields;
use crate::decorated_classes::DecoratedClasses;

/// The options of a `tsconfig.json` that change what a program does.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether tsc turns imports and exports into `require` and `exports`.
    pub emits_commonjs: bool,
    assigns_class_fields: bool,
    keeps_unused_imports: bool,
    legacy_decorators: bool,
    decorator_metadata: bool,
    automatic_jsx: bool,
    development_jsx: bool,
    jsx_factory: Option<String>,
    jsx_fragment: Option<String>,
    jsx_import_source: Option<String>,
}

impl Settings {
    /// `goal` is what the extension or the package of a file says that it is.
    pub fn new(options: &CompilerOptions, goal: Option<Goal>) -> Self {
        let module = options.module.as_deref().map(str::to_ascii_lowercase).unwrap_or_default();
        let target = options.target.as_deref().map(str::to_ascii_lowercase);
        let edition = target.as_deref().and_then(|target| target.strip_prefix("es")?.parse::<u32>().ok());
        let jsx = options.jsx.as_deref().map(str::to_ascii_lowercase).unwrap_or_default();
        Self {
            emits_commonjs: goal != Some(Goal::Module) && (module == "commonjs" || module.starts_with("node")),
            assigns_class_fields: !options
                .use_define_for_class_fields
                .unwrap_or(edition.is_none_or(|year| year >= 2022)),
            keeps_unused_imports: options.verbatim_module_syntax.or(options.preserve_value_imports) == Some(true),
            legacy_decorators: options.experimental_decorators == Some(true),
            decorator_metadata: options.emit_decorator_metadata == Some(true),
            automatic_jsx: jsx.starts_with("react-jsx") || jsx != "react" && options.jsx_import_source.is_some(),
            development_jsx: jsx == "react-jsxdev",
            jsx_factory: options.jsx_factory.clone(),
            jsx_fragment: options.jsx_fragment_factory.clone(),
            jsx_import_source: options.jsx_import_source.clone(),
        }
    }
}

pub fn transform(
    mut tree: Program,
    source: &Source,
    syntax: Syntax,
    goal: Goal,
    settings: &Settings,
    comments: &SingleThreadedComments,
) -> Result<Program, Vec<SyntaxError>> {
    let errors = Errors::default();
    let handler = Handler::with_emitter(false, false, Box::new(errors.clone()));
    GLOBALS.set(&Globals::new(), || {
        HANDLER.set(&handler, || {
            HELPERS.set(&Helpers::new(false), || run_passes(&mut tree, source, syntax, goal, settings, comments));
        });
    });
    let errors = std::mem::take(&mut *errors.0.lock().expect("no pass has panicked"));
    if errors.is_empty() { Ok(tree) } else { Err(errors) }
}

fn run_passes(
    tree: &mut Program,
    source: &Source,
    syntax: Syntax,
    goal: Goal,
    settings: &Settings,
    comments: &SingleThreadedComments,
) {
    let (unresolved, top_level) = (Mark::new(), Mark::new());
    tree.mutate(resolver(unresolved, top_level, syntax.typescript()));
    let last_written = Mark::new();
    let mut features = Features::default();
    tree.visit_with(&mut features);
    if features.decorators && settings.legacy_decorators {
        let config = decorators::Config {
            legacy: true,
            emit_metadata: settings.decorator_metadata,
            use_define_for_class_fields: !settings.assigns_class_fields,
        };
        tree.mutate(decorators(config));
    }
    if settings.assigns_class_fields && syntax.typescript() {
        tree.visit_mut_with(&mut AssignedFields);
    }
    let config = typescript::Config {
        verbatim_module_syntax: settings.keeps_unused_imports,
        native_class_properties: !settings.assigns_class_fields,
        no_empty_export: true,
        import_export_assign_config: match goal {
            Goal::Module => TsImportExportAssignConfig::NodeNext,
            _ => TsImportExportAssignConfig::Classic,
        },
        ..typescript::Config::default()
    };
    if syntax.jsx() {
        let files = Lrc::new(SourceMap::default());
        files.new_source_file(Lrc::new(FileName::Custom(source.name.clone())), source.text.to_string());
        let (pragma, pragma_frag) =
            (settings.jsx_factory.clone().map(Into::into), settings.jsx_fragment.clone().map(Into::into));
        if syntax.typescript() {
            let tsx = TsxConfig { pragma: pragma.clone(), pragma_frag: pragma_frag.clone() };
            tree.mutate(typescript::tsx(files.clone(), config, tsx, comments.clone(), unresolved, top_level));
        }
        let options = react::Options {
            runtime: Some(if settings.automatic_jsx { react::Runtime::Automatic } else { react::Runtime::Classic }),
            import_source: settings.jsx_import_source.as_deref().map(Into::into),
            development: Some(settings.development_jsx),
            throw_if_namespace: Some(false),
            pragma,
            pragma_frag,
            ..react::Options::default()
        };
        tree.mutate(react::react(files, Some(comments.clone()), options, top_level, unresolved));
    } else {
        tree.mutate(typescript::typescript(config, unresolved, top_level));
    }
    if features.decorators && !settings.legacy_decorators || features.accessors {
        tree.mutate(decorator_2023_11::decorator_2023_11());
    }
    if features.decorators && settings.legacy_decorators {
        tree.visit_mut_with(&mut DecoratedClasses(features.decorated_classes));
    }
    tree.mutate(inject_helpers(unresolved));
    tree.visit_mut_with(&mut KeepApart { last_written });
    if settings.emits_commonjs && goal == Goal::Module {
        declare_commonjs_variables(tree, unresolved);
    }
}

/// Gives an ES module those of `require`, `__dirname` and the rest that it uses without declaring them.
fn declare_commonjs_variables(tree: &mut Program, unresolved: Mark) {
    struct Uses(Mark, [bool; COMMONJS_PARAMETERS.len()]);
    impl Visit for Uses {
        fn visit_ident(&mut self, name: &Ident) {
            let position = COMMONJS_PARAMETERS.iter().position(|&known| name.sym == known);
            position.filter(|_| name.ctxt.outer() == self.0).into_iter().for_each(|index| self.1[index] = true);
        }
    }
    let mut uses = Uses(unresolved, Default::default());
    tree.visit_with(&mut uses);
    if uses.1.contains(&true) {
        let names = COMMONJS_PARAMETERS.iter().zip(uses.1).map(|(&name, is_used)| if is_used { name } else { "" });
        let names = names.collect::<Vec<_>>().join(", ");
        prepend(
            tree,
            &format!(
                "import {{ variables as __commonjs }} from 'ingot:commonjs'; const [{names}] = __commonjs(import.meta);"
            ),
        );
    }
}

/// Puts code of the compiler's own before that of a module.
pub fn prepend(tree: &mut Program, code: &str) {
    struct WithoutSpans;
    impl VisitMut for WithoutSpans {
        fn visit_mut_span(&mut self, span: &mut Span) {
            *span = Span::default();
        }
    }
    let syntax = Syntax::Es(ingot_lowering::javascript());
    let mut added = ingot_lowering::parse(code, syntax, Goal::Module, None).expect("the compiler's own code parses");
    added.visit_mut_with(&mut WithoutSpans);
    if let (Program::Module(module), Program::Module(added)) = (tree, added) {
        module.body.splice(..0, added.body);
    }
}

/// Keeps what the passes report.
#[derive(Clone, Default)]
struct Errors(Arc<Mutex<Vec<SyntaxError>>>);

impl Emitter for Errors {
    fn emit(&mut self, diagnostic: &mut DiagnosticBuilder<'_>) {
        let error = SyntaxError::new(diagnostic.span.primary_span().unwrap_or_default(), diagnostic.message());
        self.0.lock().expect("no pass has panicked").push(error);
    }
}

/// Which of the optional passes a file needs.
#[derive(Default)]
struct Features {
    decorators: bool,
    accessors: bool,
    decorated_classes: HashSet<Span>,
}

impl Visit for Features {
    fn visit_decorator(&mut self, _: &Decorator) {
        self.decorators = true;
    }

    fn visit_class(&mut self, class: &Class) {
        self.decorated_classes.extend(class.decorators.first().map(|_| class.span));
        class.visit_children_with(self);
    }

    fn visit_auto_accessor(&mut self, accessor: &AutoAccessor) {
        self.accessors = true;
        accessor.visit_children_with(self);
    }
}

/// Renames the identifiers that the passes invented, which they tell from the program's only by a mark.
struct KeepApart {
    /// Newer than the marks of all identifiers in the source.
    last_written: Mark,
}

impl KeepApart {
    fn is_invented(&self, context: SyntaxContext) -> bool {
        context.outer().as_u32() > self.last_written.as_u32()
    }
}

impl VisitMut for KeepApart {
    fn visit_mut_ident(&mut self, ident: &mut Ident) {
        if self.is_invented(ident.ctxt) && ident.sym != "arguments" {
            ident.sym = format!("{}%{}", ident.sym, ident.ctxt.as_u32()).into();
        }
    }

    fn visit_mut_prop(&mut self, property: &mut Prop) {
        if let Prop::Shorthand(name) = property
            && self.is_invented(name.ctxt)
        {
            *property = KeyValueProp { key: name.clone().into(), value: name.clone().into() }.into();
        }
        property.visit_mut_children_with(self);
    }

    fn visit_mut_import_named_specifier(&mut self, specifier: &mut ImportNamedSpecifier) {
        specifier.imported.get_or_insert_with(|| specifier.local.clone().into());
        specifier.local.visit_mut_with(self);
    }

    fn visit_mut_export_named_specifier(&mut self, specifier: &mut ExportNamedSpecifier) {
        specifier.exported.get_or_insert_with(|| specifier.orig.clone());
        specifier.orig.visit_mut_with(self);
    }
}
