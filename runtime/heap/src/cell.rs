//! A cell's header as the collector reads it: one word with the collector's flags, or a forwarding address.

use std::ops::Range;

use ingot_abi::{Header, ShapeId};

pub const WORD: usize = size_of::<u64>();

/// The shape of a one-word cell that takes the place of trimmed items.
pub const FILLER: ShapeId = ShapeId::NONE;

/// What freed memory holds under `protect` and `verify`. It passes for a pointer but faults as one, and is no shape.
pub const POISON: u64 = 0x0001_DEAD_DEAD_DEA8;

const fn flag(flags: u8) -> u64 {
    Header::word(ShapeId::NONE, flags)
}

pub const OLD: u64 = flag(Header::OLD);
pub const BARRIER: u64 = flag(Header::BARRIER);
/// No cell in the heap is static, so that flag is free to say that the cell has moved.
pub const FORWARDED: u64 = flag(Header::STATIC);

/// Collections take turns at these two flags, to stamp the cells outside blocks that they keep. The
/// current stamp means "already kept", the other one "survived before", and nothing has to clear them.
pub const STAMPS: [u64; 2] = [flag(1 << 5), flag(1 << 6)];
pub const ANY_STAMP: u64 = STAMPS[0] | STAMPS[1];

const _: () = assert!(ANY_STAMP & !flag(Header::COLLECTOR_FLAGS) == 0 && Header::SHAPE_OFFSET == 0);

#[inline(always)]
pub fn shape_of(header: u64) -> ShapeId {
    ShapeId(header as u32)
}

/// The header of a cell that has moved to `address`, in a heap that starts at `base`.
#[inline(always)]
pub fn forwarding(base: usize, address: usize) -> u64 {
    FORWARDED | ((address - base) / WORD) as u64
}

#[inline(always)]
pub fn forwarded_address(base: usize, header: u64) -> usize {
    base + header as u32 as usize * WORD
}

/// Whether the cell has been made since the last collection.
#[inline(always)]
pub fn is_new(cell: &Header) -> bool {
    flag(cell.flags()) & (OLD | ANY_STAMP) == 0
}

/// Asks for the memory at `address`, which may be anything.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// # Safety
/// `address` is that of a readable word.
#[inline(always)]
pub unsafe fn load(address: usize) -> u64 {
    // SAFETY: the caller vouches for the word.
    unsafe { *(address as *const u64) }
}

/// # Safety
/// `address` is that of a word that the collector may write.
#[inline(always)]
pub unsafe fn store(address: usize, word: u64) {
    // SAFETY: the caller vouches for the word.
    unsafe { *(address as *mut u64) = word }
}

/// # Safety
/// A cell is at `address`, for as long as the result is used.
#[inline(always)]
pub unsafe fn header<'a>(address: usize) -> &'a Header {
    // SAFETY: a cell starts with a header.
    unsafe { &*(address as *const Header) }
}

/// # Safety
/// The range is memory of the heap that no cell uses.
pub unsafe fn fill(range: Range<usize>) {
    // SAFETY: the caller vouches for the range.
    unsafe { fill_with(range, Header::word(FILLER, 0)) }
}

/// # Safety
/// The range is memory of the heap that no cell uses.
pub unsafe fn poison(range: Range<usize>) {
    // SAFETY: the caller vouches for the range.
    unsafe { fill_with(range, POISON) }
}

unsafe fn fill_with(range: Range<usize>, word: u64) {
    // SAFETY: the caller vouches for the range.
    unsafe { std::slice::from_raw_parts_mut(range.start as *mut u64, range.len() / WORD) }.fill(word);
}
