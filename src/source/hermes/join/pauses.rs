//! `hermes pause` holds every job while the ticker goes on beating, so the slots under it are not missed.
//!
//! A pause that still holds has its file. One that was lifted has left a line in the log, and lasted until a job ran.

use crate::history::{EventKind, History, Origin, Pause, Profile, Trigger};
use crate::source::hermes::records::{PauseFile, ProfileRecords};
use crate::source::scheduler::ROOT_PROFILE;
use crate::time::{MINUTE, Span, Time};

/// The line is logged by the first tick after the pause began.
const TICK: f64 = 2.0 * MINUTE;

/// For each profile of the report, the file that holds it. The root's holds for all.
pub fn file_of_each(profiles: &[ProfileRecords]) -> Vec<Option<PauseFile>> {
    let root = profiles.iter().find(|profile| profile.name == ROOT_PROFILE);
    let of_the_root = root.and_then(|root| root.pause_file.as_ref());
    let reported = profiles.iter().filter(|profile| !profile.borrowed);
    reported.map(|profile| profile.pause_file.as_ref().or(of_the_root).cloned()).collect()
}

pub fn add(history: &mut History, files: Vec<Option<PauseFile>>) {
    for ((index, profile), file) in history.profiles.iter_mut().enumerate().zip(files) {
        if file.is_none() && logged_starts(profile).next().is_none() {
            continue;
        }
        let runs = history.jobs.iter().filter(|job| job.profile == index).flat_map(|job| &job.runs);
        let mut claims: Vec<Time> = runs.filter(|run| run.trigger != Trigger::Manual).map(|run| run.at).collect();
        claims.sort_unstable();
        profile.pause = file.and_then(|file| present_pause(&file, profile, claims.last().copied()));

        // A scheduler can die during a pause, and that is an outage.
        let last_beat = profile.heartbeat.as_ref().map(|(at, _)| *at);
        let mut spans = Vec::new();
        for start in logged_starts(profile) {
            let next_claim = claims.get(claims.partition_point(|claim| *claim < start)).copied();
            spans.extend(next_claim.or(last_beat).map(|end| Span::new(start.minus(TICK), end)));
        }
        if let Some(pause) = &profile.pause {
            let end = pause.until.into_iter().chain(last_beat).min().unwrap_or(Time::MAX);
            spans.push(Span::new(pause.since.minus(TICK), end));
            if pause.holds_at(last_beat.unwrap_or(pause.since).max(pause.since)) {
                profile.caveats.push(pause.in_words());
            }
        }
        for job in history.jobs.iter_mut().filter(|job| job.profile == index) {
            job.excused.extend(&spans);
        }
    }
}

fn logged_starts(profile: &Profile) -> impl DoubleEndedIterator<Item = Time> {
    profile.events.iter().filter(|event| event.kind == EventKind::Paused).map(|event| event.at)
}

/// An empty file does not say when it was made. No job has run since then.
fn present_pause(file: &PauseFile, profile: &Profile, last_claim: Option<Time>) -> Option<Pause> {
    let logged = logged_starts(profile).next_back();
    Some(Pause {
        since: file.engaged_at.or(logged.max(last_claim))?,
        until: file.expires_at,
        resume_command: "hermes resume",
        quote: Origin::file(&file.file).quote(file.reason.as_deref().unwrap_or("hermes pause")),
    })
}
