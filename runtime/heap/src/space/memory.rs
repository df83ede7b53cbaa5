//! Address space and pages, from the system.

use std::ops::Range;

use ingot_system::pages;
pub use ingot_system::pages::commit;

/// A multiple of the page size of every supported system.
pub const PAGE: usize = if cfg!(target_arch = "aarch64") { 64 << 10 } else { 4 << 10 };
pub const HUGE_PAGE: usize = 2 << 20;

const MIN_RESERVATION: usize = 32 << 20;

/// Address space that takes no memory and counts towards no data limit until it is [committed](commit).
pub struct Reservation {
    start: usize,
    size: usize,
}

impl Reservation {
    /// Reserves `wanted` bytes, or as much of that as leaves a share of a capped address space to others.
    pub fn up_to(wanted: usize) -> Self {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the call only writes `limit`.
        unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
        let mut size = wanted.min(limit.rlim_cur as usize / 2).max(MIN_RESERVATION);
        while size >= MIN_RESERVATION {
            size = size.next_multiple_of(HUGE_PAGE);
            if let Some(start) = pages::reserve(size) {
                return Self { start, size };
            }
            size /= 2;
        }
        abort(format_args!("out of memory: there is no address space for the heap"))
    }

    /// The part that is aligned to huge pages.
    pub fn range(&self) -> Range<usize> {
        self.start.next_multiple_of(HUGE_PAGE)..(self.start + self.size) & !(HUGE_PAGE - 1)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the mapping is this reservation's, and the heap in it is gone.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// Asks for huge pages, which save faults and TLB misses but take memory in steps of [`HUGE_PAGE`].
pub fn prefer_huge_pages(range: Range<usize>) {
    pages::prefer_huge(range.start.next_multiple_of(PAGE)..range.end);
}

/// Returns the memory of the whole pages within `range` to the system. They stay usable.
///
/// # Safety
/// Nothing in the range is in use.
pub unsafe fn release(range: Range<usize>) {
    let whole = range.start.next_multiple_of(PAGE)..range.end & !(PAGE - 1);
    if !whole.is_empty() {
        // SAFETY: they are within the range.
        unsafe { pages::release(whole) };
    }
}

/// Ends the process with one line, and with the status that a shell reports for Node when it runs out of memory.
pub fn abort(message: std::fmt::Arguments<'_>) -> ! {
    eprintln!("fatal error: {message}");
    // SAFETY: ending the process at once is always sound, and exit handlers must not see a half-collected heap.
    unsafe { libc::_exit(134) }
}
