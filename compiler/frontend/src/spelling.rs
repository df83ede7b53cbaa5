//! Works out from the syntax as much as it shows of a specifier or a path.

use foldhash::HashMap;
use swc_core::atoms::Atom;
use swc_ecma_ast::*;

/// Stands for the name of the file itself, which matters only until a `..` removes it.
const OWN_NAME: &str = "/<file>";

/// A string of which some parts are known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelling {
    /// Whether it starts with the folder of the file that it is written in.
    pub is_located: bool,
    /// Anything may stand between two of these. There is at least one.
    pub parts: Vec<String>,
}

impl Spelling {
    pub fn literal(text: &str) -> Self {
        Self { is_located: false, parts: vec![text.to_owned()] }
    }

    fn located(text: &str) -> Self {
        Self { is_located: true, ..Self::literal(text) }
    }

    fn unknown() -> Self {
        Self { is_located: false, parts: vec![String::new(); 2] }
    }

    pub fn as_literal(&self) -> Option<&str> {
        (!self.is_located && self.parts.len() == 1).then(|| &*self.parts[0])
    }

    fn then(mut self, next: Self) -> Self {
        if self.as_literal() == Some("") {
            return next;
        }
        let mut parts = if next.is_located { Self::unknown() } else { next }.parts.into_iter();
        self.parts.last_mut().into_iter().zip(parts.next()).for_each(|(last, first)| last.push_str(&first));
        self.parts.extend(parts);
        self
    }
}

/// The last name in a callee such as `f`, `a.f` or `(0, a.f)`, without what a bundler appends to keep names apart.
pub fn callee_name(callee: &Expr) -> Option<&str> {
    let name = match callee.unwrap_seqs_and_parens() {
        Expr::Ident(name) => &name.sym,
        Expr::Member(member) => &member.prop.as_ident()?.sym,
        _ => return None,
    };
    Some(name.split(['%', '$']).next()?.trim_end_matches(|c: char| c.is_ascii_digit()).trim_start_matches('_'))
}

/// The value of a string literal.
pub fn string(expr: &Expr) -> Option<&str> {
    expr.as_lit()?.as_str()?.value.as_str()
}

pub fn is_import_meta(expr: &Expr) -> bool {
    expr.as_meta_prop().is_some_and(|meta| meta.kind == MetaPropKind::ImportMeta)
}

/// The variables of a file that hold paths, by name alone.
#[derive(Default)]
pub struct Speller {
    pub variables: HashMap<Atom, Spelling>,
}

impl Speller {
    pub fn spell(&self, expr: &Expr) -> Spelling {
        self.try_spell(expr).unwrap_or_else(Spelling::unknown)
    }

    /// Tells without spelling the whole of a long sum.
    pub fn starts_located(&self, mut expr: &Expr) -> bool {
        while let Expr::Bin(BinExpr { op: BinaryOp::Add, left, .. }) = expr.unwrap_parens() {
            expr = left;
        }
        !expr.is_lit() && self.try_spell(expr).is_some_and(|spelling| spelling.is_located)
    }

    fn try_spell(&self, expr: &Expr) -> Option<Spelling> {
        Some(match expr.unwrap_parens() {
            Expr::Lit(Lit::Str(text)) => Spelling::literal(text.value.as_str()?),
            Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) => self.spell(left).then(self.spell(right)),
            Expr::Tpl(template) => {
                let mut spelling = Spelling::literal("");
                for (index, element) in template.quasis.iter().enumerate() {
                    spelling = spelling.then(Spelling::literal(element.cooked.as_ref()?.as_str()?));
                    if let Some(expr) = template.exprs.get(index) {
                        spelling = spelling.then(self.spell(expr));
                    }
                }
                spelling
            }
            Expr::Ident(name) => match (self.variables.get(&name.sym), &*name.sym) {
                (Some(spelling), _) => spelling.clone(),
                (None, "__dirname") => Spelling::located(""),
                (None, "__filename") => Spelling::located(OWN_NAME),
                _ => return None,
            },
            Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(key), .. }) => match &*key.sym {
                "dirname" if is_import_meta(obj) => Spelling::located(""),
                "filename" | "url" if is_import_meta(obj) => Spelling::located(OWN_NAME),
                "href" | "pathname" => self.located(obj)?,
                _ => return None,
            },
            Expr::New(NewExpr { callee, args: Some(args), .. }) if callee_name(callee) == Some("URL") => {
                match &args[..] {
                    [whole] => self.located(&whole.expr)?,
                    [relative, base] => {
                        let base = self.located(&base.expr)?;
                        let is_folder = base.parts.last().is_some_and(|last| last.ends_with('/'));
                        base.then(Spelling::literal(if is_folder { "" } else { "/../" }))
                            .then(self.spell(&relative.expr))
                    }
                    _ => return None,
                }
            }
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => {
                let first = || self.located(&args.first()?.expr);
                match callee_name(callee)? {
                    "fileURLToPath" | "pathToFileURL" | "normalize" => first()?,
                    "dirname" => first()?.then(Spelling::literal("/..")),
                    "join" | "resolve" => args[1.min(args.len())..].iter().fold(first()?, |path, segment| {
                        path.then(Spelling::literal("/")).then(self.spell(&segment.expr))
                    }),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn located(&self, expr: &Expr) -> Option<Spelling> {
        self.try_spell(expr).filter(|spelling| spelling.is_located)
    }
}
