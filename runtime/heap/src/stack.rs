//! Reading the machine stack and the registers.

use std::arch::asm;
use std::ops::Range;

use crate::cell::WORD;

/// Compiled code sets this bit in some pointers into strings.
const TAG_BIT: usize = 1 << 63;

/// The part of the stack that is in use, with the callee-saved registers spilled into it.
pub struct Words(Range<usize>);

impl Words {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Appends each word that points into `heap`, or just past it.
    pub fn candidates(&self, heap: Range<usize>, candidates: &mut Vec<usize>) {
        for address in self.0.clone().step_by(WORD) {
            // SAFETY: the stack is readable between its pointer and its base. The read is volatile
            // because the compiler knows of no object there.
            let word = unsafe { (address as *const usize).read_volatile() } & !TAG_BIT;
            if word.wrapping_sub(heap.start) <= heap.len() {
                candidates.push(word);
            }
        }
    }
}

/// Calls `scan` with the stack from this frame up to `base`. The frames of `scan` are not part of it.
#[inline(never)]
pub fn with_words(base: usize, scan: &mut dyn FnMut(&Words)) {
    let mut registers = [0; 20];
    let top = spill_registers(&mut registers);
    scan(&Words(top..base));
    std::hint::black_box(&registers);
}

/// Saves the callee-saved registers, and returns the stack pointer. Any that the caller has changed
/// already are saved in its frame.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn spill_registers(registers: &mut [usize; 20]) -> usize {
    let top;
    // SAFETY: the stores stay within `registers`.
    unsafe {
        asm!(
            "mov [rdi], rbx", "mov [rdi + 8], rbp", "mov [rdi + 16], r12",
            "mov [rdi + 24], r13", "mov [rdi + 32], r14", "mov [rdi + 40], r15",
            "mov rax, rsp",
            in("rdi") registers.as_mut_ptr(), out("rax") top, options(preserves_flags),
        );
    }
    top
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
fn spill_registers(registers: &mut [usize; 20]) -> usize {
    let top;
    // SAFETY: the stores stay within `registers`.
    unsafe {
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "stp x29, x30, [x0, 80]",
            "stp d8, d9, [x0, 96]", "stp d10, d11, [x0, 112]", "stp d12, d13, [x0, 128]", "stp d14, d15, [x0, 144]",
            "mov x1, sp",
            in("x0") registers.as_mut_ptr(), out("x1") top, options(preserves_flags),
        );
    }
    top
}
