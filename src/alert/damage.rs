//! The news of damaged stores: while one cannot be read, silence proves nothing.

use std::collections::BTreeMap;

use super::notice::{About, News};
use super::told::{Told, Trouble, TroubleKind};
use crate::audit::View;
use crate::audit::alert_rule::machine::NoticeKind;
use crate::history::Condition;
use crate::say::Words;
use crate::time::Time;

/// The problems of each damaged store, by its path.
fn damaged(view: &View, home: &str) -> BTreeMap<String, String> {
    let stores = view.audit.history.stores();
    let damaged = stores.filter(|(profile, store)| profile.home == home && store.condition == Condition::Damaged);
    damaged.map(|(_, store)| (store.path.clone(), view.voice().join(&store.problems, Words::SEMICOLON))).collect()
}

/// Damage may lie in old records, so only a reading of them all shows that it has been mended.
pub fn read_from(view: &View, home: &str, told: &Told) -> Time {
    let damaged = damaged(view, home);
    let seems_mended = |trouble: &Trouble| trouble.kind == TroubleKind::Store && !damaged.contains_key(&trouble.key);
    if told.troubles.iter().any(seems_mended) { Time::MIN } else { Time::MAX }
}

pub fn news(view: &View, home: &str, told: &mut Told) -> Vec<News> {
    let (now, mut damaged, mut news) = (view.audit.now, damaged(view, home), Vec::new());
    let mut tell = |kind, at, trouble: &Trouble, problem: &str| {
        let about = About::Store { home: home.to_owned(), path: trouble.key.clone(), problem: problem.to_owned() };
        let since = trouble.since;
        news.push(News { kind, at, since, jobs: Vec::new(), cause_id: None, run: None, quoted: None, about });
    };
    for mut trouble in told.take(TroubleKind::Store) {
        let Some(problem) = damaged.remove(&trouble.key) else {
            tell(NoticeKind::Recover, now, &trouble, "");
            continue;
        };
        for at in trouble.reminders(now) {
            tell(NoticeKind::Repeat, at, &trouble, &problem);
        }
        told.troubles.push(trouble);
    }
    for (key, problem) in damaged {
        let trouble = Trouble { kind: TroubleKind::Store, key, jobs: Vec::new(), since: now, last_notice: now };
        tell(NoticeKind::Open, now, &trouble, &problem);
        told.troubles.push(trouble);
    }
    news
}
