use super::prelude::*;
use std::collections::BTreeMap;

use crate::checks::signature::{gist, is_connection_failure, masked_line};
use crate::checks::{Cause, Class, Confidence, Effect, Fault};
use crate::history::{Event, EventKind, HOUR, Kind, MINUTE, Outcome, Quote};

declare!(Check {
    code: "wear-out",
    title: Words {
        en: "The gateway wears out until it is restarted", zh: "网关运行一段时间后持续出错，重启才恢复"
    },
    help: "One error takes over a living gateway so that no agent turn succeeds, ends at a restart, and returns in \
           a later lifetime. It is found in runs, in logs or in both. An error that comes and goes by itself is not \
           wear, and a new `process_id` alone proves no restart.",
    weight: "error",
    next_step: Words {
        en: "Restart the gateway now, and on a timer until the leak behind the error is mended.",
        zh: "立即重启网关，并在修复根本问题之前定时重启。",
    },
    needs: Need::Restarts,
    rule: Rule::History(find),
});

const FEWEST_ERRORS: usize = 3;
/// An error that is there from the start is a broken set-up, not wear.
const FRESH: f64 = 10.0 * MINUTE;

struct Error<'a> {
    at: Time,
    quote: &'a Quote,
    job: Option<usize>,
}

/// One lifetime in which an error took over.
struct Episode<'a> {
    started: Time,
    errors: &'a [Error<'a>],
    restart: Option<&'a Event>,
}

fn find(scene: &Scene) -> Vec<Finding> {
    (0..scene.history.profiles.len()).flat_map(|profile| in_profile(scene, profile)).collect()
}

fn in_profile(scene: &Scene, profile: usize) -> Vec<Finding> {
    let events = &scene.history.profiles[profile].events;
    let starts: Vec<&Event> = events.iter().filter(|event| event.kind == EventKind::Started).collect();
    if starts.is_empty() {
        return Vec::new();
    }
    let jobs = || scene.jobs().filter(|(_, job)| job.profile == profile);
    let turns = || {
        jobs()
            .flat_map(|(index, job)| job.runs.iter().map(move |run| (index, run)))
            .filter(|(_, run)| run.kind == Kind::Agent && !run.was_gated())
    };
    let served = events.iter().filter(|event| event.kind == EventKind::Served).map(|event| event.at);
    let mut successes: Vec<Time> =
        turns().filter(|(_, run)| run.outcome == Outcome::Success).map(|(_, run)| run.at).chain(served).collect();
    successes.sort_unstable();
    let failed = turns()
        .filter(|(_, run)| run.outcome == Outcome::Failure)
        .filter_map(|(job, run)| Some(Error { at: run.at, quote: run.error.as_deref()?, job: Some(job) }));
    let crashes = events.iter().filter(|event| matches!(event.kind, EventKind::Error { .. })).map(|event| Error {
        at: event.at,
        quote: &event.quote,
        job: None,
    });
    let mut by_signature: BTreeMap<String, Vec<Error>> = BTreeMap::new();
    for error in failed.chain(crashes).filter(|error| error.job.is_some() || !is_connection_failure(&error.quote.text))
    {
        by_signature.entry(masked_line(gist(&error.quote.text))).or_default().push(error);
    }
    let judge = |mut errors: Vec<Error>| {
        errors.sort_by_key(|error| error.at);
        let episodes = episodes(&errors, &starts, &successes, scene.now);
        // What a restart does not end, or what also passes by itself, is something else.
        let explained: usize = episodes.iter().map(|episode| episode.errors.len()).sum();
        (episodes.len() >= 2 && 2 * explained > errors.len()).then(|| describe(scene, profile, &episodes))?
    };
    by_signature.into_values().filter(|errors| errors.len() >= 2 * FEWEST_ERRORS).filter_map(judge).collect()
}

fn episodes<'a>(errors: &'a [Error<'a>], starts: &[&'a Event], successes: &[Time], now: Time) -> Vec<Episode<'a>> {
    // The log may begin in the middle of a lifetime.
    let births = std::iter::once(Time::MIN).chain(starts.iter().map(|start| start.at));
    let lifetimes = births.zip(starts.iter().copied().map(Some).chain([None]));
    let episode = |(started, restart): (Time, Option<&'a Event>)| {
        let ended = restart.map_or(now, |restart| restart.at);
        let last_success =
            successes.get(..successes.partition_point(|at| *at < ended))?.last().copied().filter(|at| *at > started);
        let after = |moment: Time| errors.partition_point(|error| error.at < moment);
        let errors = errors
            .get(after(last_success.unwrap_or(started))..after(ended))
            .filter(|errors| errors.len() >= FEWEST_ERRORS)?;
        let (first, last) = (errors.first()?.at, errors.last()?.at);
        let usual_gap = last.since(first) / (errors.len() - 1) as f64;
        // With no success to show that it began well, it must have been quiet for longer than its errors now allow.
        let began_well = last_success.is_some()
            || (first.since(started) > FRESH.max(3.0 * usual_gap) && errors.iter().all(|error| error.job.is_none()));
        let lasted = ended.since(last) <= (3.0 * usual_gap).max(2.0 * HOUR);
        (began_well && lasted && last.since(first) >= FRESH).then_some(Episode { started, errors, restart })
    };
    lifetimes.filter_map(episode).collect()
}

fn describe(scene: &Scene, profile: usize, episodes: &[Episode]) -> Option<Finding> {
    let (first, last) = (episodes.first()?, episodes.last()?);
    let sample = last.errors.last()?.quote;
    let mut jobs: Vec<usize> =
        episodes.iter().flat_map(|episode| episode.errors).filter_map(|error| error.job).collect();
    jobs.sort_unstable();
    jobs.dedup();
    let mut onsets: Vec<f64> = episodes
        .iter()
        .filter(|episode| episode.started > Time::MIN)
        .map(|episode| episode.errors[0].at.since(episode.started))
        .collect();
    let onset = show_duration(crate::history::median(&mut onsets)?);
    let error = crate::text::excerpt(gist(&sample.text), 140);
    let message = format!(
        "In {} lifetimes the gateway stayed up but failed every turn, from about {onset} after its start until a restart: {error}",
        episodes.len()
    );
    let restarts =
        episodes.iter().rev().filter_map(|episode| episode.restart).take(2).map(|restart| restart.quote.clone());
    Some(Finding {
        check: &CHECK,
        effect: Effect::Note,
        severity: Severity::Error,
        confidence: Confidence::Likely,
        jobs,
        run: None,
        from: first.errors.first()?.at,
        to: last.restart.map(|restart| restart.at),
        message,
        evidence: [sample.clone(), first.errors.first()?.quote.clone()].into_iter().chain(restarts).collect(),
        cause: Cause {
            class: Class::Scheduler,
            ..Cause::of(
                &Fault::Error(sample.text.clone(), Class::Scheduler),
                &CHECK,
                &Job::new(profile, scene.history.profiles[profile].name.as_str().into(), Kind::Agent),
            )
        },
        open: false,
        acknowledged: false,
    })
}
