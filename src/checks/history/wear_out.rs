use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::prelude::*;
use crate::checks::signature::{gist, is_connection_failure, masked_line};
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{Event, EventKind, Kind, Outcome, Quote, Run, Setback};
use crate::time::{HOUR, MINUTE};

declare!(Check {
    code: "wear-out",
    title: Words {
        en: "The gateway wears out until it is restarted", zh: "网关运行一段时间后持续出错，重启才恢复"
    },
    help: Words {
        en: "One error takes over a living gateway so that no agent turn succeeds, or no script can be \
             started, ends at a restart, and returns: 3 errors in each of two lifetimes, or 2 failed runs in \
             each of three. It is found in runs, in logs or in both. An error that comes and goes by itself \
             is not wear, nor is a script's own, and a new process id alone proves no restart.",
        zh: "同一个错误占据了仍在运行的网关，使智能体的每一轮都失败或脚本都无法启动，重启后消失，之后又再\
             出现：两个运行周期内各有 3 次错误，或三个周期内各有 2 次运行失败。依据可以是运行记录、日志或\
             两者。自行出现又消失的错误和脚本自身的错误不算，仅有新的进程号也不能证明重启过。",
    },
    gives: &[Gives::Error],
    next_step: Words {
        en: "Restart the gateway now, and on a timer until the leak behind the error is mended.",
        zh: "立即重启网关，并在修复根本问题之前定时重启。",
    },
    needs: Need::Restarts,
    rule: Rule::History(find),
});

const FEWEST_ERRORS: usize = 3;
/// A job that runs seldom fails less often in a lifetime, so it takes a third lifetime to show the pattern.
const FEWEST_FAILED_RUNS: usize = 2;
/// An error that is there from the start is a broken set-up, not wear.
const FRESH: f64 = 10.0 * MINUTE;

struct LoggedError<'a> {
    at: Time,
    quote: &'a Quote,
    job: Option<JobId>,
}

/// One lifetime in which an error took over.
struct FailingLifetime<'a> {
    started: Time,
    errors: &'a [LoggedError<'a>],
    restart: Option<&'a Event>,
}

fn find(view: &HistoryView) -> Vec<Finding> {
    (0..view.history.profiles.len()).flat_map(|profile| in_profile(view, profile)).collect()
}

fn in_profile(view: &HistoryView, profile: usize) -> Vec<Finding> {
    let events = &view.history.profiles[profile].events;
    let starts: Vec<&Event> = events.iter().filter(|event| event.kind == EventKind::Started).collect();
    if starts.is_empty() {
        return Vec::new();
    }
    let jobs = || view.jobs().filter(|(_, job)| job.profile == profile);
    let runs = || jobs().flat_map(|(index, job)| job.runs.iter().map(move |run| (index, run)));
    let successes_of = |kind: Kind| {
        let served = events.iter().filter(|event| kind == Kind::Agent && event.kind == EventKind::Served);
        let succeeded = runs().filter(|(_, run)| {
            run.kind == kind && run.outcome == Outcome::Success && (kind == Kind::Script || !run.was_gated())
        });
        let mut times: Vec<Time> = succeeded.map(|(_, run)| run.at).chain(served.map(|event| event.at)).collect();
        times.sort_unstable();
        times
    };
    let (of_agents, of_scripts) = (OnceCell::new(), OnceCell::new());
    let failed = runs()
        .filter(|(_, run)| run.outcome == Outcome::Failure && ran_in_the_gateway(run))
        .filter_map(|(job, run)| Some(LoggedError { at: run.at, quote: run.error()?, job: Some(job) }));
    let crashes = events
        .iter()
        .filter(|event| matches!(event.kind, EventKind::Error { .. }))
        .map(|event| LoggedError { at: event.at, quote: &event.quote, job: None });
    let mut by_signature: BTreeMap<String, Vec<LoggedError>> = BTreeMap::new();
    for error in failed.chain(crashes).filter(|error| error.job.is_some() || !is_connection_failure(&error.quote.text))
    {
        by_signature.entry(masked_line(gist(&error.quote.text))).or_default().push(error);
    }
    let judge = |mut errors: Vec<LoggedError>| {
        errors.sort_by_key(|error| error.at);
        let kinds = || errors.iter().filter_map(|error| Some(view.history.jobs[error.job?].kind));
        let kind = kinds().find(|kind| *kind == Kind::Agent).or(kinds().next()).unwrap_or(Kind::Agent);
        let successes = if kind == Kind::Agent { &of_agents } else { &of_scripts }.get_or_init(|| successes_of(kind));
        let episodes = episodes(&errors, &starts, successes, view.now);
        let returns =
            episodes.len() >= 3 || episodes.iter().filter(|episode| episode.errors.len() >= FEWEST_ERRORS).count() >= 2;
        // What a restart does not end, or what also passes by itself, is something else.
        let explained: usize = episodes.iter().map(|episode| episode.errors.len()).sum();
        (returns && 2 * explained > errors.len()).then(|| describe(view, profile, kind, &episodes))?
    };
    by_signature.into_values().filter(|errors| errors.len() >= 2 * FEWEST_ERRORS).filter_map(judge).collect()
}

/// A script that was started has a process of its own: how it ends says nothing about the gateway.
fn ran_in_the_gateway(run: &Run) -> bool {
    match run.kind {
        Kind::Agent => !run.was_gated(),
        Kind::Script => run.setback == Some(Setback::NotLaunched),
    }
}

fn episodes<'a>(
    errors: &'a [LoggedError<'a>],
    starts: &[&'a Event],
    successes: &[Time],
    now: Time,
) -> Vec<FailingLifetime<'a>> {
    // The log may begin in the middle of a lifetime.
    let births = std::iter::once(Time::MIN).chain(starts.iter().map(|start| start.at));
    let lifetimes = births.zip(starts.iter().copied().map(Some).chain([None]));
    let episode = |(started, restart): (Time, Option<&'a Event>)| {
        let ended = restart.map_or(now, |restart| restart.at);
        let last_success =
            successes.get(..successes.partition_point(|at| *at < ended))?.last().copied().filter(|at| *at > started);
        let after = |moment: Time| errors.partition_point(|error| error.at < moment);
        let errors = errors.get(after(last_success.unwrap_or(started))..after(ended)).filter(|errors| {
            errors.len() >= FEWEST_ERRORS || errors.iter().filter_map(|error| error.job).count() >= FEWEST_FAILED_RUNS
        })?;
        let (first, last) = (errors.first()?.at, errors.last()?.at);
        let usual_gap = last.since(first) / (errors.len() - 1) as f64;
        // With no success to show that it began well, it must have been quiet for longer than its errors now allow.
        let began_well = last_success.is_some()
            || (first.since(started) > FRESH.max(3.0 * usual_gap) && errors.iter().all(|error| error.job.is_none()));
        let lasted = ended.since(last) <= (3.0 * usual_gap).max(2.0 * HOUR);
        (began_well && lasted && last.since(first) >= FRESH).then_some(FailingLifetime { started, errors, restart })
    };
    lifetimes.filter_map(episode).collect()
}

fn describe(view: &HistoryView, profile: usize, kind: Kind, episodes: &[FailingLifetime]) -> Option<Finding> {
    let (first, last) = (episodes.first()?, episodes.last()?);
    let sample = last.errors.last()?.quote;
    let mut jobs: Vec<JobId> =
        episodes.iter().flat_map(|episode| episode.errors).filter_map(|error| error.job).collect();
    jobs.sort_unstable();
    jobs.dedup();
    let mut onsets: Vec<f64> = episodes
        .iter()
        .filter(|episode| episode.started > Time::MIN)
        .map(|episode| episode.errors[0].at.since(episode.started))
        .collect();
    let onset = Seconds(crate::history::median(&mut onsets)?);
    let error = crate::text::excerpt(gist(&sample.text), 140);
    let work = if kind == Kind::Agent {
        Words { en: "turn", zh: "每一轮对话" }
    } else {
        Words { en: "script", zh: "每个脚本" }
    };
    let lifetimes = episodes.len();
    let message = say!(
        en: "In {lifetimes} lifetimes the gateway stayed up but failed every {work}, from about {onset} after its \
             start until a restart: {error}",
        zh: "网关有 {lifetimes} 次在启动约 {onset}后，进程仍在但{work}都失败，直到重启：{error}",
        work,
        onset,
    );
    let restarts =
        episodes.iter().rev().filter_map(|episode| episode.restart).take(2).map(|restart| restart.quote.clone());
    let (earliest, to) = (first.errors.first()?, last.restart.map(|restart| restart.at));
    let evidence = [sample.clone(), earliest.quote.clone()].into_iter().chain(restarts);
    // The errors may be of no job at all, so the gateway stands in for one.
    let gateway = Job::new(profile, view.history.profiles[profile].name.as_str().into(), Kind::Agent);
    let cause = Cause::of(&Fault::Error(sample.text.clone(), Class::Scheduler), &CHECK, &gateway);
    let finding =
        Finding::on_history(&CHECK, Severity::Error, (JobId(0), &gateway), earliest.at, to).saying(message, evidence);
    Some(Finding {
        jobs,
        confidence: Confidence::Likely,
        cause: Cause { class: Class::Scheduler, remedy: None, ..cause },
        ..finding
    })
}
