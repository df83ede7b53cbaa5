//! Runs bytecode against a text.

use crate::bytecode::{Inst, Program, Register, UNSET};
use crate::captures::Captures;
use crate::text::{Unit, char_before, pair_around};
use crate::tree::Assertion;
use crate::workspace::{FAILED, OVERFLOWED, Workspace, match_again};

/// The end of the match that starts at `at`, or else [`FAILED`] or [`OVERFLOWED`].
///
/// # Safety
/// `program` is as the compiler made it, and there are as many `registers` as it counts.
#[inline(never)]
pub(crate) unsafe fn run<U: Unit>(
    program: &Program,
    text: &[U],
    mut at: usize,
    registers: &mut [u32],
    workspace: &mut Workspace,
) -> u32 {
    // Checking these indexes would take a third of the time.
    macro_rules! item {
        ($table:ident[$index:expr]) => {{
            let index = $index as usize;
            // SAFETY: the compiler makes no index outside its table.
            unsafe { program.$table.get_unchecked(index) }
        }};
    }
    macro_rules! register {
        ($register:expr) => {
            *{
                let index = $register as usize;
                // SAFETY: the program counts all of its registers.
                unsafe { registers.get_unchecked_mut(index) }
            }
        };
    }
    let (mut pc, mut height) = (0, 0);
    loop {
        macro_rules! advance {
            ($next:expr, $fail:expr) => {
                match $next {
                    Some(next) => at = next,
                    None => pc = $fail,
                }
            };
        }
        let inst = item!(code[pc]);
        pc += 1;
        match *inst {
            Inst::Unit { unit, fail } => {
                advance!(text.get(at).filter(|&&c| c.into() == unit.into()).map(|_| at + 1), fail);
            }
            Inst::Literal { start, length, fail } => {
                let is_there = |units: &&[U]| {
                    units.iter().zip(start..).all(|(&unit, index)| item!(literals[index]).admits(unit.into()))
                };
                advance!(text.get(at..at + length as usize).filter(is_there).map(|units| at + units.len()), fail);
            }
            Inst::Class { class, fail } => advance!(item!(classes[class]).step(text, at), fail),
            Inst::ClassBackward { class, fail } => {
                let class = item!(classes[class]);
                let previous = char_before(text, at, class.reads_pairs);
                advance!(previous.and_then(|(c, before)| class.contains(c).then_some(before)), fail);
            }
            Inst::Run { class, min, max, state, fail } => {
                let (end, count) = item!(classes[class]).skip(text, at, max as usize);
                if count < min as usize {
                    pc = fail;
                    continue;
                }
                register!(state) = at as u32 + min;
                register!(state + 1) = end as u32;
                at = end;
            }
            Inst::GiveBack { state, guard, reads_pairs, then } => {
                let guard = item!(guards[guard]);
                let is_viable =
                    |&end: &usize| guard.admits(text, end) && !(reads_pairs && pair_around(text, end).is_some());
                if let Some(end) = (register!(state) as usize..register!(state + 1) as usize).rfind(is_viable) {
                    register!(state + 1) = end as u32;
                    (at, pc) = (end, then);
                }
            }
            Inst::Guard { guard, fail } => advance!(item!(guards[guard]).admits(text, at).then_some(at), fail),
            Inst::Switch { table, targets } => pc = *item!(targets[targets + item!(switches[table]).choice(text, at)]),
            Inst::Assert { assertion, fail } => advance!(holds(assertion, text, at).then_some(at), fail),
            Inst::BackReference { reference, how, fail } => {
                let captured = Captures::from_bounds(registers).any_group(item!(references[reference]));
                advance!(match_again(text, captured.unwrap_or(0..0), at, how), fail);
            }
            Inst::Jump(target) => pc = target,
            Inst::Save(register) => register!(register) = at as u32,
            Inst::Restore(register) => at = register!(register) as usize,
            Inst::Clear { start, end } => {
                // Volatile stores stay a short loop, where plain ones would become a call of `memset`.
                // SAFETY: the pointer comes from a reference.
                let unset = |group: u32| unsafe { (&raw mut registers[2 * group as usize + 1]).write_volatile(UNSET) };
                (start..end).for_each(unset);
            }
            Inst::Choose { register, choice, then } => {
                register!(register) = choice;
                pc = then;
            }
            Inst::Resume { register, targets, .. } => pc = *item!(targets[targets + register!(register)]),
            Inst::Reset(count) => register!(count) = 0,
            Inst::Below { count, bound, then } => pc = if register!(count) < bound { then } else { pc },
            Inst::Iterate { repeat, then } => {
                let repeat = item!(loops[repeat]);
                if register!(repeat.count) == repeat.max || !item!(guards[repeat.guard]).admits(text, at) {
                    continue;
                }
                if !repeat.scratch.is_empty() {
                    let Some(stack) = workspace.reserve(height + repeat.frame_size()) else { return OVERFLOWED };
                    repeat.frame().for_each(|register: Register| {
                        let word = register!(register);
                        // SAFETY: the stack has room for the frame.
                        unsafe { stack.add(height).write_volatile(word) };
                        height += 1;
                    });
                }
                register!(repeat.count) += 1;
                register!(repeat.mark()) = at as u32;
                pc = then;
            }
            Inst::Retreat { repeat } => {
                let repeat = item!(loops[repeat]);
                register!(repeat.count) -= 1;
                at = register!(repeat.mark()) as usize;
                repeat.frame().rev().for_each(|register| {
                    height -= 1;
                    // SAFETY: the frame that `Iterate` pushed is on top.
                    let word = unsafe { workspace.stack.add(height).read_volatile() };
                    register!(register) = word;
                });
            }
            Inst::RequireProgress { repeat, fail } => {
                let repeat = item!(loops[repeat]);
                if register!(repeat.mark()) == at as u32 && register!(repeat.count) > repeat.min {
                    pc = fail;
                }
            }
            Inst::SaveHeight(register) => register!(register) = height as u32,
            Inst::RestoreHeight(register) => height = register!(register) as usize,
            Inst::Match => return at as u32,
            Inst::Fail => return FAILED,
        }
    }
}

#[inline(always)]
fn holds<U: Unit>(assertion: Assertion, text: &[U], at: usize) -> bool {
    let unit = |index: usize| text.get(index).map(|&unit| unit.into());
    let (before, after) = (unit(at.wrapping_sub(1)), unit(at));
    let ends_line = |unit| matches!(unit, None | Some(0x0A | 0x0D | 0x2028 | 0x2029));
    match assertion {
        Assertion::TextStart => before.is_none(),
        Assertion::TextEnd => after.is_none(),
        Assertion::LineStart => ends_line(before),
        Assertion::LineEnd => ends_line(after),
        Assertion::WordBoundary { negated, folded } => {
            let is_word = |unit| match unit {
                Some(0x30..=0x39 | 0x41..=0x5A | 0x5F | 0x61..=0x7A) => true,
                Some(0x17F | 0x212A) => folded,
                _ => false,
            };
            (is_word(before) != is_word(after)) != negated
        }
    }
}
