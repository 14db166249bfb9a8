//! One call's news of one home.

use super::blindness::{Blindness, Sighting};
use super::notice::News;
use super::told::{JobKey, Told, Undo};
use super::{blindness_news, job_news, rules, sightings};
use crate::audit::View;
use crate::config::{Config, Metric};
use crate::history::{Delivery, Outcome, Run};
use crate::time::{DAY, MINUTE, Time};

/// Two calls at once may save in the other order than they read the clock.
const CLOCK_SLACK: f64 = 10.0 * MINUTE;
/// How far from a message the run that carried it may lie. The lines of `init` call this often.
const CARRIER_SLACK: f64 = 15.0 * MINUTE;

pub struct Call<'a> {
    /// Its jobs are all of one home.
    pub view: View<'a>,
    pub home: &'a str,
    pub config: &'a Config,
    pub present: Present,
    /// The config serves all homes, so only the first tells of its rules.
    pub is_of_the_first_home: bool,
}

/// Where the audit's present comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Present {
    Clock,
    NewestRecord,
    Given,
}

#[derive(Default)]
pub struct Gathered {
    pub news: Vec<News>,
    pub undo: Undo,
}

/// Brings `told` up to date. `seen` is what the caller has found amiss, such as a bad config.
pub fn gather(call: &Call, mut seen: Vec<Sighting>, told: &mut Told) -> Gathered {
    let view = &call.view;
    let now = view.audit.now;
    let mut gathered = Gathered::default();
    if !seen.iter().any(|sighting| sighting.what == Blindness::CannotAudit) {
        if let Some(last_call) = told.calls.last_call.filter(|last_call| *last_call > now) {
            match call.present {
                // That past has been told.
                Present::Given => return gathered,
                Present::Clock if last_call.since(now) <= CLOCK_SLACK => return gathered,
                Present::Clock => seen.push(Sighting::new(Blindness::ClockWentBack, view.clock(last_call))),
                // Damage may have taken the newest records, and must still be told.
                Present::NewestRecord => {}
            }
            told.rewind_to(now);
        }
        take_back_a_failed_send(call, told);
        told.follow_renamed_profiles(&view.audit.history, call.home);
        seen.extend(look_for_blindness(call, told));
        follow_jobs(call, told, &mut gathered);
        if !seen.iter().any(|sighting| sighting.what.hides_records()) {
            job_news::forget_absent_jobs(view, told);
        }
        told.calls.last_call = Some(now);
    }
    let before = told.calls.blindnesses.clone();
    let news = blindness_news::news(seen, call.home, now, &mut told.calls.blindnesses);
    if !news.is_empty() {
        gathered.undo.blindnesses = Some(before);
        gathered.news.extend(news);
    }
    gathered
}

fn follow_jobs(call: &Call, told: &mut Told, Gathered { news, undo }: &mut Gathered) {
    news.extend(job_news::of_the_scheduler(&call.view, call.config, told, undo));
    news.extend(job_news::of_jobs(&call.view, call.config, told, undo));
    // A rule on `trouble` only sets the default policy's tolerance.
    for rule in call.config.alert.iter().filter(|rule| rule.metric != Metric::Trouble) {
        news.extend(rules::news(&call.view, rule, told, undo));
    }
}

fn look_for_blindness(call: &Call, told: &mut Told) -> Vec<Sighting> {
    let view = &call.view;
    let mut seen = sightings::damaged_stores(view, call.home);
    seen.extend(told.calls.inventory.emptied_stores(view, call.home));
    let vanished = told.calls.inventory.vanished_jobs(view, call.home);
    // A lost store explains the jobs that are missing.
    if seen.is_empty() {
        seen.extend(vanished);
        if call.is_of_the_first_home {
            seen.extend(sightings::idle_rules(view, call.config));
        }
    }
    seen.extend(sightings::jobs_not_running(view));
    seen.extend(sightings::unknown_statuses(view));
    seen
}

/// Where a job of the scheduler carried the last message, and records that it failed, its notices are news again.
fn take_back_a_failed_send(call: &Call, told: &mut Told) {
    let Some(sent_at) = told.calls.messages.last().copied() else { return };
    let has_failed = |run: &Run| run.delivery == Delivery::Failed || run.outcome == Outcome::Failure;
    if carrier_of(&call.view, sent_at).is_some_and(has_failed)
        && let Some(undo) = told.calls.last_message.take()
    {
        told.undo(undo);
        told.calls.messages.pop();
    }
}

fn carrier_of<'a>(view: &View<'a>, sent_at: Time) -> Option<&'a Run> {
    let carriers = view.audit.history.jobs.iter().filter(|job| job.is_our_own() && job.name.ends_with(" alert"));
    let distance = |run: &Run| run.at.since(sent_at).abs();
    let near = carriers.flat_map(|job| &job.runs).filter(|run| distance(run) < CARRIER_SLACK);
    near.min_by(|one, other| distance(one).total_cmp(&distance(other)))
}

/// From when on history must be read for `gather` to miss nothing. A first call needs only what is open.
pub fn read_from(call: &Call, told: &Told) -> Time {
    let view = &call.view;
    let damaged = sightings::damaged_stores(view, call.home);
    for known in &told.calls.blindnesses {
        let is_damage = matches!(known.what, Blindness::DamagedStore { .. });
        // Damage may lie in old records, so only a reading of them all shows that it has been mended.
        if is_damage && !damaged.iter().any(|sighting| sighting.what == known.what) {
            return Time::MIN;
        }
    }
    let states = view.jobs.iter().filter_map(|job| told.jobs.get(&JobKey::of(view, *job))).chain(&told.calls.scheduler);
    let of_the_policy = states.map(|state| state.followed_until);
    let of_rules = call.config.alert.iter().filter_map(|rule| rules::oldest_call(view, rule, told));
    // Whether a blip keeps coming back is judged over the day before it.
    of_the_policy.chain(of_rules).min().map_or(Time::MAX, |oldest| oldest.minus(DAY))
}
