//! Compares JSON numbers of any size by their exact value.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::limits::MAX_EXPONENT_DIGITS;

#[derive(Debug, thiserror::Error)]
#[error("an exponent has more than {MAX_EXPONENT_DIGITS} digits")]
pub struct ExponentError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Number<'a> {
    Integer(i64),
    /// A valid JSON number that has passed [`check_exponent`].
    Text(&'a str),
}

/// The value `sign × 0.digits × 10^exponent`, where `digits` has no leading or trailing zero. The
/// exponent is never expanded, so the cost of `1e999999999` depends only on the length of its text.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    sign: i8,
    exponent: i128,
    digits: String,
}

impl From<Number<'_>> for Decimal {
    fn from(number: Number<'_>) -> Self {
        let text: &str = &match number {
            Number::Integer(value) => Cow::Owned(value.to_string()),
            Number::Text(text) => Cow::Borrowed(text),
        };
        let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |magnitude| (-1, magnitude));
        let (mantissa, exponent) = magnitude.split_once(['e', 'E']).unwrap_or((magnitude, "0"));
        let (integer_part, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = [integer_part, fraction].concat();
        let significant_digits = all_digits.trim_start_matches('0');
        if significant_digits.is_empty() {
            return Self { sign: 0, exponent: 0, digits: String::new() };
        }
        let exponent: i128 = exponent.parse().expect("`check_exponent` bounds the exponent");
        let exponent = exponent + significant_digits.len() as i128 - fraction.len() as i128;
        Self { sign, exponent, digits: significant_digits.trim_end_matches('0').into() }
    }
}

pub fn check_exponent(number_text: &str) -> Result<(), ExponentError> {
    let exponent = number_text.split_once(['e', 'E']).map_or("", |(_, exponent)| exponent);
    if exponent.trim_start_matches(['+', '-', '0']).len() > MAX_EXPONENT_DIGITS { Err(ExponentError) } else { Ok(()) }
}

pub fn compare_numbers(left: Number<'_>, right: Number<'_>) -> Ordering {
    if left == right {
        return Ordering::Equal;
    }
    if let (Number::Integer(left), Number::Integer(right)) = (left, right) {
        return left.cmp(&right);
    }
    let left = Decimal::from(left);
    let right = Decimal::from(right);
    let magnitude_order = (left.exponent, &left.digits).cmp(&(right.exponent, &right.digits));
    left.sign.cmp(&right.sign).then(if left.sign < 0 { magnitude_order.reverse() } else { magnitude_order })
}
