//! What direct `eval` code sees of its caller, in a form that can be a string constant.
//!
//! The first line holds the [`Context`]. Each further line is a scope, outermost first: its kind, and
//! then a word `name:kind:slot` for each binding. A binding without a slot is in a cell, and the call
//! passes those cells in the same order.

use std::fmt::Write;

use enum_iterator::{Sequence, all};
use swc_atoms::Atom;

use super::{BindingId, Context, FrameId, Kind, ScopeId, ScopeKind, Scopes, Storage};
use crate::hidden;

/// The scopes around `eval` code. There are none for an indirect `eval`.
#[derive(Default)]
pub struct Environment {
    pub(crate) context: Context,
    scopes: Vec<(ScopeKind, Vec<Outer>)>,
}

/// A binding of the caller.
pub(crate) struct Outer {
    name: Atom,
    kind: Kind,
    /// Its index among the slots of the compiled program.
    pub slot: Option<u32>,
}

/// The number that stands for a kind, which `all().nth` turns back into it.
fn code<T: Sequence + PartialEq>(kind: T) -> usize {
    all::<T>().take_while(|other| *other != kind).count()
}

impl Environment {
    /// Describes what a call in `scope` sees.
    pub(crate) fn describe(scopes: &Scopes, scope: ScopeId, slot: impl Fn(BindingId) -> Option<u32>) -> String {
        let Context { strict, new_target, super_property, super_call, in_initializer } = scopes.scopes[scope].context;
        let flags = [strict, new_target, super_property, super_call, in_initializer];
        let mut text: String = flags.iter().map(|&flag| if flag { '1' } else { '0' }).collect();
        for scope in scopes.chain(scope).collect::<Vec<_>>().into_iter().rev().map(|id| &scopes.scopes[id]) {
            _ = write!(text, "\n{}", code(scope.kind));
            for &id in scope.bindings.iter().filter(|&&id| scopes.bindings[id].exposed) {
                let slot = slot(id).map(|slot| slot.to_string()).unwrap_or_default();
                _ = write!(text, " {}:{}:{slot}", scopes.bindings[id].name, code(scopes.bindings[id].kind));
            }
        }
        text
    }

    /// Reads a description. `None` if the front end did not write it.
    pub fn parse(description: &str) -> Option<Self> {
        let mut lines = description.split('\n');
        let flags: Vec<_> = lines.next()?.bytes().map(|flag| flag == b'1').collect();
        let [strict, new_target, super_property, super_call, in_initializer] = flags.try_into().ok()?;
        let binding = |word: &str| {
            let mut parts = word.split(':');
            let (name, kind) = (parts.next()?.into(), all().nth(parts.next()?.parse().ok()?)?);
            Some(Outer { name, kind, slot: parts.next()?.parse().ok() })
        };
        let scope = |line: &str| {
            let mut words = line.split(' ');
            let kind = all().nth(words.next()?.parse().ok()?)?;
            Some((kind, words.map(binding).collect::<Option<_>>()?))
        };
        let context = Context { strict, new_target, super_property, super_call, in_initializer };
        Some(Self { context, scopes: lines.map(scope).collect::<Option<_>>()? })
    }

    /// The bindings, in the order of the ids that [`Self::rebuild`] gives them.
    pub(crate) fn bindings(&self) -> impl Iterator<Item = &Outer> {
        self.scopes.iter().flat_map(|(_, bindings)| bindings)
    }

    /// Adds the scopes to an empty analysis, and returns the innermost.
    pub(super) fn rebuild(&self, out: &mut Scopes, frame: FrameId) -> Option<ScopeId> {
        self.scopes.iter().fold(None, |parent, (kind, bindings)| {
            let scope = out.add_scope(parent, frame, *kind, self.context);
            for outer in bindings {
                let id = out.add_binding(scope, outer.name.clone(), outer.kind);
                out.bindings[id].storage = if outer.slot.is_some() { Storage::Slot } else { Storage::Cell };
            }
            out.scopes[scope].object = out.scopes[scope].get(hidden::OBJECT);
            Some(scope)
        })
    }
}
