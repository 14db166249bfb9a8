use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{Delivery, Kind, Outcome, Run};
use crate::say::Message;
use crate::time::DAY;

declare!(Check {
    code: "silent-gap",
    title: Words { en: "It has sent nothing for a long time", zh: "长时间没有消息" },
    help: Words {
        en: "A job that owes messages kept running and sent nothing for over `max_silence` (7 days). A note \
             if it is usually silent: it is alive and owes a heartbeat. A warning if it used to speak, or has \
             a limit of its own. Healthy are a script that has never spoken or sends by itself, an agent that \
             sends with its own tool, and a heartbeat that answers that all is well. A job that stopped running is a \
             missed run instead.",
        zh: "应当发消息的任务一直在运行，却超过 `max_silence`（7 天）没有发过消息。一向静默的只作提示：它\
             仍在运行，只是该报个平安。过去常发消息，或设有自己的期限的，给出警告。从未有过输出或自行发送的脚本、\
             用自己的工具发送的智能体，以及回答一切正常的心跳任务，都属于正常。\
             不再运行的任务算漏跑。",
    },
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
pub const RUNS_RECALLED: usize = 10;

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = Vec::new();
    let must_speak = |(index, job): &(JobId, &Job)| {
        (job.owes_messages && !job.is_our_own() && !job.sends_by_itself) || view.rules[*index].max_silence.is_some()
    };
    for (index, job) in view.jobs().filter(must_speak) {
        // A report that went astray is another check's, and a failure that nobody heard of says nothing either way.
        let runs: Vec<&Run> =
            job.runs.iter().filter(|run| run.outcome == Outcome::Success || run.reached_somebody()).collect();
        let mut start = 0;
        for stretch in runs.chunk_by(|a, b| is_silent(a) == is_silent(b)) {
            let (before, after) = (&runs[..start], runs.get(start + stretch.len()).copied());
            start += stretch.len();
            if is_silent(stretch[0]) {
                findings.extend(judge(view, (index, job), before, stretch, after));
            }
        }
    }
    findings
}

/// An agent that has sent its own message asks for silence so as not to send it twice.
fn is_silent(run: &Run) -> bool {
    run.silence.is_some() && !run.sent_a_message_itself()
}

/// Whether a job that has never spoken is healthy, unless it has a limit of its own.
pub fn may_stay_mute(job: &Job) -> bool {
    job.kind == Kind::Script || job.sends_by_itself || job.runs.last().is_some_and(|last| says_all_clear(job, last))
}

fn says_all_clear(job: &Job, run: &Run) -> bool {
    job.conventions.all_clear_marker.zip(run.text()).is_some_and(|(marker, text)| text.contains(marker))
}

fn judge(
    view: &HistoryView,
    (index, job): (JobId, &Job),
    before: &[&Run],
    silent: &[&Run],
    after: Option<&Run>,
) -> Option<Finding> {
    let (first, last) = (silent.first()?, silent.last()?);
    let own_limit = view.rules[index].max_silence;
    let limit = own_limit.unwrap_or(USUAL_LIMIT);
    // Time in which it did not run is not silence, so the clock starts at most one usual gap before its first silent run.
    let usual_gap = if silent.len() > 1 { last.at.since(first.at) / (silent.len() - 1) as f64 } else { limit };
    let from = before.last().map_or(first.at, |run| run.last_seen().max(first.at.minus(usual_gap)));
    let is_current = after.is_none() && !job.is_retired();
    let until = if is_current && silent.len() > 1 { view.now.min(last.at.plus(usual_gap)) } else { last.last_seen() };
    // Runs a week apart are never exactly so.
    if limit > 0.0 && until.since(from) <= limit * 1.002 {
        return None;
    }
    // A run whose output is gone may have spoken, which bounds the silence and proves no message.
    let known = || before.iter().rev().filter(|run| !run.may_have_spoken());
    let spoke = known().find(|run| !is_silent(run));
    // The notice of a failure is the scheduler's, and shows no habit of the job. Nor does what it said as an agent, if
    // it has since become a script.
    let successes = || known().filter(|run| run.outcome == Outcome::Success && run.kind == last.kind);
    let is_a_mute_script = job.kind == Kind::Script && successes().all(|run| is_silent(run));
    if own_limit.is_none() && (is_a_mute_script || says_all_clear(job, last)) {
        return None;
    }
    let recalled = || successes().take(RUNS_RECALLED);
    let used_to_speak =
        recalled().count() >= 3 && 2 * recalled().filter(|run| !is_silent(run)).count() > recalled().count();
    let reached = match spoke {
        Some(run) if run.delivery != Delivery::Delivered => {
            say!(en: "it last wrote a message at {at}", zh: "上次生成消息是在 {at}", at = run.last_seen())
        }
        Some(run) => say!(en: "it last reached anyone at {at}", zh: "上次送达消息是在 {at}", at = run.last_seen()),
        None => say!(en: "no message of it is on record", zh: "记录中没有它的消息"),
    };
    let how_long = say!(
        en: "{runs} in {lasted}",
        zh: "{lasted}内 {runs}",
        runs = Count::of(silent.len(), "silent run", "次运行都保持静默"),
        lasted = Seconds(until.since(from)),
    );
    let lead = match own_limit.map(Seconds) {
        Some(limit) => {
            say!(en: "{how_long}, over its limit of {limit}", zh: "{how_long}，超过了 {limit}的期限", how_long, limit)
        }
        None if used_to_speak => say!(
            en: "It used to speak, and has stopped: {how_long}",
            zh: "过去常发消息，现在停了：{how_long}",
            how_long
        ),
        None => say!(
            en: "Alive and quiet, and owes a heartbeat: {how_long}",
            zh: "仍在运行，但该报个平安了：{how_long}",
            how_long
        ),
    };
    let severity = if own_limit.is_some() || used_to_speak { Severity::Warning } else { Severity::Note };
    let message = Message::join(vec![lead, reached], Words::SEMICOLON);
    let latest = last.response.as_ref().map_or(&last.origin, |response| &response.origin);
    let last_message = |run: &&Run| match run.delivery_proof() {
        Some(proof) => proof.clone().into(),
        None => run.origin.note(say!(en: "its last message", zh: "最后一条消息")),
    };
    let evidence =
        [Some(latest.note(say!(en: "its latest silent run", zh: "最近一次静默的运行"))), spoke.map(last_message)];
    let to = (!is_current).then(|| after.unwrap_or(last).last_seen());
    let finding =
        Finding::on_history(&CHECK, severity, (index, job), from, to).saying(message, evidence.into_iter().flatten());
    let confidence = if own_limit.is_some() { Confidence::Certain } else { Confidence::Likely };
    Some(Finding { confidence, cause: Cause::of(&Fault::Own(Class::Business), &CHECK, job), ..finding })
}
