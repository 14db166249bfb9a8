//! The news of blindnesses. Each is told once, and then reminded of.

use std::collections::BTreeMap;

use super::blindness::{Blindness, Sighting, ToldBlindness};
use super::notice::{About, News};
use super::policy::reminder_gap;
use crate::audit::alert_rule::machine::NoticeKind;
use crate::time::{DAY, Time};

/// What comes back within this time of its last notice is not new.
const REMEMBERED: f64 = 7.0 * DAY;

/// Holds what is seen now against what has been `told`, and brings that up to date.
pub fn news(sightings: Vec<Sighting>, home: &str, now: Time, told: &mut Vec<ToldBlindness>) -> Vec<News> {
    let mut sightings: BTreeMap<Blindness, Sighting> =
        sightings.into_iter().map(|sighting| (sighting.what.clone(), sighting)).collect();
    // Without an audit, nothing is known to be mended.
    let has_looked = !sightings.contains_key(&Blindness::CannotAudit);
    let mut news = Vec::new();
    for mut known in std::mem::take(told) {
        match sightings.remove(&known.what) {
            Some(sighting) if now.since(known.last_notice) >= reminder_gap(known.reminders) => {
                known.last_notice = now;
                known.reminders += 1;
                news.push(notice(NoticeKind::Repeat, sighting, home, known.since, now));
            }
            None if known.what.comes_and_goes() && now.since(known.last_notice) < REMEMBERED => {}
            None if has_looked => {
                if known.what.has_an_end_to_tell() {
                    news.push(notice(NoticeKind::Recover, Sighting::new(known.what, ""), home, known.since, now));
                }
                continue;
            }
            _ => {}
        }
        told.push(known);
    }
    for (what, sighting) in sightings {
        told.push(ToldBlindness { what, since: now, last_notice: now, reminders: 0 });
        news.push(notice(NoticeKind::Open, sighting, home, now, now));
    }
    news
}

fn notice(kind: NoticeKind, sighting: Sighting, home: &str, since: Time, at: Time) -> News {
    News {
        kind,
        at,
        since,
        jobs: sighting.jobs.clone(),
        cause_id: None,
        run: None,
        interrupts: kind == NoticeKind::Open,
        about: About::Blindness { home: home.to_owned(), sighting },
    }
}
