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

/// Whether it has at least so many numbers and all are zero, leaving out those that number a list, name an index or a
/// ranking, or give the period covered.
pub fn are_all_zero(text: &str, fewest: usize) -> bool {
    static NO_VALUE: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r"(?mx) ^[\x20*\#]*[0-9]{1,2}(?:[.)]\x20|、) | (?i-u:last|past|previous|top|week)\x20[0-9]+ | (?:过去|近|前|第)\x20?[0-9]+
              | (?-u:\b)(?:24|48|72)\x20?(?:h(?-u:\b)|小时) | [0-9]+-(?:hour|day|week)
              | \A[\x20*\#]*(?:[A-Z&]{3,}\x20[0-9]{2,4}\x20[A-Za-z][a-z]|(?:沪深|中证|上证|标普)[0-9]+)",
        )
    });
    let values = NO_VALUE.replace_all(text, " ");
    numbers(&values).all(|number| !number.contains(|c: char| matches!(c, '1'..='9')))
        && numbers(&values).count() >= fewest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_is_no_value_does_not_hide_zeros() {
        assert!(are_all_zero("Piers, past 7 days\n1. Boats: 0\n2. Fees: 0.00\n3. Fines: 0", 3));
        assert!(are_all_zero("FTSE 100 today\nUp: 0\nDown: 0\nFlat: 0", 3));
        assert!(!are_all_zero("Moored 31 boats\nLate: 0\nLost: 0\nFined: 0", 3));
    }
}
