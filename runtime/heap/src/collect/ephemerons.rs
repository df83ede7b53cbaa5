//! The ephemerons of a major collection whose keys are not known to be alive.
//!
//! They are put off until all else is traced, when most keys are settled. The rest wait in a table
//! by key, and marking a key wakes them. So each is examined at most twice, however they are chained.

use foldhash::HashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Ephemerons {
    to_examine: Vec<usize>,
    /// By the address that the key had before the collection.
    waiting: HashMap<usize, SmallVec<[usize; 1]>>,
}

impl Ephemerons {
    pub fn defer(&mut self, ephemeron: usize) {
        self.to_examine.push(ephemeron);
    }

    pub fn next_to_examine(&mut self) -> Option<usize> {
        self.to_examine.pop()
    }

    pub fn wait_for(&mut self, key: usize, ephemeron: usize) {
        self.waiting.entry(key).or_default().push(ephemeron);
    }

    /// To be called with the original address of each cell when it is found alive.
    #[inline(always)]
    pub fn notice(&mut self, address: usize) {
        if !self.waiting.is_empty() {
            self.wake(address);
        }
    }

    #[cold]
    fn wake(&mut self, key: usize) {
        self.to_examine.extend(self.waiting.remove(&key).unwrap_or_default());
    }

    /// The ephemerons whose keys are dead, once tracing is over.
    pub fn take_keyless(&mut self) -> impl Iterator<Item = usize> {
        self.waiting.drain().flat_map(|(_, ephemerons)| ephemerons)
    }
}
