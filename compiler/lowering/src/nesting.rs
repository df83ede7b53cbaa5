//! Bounds on how deeply a text may nest, so that no later walk overflows the stack and no parse takes long.
//!
//! The parser recurses, and in TypeScript it goes back over what it has read, with no limit of its own on either. So
//! its tokens are [`Rationed`]. It builds chains such as `a + b + c` in a loop, so the tree is measured too.

use std::cell::Cell;

use swc_atoms::Atom;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{EsVersion, Expr, JSXElementChild, Pat, Program, Stmt, TsEntityName, TsType};
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};
use swc_ecma_visit::{Visit, VisitWith};

pub const TOO_DEEP: &str = "The code is nested too deeply";

/// The deepest tree, which the stack of every walk is sized for.
const MAX_DEPTH: usize = 100_000;
/// What counts as several levels, since later stages take quadratic time in its depth, or for loops more.
const IF_LEVELS: usize = 5;
const SCOPE_LEVELS: usize = 20;
const WHILE_LEVELS: usize = 80;
const FOR_LEVELS: usize = 380;
/// Enough for over 10,000 levels of brackets, which is several times what Node reads.
const PARSER_STACK: usize = 128 << 20;
/// How many tokens the parser may read, those that it reads again included.
const BASE_TOKENS: usize = 2_000_000;
const TOKENS_PER_BYTE: usize = 4;

/// What the parser has left.
pub struct Ration {
    tokens: Cell<usize>,
    least_stack: usize,
    /// Where it ran out.
    pub exhausted_at: Cell<Option<Span>>,
}

impl Ration {
    pub fn new(text: &str) -> Self {
        let least_stack = stacker::remaining_stack().unwrap_or(0).saturating_sub(PARSER_STACK);
        Self {
            tokens: Cell::new(BASE_TOKENS + TOKENS_PER_BYTE * text.len()),
            least_stack,
            exhausted_at: Cell::new(None),
        }
    }

    /// Once the ration is spent, the text seems to end wherever the parser looks.
    #[inline]
    fn spend(&self, token: TokenAndSpan) -> TokenAndSpan {
        let has_stack = stacker::remaining_stack().is_none_or(|left| left >= self.least_stack);
        self.tokens.set(if has_stack { self.tokens.get().saturating_sub(1) } else { 0 });
        if self.tokens.get() > 0 {
            return token;
        }
        self.exhausted_at.set(self.exhausted_at.get().or(Some(token.span)));
        TokenAndSpan { token: Token::Eof, ..token }
    }
}

/// A lexer that spends from a ration.
#[derive(Clone)]
pub struct Rationed<'a>(pub Lexer<'a>, pub &'a Ration);

macro_rules! forward {
    ($(fn $name:ident(&self $(, $arg:ident: $ty:ty)*) -> $result:ty;)*) => {$(
        #[inline]
        fn $name(&self $(, $arg: $ty)*) -> $result { Tokens::$name(&self.0 $(, $arg)*) }
    )*};
    ($(fn $name:ident(&mut self $(, $arg:ident: $ty:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        fn $name(&mut self $(, $arg: $ty)*) $(-> $result)? { Tokens::$name(&mut self.0 $(, $arg)*) }
    )*};
}

impl<'a> Tokens for Rationed<'a> {
    type Checkpoint = <Lexer<'a> as Tokens>::Checkpoint;

    #[inline]
    fn next_token(&mut self) -> TokenAndSpan {
        self.1.spend(self.0.next_token())
    }

    fn scan_jsx_token(&mut self) -> TokenAndSpan {
        self.1.spend(self.0.scan_jsx_token())
    }

    forward! {
        fn ctx(&self) -> Context;
        fn syntax(&self) -> SyntaxFlags;
        fn target(&self) -> EsVersion;
        fn checkpoint_save(&self) -> Self::Checkpoint;
        fn read_string(&self, span: Span) -> &str;
        fn read_atom(&self, span: Span) -> Atom;
        fn start_pos(&self) -> BytePos;
        fn end_pos(&self) -> BytePos;
        fn has_errors(&self) -> bool;
        fn diagnostic_checkpoint_save(&self) -> (usize, usize);
        fn token_flags(&self) -> TokenFlags;
        fn clone_token_value(&self) -> Option<TokenValue>;
        fn get_token_value(&self) -> Option<&TokenValue>;
    }

    forward! {
        fn set_ctx(&mut self, ctx: Context);
        fn ctx_mut(&mut self) -> &mut Context;
        fn checkpoint_load(&mut self, checkpoint: Self::Checkpoint);
        fn try_load_lookahead(&mut self, checkpoint: Self::Checkpoint) -> bool;
        fn set_expr_allowed(&mut self, allow: bool);
        fn set_next_regexp(&mut self, start: Option<BytePos>);
        fn add_error(&mut self, error: Error);
        fn add_module_mode_error(&mut self, error: Error);
        fn take_errors(&mut self) -> Vec<Error>;
        fn diagnostic_checkpoint_load(&mut self, checkpoint: (usize, usize));
        fn take_script_module_errors(&mut self) -> Vec<Error>;
        fn set_defer_comments(&mut self, defer: bool);
        fn swap_defer_comments(&mut self, defer: bool) -> Option<bool>;
        fn finalize_comments(&mut self);
        fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags));
        fn take_token_value(&mut self) -> Option<TokenValue>;
        fn set_token_value(&mut self, value: Option<TokenValue>);
        fn first_token(&mut self) -> TokenAndSpan;
        fn scan_jsx_open_el_terminal_token(&mut self) -> TokenAndSpan;
        fn rescan_jsx_open_el_terminal_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn rescan_jsx_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn rescan_type_gt(&mut self, span: Span) -> TokenAndSpan;
        fn scan_jsx_identifier(&mut self, start: BytePos) -> TokenAndSpan;
        fn scan_jsx_attribute_value(&mut self) -> TokenAndSpan;
        fn rescan_template_token(&mut self, start: BytePos, starts_with_backtick: bool) -> TokenAndSpan;
    }
}

/// A place at which the tree is too deep.
pub fn too_deep(program: &Program) -> Option<Span> {
    let mut gauge = Gauge::default();
    program.visit_with(&mut gauge);
    gauge.found
}

#[derive(Default)]
struct Gauge {
    depth: usize,
    found: Option<Span>,
}

impl Gauge {
    fn descend(&mut self, node: &(impl Spanned + VisitWith<Self>), levels: usize) {
        if self.depth >= MAX_DEPTH {
            self.found.get_or_insert_with(|| node.span().shrink_to_lo());
        } else if self.found.is_none() {
            self.depth += levels;
            node.visit_children_with(self);
            self.depth -= levels;
        }
    }
}

impl Visit for Gauge {
    fn visit_expr(&mut self, node: &Expr) {
        self.descend(
            node,
            if matches!(node, Expr::Arrow(_) | Expr::Class(_) | Expr::Tpl(_)) { SCOPE_LEVELS } else { 1 },
        );
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        let levels = match node {
            Stmt::If(_) => IF_LEVELS,
            Stmt::While(_) | Stmt::DoWhile(_) => WHILE_LEVELS,
            Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) => FOR_LEVELS,
            _ => SCOPE_LEVELS,
        };
        self.descend(node, levels);
    }

    fn visit_pat(&mut self, node: &Pat) {
        self.descend(node, SCOPE_LEVELS);
    }

    fn visit_jsx_element_child(&mut self, node: &JSXElementChild) {
        self.descend(node, 1);
    }

    fn visit_ts_type(&mut self, node: &TsType) {
        self.descend(node, 1);
    }

    fn visit_ts_entity_name(&mut self, node: &TsEntityName) {
        self.descend(node, 1);
    }
}
