//! Finds what a profile of the archive is called today. Like a home, a profile is known by its jobs.

use std::collections::{BTreeMap, BTreeSet};

use arcstr::ArcStr;

pub type JobIds = BTreeSet<ArcStr>;

/// By their old names. `live` and `archived` give each profile's jobs.
pub fn new_names(
    live: &[(String, JobIds)],
    archived: &BTreeMap<String, JobIds>,
    root: &str,
) -> BTreeMap<String, String> {
    let (mut known, mut new_names) = (live.to_vec(), BTreeMap::new());
    // The root cannot be renamed, and collects the stray records of other profiles.
    for (old, jobs) in archived.iter().filter(|(name, _)| *name != root) {
        let shared = |theirs: &JobIds| theirs.intersection(jobs).count();
        if live.iter().any(|(name, theirs)| name == old && (shared(theirs) > 0 || theirs.is_empty())) {
            continue;
        }
        let heirs = known.iter().filter(|(name, theirs)| name != root && shared(theirs) > 0);
        match heirs.max_by_key(|(_, theirs)| shared(theirs)) {
            Some((heir, _)) => _ = new_names.insert(old.clone(), heir.clone()),
            // It is gone, and may have had other names before.
            None => known.push((old.clone(), jobs.clone())),
        }
    }
    new_names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renames(live: &[(&str, &str)], archived: &[(&str, &str)]) -> Vec<String> {
        let profile =
            |(name, jobs): &(&str, &str)| (name.to_string(), jobs.split_whitespace().map(ArcStr::from).collect());
        let names = new_names(
            &live.iter().map(profile).collect::<Vec<_>>(),
            &archived.iter().map(profile).collect(),
            "default",
        );
        names.iter().map(|(old, new)| format!("{old}>{new}")).collect()
    }

    #[test]
    fn a_profile_goes_by_its_jobs() {
        assert_eq!(renames(&[("office", "a b")], &[("work", "a"), ("job", "b")]), ["job>office", "work>office"]);
        assert_eq!(renames(&[("office", "a"), ("work", "c")], &[("work", "a")]), ["work>office"]);
        assert_eq!(renames(&[], &[("office", "a"), ("work", "a")]), ["work>office"]);
        assert!(renames(&[("work", "a"), ("clone", "a")], &[("work", "a"), ("default", "a"), ("old", "z")]).is_empty());
    }
}
