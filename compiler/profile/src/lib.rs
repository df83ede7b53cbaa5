//! Profiles: what training runs saw, as the compiler and the recorder exchange it.
//!
//! A profile holds counts, kinds of value and places in the program, and no value or key. A function is known by a
//! fingerprint of its own code, so the entries of one that is edited no longer apply, and those of the others do.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

const FORMAT: &str = "ingot-profile";
const VERSION: u32 = 1;
/// A site that sees more kinds of object than this sees [`Kind::Other`] for the rest.
pub const MAX_OBJECTS: usize = 12;

/// Of 48 bits, which any reader of JSON keeps.
pub type Fingerprint = u64;

/// A kind of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Undefined,
    Null,
    Boolean,
    String,
    /// An integer of up to 20 bits.
    Small,
    NegativeSmall,
    /// An integer of up to 32 bits.
    Large,
    NegativeLarge,
    /// Any other number.
    Float,
    Other,
    IntegerArray,
    FloatArray,
    TaggedArray,
    Map,
    Set,
    /// With the position of its element type in `ScalarKind`.
    TypedArray(u8),
    Closure(Fingerprint),
    /// An object that `new` has made of this function.
    Instance(Fingerprint),
    /// An object that this site of this function has made.
    Literal(Fingerprint, u32),
}

/// What one function has done.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// How often each block was entered, if it was.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub blocks: BTreeMap<u32, u64>,
    /// What each site gave. The sites are `this` and the parameters, the results of ops, and the receivers of accesses.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sites: BTreeMap<u32, BTreeSet<Kind>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Those that never ran too, which tells them from those that are new.
    pub functions: BTreeMap<Fingerprint, Function>,
}

#[derive(Serialize, Deserialize)]
struct File<T> {
    format: String,
    version: u32,
    profile: T,
}

/// Why bytes are no profile.
#[derive(Debug)]
pub enum Error {
    Damaged(serde_json::Error),
    Foreign,
    Newer(u32),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(error) => write!(f, "it is damaged, or is no profile: {error}"),
            Self::Foreign => f.write_str("it is no profile"),
            Self::Newer(version) => write!(f, "it has format version {version}, and this ingot reads up to {VERSION}"),
        }
    }
}

impl std::error::Error for Error {}

impl Profile {
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let head: File<serde::de::IgnoredAny> = serde_json::from_slice(bytes).map_err(Error::Damaged)?;
        match head.version {
            _ if head.format != FORMAT => Err(Error::Foreign),
            VERSION => Ok(serde_json::from_slice::<File<Self>>(bytes).map_err(Error::Damaged)?.profile),
            version => Err(Error::Newer(version)),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let file = File { format: FORMAT.to_owned(), version: VERSION, profile: self };
        serde_json::to_vec(&file).expect("the keys are numbers")
    }

    pub fn merge(&mut self, other: Self) {
        for (fingerprint, Function { blocks, sites }) in other.functions {
            let function = self.functions.entry(fingerprint).or_default();
            for (block, count) in blocks {
                let total = function.blocks.entry(block).or_default();
                *total = total.saturating_add(count);
            }
            for (site, kinds) in sites {
                function.sites.entry(site).or_default().extend(kinds);
            }
        }
    }
}

/// What an instrumented program tells the recorder of itself. It then reports by the number of a probe.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub functions: Vec<PlannedFunction>,
    /// For each probe of a new closure, its function.
    pub closures: BTreeMap<u32, Fingerprint>,
    /// For each static shape, where its objects may come from.
    pub shapes: Vec<Vec<Kind>>,
}

/// A function has a probe for each block and then for each site, after those of the function before.
#[derive(Serialize, Deserialize)]
pub struct PlannedFunction {
    pub fingerprint: Fingerprint,
    pub blocks: u32,
    pub sites: u32,
}

impl Plan {
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("the keys are numbers")
    }

    pub fn from_text(text: &str) -> Result<Self, Error> {
        serde_json::from_str(text).map_err(Error::Damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every later release must read this as it is.
    const VERSION_1: &str = r#"{"format":"ingot-profile","version":1,"profile":{"functions":{"7":{"blocks":{"0":2},"sites":{"1":["undefined","null","boolean","string","small","negative-small","large","negative-large","float","other","integer-array","float-array","tagged-array","map","set",{"typed-array":1},{"closure":8},{"instance":8},{"literal":[8,3]}]}},"8":{}}}}"#;

    #[test]
    fn version_1_opens_whole() {
        let profile = Profile::parse(VERSION_1.as_bytes()).unwrap();
        assert_eq!(profile.functions[&7].sites[&1].len(), 19);
        assert_eq!(profile.to_bytes(), VERSION_1.as_bytes());
    }

    #[test]
    fn merging_adds_counts_and_keeps_kinds() {
        let once = Profile::parse(VERSION_1.as_bytes()).unwrap();
        let mut twice = once.clone();
        twice.merge(once.clone());
        assert_eq!((twice.functions[&7].blocks[&0], &twice.functions[&7].sites), (4, &once.functions[&7].sites));
    }

    #[test]
    fn every_truncation_and_a_later_version_are_refused() {
        assert!((0..VERSION_1.len()).all(|length| Profile::parse(&VERSION_1.as_bytes()[..length]).is_err()));
        let later = VERSION_1.replace("\"version\":1", "\"version\":2");
        assert!(matches!(Profile::parse(later.as_bytes()), Err(Error::Newer(2))));
    }
}
