//! The course of a TimSort, which compares the same pairs in the same order as Node's does.
//!
//! Nearly all comparisons happen in two loops: binary insertion, and merging one element at a time. A [`Sort`] does
//! everything else, and leaves those loops to its caller, so that optimised code can run them with the comparator inlined.

use super::Order;
use crate::prelude::*;

/// So many wins in a row make galloping worth a try.
const GALLOP: i64 = 7;
/// The lengths of waiting runs grow at least as Fibonacci numbers do.
const MAX_RUNS: usize = 48;

pub(super) const EARLIER: usize = 0;
pub(super) const LATER: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i64)]
pub(super) enum Task {
    None,
    /// Extend the sorted range between the cursors up to `target`.
    Insert,
    /// Move the element under the winning cursor to `target`, until a cursor reaches its stop or wins `patience`
    /// times in a row.
    Merge,
}

/// A sort of the first `length` items of an array, which has room for half as many again. The optimizer's prelude
/// reads the fields up to `patience` as the elements of an array of integers.
#[repr(C)]
pub(super) struct Sort {
    pub cursors: [i64; 2],
    pub target: i64,
    /// The run that has been moved aside stops at its last element, and the other one past its last.
    pub stops: [i64; 2],
    /// A merge goes up (1) or down (-1).
    pub step: i64,
    pub patience: i64,
    task: Task,
    pub length: usize,
    /// The length of the array, and how many of its elements are `undefined`.
    pub extent: (usize, usize),
    shortest_run: usize,
    /// Run `n` lies between boundaries `n` and `n + 1`.
    boundaries: [u32; MAX_RUNS + 1],
    runs: usize,
}

impl Sort {
    pub const VISIBLE_WORDS: usize = std::mem::offset_of!(Self, task) / size_of::<i64>();

    #[inline]
    pub fn new(length: usize, extent: (usize, usize)) -> Self {
        // The runs of random input come to just under a power of two.
        let shift = (usize::BITS - length.leading_zeros()).saturating_sub(6);
        Self {
            cursors: [0; 2],
            target: 0,
            stops: [0; 2],
            step: 1,
            patience: GALLOP,
            task: Task::None,
            length,
            extent,
            shortest_run: length.div_ceil(1 << shift),
            boundaries: [0; _],
            runs: 0,
        }
    }

    /// Goes on from the task that the caller has done to the next one.
    pub fn advance(&mut self, cx: &mut Context, items: JsArray, order: Order) -> JsResult<Task> {
        let mut task = Task::None;
        if self.task == Task::Merge && !self.is_merged() {
            self.gallop(cx, items, order)?;
        }
        if self.task == Task::Merge {
            task = self.finish_if_merged(items);
        }
        while task == Task::None {
            task = match self.due_merge() {
                Some(run) => self.begin_merge(cx, items, order, run)?,
                None if self.start_of(self.runs) < self.length => self.begin_run(cx, items, order)?,
                None => break,
            };
        }
        self.task = task;
        Ok(task)
    }

    fn start_of(&self, run: usize) -> usize {
        self.boundaries[run] as usize
    }

    /// The run that must be merged with the next before another is added.
    fn due_merge(&self) -> Option<usize> {
        let length = |run: usize| self.start_of(run + 1) - self.start_of(run);
        let is_too_long = |run: usize| run >= 2 && length(run - 2) <= length(run - 1) + length(run);
        let last = self.runs.checked_sub(2)?;
        let is_forced = is_too_long(last + 1) || is_too_long(last);
        if !is_forced && length(last) <= length(last + 1) {
            return Some(last);
        }
        (is_forced || self.start_of(self.runs) == self.length)
            .then(|| last - usize::from(last > 0 && length(last - 1) < length(last + 1)))
    }

    fn begin_run(&mut self, cx: &mut Context, items: JsArray, order: Order) -> JsResult<Task> {
        let start = self.start_of(self.runs);
        let (mut end, mut descends) = (start + 1, None);
        while end < self.length {
            let precedes = order.precedes(cx, items.item(end), items.item(end - 1))?;
            if precedes != *descends.get_or_insert(precedes) {
                break;
            }
            end += 1;
        }
        if descends == Some(true) {
            items.reverse_range(start..end);
        }
        let wanted = end.max(self.length.min(start + self.shortest_run));
        self.runs += 1;
        self.boundaries[self.runs] = wanted as u32;
        (self.cursors, self.target) = ([start as i64, end as i64], wanted as i64);
        Ok(if end < wanted { Task::Insert } else { Task::None })
    }

    /// Leaves out the ends that are in place, and moves the shorter of the rest aside.
    fn begin_merge(&mut self, cx: &mut Context, items: JsArray, order: Order, run: usize) -> JsResult<Task> {
        let [mut start, middle, mut end] = [run, run + 1, run + 2].map(|run| self.start_of(run) as i64);
        self.boundaries.copy_within(run + 2..=self.runs, run + 1);
        self.runs -= 1;
        (self.cursors, self.step) = ([start, middle], 1);
        start += self.count_wins(cx, items, order, EARLIER, middle - start)?;
        if start == middle {
            return Ok(Task::None);
        }
        (self.cursors, self.step) = ([middle - 1, end - 1], -1);
        end -= self.count_wins(cx, items, order, LATER, end - middle)?;
        if end == middle {
            return Ok(Task::None);
        }
        let aside = self.length as i64;
        if middle - start <= end - middle {
            items.copy_within(start as usize..middle as usize, self.length);
            (self.cursors, self.stops) = ([aside, middle], [aside + middle - start - 1, end]);
            (self.target, self.step) = (start, 1);
        } else {
            items.copy_within(middle as usize..end as usize, self.length);
            (self.cursors, self.stops) = ([middle - 1, aside + end - middle - 1], [start - 1, aside]);
            self.target = end - 1;
        }
        self.take(items, 1 - self.side_aside(), 1);
        Ok(self.finish_if_merged(items))
    }

    fn side_aside(&self) -> usize {
        if self.step > 0 { EARLIER } else { LATER }
    }

    fn until_stop(&self, side: usize) -> i64 {
        (self.stops[side] - self.cursors[side]) * self.step
    }

    fn remaining(&self, side: usize) -> i64 {
        self.until_stop(side) + i64::from(side == self.side_aside())
    }

    fn is_merged(&self) -> bool {
        self.until_stop(EARLIER) <= 0 || self.until_stop(LATER) <= 0
    }

    fn finish_if_merged(&mut self, items: JsArray) -> Task {
        if !self.is_merged() {
            return Task::Merge;
        }
        for side in [1 - self.side_aside(), self.side_aside()] {
            self.take(items, side, self.remaining(side));
        }
        Task::None
    }

    #[inline(never)]
    fn take(&mut self, items: JsArray, side: usize, count: i64) {
        let back = if self.step > 0 { 0 } else { count - 1 };
        let from = (self.cursors[side] - back) as usize;
        items.copy_within(from..from + count as usize, (self.target - back) as usize);
        self.cursors[side] += count * self.step;
        self.target += count * self.step;
    }

    /// Merges in blocks for as long as they are long.
    fn gallop(&mut self, cx: &mut Context, items: JsArray, order: Order) -> JsResult<()> {
        self.patience += 1;
        let mut longest = GALLOP;
        while longest >= GALLOP {
            (self.patience, longest) = (1.max(self.patience - 1), 0);
            for side in [EARLIER, LATER] {
                let wins = self.count_wins(cx, items, order, side, self.remaining(side))?;
                longest = longest.max(wins);
                for (side, count) in [(side, wins), (1 - side, 1)] {
                    self.take(items, side, count);
                    if self.is_merged() {
                        return Ok(());
                    }
                }
            }
        }
        self.patience += 1;
        Ok(())
    }

    /// How many of the next `count` elements of one side go before the next of the other, in the merge's direction.
    #[inline(never)]
    fn count_wins(&self, cx: &mut Context, items: JsArray, order: Order, side: usize, count: i64) -> JsResult<i64> {
        let rival = items.item(self.cursors[1 - side] as usize);
        let (mut low, mut high, mut reach) = (0, count, Some(0));
        while low < high {
            reach = reach.filter(|&reach| reach < count);
            let half = (high - low) / 2;
            let probe = reach.unwrap_or(if self.step > 0 { low + half } else { high - 1 - half });
            let own = items.item((self.cursors[side] + probe * self.step) as usize);
            let (later, earlier) = if side == LATER { (own, rival) } else { (rival, own) };
            if order.precedes(cx, later, earlier)? == ((side == LATER) == (self.step > 0)) {
                (low, reach) = (probe + 1, reach.map(|reach| 2 * reach + 1));
            } else {
                (high, reach) = (probe, None);
            }
        }
        Ok(low)
    }
}
