use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{Outcome, Run};
use crate::time::DAY;

declare!(Check {
    code: "silent-gap",
    title: Words { en: "It has sent nothing for a long time", zh: "长时间没有消息" },
    help: "A job that owes messages kept running and sent nothing for over `max_silence` (7 days). A note if it is \
           usually silent: it is alive and owes a heartbeat. A warning if it used to speak, or has a limit of its \
           own. A job that stopped running is a missed run instead.",
    gives: &[Gives::Note, Gives::Warning],
    next_step: Words {
        en: "Check that it would speak if there were news; set `max_silence` to what you expect.",
        zh: "确认有情况时它会发消息；按预期设置 `max_silence`。",
    },
    needs: Need::Response,
    rule: Rule::History(find),
});

const USUAL_LIMIT: f64 = 7.0 * DAY;
/// The runs before a silence that show whether the job used to speak.
const RUNS_RECALLED: usize = 10;

fn find(scene: &Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, job) in
        scene.jobs().filter(|(index, job)| job.owes_messages || scene.rules[*index].max_silence.is_some())
    {
        // A report that went astray is another check's, and a failure that nobody heard of says nothing either way.
        let runs: Vec<&Run> =
            job.runs.iter().filter(|run| run.outcome == Outcome::Success || run.reached_somebody()).collect();
        let mut start = 0;
        for stretch in runs.chunk_by(|a, b| a.silence.is_some() == b.silence.is_some()) {
            let (before, after) = (&runs[..start], runs.get(start + stretch.len()).copied());
            start += stretch.len();
            if stretch[0].silence.is_some() {
                findings.extend(judge(scene, (index, job), before, stretch, after));
            }
        }
    }
    findings
}

fn judge(
    scene: &Scene,
    (index, job): (usize, &Job),
    before: &[&Run],
    silent: &[&Run],
    after: Option<&Run>,
) -> Option<Finding> {
    let (first, last, spoke) = (silent.first()?, silent.last()?, before.last());
    let own_limit = scene.rules[index].max_silence;
    let limit = own_limit.unwrap_or(USUAL_LIMIT);
    // Time in which it did not run is not silence, so the clock starts at most one usual gap before its first silent run.
    let usual_gap = if silent.len() > 1 { last.at.since(first.at) / (silent.len() - 1) as f64 } else { limit };
    let from = spoke.map_or(first.at, |run| run.last_seen().max(first.at.minus(usual_gap)));
    let is_current = after.is_none() && !job.is_retired();
    let until = if is_current && silent.len() > 1 { scene.now.min(last.at.plus(usual_gap)) } else { last.last_seen() };
    // Runs a week apart are never exactly so.
    if limit > 0.0 && until.since(from) <= limit * 1.002 {
        return None;
    }
    let recalled = || before.iter().rev().take(RUNS_RECALLED);
    let used_to_speak =
        recalled().count() >= 3 && 2 * recalled().filter(|run| run.silence.is_none()).count() > recalled().count();
    let reached = spoke.map_or("it has reached nobody on record".to_owned(), |run| {
        format!("it last reached anyone at {}", scene.clock(job, run.last_seen()))
    });
    let how_long = format!("{} in {}", count(silent.len(), "silent run"), show_duration(until.since(from)));
    let (severity, message) = match (own_limit, used_to_speak) {
        (Some(limit), _) => {
            (Severity::Warning, format!("{how_long}, over its limit of {}; {reached}", show_duration(limit)))
        }
        (None, true) => (Severity::Warning, format!("It used to speak, and has stopped: {how_long}; {reached}")),
        (None, false) => (Severity::Note, format!("Alive and quiet, and owes a heartbeat: {how_long}; {reached}")),
    };
    let latest =
        last.response.as_ref().map_or(&last.origin, |response| &response.origin).quote("its latest silent run");
    let evidence = [
        Some(latest),
        spoke.map(|run| run.delivery_proof.as_deref().cloned().unwrap_or_else(|| run.origin.quote("its last message"))),
    ];
    let to = (!is_current).then(|| after.unwrap_or(last).last_seen());
    let finding =
        Finding::on_history(&CHECK, severity, (index, job), from, to).saying(message, evidence.into_iter().flatten());
    let confidence = if own_limit.is_some() { Confidence::Certain } else { Confidence::Likely };
    Some(Finding { confidence, cause: Cause::of(&Fault::Own(Class::Business), &CHECK, job), ..finding })
}
