//! Finds where a job's model or prompt changed for good.

use serde::Serialize;

use super::Run;

/// This many runs in a row make a value the job's setting. Fewer are a fallback, or a prompt that varies.
const SETTLED: usize = 3;
/// More runs than this with no settled value are variation, not a fresh edit.
const FRESH: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangedSetting {
    Model,
    Prompt,
}

#[derive(Debug)]
pub struct SettingChange {
    pub setting: ChangedSetting,
    /// A model's name, or a prompt's digest.
    pub old: String,
    pub new: String,
    /// Places among the runs. Those between the two belong to neither side.
    pub last_old: usize,
    pub first_new: usize,
    /// Too recent to tell from a fallback.
    pub fresh: bool,
}

/// Every change, oldest first.
pub fn setting_changes(runs: &[&Run]) -> Vec<SettingChange> {
    let mut all = of(ChangedSetting::Model, runs.iter().map(|run| run.wording.model.as_deref().map(str::to_owned)));
    all.extend(of(
        ChangedSetting::Prompt,
        runs.iter().map(|run| run.prompt_digest.map(|digest| format!("{digest:08x}"))),
    ));
    all.sort_by_key(|change| change.first_new);
    all
}

/// Runs in a row with one value, not counting those that record none.
struct RunsWithOneValue<'a> {
    value: &'a str,
    first: usize,
    last: usize,
    runs: usize,
}

fn of(setting: ChangedSetting, values: impl Iterator<Item = Option<String>>) -> Vec<SettingChange> {
    let known: Vec<(usize, String)> = values.enumerate().filter_map(|(place, value)| Some((place, value?))).collect();
    let stretches: Vec<RunsWithOneValue> = known
        .chunk_by(|a, b| a.1 == b.1)
        .filter_map(|same| {
            let ((first, value), (last, _)) = (same.first()?, same.last()?);
            Some(RunsWithOneValue { value, first: *first, last: *last, runs: same.len() })
        })
        .collect();
    let is_settled = |stretch: &RunsWithOneValue| stretch.runs >= SETTLED;
    let change = |old: &RunsWithOneValue, new: &RunsWithOneValue| SettingChange {
        setting,
        old: old.value.to_owned(),
        new: new.value.to_owned(),
        last_old: old.last,
        first_new: new.first,
        fresh: !is_settled(new),
    };
    let mut found = Vec::new();
    let mut settled = stretches.iter().filter(|stretch| is_settled(stretch));
    let Some(mut current) = settled.next() else { return found };
    for next in settled {
        if next.value != current.value {
            // A fallback among the first runs of either setting does not move the change.
            let between = || stretches.iter().filter(|stretch| (current.first..=next.first).contains(&stretch.first));
            let old = between().rfind(|stretch| stretch.value == current.value).unwrap_or(current);
            let new = between().find(|stretch| stretch.first > old.last && stretch.value == next.value).unwrap_or(next);
            found.push(SettingChange { fresh: false, ..change(old, new) });
        }
        current = next;
    }
    // An edit made a run or two ago must not hide behind an older change that passes.
    let (earlier, tail) = stretches.split_at(stretches.partition_point(|stretch| stretch.first <= current.first));
    let was_a_fallback = |value: &str| earlier.iter().any(|stretch| stretch.value == value && !is_settled(stretch));
    let is_fresh = tail.iter().map(|stretch| stretch.runs).sum::<usize>() <= FRESH;
    let newest = tail.last().filter(|last| is_fresh && last.value != current.value && !was_a_fallback(last.value));
    found.extend(newest.map(|newest| change(current, newest)));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter a run; `-` records no value.
    fn places(runs: &str) -> Vec<(usize, usize)> {
        let values = runs.chars().map(|value| (value != '-').then(|| value.to_string()));
        of(ChangedSetting::Model, values).iter().map(|change| (change.last_old, change.first_new)).collect()
    }

    #[test]
    fn a_lasting_value_is_a_change() {
        assert_eq!(places("aaabbbaaa"), [(2, 3), (5, 6)]);
        assert_eq!(places("aaa--bbb"), [(2, 5)]);
        assert_eq!(places("aaabxbbb"), [(2, 3)]);
    }

    #[test]
    fn fallbacks_and_varying_prompts_are_not() {
        for runs in ["", "aaaxaaa", "aaaxxa", "aaaxaaax", "abcdefgh", "aabbccdd", "aaabcdefgh"] {
            assert_eq!(places(runs), [], "{runs}");
        }
    }

    #[test]
    fn a_new_value_at_the_end_may_be_an_edit() {
        assert_eq!(places("aaabbbc"), [(2, 3), (5, 6)]);
        assert_eq!(places("aaabc"), [(2, 4)]);
    }
}
