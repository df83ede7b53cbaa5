//! The settings in `INGOT_GC`.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ingot_system::limits;

const VARIABLE: &str = "INGOT_GC";

const NURSERY_SIZES: RangeInclusive<usize> = 4 << 10..=128 << 20;
/// A forwarding header has room for addresses within 32 GiB, and twice the limit is reserved.
const LIMITS: RangeInclusive<usize> = 1 << 20..=15 << 30;

/// How a heap behaves. The default is what programs get without `INGOT_GC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Print a line for each collection on stderr.
    pub diag: bool,
    /// Collect after this many allocations.
    pub zeal: Option<NonZeroU64>,
    /// Poison the memory that a collection frees, put off its reuse, and move all that can move.
    pub protect: bool,
    /// Verify the heap at each collection.
    pub verify: bool,
    /// A fixed size for the nursery.
    pub nursery: Option<usize>,
    /// The most bytes that live cells may take.
    pub limit: usize,
    /// Whether the limit may still be lowered to suit the control groups.
    pub fits_cgroup: bool,
}

impl Default for Options {
    fn default() -> Self {
        // A program that leaks stops before it drives other programs out.
        let limit =
            limits::physical_memory().map_or(usize::MAX, |total| total / 2).clamp(*LIMITS.start(), *LIMITS.end());
        Self { diag: false, zeal: None, protect: false, verify: false, nursery: None, limit, fits_cgroup: true }
    }
}

impl Options {
    /// Reads `INGOT_GC`.
    pub fn from_env() -> Result<Self, OptionsError> {
        std::env::var_os(VARIABLE).map_or(Ok(Self::default()), |text| text.to_string_lossy().parse())
    }

    fn apply(&mut self, setting: &str) -> Result<(), &'static str> {
        match setting.split_once('=').map_or((setting, None), |(name, value)| (name, Some(value))) {
            ("diag", None) => self.diag = true,
            ("protect", None) => self.protect = true,
            ("verify", None) => self.verify = true,
            ("zeal", count) => {
                let count = count.and_then(|count| count.parse().ok());
                self.zeal = Some(count.ok_or("expected a positive number of allocations, as in zeal=100")?);
            }
            ("nursery", size) => {
                let size = parse_size(size, NURSERY_SIZES);
                self.nursery = Some(size.ok_or("expected a size from 4K to 128M, as in nursery=256K")?);
            }
            ("limit", size) => {
                self.limit = parse_size(size, LIMITS).ok_or("expected a size from 1M to 15G, as in limit=512M")?;
                self.fits_cgroup = false;
            }
            _ => return Err("expected diag, zeal=N, protect, verify, nursery=SIZE or limit=SIZE"),
        }
        Ok(())
    }
}

impl FromStr for Options {
    type Err = OptionsError;

    fn from_str(text: &str) -> Result<Self, OptionsError> {
        let mut options = Self::default();
        for setting in text.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            options.apply(setting).map_err(|advice| OptionsError { setting: setting.to_owned(), advice })?;
        }
        Ok(options)
    }
}

fn parse_size(text: Option<&str>, allowed: RangeInclusive<usize>) -> Option<usize> {
    let text = text?;
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit {
        "" => 0,
        "k" | "K" => 10,
        "m" | "M" => 20,
        "g" | "G" => 30,
        _ => return None,
    };
    digits.parse::<usize>().ok()?.checked_mul(1 << shift).filter(|size| allowed.contains(size))
}

/// A setting that cannot be understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionsError {
    setting: String,
    advice: &'static str,
}

impl fmt::Display for OptionsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid setting '{}' in {VARIABLE}: {}", self.setting, self.advice)
    }
}

impl std::error::Error for OptionsError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_setting() {
        let options: Options = "diag, zeal=7,protect,verify,nursery=64K,limit=2g,".parse().unwrap();
        let (zeal, nursery) = (NonZeroU64::new(7), Some(64 << 10));
        let (limit, fits_cgroup) = (2 << 30, false);
        assert_eq!(options, Options { diag: true, zeal, protect: true, verify: true, nursery, limit, fits_cgroup });
        assert_eq!("".parse(), Ok(Options::default()));
    }

    #[test]
    fn names_the_setting_that_is_wrong() {
        for setting in ["zeal", "zeal=0", "zeal=x", "nursery=1", "nursery=1T", "limit=99999999999G", "diag=1", "fast"] {
            let message = format!("verify,{setting}").parse::<Options>().unwrap_err().to_string();
            assert!(message.starts_with(&format!("invalid setting '{setting}' in INGOT_GC: expected")), "{message}");
        }
    }
}
