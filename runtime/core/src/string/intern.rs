//! The hash of strings, and the weak table of interned ones.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use hashbrown::HashTable;
use ingot_abi::cells::Str;
use ingot_abi::{Gc, Header};
use ingot_heap::{Collection, Survivors};

use super::{JsString, Units};
use crate::table::{hash_counted, spread};
use crate::{Context, SlowPath};

/// Differs from run to run, so that input cannot be prepared to collide.
static SEED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

/// Never zero, and the same for equal contents in either width. The last unit is often that of a counter.
pub(super) fn hash_units(units: Units) -> u32 {
    let (mut hasher, end) = (SEED.build_hasher(), units.len().saturating_sub(1));
    let (units, last) = (units.slice(0..end), units.get(end).map_or(0, |last| u64::from(last) + 4));
    match units {
        Units::Latin1(bytes) => hasher.write(bytes),
        Units::Utf16(_) if units.fits_latin1() => {
            let mut bytes = super::take_buffer();
            bytes.resize(units.len(), 0);
            units.copy_to_latin1(&mut bytes);
            hasher.write(&bytes);
            super::recycle_buffer(&mut bytes);
        }
        // SAFETY: any `u16` is two bytes.
        Units::Utf16(units) => hasher.write(unsafe { units.align_to::<u8>().1 }),
    }
    hash_counted(hasher.finish() << 2 ^ last).max(1)
}

/// Every interned string but the static ones of at most one character. All are flat, and have their hash.
pub(crate) struct InternTable {
    strings: RefCell<HashTable<Gc<Str>>>,
    /// Those that a minor collection may move or free, with their hashes.
    young: RefCell<Vec<(Gc<Str>, u32)>>,
    /// Strings that have been looked up since the last collection, by their address, and what was found for them.
    recent: [Row; RECENT],
}

type Row = Cell<Option<(Gc<Str>, JsString)>>;

const RECENT: usize = 128;

impl Default for InternTable {
    fn default() -> Self {
        Self { strings: RefCell::default(), young: RefCell::default(), recent: [const { Cell::new(None) }; RECENT] }
    }
}

impl InternTable {
    pub fn seed(&self, constants: &[Gc<Str>]) {
        self.strings.borrow_mut().reserve(constants.len() + 400, |string| spread(string.hash()));
        constants.iter().for_each(|&string| self.insert(JsString(string)));
    }

    #[inline]
    fn find(&self, units: Units, hash: u32) -> Option<JsString> {
        let same = |&string: &Gc<Str>| string.hash() == hash && JsString(string).units() == units;
        self.strings.borrow().find(spread(hash), same).copied().map(JsString)
    }

    fn insert(&self, string: JsString) {
        let hash = string.hash();
        self.strings.borrow_mut().insert_unique(spread(hash), string.0, |string| spread(string.hash()));
        if !string.0.has(Header::OLD) {
            self.young.borrow_mut().push((string.0, hash));
        }
    }

    pub fn sweep(&self, survivors: &Survivors) {
        self.recent.iter().for_each(|row| row.set(None));
        let mut strings = self.strings.borrow_mut();
        let major = survivors.collection() == Collection::Major;
        if major {
            strings.retain(|string| survivors.cell(*string).map(|moved| *string = moved).is_some());
        }
        self.young.borrow_mut().retain_mut(|(string, hash)| {
            let moved = survivors.cell(*string);
            if !major && let Ok(mut entry) = strings.find_entry(spread(*hash), |entry| entry == string) {
                match moved {
                    Some(moved) => *entry.get_mut() = moved,
                    None => _ = entry.remove(),
                }
            }
            moved.filter(|moved| !moved.has(Header::OLD)).map(|moved| *string = moved).is_some()
        });
    }
}

impl JsString {
    /// The one interned string with these contents.
    #[inline]
    pub fn intern(self, cx: &mut Context) -> Self {
        if self.is_interned() { self } else { self.look_up(cx, true).expect("the string has been added") }
    }

    /// As `intern`, if there is such a string already.
    #[inline]
    pub(crate) fn interned(self, cx: &mut Context) -> Option<Self> {
        if self.is_interned() { Some(self) } else { self.look_up(cx, self.len() <= 1) }
    }

    #[inline(never)]
    fn look_up(self, cx: &mut Context, adds: bool) -> Option<Self> {
        if let Some(interned) = self.recently_interned(cx) {
            return Some(interned);
        }
        SlowPath::KeyLookup.count(cx);
        let (units, hash) = (self.units(), self.hash());
        let found =
            if adds { Self::find_or_add(cx, units, hash, Some(self)) } else { cx.interned.find(units, hash)? };
        self.note_interned(cx, found);
        Some(found)
    }

    /// What an earlier lookup of this very cell has found.
    #[inline(always)]
    pub(crate) fn recently_interned(self, cx: &Context) -> Option<Self> {
        self.recent_row(cx).get().filter(|&(known, _)| known == self.0).map(|(_, interned)| interned)
    }

    #[inline(always)]
    fn recent_row(self, cx: &Context) -> &Row {
        &cx.interned.recent[self.0.address() / size_of::<u64>() % RECENT]
    }

    /// Saves the next lookup of this string, whose contents are those of `interned`.
    #[inline(always)]
    pub(crate) fn note_interned(self, cx: &Context, interned: Self) {
        self.recent_row(cx).set(Some((self.0, interned)));
    }

    #[inline]
    pub fn intern_units(cx: &mut Context, units: Units) -> Self {
        Self::find_or_add(cx, units, hash_units(units), None)
    }

    fn find_or_add(cx: &mut Context, units: Units, hash: u32, existing: Option<Self>) -> Self {
        if units.len() <= 1 && units.fits_latin1() {
            return Self::from_units(cx, units);
        }
        if let Some(found) = cx.interned.find(units, hash) {
            return found;
        }
        let usable = |string: &Self| string.origin().0.0 == string.0 && !string.0.has(Header::STATIC);
        let string = existing.filter(usable).unwrap_or_else(|| Self::from_units(cx, units));
        string.0.set_hash(hash);
        // SAFETY: the table has no string with these contents.
        unsafe { string.0.set_flags(string.0.flags() | Header::INTERNED) };
        cx.interned.insert(string);
        string
    }
}
