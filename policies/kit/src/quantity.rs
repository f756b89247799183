//! Kubernetes' resource quantities, with exact arithmetic.

use std::{cmp::Ordering, fmt, iter::Sum, ops, str::FromStr};

use crate::{Field, Shape};

const NANOS: i128 = 1_000_000_000;
const LIMIT: i128 = 10_i128.pow(29) * NANOS;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// What completes "must be …" for a text that is no quantity.
pub const DESCRIPTION: &str = "a quantity such as 2, 500m or 1Gi, below 1e29";

/// The family of suffixes that a quantity is written in.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Format {
    /// `500m`, `2`, `1k`
    #[default]
    Decimal,
    /// `1Gi`
    Binary,
    /// `1e3`
    Exponent,
}

/// An amount, exact to a billionth. Two are equal if their amounts are, however they are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    format: Format,
}

/// A text is not a quantity.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("must be {DESCRIPTION}")]
pub struct NotAQuantity;

impl Quantity {
    /// Nothing.
    pub const ZERO: Self = Self::from_nanos(0, Format::Decimal);

    /// So many billionths.
    pub const fn from_nanos(nanos: i128, format: Format) -> Self {
        Self { nanos, format }
    }

    /// So many thousandths.
    pub const fn from_milli(milli: i128, format: Format) -> Self {
        Self::from_nanos(milli.saturating_mul(NANOS / 1000), format)
    }

    /// So many whole units.
    pub const fn from_units(units: i128, format: Format) -> Self {
        Self::from_nanos(units.saturating_mul(NANOS), format)
    }

    /// The amount in whole units, rounded away from zero.
    pub fn units(self) -> i128 {
        self.rounded(NANOS)
    }

    /// The amount in thousandths, rounded away from zero.
    pub fn milli(self) -> i128 {
        self.rounded(NANOS / 1000)
    }

    /// How it is written.
    pub fn format(self) -> Format {
        self.format
    }

    /// Whether the amount is nothing.
    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// Whether the amount is below zero.
    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }

    fn rounded(self, unit: i128) -> i128 {
        self.nanos / unit + (self.nanos % unit).signum()
    }
}

impl Field<'_> {
    /// The quantity, if there is one. It may be written as a string or a number.
    pub fn quantity(self) -> Option<Quantity> {
        let written = if self.shape()? == Shape::Text { self.str() } else { self.raw()? };
        let quantity = written.trim().parse().ok();
        if quantity.is_none() {
            self.mistyped(DESCRIPTION);
        }
        quantity
    }
}

impl FromStr for Quantity {
    type Err = NotAQuantity;

    fn from_str(text: &str) -> Result<Self, NotAQuantity> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let position = |suffixes: &[&str]| {
            (0..).zip(suffixes).find_map(|(position, &known)| (known == suffix).then_some(position))
        };

        let (format, power_of_ten, factor) = if text.is_empty() {
            None
        } else if let Some(position) = position(&DECIMAL_SUFFIXES) {
            Some((Format::Decimal, 3 * position - 9, 1))
        } else if let Some(position) = position(&BINARY_SUFFIXES) {
            Some((Format::Binary, 0, 1 << (10 * position)))
        } else {
            suffix
                .strip_prefix(['e', 'E'])
                .and_then(|power| power.parse().ok())
                .map(|power: i32| (Format::Exponent, power, 1))
        }
        .ok_or(NotAQuantity)?;

        let nanos = scale(whole, fraction, i64::from(power_of_ten) + 9, factor);
        // Kubernetes caps binary quantities at the largest 64-bit integer.
        let cap = i128::from(i64::MAX) * NANOS;
        let nanos = if format == Format::Binary {
            nanos.map_or(cap, |nanos| nanos.min(cap))
        } else {
            nanos.filter(|&nanos| nanos < LIMIT).ok_or(NotAQuantity)?
        };
        Ok(Self { nanos: if text.starts_with('-') { -nanos } else { nanos }, format })
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// `whole.fraction × 10^power × factor`, rounded up, if that fits.
fn scale(whole: &str, fraction: &str, power: i64, factor: i128) -> Option<i128> {
    let digits = || whole.bytes().chain(fraction.bytes()).map(|digit| i128::from(digit - b'0'));
    let length = whole.len() + fraction.len();
    let shift = power - i64::try_from(fraction.len()).ok()?;
    let below_point = usize::try_from(-shift).unwrap_or(0);

    // Long multiplication from the right keeps any number of fractional digits exact.
    // The factor has under 20 digits, so that many leading zeros absorb any carry.
    let (mut carry, mut inexact) = (0, false);
    for digit in digits().rev().chain([0; 20]).take(below_point) {
        let product = digit * factor + carry;
        (carry, inexact) = (product / 10, inexact || product % 10 != 0);
    }
    let integer = digits()
        .take(length.saturating_sub(below_point))
        .try_fold(0_i128, |sum, digit| sum.checked_mul(10)?.checked_add(digit))?;
    let zeros =
        if integer == 0 { 1 } else { 10_i128.checked_pow(u32::try_from(shift.max(0)).ok()?)? };
    integer.checked_mul(zeros)?.checked_mul(factor)?.checked_add(carry + i128::from(inexact))
}

/// The canonical spelling: the largest suffix of its family that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reduce = |mut amount: i128, step: i128, most: usize| {
            let mut steps = 0;
            while steps < most && amount % step == 0 {
                (amount, steps) = (amount / step, steps + 1);
            }
            (amount, steps)
        };
        match self.format {
            _ if self.is_zero() => f.write_str("0"),
            Format::Binary
                if self.nanos % NANOS == 0
                    && self.nanos.unsigned_abs() >= 1024 * NANOS.unsigned_abs() =>
            {
                let (amount, steps) = reduce(self.nanos / NANOS, 1024, BINARY_SUFFIXES.len() - 1);
                write!(f, "{amount}{}", BINARY_SUFFIXES[steps])
            }
            Format::Binary | Format::Decimal => {
                let (amount, steps) = reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
                write!(f, "{amount}{}", DECIMAL_SUFFIXES[steps])
            }
            Format::Exponent => match reduce(self.nanos, 1000, usize::MAX) {
                (amount, 3) => write!(f, "{amount}"),
                (amount, steps) => write!(f, "{amount}e{}", 3 * steps.cast_signed() - 9),
            },
        }
    }
}

/// As in Kubernetes, a sum is written like its first part that is not zero.
impl ops::Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nanos: self.nanos.saturating_add(other.nanos),
            format: if self.is_zero() { other.format } else { self.format },
        }
    }
}

impl ops::Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            nanos: self.nanos.saturating_sub(other.nanos),
            format: if self.is_zero() { other.format } else { self.format },
        }
    }
}

impl ops::AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::ZERO, ops::Add::add)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn spells_canonically_within_the_family() {
        for (written, canonical) in [
            ("1000", "1k"),
            ("1024Mi", "1Gi"),
            ("0.5", "500m"),
            ("1.5Gi", "1536Mi"),
            ("0.5Ki", "512"),
            ("0.001Ki", "1024m"),
            ("-0.0", "0"),
            ("+12E3", "12e3"),
            ("1e-12", "1e-9"),
            ("1e2", "100"),
            ("1E", "1E"),
            ("0.0000000001", "1n"),
            ("0.0000000001Ki", "103n"),
            ("1e-2000000000", "1e-9"),
            ("0e2000000000", "0"),
            ("100Ei", "9223372036854775807"),
            (".5", "500m"),
            ("5.", "5"),
        ] {
            assert_eq!(quantity(written).to_string(), canonical, "{written}");
        }
    }

    #[test]
    fn refuses_other_text() {
        for text in
            ["", "1 Gi", "1K", "1gi", "1e", "1e1.5", "--1", "1.2.3", "one", "1e29", "1e2000000000"]
        {
            assert_eq!(text.parse::<Quantity>(), Err(NotAQuantity), "{text}");
        }
    }

    #[test]
    fn sums_past_64_bits_and_rounds_up() {
        let most = quantity("9223372036854775807");
        assert_eq!((most + most + quantity("1n")).to_string(), "18446744073709551614000000001n");
        assert_eq!(
            (quantity("0.9999").milli(), quantity("1001m").units(), quantity("-1n").units()),
            (1000, 2, -1)
        );
        assert_eq!(quantity("1Ki"), quantity("1.024k"));
    }
}
