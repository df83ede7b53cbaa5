//! Converts between time values and the fields of the proleptic Gregorian calendar.

pub const MS_PER_MINUTE: i64 = 60_000;
pub const MS_PER_DAY: i64 = 86_400_000;
pub const DAYS_PER_400_YEARS: i64 = 146_097;
pub const MAX_TIME: f64 = 8.64e15;
/// From 0000-03-01 to the epoch. Counting years from March puts the leap day last.
const DAYS_BEFORE_EPOCH: i64 = 719_468;
/// Far outside the range of time values, and small enough for exact arithmetic.
const MAX_YEAR: f64 = 1e12;

pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;

/// From year to millisecond, in the order of the arguments of `new Date`. January is month 0.
pub type Fields<T> = [T; 7];

#[inline(always)]
pub fn split(time: i64) -> Fields<i32> {
    // Shifted by whole cycles of the calendar, every time is positive, and unsigned divisions are quicker.
    const CYCLES: i64 = 700;
    let time = (time + (CYCLES * DAYS_PER_400_YEARS + DAYS_BEFORE_EPOCH) * MS_PER_DAY).cast_unsigned();
    let (quarters, ms) = (4 * (time / MS_PER_DAY as u64) as u32 + 3, (time % MS_PER_DAY as u64) as u32);
    let (century, quarter_days) = (quarters / DAYS_PER_400_YEARS as u32, (quarters % DAYS_PER_400_YEARS as u32) | 3);
    let (year, day_of_year) =
        ((100 * century + quarter_days / 1461).wrapping_sub(400 * CYCLES as u32), quarter_days % 1461 / 4);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - days_since_march(months_since_march) + 1;
    let month = months_since_march + 2;
    [year.wrapping_add(month / 12), month % 12, day, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000]
        .map(|n| n as i32)
}

fn days_since_march(months: u32) -> u32 {
    (153 * months + 2) / 5
}

/// Sunday is 0.
pub fn weekday(time: i64) -> i32 {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7) as i32
}

/// `trunc` without the call to the C library, and without the sign of zero.
#[inline(always)]
fn whole(x: f64) -> f64 {
    // SAFETY: the number is finite, and in range.
    if x.abs() <= MAX_TIME { unsafe { x.to_int_unchecked::<i64>() as f64 } } else { x }
}

/// ECMA-262 `sec-makedate` of `sec-makeday` and `sec-maketime`. Fields may overflow into their neighbours.
#[inline(always)]
pub fn join(fields: Fields<f64>) -> f64 {
    let [year, month, day, hour, minute, second, ms] = std::array::from_fn(|index| whole(fields[index]));
    if !(year.abs() < MAX_YEAR && month.abs() < MAX_YEAR) {
        return f64::NAN;
    }
    let months = year as i64 * 12 + month as i64 - 2;
    let year = months.div_euclid(12);
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let first_of_month =
        year * 365 + leap_days + i64::from(days_since_march(months.rem_euclid(12) as u32)) - DAYS_BEFORE_EPOCH;
    let time_of_day = hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + ms;
    (first_of_month as f64 + day - 1.0) * MS_PER_DAY as f64 + time_of_day
}

/// ECMA-262 `sec-timeclip`
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { whole(time) } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_undoes_splitting() {
        assert_eq!(split(951_782_400_001), [2000, 1, 29, 0, 0, 0, 1]);
        for time in (-8_640_000_000_000_000..8_640_000_000_000_000).step_by(999_999_999_989) {
            assert_eq!(join(split(time).map(f64::from)), time as f64);
        }
    }
}
