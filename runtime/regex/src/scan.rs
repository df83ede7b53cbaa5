//! Looks for code units of given sets, sixteen positions at a time.
//!
//! Two byte shuffles test sixteen bytes against any set of bytes: the low half of each byte picks a row of a table,
//! and the high half a bit of that row. A unit above Latin-1 is looked up as 0xFF, so a block may find too much.

use crate::analysis::Lookahead;
use crate::text::Unit;

const BLOCK: usize = 16;
/// The positions that are searched by blocks before each call of `memchr`, which is faster but slow to start.
const BEFORE_MEMCHR: usize = 64;
const MAX_PROBES: usize = 3;
/// A further probe costs more than it saves once this share of positions is left, or if it lets that many through.
const RARE_ENOUGH: f32 = 0.002;
const TOO_COMMON: f32 = 0.7;

/// A test of the unit at some offset from a position.
#[derive(Debug)]
pub(crate) struct Probe {
    set: Lookahead,
    offset: usize,
    /// By width, then for the bytes below and from 0x80.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    rows: [[[u8; BLOCK]; 2]; 2],
}

impl Probe {
    pub fn new(set: Lookahead, offset: usize) -> Self {
        let mut narrow = [[0; BLOCK]; 2];
        for c in set.latin1.members() {
            narrow[usize::from(c >> 7)][usize::from(c & 15)] |= 1 << (c >> 4 & 7);
        }
        let mut wide = narrow;
        wide[1][15] |= u8::from(set.wide) << 7;
        Self { set, offset, rows: [narrow, wide] }
    }

    /// A position from `from` on that is not past the first where the probe passes. The text has a unit at `from`.
    #[inline(always)]
    pub fn find<U: Unit>(&self, text: &[U], from: usize) -> usize {
        blocks::find(std::slice::from_ref(self), text, from, text.len())
    }
}

/// A guess at the share of a text's units that are in `set`.
fn frequency(set: &Lookahead) -> f32 {
    let share = |c: u8| match c {
        b' ' => 0.12,
        b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 0.05,
        b'a'..=b'z' | b'\n' | b'.' | b',' | b'0' | b'1' => 0.015,
        b'2'..=b'9' | b'"' | b'/' | b'-' | b':' => 0.008,
        b'!'..=b'~' | b'\t' => 0.002,
        _ => 0.0001,
    };
    set.latin1.members().map(share).sum::<f32>().min(1.0)
}

/// Finds where a sequence of sets of units may occur, by probing for the rarest.
#[derive(Debug)]
pub(crate) struct Finder {
    /// The rarest first.
    probes: Vec<Probe>,
    /// The Latin-1 members of the first probe's set, if `memchr` can look for them. They may repeat.
    bytes: Option<[u8; 3]>,
    length: usize,
    /// A guess at the share of positions that it finds.
    pub frequency: f32,
}

impl Finder {
    pub fn new(units: &[Lookahead]) -> Self {
        let mut ranked: Vec<_> = units.iter().map(frequency).zip(0..).collect();
        let (mut probes, mut frequency) = (Vec::new(), 1.0);
        while probes.len() < MAX_PROBES
            && (frequency > RARE_ENOUGH || probes.len() < 2)
            && let Some(rarest) = (0..ranked.len()).min_by(|&a, &b| ranked[a].0.total_cmp(&ranked[b].0))
            && (ranked[rarest].0 < TOO_COMMON || probes.is_empty())
        {
            let (share, offset) = ranked.remove(rarest);
            probes.push(Probe::new(units[offset], offset));
            frequency *= share;
        }
        let bytes = probes.first().map(|probe| probe.set.latin1).filter(|set| set.count() <= 3).and_then(|set| {
            let first = set.members().next()?;
            Some([0, 1, 2].map(|index| set.members().nth(index).unwrap_or(first)))
        });
        Self { probes, bytes, length: units.len(), frequency }
    }

    /// The first position from `at` on where the sequence fits in the text and all probes pass.
    #[inline(always)]
    pub fn find<U: Unit>(&self, text: &[U], mut at: usize) -> Option<usize> {
        let end = (text.len() + 1).checked_sub(self.length)?;
        let memchr = U::as_bytes(text).zip(self.bytes);
        while at < end {
            let stop = if end - at > 2 * BEFORE_MEMCHR && memchr.is_some() { at + BEFORE_MEMCHR } else { end };
            at = blocks::find(&self.probes, text, at, stop);
            if at == end || (at < stop && !U::IS_WIDE) {
                break;
            }
            if let Some((bytes, [a, b, c])) = memchr {
                let rest = &bytes[self.probes[0].offset..][at..end];
                at += if a == b { memchr::memchr(a, rest) } else { memchr::memchr3(a, b, c, rest) }?;
            }
            if all_pass(&self.probes, text, at) {
                break;
            }
            at += 1;
        }
        (at < end).then_some(at)
    }
}

fn all_pass<U: Unit>(probes: &[Probe], text: &[U], at: usize) -> bool {
    probes.iter().all(|probe| probe.set.admits_unit(text[at + probe.offset].into()))
}

/// The first position in `at..end` where all `probes` pass, or else `end`.
fn find_by_units<U: Unit>(probes: &[Probe], text: &[U], at: usize, end: usize) -> usize {
    (at..end).find(|&at| all_pass(probes, text, at)).unwrap_or(end)
}

#[cfg(target_arch = "x86_64")]
mod blocks {
    use std::arch::x86_64::*;

    use super::{BLOCK, Probe, Unit, find_by_units};

    const PAGE: usize = 4096;

    #[repr(C, packed)]
    struct Unaligned(__m128i);

    /// As [`find_by_units`], but it may stop early in wide text.
    #[inline(always)]
    pub fn find<U: Unit>(probes: &[Probe], text: &[U], at: usize, end: usize) -> usize {
        // SAFETY: every supported processor has x86-64-v2.
        unsafe {
            match probes {
                [] => at,
                [_] => find_with::<U, 1>(probes, text, at, end),
                [_, _] => find_with::<U, 2>(probes, text, at, end),
                _ => find_with::<U, 3>(probes, text, at, end),
            }
        }
    }

    #[target_feature(enable = "sse4.1")]
    fn find_with<U: Unit, const N: usize>(probes: &[Probe], text: &[U], mut at: usize, end: usize) -> usize {
        let probes = probes.first_chunk::<N>().expect("the caller has counted them");
        let reach = probes.iter().fold(0, |reach, probe| reach.max(probe.offset));
        assert!(at < end && end + reach <= text.len());
        // The last block may go past the text, but not past the page where that ends.
        let room = (PAGE - 1 - (text.as_ptr_range().end.addr() - 1) % PAGE) / size_of::<U>();
        while at < end {
            if at + reach + BLOCK > text.len() + room {
                return find_by_units(probes, text, at, end);
            }
            let mut failing = _mm_setzero_si128();
            for probe in probes {
                // SAFETY: a row is a block. The volatile reads are of the pages of the text, so they cannot fault.
                let ([low, high], bytes) = unsafe {
                    let units = text.as_ptr().add(at + probe.offset).cast::<Unaligned>();
                    let half = |index| units.wrapping_add(index).read_volatile().0;
                    let narrowed = |index| _mm_min_epu16(half(index), _mm_set1_epi16(0xFF));
                    let bytes = if U::IS_WIDE { _mm_packus_epi16(narrowed(0), narrowed(1)) } else { half(0) };
                    (std::mem::transmute::<[[u8; BLOCK]; 2], [__m128i; 2]>(probe.rows[U::WIDTH as usize]), bytes)
                };
                // A shuffle gives zero for an index whose top bit is set.
                let flipped = _mm_xor_si128(bytes, _mm_set1_epi8(i8::MIN));
                let rows = _mm_or_si128(_mm_shuffle_epi8(low, bytes), _mm_shuffle_epi8(high, flipped));
                let columns = _mm_and_si128(_mm_srli_epi16::<4>(bytes), _mm_set1_epi8(7));
                let bits = _mm_shuffle_epi8(_mm_set1_epi64x(0x8040_2010_0804_0201_u64 as i64), columns);
                failing = _mm_or_si128(failing, _mm_cmpeq_epi8(_mm_and_si128(rows, bits), _mm_setzero_si128()));
            }
            match _mm_movemask_epi8(failing) ^ 0xFFFF {
                0 => at += BLOCK,
                passing => return end.min(at + passing.trailing_zeros() as usize),
            }
        }
        end
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod blocks {
    pub(super) use super::find_by_units as find;
}
