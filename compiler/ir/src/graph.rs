//! Order, dominators and loops of a control-flow graph, for ops and SSA alike.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// The analysis of the blocks that the entry reaches.
pub struct Graph<B: EntityRef> {
    /// Reverse postorder: a block comes before its successors, but for edges that close a cycle.
    pub order: Vec<B>,
    pub predecessors: SecondaryMap<B, SmallVec<[B; 2]>>,
    /// The blocks that each block dominates immediately, in order.
    pub children: SecondaryMap<B, SmallVec<[B; 4]>>,
    /// The natural loops, each after the one that encloses it.
    pub loops: Vec<Loop<B>>,
    /// One more than the block's index in `order`; zero if it is unreachable.
    rank: SecondaryMap<B, u32>,
    dominator: SecondaryMap<B, Option<B>>,
    /// When a walk of the dominator tree enters and leaves the block.
    span: SecondaryMap<B, (u32, u32)>,
    innermost: SecondaryMap<B, Option<usize>>,
}

pub struct Loop<B> {
    pub header: B,
    pub parent: Option<usize>,
    /// In order, those of inner loops included.
    pub blocks: Vec<B>,
    pub is_innermost: bool,
}

/// [`Graph::order`], without the rest of the analysis.
pub fn order<B: EntityRef, I: IntoIterator<Item = B>>(entry: B, successors: impl Fn(B) -> I) -> Vec<B> {
    let (mut order, mut seen, mut stack) = (Vec::new(), EntitySet::new(), vec![(entry, false)]);
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if seen.insert(block) {
            stack.push((block, true));
            // The last successor is visited first, so that the first comes first in the order.
            stack.extend(successors(block).into_iter().filter(|&next| !seen.contains(next)).map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}

impl<B: EntityRef> Graph<B> {
    pub fn new<I: IntoIterator<Item = B>>(entry: B, successors: impl Fn(B) -> I) -> Self {
        let mut graph = Self {
            order: Vec::new(),
            predecessors: SecondaryMap::new(),
            children: SecondaryMap::new(),
            loops: Vec::new(),
            rank: SecondaryMap::new(),
            dominator: SecondaryMap::new(),
            span: SecondaryMap::new(),
            innermost: SecondaryMap::new(),
        };
        graph.find_order(entry, &successors);
        graph.find_dominators();
        graph.find_loops();
        graph
    }

    fn find_order<I: IntoIterator<Item = B>>(&mut self, entry: B, successors: &impl Fn(B) -> I) {
        self.order = order(entry, successors);
        for (index, &block) in self.order.iter().enumerate() {
            self.rank[block] = index as u32 + 1;
            for successor in successors(block) {
                self.predecessors[successor].push(block);
            }
        }
    }

    /// The iterative algorithm of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let entry = self.order[0];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                // Latest first: each step then climbs only as far as the previous one did not.
                let visited = self.predecessors[block].iter().rev().copied();
                let visited = visited.filter(|&from| from == entry || self.dominator[from].is_some());
                let found = visited.reduce(|a, b| self.intersect(a, b));
                changed |= std::mem::replace(&mut self.dominator[block], found) != found;
            }
        }
        let mut size = SecondaryMap::<B, u32>::with_default(1);
        for &block in self.order.iter().rev() {
            if let Some(parent) = self.dominator[block] {
                size[parent] += size[block];
            }
        }
        let mut next = SecondaryMap::<B, u32>::new();
        for &block in &self.order {
            let start = self.dominator[block].map_or(0, |parent| {
                self.children[parent].push(block);
                next[parent] += size[block];
                next[parent] - size[block]
            });
            self.span[block] = (start, start + size[block]);
            next[block] = start + 1;
        }
    }

    fn find_loops(&mut self) {
        for &header in &self.order {
            let latches = self.predecessors[header].iter().copied().filter(|&from| self.dominates(header, from));
            let mut stack: Vec<B> = latches.collect();
            if stack.is_empty() {
                continue;
            }
            let (index, parent) = (self.loops.len(), self.innermost[header]);
            let mut blocks = vec![header];
            self.innermost[header] = Some(index);
            while let Some(block) = stack.pop() {
                if self.innermost[block].replace(index) != Some(index) {
                    blocks.push(block);
                    stack.extend(self.predecessors[block].iter().copied());
                }
            }
            blocks.sort_unstable_by_key(|&block| self.rank[block]);
            if let Some(parent) = parent {
                self.loops[parent].is_innermost = false;
            }
            self.loops.push(Loop { header, parent, blocks, is_innermost: true });
        }
    }

    pub fn is_reachable(&self, block: B) -> bool {
        self.rank[block] != 0
    }

    /// The block's index in `order`.
    pub fn rank(&self, block: B) -> usize {
        self.rank[block] as usize - 1
    }

    pub fn dominator(&self, block: B) -> Option<B> {
        self.dominator[block]
    }

    /// Whether every path to `block` passes `ancestor`, which it may be.
    pub fn dominates(&self, ancestor: B, block: B) -> bool {
        let (start, end) = self.span[ancestor];
        (start..end).contains(&self.span[block].0)
    }

    /// Only `a` climbs, so folding this over many blocks takes linear time.
    pub fn common_dominator(&self, mut a: B, b: B) -> B {
        while !self.dominates(a, b) {
            a = self.dominator[a].expect("the entry dominates every reachable block");
        }
        a
    }

    /// The same, while the dominators are still being found.
    fn intersect(&self, mut a: B, mut b: B) -> B {
        while a != b {
            let later = if self.rank[a] > self.rank[b] { &mut a } else { &mut b };
            *later = self.dominator[*later].expect("only the entry has no dominator, and it comes first");
        }
        a
    }

    /// The index of the innermost loop that `block` is in.
    pub fn loop_of(&self, block: B) -> Option<usize> {
        self.innermost[block]
    }

    /// The indexes of the loops that `block` is in, from the inside out.
    pub fn loops_of(&self, block: B) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent)
    }

    pub fn is_in_loop(&self, block: B, index: usize) -> bool {
        self.loops_of(block).any(|enclosing| enclosing == index)
    }

    /// The index of the loop whose header is `block`.
    pub fn loop_at(&self, block: B) -> Option<usize> {
        self.innermost[block].filter(|&index| self.loops[index].header == block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::BlockId;

    fn graph(edges: &[&[u32]]) -> Graph<BlockId> {
        Graph::new(BlockId::new(0), |block| edges[block.index()].iter().map(|&to| BlockId::from_u32(to)))
    }

    #[test]
    fn finds_nested_loops_and_their_dominators() {
        let graph = graph(&[&[1], &[2, 5], &[3, 4], &[2], &[1], &[], &[1]]);
        let block = BlockId::from_u32;
        assert_eq!(graph.loops.iter().map(|found| found.blocks.len()).collect::<Vec<_>>(), [4, 2]);
        assert_eq!(graph.loops_of(block(3)).collect::<Vec<_>>(), [1, 0]);
        assert!(graph.dominates(block(1), block(4)) && !graph.dominates(block(3), block(4)));
        assert!(!graph.is_reachable(block(6)));
    }

    #[test]
    fn a_cycle_with_two_entries_is_no_loop() {
        let graph = graph(&[&[1, 2], &[2], &[1]]);
        assert!(graph.loops.is_empty());
        assert_eq!(graph.dominator(BlockId::from_u32(2)), Some(BlockId::from_u32(0)));
    }
}
