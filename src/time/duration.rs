//! Durations as people write and read them.

use std::sync::LazyLock;

use regex::Regex;

use super::instant::{DAY, HOUR, MINUTE};

/// Seconds in `90s`, `1h30m`, `1.5 hours` or `2 weeks`. A bare number has no unit and is refused, except `0`.
pub fn parse_duration(text: &str) -> Result<f64, String> {
    static PART: LazyLock<Regex> = LazyLock::new(|| crate::text::built_in(r"^([0-9]+(?:\.[0-9]+)?) *([a-z]+)[ ,]*"));
    let refusal = || format!("`{text}` is not a duration such as 90s, 30m, 6h or 7d");
    let lower = text.trim().to_lowercase();
    if lower == "0" {
        return Ok(0.0);
    }
    let (mut rest, mut seconds) = (lower.as_str(), None);
    while let Some((whole, [number, unit])) = PART.captures(rest).map(|part| part.extract()) {
        let size = match unit {
            "ms" => 0.001,
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => MINUTE,
            "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
            "d" | "day" | "days" => DAY,
            "w" | "week" | "weeks" => 7.0 * DAY,
            _ => return Err(refusal()),
        };
        *seconds.get_or_insert(0.0) += size * number.parse::<f64>().map_err(|_| refusal())?;
        rest = rest.strip_prefix(whole).unwrap_or_default();
    }
    seconds.filter(|seconds| rest.is_empty() && seconds.is_finite()).ok_or_else(refusal)
}

/// The two largest units: `45s`, `3m 20s`, `2d 4h`.
pub fn show_duration(seconds: f64) -> String {
    const UNITS: [(u64, &str); 4] = [(86_400, "d"), (3_600, "h"), (60, "m"), (1, "s")];
    let whole = seconds.abs().round() as u64;
    let sign = if seconds <= -0.5 { "-" } else { "" };
    for pair in UNITS.windows(2) {
        if let [(large, large_unit), (small, small_unit)] = *pair
            && whole >= large
        {
            return match whole % large / small {
                0 => format!("{sign}{}{large_unit}", whole / large),
                rest => format!("{sign}{}{large_unit} {rest}{small_unit}", whole / large),
            };
        }
    }
    format!("{sign}{whole}s")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes() {
        for (text, seconds) in [("90s", 90.0), ("1h30m", 5400.0), ("1.5 Hours", 5400.0), ("2d 4h", 187_200.0)] {
            assert_eq!(parse_duration(text), Ok(seconds));
        }
        for text in ["", "7", "7 runs", "-1h", "1h later"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
        assert_eq!([45.2, 200.0, 7200.0, 187_260.0].map(show_duration), ["45s", "3m 20s", "2h", "2d 4h"]);
    }
}
