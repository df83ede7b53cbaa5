//! Half-precision numbers, as their bits.

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7C00;
const NAN: u16 = 0x7E00;
const FRACTION_BITS: i32 = 10;
const MIN_EXPONENT: i32 = -14;
/// Halfway between the largest half-precision number and the next power of two.
const OVERFLOW: f64 = 65520.0;

/// Rounds once, to nearest and ties to even. Going through single precision would round twice.
pub fn to_half(number: f64) -> u16 {
    let (sign, magnitude) = (if number.is_sign_negative() { SIGN } else { 0 }, number.abs());
    if number.is_nan() {
        return NAN;
    }
    if magnitude >= OVERFLOW {
        return sign | INFINITY;
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(MIN_EXPONENT);
    // The leading bit of the significand, and any carry from rounding, add to the exponent.
    let significand = (magnitude * 2f64.powi(FRACTION_BITS - exponent)).round_ties_even() as u16;
    sign | ((((exponent - MIN_EXPONENT) as u16) << FRACTION_BITS) + significand)
}

pub fn from_half(bits: u16) -> f64 {
    let magnitude = match bits & !SIGN {
        INFINITY => f64::INFINITY,
        bits if bits > INFINITY => f64::NAN,
        bits => {
            let steps = (bits >> FRACTION_BITS).saturating_sub(1);
            let significand = bits - (steps << FRACTION_BITS);
            f64::from(significand) * 2f64.powi(i32::from(steps) + MIN_EXPONENT - FRACTION_BITS)
        }
    };
    if bits & SIGN == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_round_trips_and_every_midpoint_goes_to_even() {
        for bits in 0..INFINITY {
            assert_eq!((to_half(from_half(bits)), to_half(-from_half(bits))), (bits, bits | SIGN));
            let middle = ((from_half(bits) + from_half(bits + 1)) / 2.0).min(OVERFLOW);
            assert_eq!(
                [middle.next_down(), middle, middle.next_up()].map(to_half),
                [bits, bits + (bits & 1), bits + 1]
            );
        }
    }
}
