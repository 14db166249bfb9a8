//! JSON that is parsed only as far as it is needed.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

/// A JSON string's content, or any other value as it is written.
pub fn unquoted(value: &RawValue) -> Cow<'_, str> {
    match value.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        Some(escaped) => serde_json::from_str::<String>(value.get()).map_or(escaped.into(), Cow::Owned),
        None => value.get().into(),
    }
}

/// A string that is not blank.
pub fn text(value: Option<&RawValue>) -> Option<Cow<'_, str>> {
    value.filter(|value| value.get().starts_with('"')).map(unquoted).filter(|text| !text.trim().is_empty())
}

pub fn number(value: Option<&RawValue>) -> Option<f64> {
    value?.get().parse().ok().filter(|number: &f64| number.is_finite())
}

/// The default for a value of another shape.
pub fn nested<'a, T: Deserialize<'a> + Default>(value: Option<&'a RawValue>) -> T {
    value.and_then(|value| serde_json::from_str(value.get()).ok()).unwrap_or_default()
}
