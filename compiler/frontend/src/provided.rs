//! What library files provide without being imported. A file is compiled in if the program mentions its row.

use foldhash::HashSet;
use swc_core::atoms::Atom;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::{Expr, Ident, IdentName, MemberExpr, Program, Prop, Str};

pub const PROVIDED: &[Provided] = &[
    // Globals.
    Provided::global("crypto", "internal/crypto/web.ts").enumerable(),
    Provided::global("Crypto", "internal/crypto/web.ts"),
    Provided::global("CryptoKey", "internal/crypto/crypto-key.ts"),
    Provided::global("SubtleCrypto", "internal/crypto/subtle.ts"),
    Provided::global("CompressionStream", "internal/webstreams/compression.ts"),
    Provided::global("DecompressionStream", "internal/webstreams/compression.ts"),
    Provided::global("PerformanceObserver", "internal/performance-observer.ts"),
    Provided::global("MessageChannel", "internal/message-channel.ts"),
    Provided::global("MessagePort", "internal/message-channel.ts"),
    Provided::global("Blob", "internal/blob.ts"),
    Provided::global("File", "internal/blob.ts"),
    Provided::global("ReadableStream", "internal/webstreams/readable.ts"),
    Provided::global("ReadableStreamDefaultReader", "internal/webstreams/readable.ts"),
    Provided::global("ReadableStreamBYOBReader", "internal/webstreams/readable.ts"),
    Provided::global("ReadableStreamDefaultController", "internal/webstreams/controllers.ts"),
    Provided::global("ReadableByteStreamController", "internal/webstreams/controllers.ts"),
    Provided::global("ReadableStreamBYOBRequest", "internal/webstreams/controllers.ts"),
    Provided::global("WritableStream", "internal/webstreams/writable.ts"),
    Provided::global("WritableStreamDefaultWriter", "internal/webstreams/writable.ts"),
    Provided::global("WritableStreamDefaultController", "internal/webstreams/writable.ts"),
    Provided::global("TransformStream", "internal/webstreams/transform.ts"),
    Provided::global("TransformStreamDefaultController", "internal/webstreams/transform.ts"),
    Provided::global("ByteLengthQueuingStrategy", "internal/webstreams/transform.ts"),
    Provided::global("CountQueuingStrategy", "internal/webstreams/transform.ts"),
    Provided::global("TextEncoderStream", "internal/webstreams/text.ts"),
    Provided::global("TextDecoderStream", "internal/webstreams/text.ts"),
    Provided::global("fetch", "internal/fetch/fetch.ts").enumerable(),
    Provided::global("Headers", "internal/fetch/headers.ts"),
    Provided::global("FormData", "internal/fetch/form-data.ts"),
    Provided::global("Request", "internal/fetch/messages.ts"),
    Provided::global("Response", "internal/fetch/messages.ts"),
    Provided::global("CloseEvent", "internal/web-events.ts"),
    Provided::global("ErrorEvent", "internal/web-events.ts"),
    Provided::global("MessageEvent", "internal/web-events.ts"),
    Provided::global("Navigator", "internal/navigator.ts"),
    Provided::global("navigator", "internal/navigator.ts").enumerable(),
    // Members of globals.
    Provided::new(Place::MemberOf("process"), "mainModule", "internal/main-module.ts", "mainModule").enumerable(),
    Provided::new(Place::MemberOf("console"), "Console", "internal/console.ts", "Console").enumerable(),
    Provided::new(Place::MemberOf("process"), "emitWarning", "internal/process/warning.ts", "emitWarning").enumerable(),
    Provided::new(Place::MemberOf("process"), "loadEnvFile", "internal/process/env-file.ts", "loadEnvFile")
        .enumerable(),
    Provided::new(Place::MemberOf("process"), "openStdin", "internal/process/stdin.ts", "openStdin").enumerable(),
    Provided::new(Place::MemberOf("process"), "stdin", "internal/process/stdin.ts", "stdin").enumerable(),
    Provided::new(Place::MemberOf("process"), "getBuiltinModule", "internal/builtin-module.ts", "getBuiltinModule")
        .enumerable(),
    // What the runtime loads.
    Provided::new(Place::Runtime, "node:process", "internal/process/emitter.ts", "upgrade"),
    Provided::new(Place::Runtime, "process", "internal/process/emitter.ts", "upgrade"),
    Provided::new(Place::Runtime, "stdout", "internal/process/stdout.ts", "upgrade"),
    Provided::new(Place::Runtime, "stderr", "internal/process/stdout.ts", "upgrade"),
];

/// The members that `process` and its output streams have without the library. Reading one is no mention of the object.
fn native_members(object: &str) -> &'static [&'static str] {
    match object {
        "process" => &[
            "arch",
            "argv",
            "cpuUsage",
            "cwd",
            "env",
            "execArgv",
            "execPath",
            "exit",
            "exitCode",
            "hrtime",
            "memoryUsage",
            "nextTick",
            "pid",
            "platform",
            "stderr",
            "stdin",
            "stdout",
            "uptime",
            "version",
            "versions",
        ],
        "stdout" | "stderr" => &["columns", "fd", "isTTY", "rows", "write"],
        _ => &[],
    }
}

/// An export of a library file, and the name that a program reaches it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provided {
    pub place: Place,
    pub name: &'static str,
    /// Relative to `runtime/lib`.
    pub file: &'static str,
    pub export: &'static str,
    pub is_enumerable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A writable and configurable global. The file runs when it is first read.
    Global,
    /// Likewise, but a property of this global.
    MemberOf(&'static str),
    /// No property: the runtime loads the export with `ingot_core::modules::library::export`.
    Runtime,
}

impl Provided {
    pub const fn new(place: Place, name: &'static str, file: &'static str, export: &'static str) -> Self {
        Self { place, name, file, export, is_enumerable: false }
    }

    /// A global that the file exports under the same name.
    pub const fn global(name: &'static str, file: &'static str) -> Self {
        Self::new(Place::Global, name, file, name)
    }

    pub const fn enumerable(self) -> Self {
        Self { is_enumerable: true, ..self }
    }

    /// With `any_key_is_global`, the object that a name is read from may be the global one.
    pub(crate) fn is_reached_by(&self, mentions: &Mentions, any_key_is_global: bool) -> bool {
        let is_variable = self.place == Place::Global && !any_key_is_global && !mentions.has_global_object;
        if is_variable { &mentions.variables } else { &mentions.names }.contains(&Atom::from(self.name))
    }
}

/// The names that a file spells out.
#[derive(Default)]
pub(crate) struct Mentions {
    /// As variables.
    pub variables: HashSet<Atom>,
    /// In any way: as variables, keys or strings.
    pub names: HashSet<Atom>,
    pub has_global_object: bool,
}

impl Mentions {
    pub fn of(tree: &Program) -> Self {
        let mut mentions = Self::default();
        tree.visit_with(&mut mentions);
        mentions
    }

    /// Visits the object that `member` is read from.
    fn object_of(&mut self, object: &Expr, member: Option<&IdentName>) {
        let is_native = |name: &str| member.is_some_and(|member| native_members(name).contains(&&*member.sym));
        match object {
            Expr::Ident(name) if is_native(&name.sym) => self.variable(name),
            Expr::Member(inner) if inner.prop.as_ident().is_some_and(|name| is_native(&name.sym)) => {
                self.object_of(&inner.obj, inner.prop.as_ident());
            }
            _ => object.visit_with(self),
        }
    }

    fn variable(&mut self, name: &Ident) {
        self.has_global_object |= name.sym == "globalThis" || name.sym == "global";
        self.variables.insert(name.sym.clone());
    }
}

impl Visit for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        expr.as_ident().into_iter().for_each(|name| self.variable(name));
        expr.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        self.object_of(&member.obj, member.prop.as_ident());
        member.prop.visit_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        property.as_shorthand().into_iter().for_each(|name| self.variable(name));
        property.visit_children_with(self);
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.names.insert(name.sym.clone());
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.names.insert(name.sym.clone());
    }

    fn visit_str(&mut self, text: &Str) {
        self.names.extend(text.value.as_atom().cloned());
    }
}
