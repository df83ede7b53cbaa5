//! The collector's counters.

/// What the heap has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub minor_collections: u64,
    pub major_collections: u64,
    pub bytes_allocated: u64,
    /// Moved by collections, to any space.
    pub bytes_copied: u64,
    /// Turned from young to old, by a move or in place.
    pub bytes_promoted: u64,
    /// Kept in place because the machine stack pointed at them, summed over collections.
    pub bytes_pinned: u64,
    /// In old cells, dead ones included until a major collection finds them.
    pub bytes_old: u64,
    pub nursery_size: u64,
    pub pause_microseconds: u64,
}

impl Stats {
    /// Each counter under its name in `INGOT_STATS`.
    pub fn fields(&self) -> [(&'static str, u64); 9] {
        [
            ("minor_collections", self.minor_collections),
            ("major_collections", self.major_collections),
            ("bytes_allocated", self.bytes_allocated),
            ("bytes_copied", self.bytes_copied),
            ("bytes_promoted", self.bytes_promoted),
            ("bytes_pinned", self.bytes_pinned),
            ("bytes_old", self.bytes_old),
            ("nursery_size", self.nursery_size),
            ("pause_microseconds", self.pause_microseconds),
        ]
    }
}
