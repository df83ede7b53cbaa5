//! Adds doubles without rounding until the end, for `Math.sumPrecise`.

use crate::number::format::decompose;

const LIMB_BITS: usize = 32;
/// Doubles span 2098 bits, and the rest is room for carries.
const LIMBS: usize = 68;
const LOWEST_EXPONENT: i32 = -1074;

/// A fixed-point number wide enough for any sum. Carries wait in the upper bits of each limb.
pub struct ExactSum {
    limbs: [i128; LIMBS],
    /// The plain sum of the zeros, infinities and NaNs, which decides the cases that the limbs cannot.
    special: f64,
}

impl ExactSum {
    pub fn new() -> Self {
        Self { limbs: [0; LIMBS], special: -0.0 }
    }

    pub fn add(&mut self, x: f64) {
        if x == 0.0 || !x.is_finite() {
            self.special += x;
            return;
        }
        self.special += 0.0;
        let (significand, exponent) = decompose(x);
        let position = (exponent - LOWEST_EXPONENT) as usize;
        let shifted = (i128::from(significand) << (position % LIMB_BITS)) * x.signum() as i128;
        self.limbs[position / LIMB_BITS] += shifted & i128::from(u32::MAX);
        self.limbs[position / LIMB_BITS + 1] += shifted >> LIMB_BITS;
    }

    pub fn round(mut self) -> f64 {
        let is_negative = self.carry() < 0;
        if is_negative {
            self.limbs.iter_mut().for_each(|limb| *limb = -*limb);
            self.carry();
        }
        let top = self.limbs.iter().rposition(|&limb| limb != 0);
        let Some(top) = top.filter(|_| self.special.is_finite()) else { return self.special };

        // Three limbs hold more than a significand, and a sticky bit stands for all those below.
        let low = top.saturating_sub(2);
        let head = self.limbs[low..=top].iter().rfold(0, |head, limb| head << LIMB_BITS | limb);
        let sticky = self.limbs[..low].iter().any(|&limb| limb != 0);
        let exponent = (low * LIMB_BITS) as i32 + LOWEST_EXPONENT;
        let magnitude =
            (head | i128::from(sticky)) as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
        if is_negative { -magnitude } else { magnitude }
    }

    /// Leaves 32 bits in each limb but the last, which it returns.
    fn carry(&mut self) -> i128 {
        for index in 0..LIMBS - 1 {
            self.limbs[index + 1] += self.limbs[index] >> LIMB_BITS;
            self.limbs[index] &= i128::from(u32::MAX);
        }
        self.limbs[LIMBS - 1]
    }
}
