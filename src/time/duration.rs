//! Durations as people write and read them.

use std::sync::LazyLock;

use regex::Regex;

/// Seconds in `90s`, `1h30m`, `1.5 hours` or `2 weeks`. A bare number has no unit and is refused, except `0`.
pub fn parse_duration(text: &str) -> Result<f64, String> {
    let seconds = if text.trim() == "0" { Some(0.0) } else { sum_of_parts(&text.to_lowercase()) };
    seconds.ok_or_else(|| format!("`{text}` is not a duration such as 90s, 30m, 6h or 7d"))
}

/// humantime names the units only. Given the whole text it reads `1 5h` as 15 hours and refuses `1.333h`.
fn sum_of_parts(text: &str) -> Option<f64> {
    static PART: LazyLock<Regex> =
        LazyLock::new(|| crate::text::built_in(r"\s*([0-9]{1,10}(?:\.[0-9]+)?)\s*([a-z]+)[\s,]*"));
    if text.is_empty() || text.len() > 80 || !PART.replace_all(text, "").is_empty() {
        return None;
    }
    let part = |(_, [count, unit]): (&str, [&str; 2])| {
        Some(count.parse::<f64>().ok()? * humantime::parse_duration(&format!("1{unit}")).ok()?.as_secs_f64())
    };
    PART.captures_iter(text).map(|found| part(found.extract())).sum()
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
        for (text, seconds) in [
            ("90s", 90.0),
            ("1h30m", 5400.0),
            ("1.5 Hours", 5400.0),
            ("2d, 4h", 187_200.0),
            ("0", 0.0),
            ("0.0625h", 225.0),
            ("0.03125h", 112.5),
        ] {
            assert_eq!(parse_duration(text), Ok(seconds));
        }
        for text in ["", "7", "7 runs", "-1h", "1h later", "1,5h", "1 5h", "18446744073709551615s 1000ms"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
        assert_eq!([45.2, 200.0, 7200.0, 187_260.0].map(show_duration), ["45s", "3m 20s", "2h", "2d 4h"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_text_is_a_duration_or_refused(text in "([0-9]{1,12}(\\.[0-9]{0,3})? ?(ns|[smhdwyM]|years|İ|秒)?[ ,-]?){0,4}") {
            if let Ok(seconds) = parse_duration(&text) {
                proptest::prop_assert!(seconds.is_finite() && seconds >= 0.0 && !show_duration(seconds).is_empty());
            }
        }
    }
}
