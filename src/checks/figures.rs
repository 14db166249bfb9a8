//! The figures in a report.

use std::sync::LazyLock;

use regex::Regex;

/// Its numbers, without dates, times of day, years, and digits that are part of a name.
pub fn numbers(text: &str) -> impl Iterator<Item = &str> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r"(?x) [0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4} | [0-9]{1,2}:[0-9]{2}(?::[0-9]{2})? | [0-9]+\x20?[年月日号]
              | (?i-u:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\x20[0-9]{1,2}(?-u:\b)
              | [0-9]{1,2}\x20(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) | 20[2-9][0-9](?-u:\b) | [A-Za-z_]+[-+]?[0-9]+
              | ([0-9]+(?:[.,][0-9]+)*)",
        )
    });
    NUMBER.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}
