//! Sizes and lengths of time, as a policy writes them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::values::{FromText, any_case};

/// A length of time: a whole number and `s`, `m`, `h` or `d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
pub struct Span(#[schemars(with = "String")] pub Duration);

/// A number of bytes, with `KB`, `MB`, `GB` or `TB` as powers of 1,024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
pub struct Size(#[schemars(with = "String")] pub u64);

/// Longer than a century, and still safe to add to a time.
const NEVER: Duration = Duration::from_secs(u32::MAX as u64);

fn seconds_in(unit: &str) -> Option<u64> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(60),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(60 * 60),
        "d" | "day" | "days" => Some(24 * 60 * 60),
        _ => None,
    }
}

fn bytes_in(unit: &str) -> Option<u64> {
    match unit {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        "t" | "tb" | "tib" => Some(1 << 40),
        _ => None,
    }
}

/// A whole number times the unit that follows it.
fn quantity(text: &str, value_of_unit: fn(&str) -> Option<u64>) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (number, unit) = text.split_at(digits);
    number.parse::<u64>().ok()?.checked_mul(value_of_unit(unit.trim())?)
}

impl FromText for Span {
    fn from_text<E: Error>(text: &str) -> Result<Self, E> {
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self(NEVER));
        }
        let seconds = quantity(text, seconds_in).ok_or_else(|| {
            E::custom(format!("`{text}` is not a length of time such as `30m`, `2h` or `1d`"))
        })?;
        Ok(Self(Duration::from_secs(seconds)))
    }
}

impl FromText for Size {
    fn from_text<E: Error>(text: &str) -> Result<Self, E> {
        let bytes = quantity(text, bytes_in)
            .ok_or_else(|| E::custom(format!("`{text}` is not a size such as `500MB` or `2GB`")))?;
        Ok(Self(bytes))
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        any_case(deserializer)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        any_case(deserializer)
    }
}
