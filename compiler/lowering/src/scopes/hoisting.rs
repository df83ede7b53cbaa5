//! Decides when each declared function is created.
//!
//! Nothing can observe a function before the first statement that mentions it, or that mentions a
//! function that does. Creating it only then lets it copy the constants declared above that statement,
//! and spares their checks. A function that nothing reaches is never created.

use foldhash::HashMap;

use super::resolve::Use;
use super::{BindingId, Hoisted, Kind, Position, ScopeId, ScopeKind, Scopes};

/// The function declarations of one scope, as a graph.
struct Graph {
    functions: Vec<Hoisted>,
    /// For each function, the first statement that mentions it from outside these functions.
    first_use: Vec<Option<usize>>,
    /// For each function, those that it mentions.
    mentions: Vec<Vec<usize>>,
    /// The function that each declaring statement declares.
    by_statement: HashMap<usize, usize>,
}

impl Scopes {
    /// `cyclic` says whether another module may call an export before this one has run.
    pub(super) fn schedule_functions(&mut self, uses: &[Use], cyclic: bool) {
        let mut graphs: Vec<(ScopeId, Graph)> = vec![];
        let mut declared: HashMap<BindingId, (usize, usize)> = HashMap::default();
        for id in self.scopes.keys() {
            if !self.scopes[id].hoisted.is_empty() {
                let graph = self.graph(id, cyclic);
                let bindings = graph.functions.iter().map(|function| self.scopes[id].get(function.name.clone()));
                declared.extend(bindings.enumerate().filter_map(|(index, id)| Some((id?, (graphs.len(), index)))));
                graphs.push((id, graph));
            }
        }
        for found in uses {
            let Some(&(graph, function)) = declared.get(&found.binding) else { continue };
            let (scope, graph) = &mut graphs[graph];
            let before = self.scopes[*scope].statements.partition_point(|&start| start <= found.position);
            let statement = before.saturating_sub(1);
            match graph.by_statement.get(&statement).filter(|_| before > 0) {
                Some(&from) => graph.mentions[from].push(function),
                None => {
                    let first = &mut graph.first_use[function];
                    *first = Some(first.map_or(statement, |first| first.min(statement)));
                }
            }
        }
        for (scope, graph) in graphs {
            self.schedule(scope, graph);
        }
    }

    fn graph(&mut self, id: ScopeId, cyclic: bool) -> Graph {
        let mut functions = std::mem::take(&mut self.scopes[id].hoisted);
        let last: HashMap<_, _> =
            functions.iter().map(|function| (function.name.clone(), function.statement)).collect();
        functions.retain(|function| last[&function.name] == function.statement);
        let scope = &self.scopes[id];
        let first_use = functions.iter().map(|function| {
            let Some(binding) = scope.get(function.name.clone()).map(|id| &self.bindings[id]) else { return Some(0) };
            let is_hidden_from_analysis = binding.exposed || binding.kind == Kind::Parameter;
            if is_hidden_from_analysis || scope.kind == ScopeKind::Switch || binding.exported && cyclic {
                return Some(0);
            }
            binding.exported.then_some(scope.statements.len())
        });
        Graph {
            first_use: first_use.collect(),
            mentions: vec![vec![]; functions.len()],
            by_statement: functions.iter().enumerate().map(|(index, function)| (function.statement, index)).collect(),
            functions,
        }
    }

    /// Orders the functions so that each comes after those that it mentions, cycles apart.
    fn schedule(&mut self, scope: ScopeId, mut graph: Graph) {
        let mut roots: Vec<_> =
            graph.first_use.iter().enumerate().filter_map(|(index, due)| Some(((*due)?, index))).collect();
        roots.sort_unstable();
        for function in &graph.functions {
            self.frames[function.frame].created = Position::MAX - 1;
        }
        let mut seen = vec![false; graph.functions.len()];
        for (due, root) in roots {
            let mut path = vec![];
            if !std::mem::replace(&mut seen[root], true) {
                path.push(root);
            }
            while let Some(&index) = path.last() {
                match graph.mentions[index].pop() {
                    Some(next) if !std::mem::replace(&mut seen[next], true) => path.push(next),
                    Some(_) => {}
                    None => {
                        path.pop();
                        self.place(scope, Hoisted { due, ..graph.functions[index].clone() });
                    }
                }
            }
        }
    }

    fn place(&mut self, id: ScopeId, function: Hoisted) {
        let scope = &self.scopes[id];
        let start = scope.statements.get(function.due).copied().unwrap_or(Position::MAX << 32);
        let created = start + 2 * scope.hoisted.len() as Position;
        self.frames[function.frame].created = created;
        if let Some(binding) = scope.get(function.name.clone())
            && self.bindings[binding].kind != Kind::Parameter
        {
            self.initialize(binding, created + 1);
        }
        self.scopes[id].hoisted.push(function);
    }
}
