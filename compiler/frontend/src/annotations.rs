//! Reads what type annotations claim of declared names and of casts, before they are stripped.

use foldhash::HashMap;
use ingot_abi::shape::ScalarKind;
use ingot_ir::ops::Annotation;
use swc_core::atoms::Atom;
use swc_core::common::{Span, Spanned};
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

/// How many aliases are followed, so that a circular one ends.
const MAX_ALIAS_DEPTH: usize = 8;

/// The claims, by the span of the name or of the expression that is cast.
pub fn collect(tree: &Program) -> HashMap<Span, Annotation> {
    let mut aliases = Aliases::default();
    tree.visit_with(&mut aliases);
    let mut claims = Claims { aliases, found: HashMap::default() };
    tree.visit_with(&mut claims);
    claims.found
}

/// The type aliases of a file. Scopes are ignored, since a wrong claim only costs time.
#[derive(Default)]
struct Aliases(HashMap<Atom, Box<TsType>>);

impl Visit for Aliases {
    fn visit_ts_type_alias_decl(&mut self, alias: &TsTypeAliasDecl) {
        self.0.insert(alias.id.sym.clone(), alias.type_ann.clone());
    }
}

impl Aliases {
    fn claim(&self, ty: &TsType, depth: usize) -> Option<Annotation> {
        match ty {
            TsType::TsKeywordType(keyword) => match keyword.kind {
                TsKeywordTypeKind::TsNumberKeyword => Some(Annotation::Number),
                TsKeywordTypeKind::TsStringKeyword => Some(Annotation::String),
                TsKeywordTypeKind::TsBooleanKeyword => Some(Annotation::Boolean),
                _ => None,
            },
            TsType::TsLitType(literal) => match literal.lit {
                TsLit::Number(_) => Some(Annotation::Number),
                TsLit::Str(_) | TsLit::Tpl(_) => Some(Annotation::String),
                TsLit::Bool(_) => Some(Annotation::Boolean),
                TsLit::BigInt(_) => None,
            },
            TsType::TsArrayType(_) | TsType::TsTupleType(_) => Some(Annotation::Array),
            TsType::TsParenthesizedType(TsParenthesizedType { type_ann, .. })
            | TsType::TsTypeOperator(TsTypeOperator { op: TsTypeOperatorOp::ReadOnly, type_ann, .. }) => {
                self.claim(type_ann, depth)
            }
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
                let mut claims = union.types.iter().map(|member| self.claim(member, depth));
                claims.next()?.filter(|&first| claims.all(|claim| claim == Some(first)))
            }
            TsType::TsTypeRef(reference) => {
                let name = &reference.type_name.as_ident()?.sym;
                match self.0.get(name) {
                    Some(alias) => self.claim(alias, depth.checked_sub(1)?),
                    None if name == "Array" || name == "ReadonlyArray" => Some(Annotation::Array),
                    None if name == "Buffer" => Some(Annotation::TypedArray(ScalarKind::Uint8)),
                    None => ScalarKind::ALL
                        .iter()
                        .find(|kind| name == kind.constructor_name())
                        .copied()
                        .map(Annotation::TypedArray),
                }
            }
            _ => None,
        }
    }
}

struct Claims {
    aliases: Aliases,
    found: HashMap<Span, Annotation>,
}

impl Claims {
    fn record(&mut self, span: Span, ty: &TsType) {
        self.found.extend(self.aliases.claim(ty, MAX_ALIAS_DEPTH).map(|claim| (span, claim)));
    }
}

impl Visit for Claims {
    fn visit_binding_ident(&mut self, name: &BindingIdent) {
        if let Some(annotation) = name.type_ann.as_ref().filter(|_| !name.optional) {
            self.record(name.id.span, &annotation.type_ann);
        }
    }

    fn visit_ts_as_expr(&mut self, cast: &TsAsExpr) {
        self.record(cast.expr.span(), &cast.type_ann);
        cast.expr.visit_with(self);
    }

    fn visit_ts_type(&mut self, _: &TsType) {}
}
