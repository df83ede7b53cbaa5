//! Address space and the memory behind it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::ops::Range;

/// Address space that takes no memory and counts towards no data limit until it is [committed](commit).
pub fn reserve(size: usize) -> Option<usize> {
    map(size, libc::PROT_NONE)
}

/// Zeroed address space that takes memory only where it is touched.
pub fn reserve_usable(size: usize) -> Option<usize> {
    map(size, libc::PROT_READ | libc::PROT_WRITE)
}

fn map(size: usize, access: c_int) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping affects no existing memory.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), size, access, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as usize)
}

/// Makes reserved pages usable, unless the system refuses.
#[must_use]
pub fn commit(pages: Range<usize>) -> Option<()> {
    // SAFETY: granting access takes nothing away from anyone.
    (unsafe { libc::mprotect(pages.start as *mut _, pages.len(), libc::PROT_READ | libc::PROT_WRITE) } == 0)
        .then_some(())
}

/// Asks for huge pages, which save faults and TLB misses but take memory in larger steps.
pub fn prefer_huge(pages: Range<usize>) {
    // SAFETY: the advice does not change the contents.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_HUGEPAGE) };
}

/// Returns the memory of pages to the system at once. They stay usable, and read as zeroes.
///
/// # Safety
/// Nothing in them is in use.
pub unsafe fn release(pages: Range<usize>) {
    // SAFETY: the contents are not needed.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) };
}

/// The C library's allocator, with huge pages for large blocks. Those are mostly hash tables, whose every access would
/// otherwise miss the TLB.
pub struct Allocator;

// SAFETY: the memory is `System`'s, and the advice does not change it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        const HUGE_PAGE: usize = 2 << 20;
        // SAFETY: the caller keeps the same contract.
        let block = unsafe { System.alloc(layout) };
        if layout.size() >= 2 * HUGE_PAGE && !block.is_null() {
            prefer_huge(block.addr().next_multiple_of(HUGE_PAGE)..(block.addr() + layout.size()) & !(HUGE_PAGE - 1));
        }
        block
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Has `malloc` keep what one collection frees of buffers, which it would otherwise fault in again before the next.
pub fn keep_freed_blocks() {
    // SAFETY: these are only settings.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
    }
}
