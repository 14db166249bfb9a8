//! What could not be seen.

use crate::audit::View;
use crate::checks::{Need, Verdict};
use crate::history::{Condition, Outcome};
use crate::time::{HOUR, Time};

/// How long after its slot a run is still awaited.
const PATIENCE: f64 = HOUR;

/// In the order in which they are told.
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BlindSpot<'a> {
    /// No run lies in the period, and this is the last one before it.
    LastRecord(Time),
    /// The paths of stores.
    Damaged(Vec<&'a str>),
    /// Rows, lines or files that could not be read.
    Skipped(usize),
    /// Runs with a status that we do not know.
    Unrecognised(usize),
    /// Jobs that look overdue by their present schedule, which may not have been in force.
    Unaccounted(Vec<usize>),
    /// Each kind of evidence, with the number of runs that lack it.
    Lacking(Vec<(Need, usize)>),
    /// Jobs of which a run could be absent and nobody could prove it.
    Unproven(Vec<usize>),
    /// Checks that fired, and that the config ignores.
    Ignored(Vec<&'static str>),
    /// What the sources want said.
    Caveats(Vec<String>),
}

impl BlindSpot<'_> {
    pub fn may_hide_a_failure(&self) -> bool {
        matches!(self, BlindSpot::Damaged(_) | BlindSpot::Unrecognised(_) | BlindSpot::Unaccounted(_))
    }
}

pub fn find<'a>(view: &View<'a>) -> Vec<BlindSpot<'a>> {
    let last_run = view.jobs.iter().filter_map(|job| view.job(*job).runs.last()).map(|run| run.last_seen()).max();
    let damaged = view.stores().filter(|(_, store)| store.condition == Condition::Damaged);
    let skipped: usize = view.stores().map(|(_, store)| store.skipped).sum();
    let unrecognised = view.runs().filter(|judged| judged.verdict == Verdict::Unrecognised).count();
    let lacking = view.unchecked().into_iter().filter(|unchecked| unchecked.runs > 0);
    let unproven = view.jobs.iter().copied().filter(|job| is_unproven(view, *job));
    let (overdue, unproven): (Vec<usize>, Vec<usize>) = unproven.partition(|job| looks_overdue(view, *job));
    let spots = [
        last_run.filter(|_| view.runs().next().is_none()).map(BlindSpot::LastRecord),
        any(damaged.map(|(_, store)| store.path.as_str())).map(BlindSpot::Damaged),
        (skipped > 0).then_some(BlindSpot::Skipped(skipped)),
        (unrecognised > 0).then_some(BlindSpot::Unrecognised(unrecognised)),
        any(overdue.into_iter()).map(BlindSpot::Unaccounted),
        any(lacking.map(|unchecked| (unchecked.need, unchecked.runs))).map(BlindSpot::Lacking),
        any(unproven.into_iter()).map(BlindSpot::Unproven),
        any(view.ignored().into_keys()).map(BlindSpot::Ignored),
        any(view.caveats().into_iter()).map(BlindSpot::Caveats),
    ];
    spots.into_iter().flatten().collect()
}

fn any<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

/// Its schedule is unknown, or its complete records begin after the period does.
fn is_unproven(view: &View, index: usize) -> bool {
    let job = view.job(index);
    let owed_from = job.created_at.map_or(view.window.from, |created| created.max(view.window.from));
    let is_pruned = !job.is_retired() && job.complete_from.is_some_and(|complete| complete > owed_from);
    is_pruned || Need::Schedule.is_lacking_for(index, &view.audit.scene())
}

/// A slot of the period passed after the job's last run, and the audit could not prove it missed.
fn looks_overdue(view: &View, index: usize) -> bool {
    let (job, window) = (view.job(index), view.window);
    let last = job.runs.last();
    let known_since = last.map(|run| run.last_seen()).or(job.created_at);
    let zone = view.audit.history.profile_of(job).zone;
    let slot = known_since.and_then(|since| job.schedule.next_after(since.max(window.from), zone));
    slot.is_some_and(|slot| slot.plus(PATIENCE) < window.to && !job.excused.iter().any(|pause| pause.contains(slot)))
        && last.is_none_or(|run| run.outcome != Outcome::InFlight)
        && !view.audit.timetable.missed(index).any(|slot| window.contains(slot))
}
