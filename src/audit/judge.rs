//! Runs the checks on each run of a job, and turns their findings into verdicts.

use rayon::prelude::*;
use thin_vec::ThinVec;

use crate::checks::errors::ErrorSource;
use crate::checks::errors::advice::{self, FailedRun};
use crate::checks::*;
use crate::history::{Job, JobId, Kind, Outcome, Run};
use crate::time::{HOUR, Time};

/// A run in flight is taken for dead after this long, and this many times its job's median.
const DEAD_AFTER: (f64, f64) = (2.0 * HOUR, 3.0);

/// Habits rest on the verdicts that earlier runs got by themselves, so no verdict depends on more than a baseline.
/// A run that is `marked` is judged like any other, but later runs go by its mark.
pub fn job(index: JobId, of_job: JobView, marked: impl Fn(usize) -> Option<Verdict>) -> Vec<Judgement> {
    let JobView { job, now, .. } = of_job;
    let view = |run: usize| of_job.run(run, recorded(job, run, now));
    let by_itself = |run: usize| {
        let view = view(run);
        let (findings, ignored) = (ThinVec::new(), ThinVec::new());
        let mut judgement = Judgement {
            verdict: view.recorded,
            confidence: Confidence::Certain,
            findings,
            ignored,
            doubt: None,
            follows_a_lost_change: false,
        };
        apply(&mut judgement, &view, RunKey { job: index, run }, |rule| match (rule, view.recorded) {
            (_, Verdict::Running | Verdict::Skipped) => None,
            (Rule::AnyRun(check), _) | (Rule::Success(check), Verdict::Ok) => check(&view),
            _ => None,
        });
        if judgement.verdict.is_healthy() && judgement.ignored.is_empty() && !job.is_our_own() {
            judgement.doubt = view.doubt().or_else(|| view.doubt_about_a_call()).map(Box::new);
        }
        judgement
    };
    let mut judgements: Vec<Judgement> = (0..job.runs.len()).into_par_iter().with_min_len(256).map(by_itself).collect();
    let verdicts: Vec<Verdict> =
        judgements.iter().enumerate().map(|(run, judgement)| marked(run).unwrap_or(judgement.verdict)).collect();
    for (run, judgement) in
        judgements.iter_mut().enumerate().filter(|(run, _)| job.runs[*run].outcome == Outcome::Success)
    {
        let (view, habit) = (view(run), Habit::before(run, &job.runs, &verdicts));
        apply(judgement, &view, RunKey { job: index, run }, |rule| match rule {
            Rule::Habit(check) => check(&view, &habit),
            _ => None,
        });
        if !judgement.verdict.is_healthy() {
            judgement.doubt = None;
        }
    }
    if job.tells_each_change_once {
        note_lost_changes(job, &mut judgements, marked);
    }
    judgements
}

/// A monitor takes a change as seen when it wakes its agent. If that run goes wrong, no later tick makes up for it.
fn note_lost_changes(job: &Job, judgements: &mut [Judgement], marked: impl Fn(usize) -> Option<Verdict>) {
    let mut has_lost_a_change = false;
    for (place, (run, judgement)) in job.runs.iter().zip(judgements).enumerate() {
        let woke_its_agent = run.response.is_some() || run.transcript.is_some() || run.prompt_digest.is_some();
        if run.was_gated() {
            judgement.follows_a_lost_change = has_lost_a_change;
        } else if woke_its_agent {
            has_lost_a_change = marked(place).unwrap_or(judgement.verdict).is_bad();
        }
    }
}

/// The verdict that the scheduler's record alone gives.
fn recorded(job: &Job, index: usize, now: Time) -> Verdict {
    let run = &job.runs[index];
    match run.outcome {
        Outcome::Success => Verdict::Ok,
        Outcome::Failure => Verdict::Failed,
        Outcome::Interrupted => Verdict::Interrupted,
        Outcome::Skipped => Verdict::Skipped,
        Outcome::Unrecognised => Verdict::Unrecognised,
        Outcome::InFlight => {
            let earlier =
                job.runs[..index].iter().rev().take(BASELINE_RUNS).filter(|run| run.outcome == Outcome::Success);
            let mut durations: Vec<f64> = earlier.filter_map(Run::duration).collect();
            let usual = crate::history::median(&mut durations).unwrap_or(0.0);
            let age = now.since(run.started_at.unwrap_or(run.at));
            if age > DEAD_AFTER.0.max(DEAD_AFTER.1 * usual) { Verdict::Interrupted } else { Verdict::Running }
        }
    }
}

fn apply(judgement: &mut Judgement, view: &RunView, key: RunKey, try_rule: impl Fn(Rule) -> Option<Hit>) {
    let reads_answers = !view.job.is_our_own();
    for Declared { check, rule } in Declared::all() {
        if !reads_answers && check.needs == Need::Response {
            continue;
        }
        let Some(hit) = try_rule(*rule) else { continue };
        debug_assert!(!check.needs.rules_out(view.run), "{} fired without what it needs", check.code);
        // Ignoring `run-failed` quiets the finding; the scheduler's record still stands.
        if view.rules.ignores(check.code) {
            judgement.ignored.push(check);
            continue;
        }
        // Of equal findings, the one that quotes an error says most about the cause.
        let place = judgement.findings.partition_point(|found| {
            let ours = (hit.effect, hit.confidence);
            (found.effect, found.confidence) < ours
                || ((found.effect, found.confidence) == ours && !matches!(hit.fault, Fault::Error(..)))
        });
        // A finding is large, and most runs that have one have only one.
        judgement.findings.reserve_exact(1);
        judgement.findings.insert(place, finding(check, hit, view, key));
    }
    (judgement.verdict, judgement.confidence) = conclude(view, judgement.decisive());
}

fn finding(check: &'static Check, hit: Hit, view: &RunView, key: RunKey) -> Finding {
    let mut cause = Cause::of(&hit.fault, check, view.job);
    cause.remedy = cause.remedy.or(hit.remedy);
    let failed = FailedRun {
        job: view.job,
        run: view.run,
        earlier: view.earlier,
        error: hit.fault.error().unwrap_or_default(),
        source: cause.source.unwrap_or(ErrorSource::Runtime),
        now: view.now,
    };
    let advice_from_history = cause.remedy.and_then(|remedy| advice::for_run(remedy, &failed));
    Finding {
        check,
        effect: hit.effect,
        severity: hit.effect.severity(),
        confidence: hit.confidence,
        jobs: vec![key.job],
        run: Some(key),
        from: view.run.at,
        to: Some(view.run.last_seen()),
        cause,
        message: hit.message,
        evidence: hit.evidence,
        advice_from_history,
        open: false,
        acknowledged: false,
    }
}

fn conclude(view: &RunView, decisive: Option<&Finding>) -> (Verdict, Confidence) {
    let run = view.run;
    match (view.recorded, decisive) {
        (Verdict::Ok, Some(finding)) => {
            let verdict = match finding.effect {
                Effect::MessageLost => Verdict::Undelivered,
                Effect::Degraded => Verdict::Degraded,
                _ => Verdict::SilentSuccess,
            };
            (verdict, finding.confidence)
        }
        (Verdict::Ok, None) if run.silence.is_some() => (Verdict::Quiet, confidence_in_health(run)),
        (Verdict::Ok, None) => (Verdict::Ok, confidence_in_health(run)),
        (Verdict::Unrecognised | Verdict::Running, _) => (view.recorded, Confidence::Unverified),
        (Verdict::Interrupted, _) if run.outcome == Outcome::InFlight => (view.recorded, Confidence::Likely),
        (recorded, _) => (recorded, Confidence::Certain),
    }
}

fn confidence_in_health(run: &Run) -> Confidence {
    if Need::Response.is_lacking_in(run) || (Need::ToolResults.is_lacking_in(run) && run.response.is_none()) {
        return Confidence::Unverified;
    }
    // Calls that worked do not prove that they were the right ones.
    if run.kind == Kind::Agent && !run.was_gated() {
        return Confidence::Likely;
    }
    Confidence::Certain
}
