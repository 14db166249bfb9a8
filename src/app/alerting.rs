//! One call of `alert`: read as far back as the last one, tell what is new, and only then remember it.

use super::audited::Audited;
use super::error::Result;
use super::moment::Moment;
use super::session::Session;
use super::state::StateFile;
use crate::alert::{self, News, Told};
use crate::audit::View;
use crate::time::{HOUR, MINUTE, Span, Time};

/// A call that comes within this time of the last one reads its sources once.
const USUAL_GAP: f64 = 2.0 * HOUR;
/// Two calls at once may save in the other order than they read the clock.
const CLOCK_SLACK: f64 = 10.0 * MINUTE;

impl Session<'_> {
    /// Hands `tell` the notices that no earlier call has told. They count as told once it returns, and if `save`.
    pub fn alert(&self, save: bool, tell: impl FnOnce(&View, &[News]) -> anyhow::Result<()>) -> Result<Audited> {
        let audited = self.audit_since_last_call()?;
        let (mut news, mut pending) = (Vec::new(), Vec::new());
        for state in states(&audited)? {
            // The lock is held while the notices are written, so a second call waits and then finds them told.
            let writing = if save { Some(state.lock()?) } else { None };
            let told = writing.as_ref().map_or_else(|| state.told(), |writing| writing.told())?;
            let mut told = self.trusted(told, audited.audit.now);
            news.extend(alert::gather(&view_of(&audited, state), &state.home, &self.config, &mut told));
            if let Some(writing) = writing {
                writing.replace_told(&told)?;
                pending.push(writing);
            }
        }
        news.sort_by_key(|news| news.at);
        tell(&audited.view(), &news)?;
        pending.into_iter().try_for_each(|writing| writing.commit())?;
        Ok(audited)
    }

    fn audit_since_last_call(&self) -> Result<Audited> {
        let (now, _) = self.window(Moment::All)?;
        let audit_from = |from: Time| self.audit_of(now, Span::new(from, now.plus(1e-6)), from);
        let audited = audit_from(now.minus(USUAL_GAP))?;
        let mut from = audited.window.from;
        for state in states(&audited)? {
            let told = self.trusted(state.told()?, now);
            from = from.min(alert::read_from(&view_of(&audited, state), &state.home, &self.config, &told));
        }
        if from < audited.window.from && audited.audit.history.jobs.iter().any(|job| job.has_earlier_runs) {
            drop(audited);
            return audit_from(from);
        }
        Ok(audited)
    }

    /// An earlier `--now` asks about a past that has been told. An earlier clock means that the later one was wrong.
    fn trusted(&self, mut told: Told, now: Time) -> Told {
        if self.request.now.is_none() {
            told.forget_after(now.plus(CLOCK_SLACK));
        }
        told
    }
}

/// In one order for all calls, so that no two wait for each other.
fn states(audited: &Audited) -> Result<Vec<&StateFile>> {
    let homes = audited.audit.history.profiles.iter().map(|profile| audited.state_of(&profile.home));
    let mut states = homes.collect::<Result<Vec<_>>>()?;
    states.sort_by_key(|state| &state.path);
    states.dedup_by_key(|state| &state.path);
    Ok(states)
}

fn view_of<'a>(audited: &'a Audited, state: &StateFile) -> View<'a> {
    let mut view = audited.view();
    let history = &audited.audit.history;
    view.jobs.retain(|job| history.profile_of(&history.jobs[*job]).home == state.home);
    view
}
