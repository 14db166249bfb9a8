//! What an entry says between its error and its advice.

use super::others::OTHER_CHARS;
use crate::audit::{AttentionEntry, OtherFault, ProblemKind, ProblemView, View};
use crate::checks::{Effect, Finding, Severity};
use crate::history::{JobId, JobState};
use crate::report::doc::Line;
use crate::say::{Count, Seconds, Words, tell};
use crate::time::{HOUR, Time};

const OUTAGES_SHOWN: usize = 3;

impl View<'_> {
    /// What an entry holds besides its main problem, a sentence each.
    pub fn rest_of_entry(&self, entry: &AttentionEntry) -> Vec<Line> {
        let voice = self.voice();
        let main = &entry.main;
        let mut lines: Vec<Line> = Vec::new();
        lines.extend(self.latest_outages(main, |at| self.clock(at)).map(Line::from));
        if main.kind().is_of_the_scheduler() && !main.spans.is_empty() {
            let names = self.names(&main.jobs());
            lines.push(tell!(voice, en: "It held up {names}.", zh: "波及 {names}。").into());
        }
        lines.extend(self.since_the_last_spell(main).map(Line::from));
        if let Some(other) = main.other_fault() {
            let opening = self.before_another_fault(main, &other, |at| self.clock(at));
            lines.push(Line::from(opening).and(self.message_of(other.latest, OTHER_CHARS)));
        }
        if let Some(earlier) = self.earlier_doubt(main) {
            let opening = voice.pick("The run before: ", "上一次运行：");
            lines.push(Line::from(opening).and(self.message_of(earlier, OTHER_CHARS)));
        }
        lines.extend(self.failures_with_no_record(main).map(Line::from));
        lines.extend(self.like_one_shots(entry).map(Line::from));
        lines.extend(self.may_have_stopped(main).map(Line::from));
        if let Some(second) = self.second_fault(main.finding()) {
            let opening = voice.pick("In the same run: ", "同一次运行中：");
            lines.push(Line::from(opening).and(self.message_of(second, OTHER_CHARS)));
        }
        lines.extend(self.other_problems(entry));
        lines
    }

    /// An entry counts all runs since the last good one. This opens the sentence on those that had another fault.
    pub fn before_another_fault(
        &self,
        problem: &ProblemView,
        other: &OtherFault,
        show: impl Fn(Time) -> String,
    ) -> String {
        let voice = self.voice();
        let runs = other.runs;
        let such_as = if other.is_the_only_one { "" } else { voice.pick(", such as", "，例如") };
        let start = problem.start_of_the_latest_fault();
        if other.latest.from > start || start == problem.since() {
            return tell!(voice, en: "{runs} of the runs had another fault{such_as}: ", zh: "其中 {runs} 次运行是别的故障{such_as}：");
        }
        tell!(
            voice,
            en: "This fault began {began}. Before it, {runs} had another{such_as}: ",
            zh: "这个故障始于 {began}。此前有 {runs}是别的故障{such_as}：",
            began = show(start),
            runs = Count::runs(runs),
        )
    }

    /// Of several degraded runs in a row, an earlier one may say more of the cause than the latest.
    fn earlier_doubt<'a>(&self, problem: &ProblemView<'a>) -> Option<&'a Finding> {
        let latest = problem.finding();
        if problem.kind() != ProblemKind::Warning || latest.effect != Effect::Degraded {
            return None;
        }
        let earlier = problem.runs().into_iter().rev().nth(1)?.judgement.decisive()?;
        Some(earlier).filter(|earlier| self.say(&earlier.message) != self.say(&latest.message))
    }

    /// The scheduler may count more failures than it kept records of.
    pub fn failures_with_no_record(&self, problem: &ProblemView) -> Option<String> {
        let [job] = problem.jobs()[..] else { return None };
        let job = self.job(job);
        let counted = job.failures_in_a_row;
        if problem.kind() != ProblemKind::BadRuns || job.has_later_runs || counted <= problem.runs().len() {
            return None;
        }
        Some(tell!(
            self.voice(),
            en: "The scheduler counts {counted} failures in a row; the others left no record here.",
            zh: "调度器记下了连续 {counted} 次失败，其余几次在此没有记录。",
        ))
    }

    /// For a job that keeps failing and works at present: how long it has been well.
    fn since_the_last_spell(&self, problem: &ProblemView) -> Option<String> {
        let [job] = problem.jobs()[..] else { return None };
        if !problem.is_of_a_job_that_keeps_failing() {
            return None;
        }
        let last_bad = self.audit.runs_of(job).rfind(|judged| judged.verdict.is_bad())?;
        let later = self.audit.runs_of(job).skip(last_bad.key.run);
        Some(tell!(
            self.voice(),
            en: "That was on {at}, and {runs} worked since.",
            zh: "那是在 {at}，此后有 {runs}正常。",
            at = self.clock(last_bad.run.at),
            runs = Count::runs(later.filter(|judged| judged.verdict.is_good()).count()),
        ))
    }

    /// For a scheduler that keeps going down. Its reader can tell by the hours whether the machine was only off.
    pub fn latest_outages(&self, problem: &ProblemView, show: impl Fn(Time) -> String) -> Option<String> {
        let voice = self.voice();
        if !problem.is_of_a_scheduler_that_keeps_going_down() {
            return None;
        }
        let profile = self.job(*problem.jobs().first()?).profile;
        let outages = self.audit.timetable.outages.iter().rev().filter(|outage| outage.profile == profile);
        let mut stretches = Vec::new();
        for outage in outages.take(OUTAGES_SHOWN) {
            let lasted = Seconds(outage.to.unwrap_or(self.audit.now).since(outage.from));
            stretches.push(
                tell!(voice, en: "{from} for {lasted}", zh: "{from} 起 {lasted}", from = show(outage.from), lasted),
            );
        }
        let stretches = voice.join(stretches, Words::SEMICOLON);
        Some(tell!(voice, en: "The latest: {stretches}.", zh: "最近几次：{stretches}。"))
    }

    pub fn like_one_shots(&self, entry: &AttentionEntry) -> Option<String> {
        let jobs: Vec<JobId> = entry.likewise.iter().flat_map(ProblemView::jobs).collect();
        if jobs.is_empty() {
            return None;
        }
        let names = self.names(&jobs);
        Some(
            tell!(self.voice(), en: "So did these earlier one-shots: {names}.", zh: "更早的这些一次性任务也是如此：{names}。"),
        )
    }

    /// With no list of jobs to go by, a job that failed and then fell still may have been paused for it.
    pub fn may_have_stopped(&self, problem: &ProblemView) -> Option<String> {
        let [job] = problem.jobs()[..] else { return None };
        let job = self.job(job);
        let [.., before, last] = &job.runs[..] else { return None };
        let idle = self.audit.now.since(last.at);
        if job.state != JobState::Unknown || idle < (6.0 * HOUR).max(5.0 * last.at.since(before.at)) {
            return None;
        }
        Some(tell!(
            self.voice(),
            en: "It has not run since {at}. No list of jobs could be read, so it may be paused.",
            zh: "它自 {at} 起没有再运行。读不到任务列表，因此它也可能已被暂停。",
            at = self.clock(last.at),
        ))
    }

    /// Another fault of the run that a finding is on, of another sort: its work was lost, and its message too.
    pub fn second_fault(&self, finding: &Finding) -> Option<&Finding> {
        let findings = &self.audit.run(finding.run?).judgement.findings;
        let mut others =
            findings.iter().filter(|other| other.severity == Severity::Error && other.cause != finding.cause);
        others.find(|other| (other.effect == Effect::MessageLost) != (finding.effect == Effect::MessageLost))
    }
}
