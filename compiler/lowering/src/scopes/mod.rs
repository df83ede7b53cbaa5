//! Scope analysis: which binding each name means, and where each binding lives.
//!
//! [`collect`] walks the tree once, in the order of evaluation, and numbers what it meets. [`resolve`]
//! compares those positions to find the uses that come after a binding's initialisation, and picks a
//! [`Storage`] for each binding. `this`, home objects, private names and the objects of `with` are
//! bindings like any other, under names that no identifier can spell.

mod classes;
pub mod collect;
pub mod environment;
mod expressions;
mod functions;
mod hoisting;
mod reach;
pub mod resolve;
mod statements;

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use enum_iterator::Sequence;
use foldhash::{HashMap, HashSet};
use swc_atoms::Atom;

use crate::hidden;
use crate::syntax::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BindingId(u32);
entity_impl!(BindingId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FrameId(u32);
entity_impl!(FrameId);

/// A point in the walk. The low half is left free for the functions that are created just before a statement.
pub type Position = u64;

#[derive(Default)]
pub struct Scopes {
    pub scopes: PrimaryMap<ScopeId, Scope>,
    pub bindings: PrimaryMap<BindingId, Binding>,
    pub frames: PrimaryMap<FrameId, Frame>,
    /// The scope that a block, loop, `switch`, `catch`, `with` or object literal opens.
    pub opened: HashMap<Node, ScopeId>,
    pub functions: HashMap<Node, FunctionScopes>,
    pub classes: HashMap<Node, ClassScopes>,
    /// Uses that may find their binding uninitialised.
    pub checked: HashSet<Node>,
    /// Uses of a variable that the rest of the same statement may assign.
    pub volatile: HashSet<Node>,
    /// Functions in blocks that also assign a variable, by Annex B.
    pub leaking_functions: HashSet<Node>,
    /// What a script or sloppy `eval` code declares outside itself.
    pub outer_declarations: Vec<(Atom, Kind)>,
    pub has_top_level_await: bool,
    /// Whether the code can name a global that it does not spell out.
    pub reflects_on_globals: bool,
    /// Whether the code can get at `eval` or a `Function` constructor.
    pub reaches_eval: bool,
    references: Vec<Reference>,
    eval_sites: Vec<ScopeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum ScopeKind {
    Block,
    Switch,
    With,
    /// Parameters that contain expressions, and so do not share the scope of the body.
    Parameters,
    /// Takes `var` declarations.
    Variables,
    Module,
    /// The top of a script, all of whose declarations are global.
    Script,
    /// The top of sloppy `eval` code, whose variables belong to the caller.
    SloppyEval,
}

impl ScopeKind {
    pub fn takes_variables(self) -> bool {
        !matches!(self, Self::Block | Self::Switch | Self::With)
    }
}

/// Where a scope's own `this` comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    AsPassed,
    Sloppy,
    /// `super(...)` initialises it.
    Derived,
    /// The object whose fields are being initialised.
    Field,
}

/// What the code in a scope may contain.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub strict: bool,
    pub new_target: bool,
    pub super_property: bool,
    pub super_call: bool,
    /// In a field or a static block, which must not mention `arguments`.
    pub in_initializer: bool,
}

pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The frame that holds its bindings. Field initialisers use their constructor's.
    pub frame: FrameId,
    pub kind: ScopeKind,
    pub context: Context,
    /// Whether one run of its frame can enter it more than once.
    pub repeats: bool,
    pub receiver: Option<Receiver>,
    pub has_arguments: bool,
    pub bindings: Vec<BindingId>,
    /// Its function declarations, in the order of their creation once resolved.
    pub hoisted: Vec<Hoisted>,
    /// The binding of an object whose properties are in scope too.
    pub object: Option<BindingId>,
    names: HashMap<Atom, BindingId>,
    /// The variables that are declared in it but belong further out.
    passing_variables: HashSet<Atom>,
    /// Where each of its statements starts.
    statements: Vec<Position>,
}

impl Scope {
    pub fn get(&self, name: impl Into<Atom>) -> Option<BindingId> {
        self.names.get(&name.into()).copied()
    }
}

#[derive(Clone)]
pub struct Hoisted {
    pub name: Atom,
    /// The index of the statement that declares it.
    pub statement: usize,
    /// The index of the first statement that can reach it.
    pub due: usize,
    frame: FrameId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Kind {
    Var,
    /// A variable that exists only because a function in a block leaks into it.
    LeakedFunction,
    Function,
    /// A function in a block or at the top of a module.
    LexicalFunction {
        /// Whether another may have the same name, by Annex B.
        repeatable: bool,
    },
    Parameter,
    /// A `catch` parameter that is a plain name.
    Caught,
    Let,
    Const,
    /// The name of a function expression.
    OwnName,
    Import,
    DerivedThis,
    /// Never assigned, and initialised before anything can read it.
    Hidden,
    PrivateField,
    /// The binding holds the method or the getter. A setter is in [`hidden::setter`].
    PrivateMember {
        member: Member,
        is_static: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Member {
    Method,
    Getter,
    SetterOnly,
}

impl Kind {
    pub fn has_dead_zone(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::Parameter | Self::DerivedThis)
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Self::Var | Self::LeakedFunction)
    }

    pub fn is_lexical(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::Import | Self::LexicalFunction { .. })
    }

    pub fn is_assignable(self) -> bool {
        self.is_variable()
            || matches!(
                self,
                Self::Function | Self::LexicalFunction { .. } | Self::Parameter | Self::Caught | Self::Let
            )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In a register. Closures copy the value.
    Register,
    /// In a cell, which a register holds and closures share.
    Cell,
    Slot,
    /// A private name that exists once.
    Private,
    /// It only hides an outer binding of the same name, and has no value.
    Absent,
}

pub struct Binding {
    pub name: Atom,
    pub kind: Kind,
    pub scope: ScopeId,
    pub storage: Storage,
    pub used: bool,
    /// Whether some use may come before the initialisation.
    pub used_early: bool,
    pub reassigned: bool,
    /// Whether `eval` code can reach it.
    pub exposed: bool,
    pub exported: bool,
    /// Where it is known to be initialised.
    initialized: Range<Position>,
    /// The update clause of the `for` that declares it. A write there goes to the next iteration's copy.
    update: Range<Position>,
}

/// The activation of one function.
pub struct Frame {
    pub parent: Option<FrameId>,
    pub captures: Vec<BindingId>,
    pub runs_once: bool,
    /// A binding that always holds the running closure.
    pub own_binding: Option<BindingId>,
    /// Where the parent creates its closure.
    created: Position,
    /// The scope that calls it where it is written, if nothing else can call it.
    invoked_in: Option<ScopeId>,
}

#[derive(Clone, Copy)]
pub struct FunctionScopes {
    pub frame: FrameId,
    /// Holds the name of a function expression.
    pub name: Option<ScopeId>,
    pub parameters: ScopeId,
    /// The same as `parameters`, unless those contain expressions.
    pub body: ScopeId,
    /// Whether an `arguments` object would alias the parameters.
    pub maps_arguments: bool,
}

#[derive(Clone, Copy)]
pub struct ClassScopes {
    /// Holds the class's own name. The heritage is evaluated here.
    pub name: ScopeId,
    /// Holds private names and computed keys.
    pub body: ScopeId,
    pub instance: Side,
    pub statics: Side,
    /// The frame of [`hidden::FIELDS`], unless the constructor initialises the fields itself.
    pub fields_frame: Option<FrameId>,
    /// Whether a computed key could see the class's name, which must then wait for the last key.
    pub binds_name_late: bool,
}

/// The scopes of either the instance members or the static members of a class.
#[derive(Clone, Copy)]
pub struct Side {
    pub home: ScopeId,
    pub fields: ScopeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    /// An assignment that is a whole statement.
    Write,
    /// An assignment during which the statement may hold on to the old value.
    NestedWrite,
    /// The initialiser of a `var` that runs once each time its scope is entered.
    Define,
}

struct Reference {
    name: Atom,
    scope: ScopeId,
    access: Access,
    position: Position,
    /// Where its statement starts.
    statement: Position,
    site: Option<Node>,
}

/// What a name means in a scope.
pub struct Lookup {
    /// The scopes, innermost first, whose objects may have the name.
    pub objects: Vec<ScopeId>,
    /// `None` for a global.
    pub binding: Option<BindingId>,
}

impl Scopes {
    /// `scope` and those around it, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    pub fn lookup(&self, scope: ScopeId, name: &Atom) -> Lookup {
        let is_hidden = name.starts_with(['%', '#']) || name == hidden::THIS || name == hidden::NEW_TARGET;
        let mut objects = vec![];
        for id in self.chain(scope) {
            let scope = &self.scopes[id];
            if let Some(&binding) = scope.names.get(name) {
                return Lookup { objects, binding: Some(binding) };
            }
            if scope.object.is_some() && !is_hidden {
                objects.push(id);
            }
        }
        Lookup { objects, binding: None }
    }

    /// The scope that takes the `var` declarations of `scope`.
    pub fn variable_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        self.chain(scope).find(|&id| self.scopes[id].kind.takes_variables())
    }

    /// The scope that takes the variables of sloppy `eval` code in `scope`, or `None` for the global one.
    pub fn eval_variable_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        self.chain(scope).find(|&id| matches!(self.scopes[id].kind, ScopeKind::Variables | ScopeKind::Parameters))
    }

    pub fn frame_of(&self, binding: BindingId) -> FrameId {
        self.scopes[self.bindings[binding].scope].frame
    }

    fn add_scope(&mut self, parent: Option<ScopeId>, frame: FrameId, kind: ScopeKind, context: Context) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            frame,
            kind,
            context,
            repeats: false,
            receiver: None,
            has_arguments: false,
            bindings: vec![],
            hoisted: vec![],
            object: None,
            names: HashMap::default(),
            passing_variables: HashSet::default(),
            statements: vec![],
        })
    }

    fn add_frame(&mut self, parent: Option<FrameId>, created: Position) -> FrameId {
        self.frames.push(Frame {
            parent,
            captures: vec![],
            runs_once: false,
            own_binding: None,
            created,
            invoked_in: None,
        })
    }

    fn add_binding(&mut self, scope: ScopeId, name: Atom, kind: Kind) -> BindingId {
        let id = self.bindings.push(Binding {
            name: name.clone(),
            kind,
            scope,
            storage: Storage::Register,
            used: false,
            used_early: false,
            reassigned: false,
            exposed: false,
            exported: false,
            initialized: 0..0,
            update: 0..0,
        });
        self.scopes[scope].names.insert(name, id);
        self.scopes[scope].bindings.push(id);
        id
    }

    /// Adds a binding that has its value as soon as its scope is entered.
    fn add_initialized(&mut self, scope: ScopeId, name: impl Into<Atom>, kind: Kind) -> BindingId {
        let id = self.add_binding(scope, name.into(), kind);
        self.initialize(id, 0);
        id
    }

    fn initialize(&mut self, binding: BindingId, position: Position) {
        self.bindings[binding].initialized = position..Position::MAX;
    }
}
