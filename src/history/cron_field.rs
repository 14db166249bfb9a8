//! The fields of a cron expression, for rewriting one dialect into another.

#[derive(Clone, Copy)]
pub struct CronField {
    pub least: u32,
    pub most: u32,
    /// Of the values from `least` on.
    names: &'static [&'static str],
}

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

/// Minute, hour, day, month, weekday, second.
const FIELDS: [CronField; 6] = [
    CronField { least: 0, most: 59, names: &[] },
    CronField { least: 0, most: 23, names: &[] },
    CronField { least: 1, most: 31, names: &[] },
    CronField { least: 1, most: 12, names: &MONTHS },
    CronField { least: 0, most: 6, names: &WEEKDAYS },
    CronField { least: 0, most: 59, names: &[] },
];

/// One item of a field's list, such as `MON-FRI/2`.
pub struct CronItem<'a> {
    pub text: &'a str,
    /// `None` for `*`, `L` and the like.
    pub from: Option<u32>,
    pub to: Option<u32>,
    pub step: Option<&'a str>,
}

impl CronField {
    /// Rewrites each item of each field. `None` if one is refused.
    pub fn rewrite(fields: &[&str], rule: impl Fn(CronField, CronItem) -> Option<String>) -> Option<Vec<String>> {
        let rewrite_field = |(place, text): (usize, &&str)| {
            let Some(field) = FIELDS.get(place) else { return Some((*text).to_owned()) };
            let items = text.split(',').map(|item| rule(*field, field.item(item)));
            Some(items.collect::<Option<Vec<_>>>()?.join(","))
        };
        fields.iter().enumerate().map(rewrite_field).collect()
    }

    pub fn is_weekday(self) -> bool {
        self.names == WEEKDAYS
    }

    fn item(self, text: &str) -> CronItem<'_> {
        let (range, step) = text.split_once('/').map_or((text, None), |(range, step)| (range, Some(step)));
        let (from, to) = range.split_once('-').map_or((range, None), |(from, to)| (from, Some(to)));
        let (from, to) = match (self.value(from), to.map(|to| self.value(to))) {
            (from, None) => (from, None),
            (Some(from), Some(Some(to))) => (Some(from), Some(to)),
            _ => (None, None),
        };
        // Sunday is also 7, which only ends a range.
        let is_sunday = self.is_weekday() && from == Some(7) && to != Some(7);
        CronItem { text, from: if is_sunday { Some(0) } else { from }, to, step }
    }

    fn value(self, word: &str) -> Option<u32> {
        let named = self.names.iter().zip(self.least..).find(|(name, _)| name.eq_ignore_ascii_case(word));
        named.map(|(_, value)| value).or_else(|| word.parse().ok())
    }

    /// The item with no range that wraps around, and no step that counts Sunday twice.
    pub(super) fn unwrapped(self, item: CronItem) -> Option<String> {
        let CronField { least, most, .. } = self;
        match (item.from, item.to, item.step) {
            (Some(from), Some(to), None) if from > to && from <= most => Some(format!("{from}-{most},{least}-{to}")),
            (Some(from), Some(to), _) if from > to => None,
            (Some(from), Some(to), None) => Some(format!("{from}-{to}")),
            (Some(from), None, Some(step)) if self.is_weekday() => Some(format!("{from}-{most}/{step}")),
            _ => Some(item.text.to_owned()),
        }
    }
}
