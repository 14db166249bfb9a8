//! The alerts that a change of config adds, loses, or opens at another time.

use std::collections::BTreeMap;

use super::Replayed;
use crate::history::JobId;
use crate::time::Time;

/// An alert that opened in the window.
#[derive(Clone, Copy)]
pub struct Opened<'a> {
    pub rule: &'a str,
    pub job: JobId,
    pub run_id: Option<&'a str>,
    pub at: Time,
    pub closed: Option<Time>,
}

#[derive(Default)]
pub struct Changes<'a> {
    pub added: Vec<Opened<'a>>,
    pub lost: Vec<Opened<'a>>,
    /// The same trouble, announced earlier or later: as it was, and as it is.
    pub moved: Vec<(Opened<'a>, Opened<'a>)>,
    pub unchanged: usize,
}

impl<'a> Changes<'a> {
    /// Rules pair by name. Those with no namesake are pooled, so that renaming one changes nothing.
    pub fn between(old: &'a [Replayed], new: &'a [Replayed]) -> Changes<'a> {
        let mut pairs: BTreeMap<(Option<&str>, JobId), [Vec<Opened>; 2]> = BTreeMap::new();
        for (side, (rules, others)) in [(old, new), (new, old)].into_iter().enumerate() {
            for replayed in rules {
                let name = replayed.rule.name.as_str();
                let shared_name = if others.iter().any(|other| other.rule.name == name) { Some(name) } else { None };
                for alert in opened(replayed) {
                    pairs.entry((shared_name, alert.job)).or_default()[side].push(alert);
                }
            }
        }
        let mut changes = Changes::default();
        for [mut old, mut new] in pairs.into_values() {
            old.sort_by_key(|alert| alert.at);
            new.sort_by_key(|alert| alert.at);
            let (same, old, new) = pair_up(old, new, |old, new| old.at == new.at);
            let overlap = |old: &Opened, new: &Opened| {
                old.closed.is_none_or(|closed| new.at < closed) && new.closed.is_none_or(|closed| old.at < closed)
            };
            let (moved, lost, added) = pair_up(old, new, overlap);
            changes.unchanged += same.len();
            changes.moved.extend(moved);
            changes.lost.extend(lost);
            changes.added.extend(added);
        }
        changes.added.sort_by_key(|alert| alert.at);
        changes.lost.sort_by_key(|alert| alert.at);
        changes.moved.sort_by_key(|(_, alert)| alert.at);
        changes
    }
}

fn opened<'a>(replayed: &'a Replayed) -> impl Iterator<Item = Opened<'a>> {
    replayed.sent.iter().flat_map(move |sent| {
        sent.episodes.iter().filter(|episode| replayed.period.contains(episode.opened.at)).map(move |episode| Opened {
            rule: &replayed.rule.name,
            job: sent.job,
            run_id: episode.opened.run.map(|run| &*replayed.audit.history.jobs[sent.job].runs[run].id),
            at: episode.opened.at,
            closed: episode.closed,
        })
    })
}

/// Walks two lists in order of time. Returns the pairs, and what is left of each list.
fn pair_up<'a>(
    old: Vec<Opened<'a>>,
    new: Vec<Opened<'a>>,
    belong_together: impl Fn(&Opened, &Opened) -> bool,
) -> (Vec<(Opened<'a>, Opened<'a>)>, Vec<Opened<'a>>, Vec<Opened<'a>>) {
    let mut pairs = Vec::new();
    let mut old_left = Vec::new();
    let mut new_left = Vec::new();
    let mut old = old.into_iter().peekable();
    let mut new = new.into_iter().peekable();
    while let (Some(was), Some(is)) = (old.peek(), new.peek()) {
        if belong_together(was, is) {
            pairs.extend(old.next().zip(new.next()));
        } else if was.at < is.at {
            old_left.extend(old.next());
        } else {
            new_left.extend(new.next());
        }
    }
    old_left.extend(old);
    new_left.extend(new);
    (pairs, old_left, new_left)
}
