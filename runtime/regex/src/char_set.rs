//! Sets of characters, and the sets of strings that the `v` flag adds.

const LAST_CODE_POINT: u32 = 0x10FFFF;

/// A set of code points, as sorted inclusive ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CharSet {
    ranges: Vec<(u32, u32)>,
}

impl CharSet {
    /// The ranges may overlap and come in any order.
    pub fn new(ranges: &[(u32, u32)]) -> Self {
        let mut set = Self::default();
        ranges.iter().for_each(|&(first, last)| set.insert(first, last));
        set
    }

    pub fn all() -> Self {
        Self::new(&[(0, LAST_CODE_POINT)])
    }

    pub(crate) fn digits() -> Self {
        Self::new(&[(0x30, 0x39)])
    }

    pub fn word_characters() -> Self {
        Self::new(&[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    pub fn line_terminators() -> Self {
        Self::new(&[(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub(crate) fn white_space() -> Self {
        let mut set = Self::new(&[(0x09, 0x0D), (0x2000, 0x200A), (0x2028, 0x2029)]);
        [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].into_iter().for_each(|c| set.insert(c, c));
        set
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.ranges
    }

    pub fn contains(&self, c: u32) -> bool {
        self.overlaps(c, c)
    }

    /// Whether any member lies in `first..=last`.
    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        self.ranges.get(self.ranges.partition_point(|range| range.1 < first)).is_some_and(|range| range.0 <= last)
    }

    /// Whether any member is `first` or greater.
    pub fn reaches(&self, first: u32) -> bool {
        self.ranges.last().is_some_and(|range| range.1 >= first)
    }

    /// The member of a set that has exactly one.
    pub fn only(&self) -> Option<u32> {
        match self.ranges[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    pub fn insert(&mut self, first: u32, last: u32) {
        let start = self.ranges.partition_point(|range| range.1 + 1 < first);
        let end = self.ranges.partition_point(|range| range.0 <= last + 1);
        if start == end {
            self.ranges.insert(start, (first, last));
        } else {
            self.ranges[start] = (first.min(self.ranges[start].0), last.max(self.ranges[end - 1].1));
            self.ranges.drain(start + 1..end);
        }
    }

    pub fn add(&mut self, other: &Self) {
        other.ranges.iter().for_each(|&(first, last)| self.insert(first, last));
    }

    pub fn complement(&self) -> Self {
        let mut ranges = Vec::with_capacity(self.ranges.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.ranges {
            if first > next {
                ranges.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= LAST_CODE_POINT {
            ranges.push((next, LAST_CODE_POINT));
        }
        Self { ranges }
    }

    /// The members in `first..=last`.
    pub fn within(&self, first: u32, last: u32) -> Self {
        let ranges = self.ranges.iter().take_while(|range| range.0 <= last).filter(|range| range.1 >= first);
        Self { ranges: ranges.map(|range| (range.0.max(first), range.1.min(last))).collect() }
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut outside = self.complement();
        outside.add(other);
        outside.complement()
    }
}

impl FromIterator<std::ops::RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = std::ops::RangeInclusive<u32>>>(ranges: I) -> Self {
        let mut set = Self::default();
        ranges.into_iter().for_each(|range| set.insert(*range.start(), *range.end()));
        set
    }
}

/// The contents of a class: single characters, and strings of any other length.
#[derive(Clone, Debug, Default)]
pub struct ClassSet {
    pub(crate) chars: CharSet,
    /// Distinct and longest first, which is the order in which they are tried.
    pub(crate) strings: Vec<Vec<u32>>,
    /// The specification's `MayContainStrings`, which depends on the syntax and not on the contents.
    pub(crate) may_contain_strings: bool,
}

impl ClassSet {
    pub(crate) fn insert_string(&mut self, string: Vec<u32>) {
        if let [c] = string[..] {
            return self.chars.insert(c, c);
        }
        self.may_contain_strings = true;
        if let Err(index) = self.locate(&string) {
            self.strings.insert(index, string);
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.chars.add(&other.chars);
        other.strings.into_iter().for_each(|string| self.insert_string(string));
        self.may_contain_strings |= other.may_contain_strings;
    }

    pub(crate) fn intersect(&mut self, other: Self) {
        self.chars = self.chars.without(&other.chars.complement());
        self.strings.retain(|string| other.locate(string).is_ok());
        self.may_contain_strings &= other.may_contain_strings;
    }

    pub(crate) fn subtract(&mut self, other: Self) {
        self.chars = self.chars.without(&other.chars);
        self.strings.retain(|string| other.locate(string).is_err());
    }

    fn locate(&self, string: &[u32]) -> Result<usize, usize> {
        self.strings.binary_search_by(|known| string.len().cmp(&known.len()).then_with(|| known[..].cmp(string)))
    }
}

impl From<CharSet> for ClassSet {
    fn from(chars: CharSet) -> Self {
        Self { chars, ..Self::default() }
    }
}
