//! The line that says who, what and since when.

use super::others::masks;
use crate::audit::{AttentionEntry, End, Judged, ProblemKind, ProblemView, View};
use crate::history::JobId;
use crate::report::command;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Seconds, Words, tell};

impl View<'_> {
    /// Who, what, since when: `Backup: 3 runs failed, since Oct 24 05:30`.
    pub fn problem_line(&self, problem: &ProblemView, tone: Tone) -> Line {
        let jobs = problem.jobs();
        let who = Line::new(Tone::Strong, self.names(&jobs)).text(self.shared_state(&jobs));
        self.with_what_and_when(who.text(self.say(Words::COLON)), problem, tone)
    }

    /// The first line of an entry. The scheduler's names no job, since each job has an entry of its own.
    pub fn entry_line(&self, entry: &AttentionEntry) -> Line {
        let main = &entry.main;
        let tone = main.finding().severity.into();
        match main.kind() {
            ProblemKind::Outage => self.with_what_and_when(Line::default(), main, tone),
            ProblemKind::SchedulerWarning => {
                let who = Line::new(Tone::Strong, self.names(&[])).text(self.say(Words::COLON));
                self.with_what_and_when(who, main, tone)
            }
            _ => self.problem_line(main, tone),
        }
    }

    fn with_what_and_when(&self, who: Line, problem: &ProblemView, tone: Tone) -> Line {
        let line = who.then(tone, self.what_happened(problem)).text(self.when_it_happened(problem));
        if self.audit.findings.iter().any(|finding| finding.open && masks(finding, problem.problem)) {
            return line.then(Tone::Warning, self.voice().pick(", masked by a noisy alert", "，被嘈杂的告警掩盖"));
        }
        line
    }

    pub(super) fn what_happened(&self, problem: &ProblemView) -> String {
        if problem.kind() != ProblemKind::BadRuns {
            return self.say(problem.finding().check.title);
        }
        let runs = problem.runs();
        let verdict = self.shared_verdict(&runs);
        tell!(self.voice(), en: "{count} {verdict}", zh: "{count}{verdict}", count = Count::runs(runs.len()))
    }

    /// The verdict of some bad runs, or "went wrong" if they differ.
    pub fn shared_verdict(&self, runs: &[Judged]) -> String {
        match runs.first() {
            Some(first) if runs.iter().all(|judged| judged.verdict == first.verdict) => self.say(first.verdict),
            _ => tell!(self.voice(), en: "went wrong", zh: "出错"),
        }
    }

    fn when_it_happened(&self, problem: &ProblemView) -> String {
        let voice = self.voice();
        let since = self.clock(problem.since());
        let Some(to) = problem.to() else { return tell!(voice, en: ", since {since}", zh: "，自 {since} 起") };
        if !problem.kind().is_an_incident() {
            return match problem.runs().len() {
                0 | 1 => tell!(voice, en: ", {since}", zh: "，{since}"),
                times => tell!(voice, en: ", {times} times since {since}", zh: "，自 {since} 起共 {times} 次"),
            };
        }
        let ending = match problem.end() {
            None => voice.pick(", with no good run since", "，此后还没有正常运行"),
            Some(End::Superseded) => voice.pick(", until another fault followed", "，随后出现了别的故障"),
            Some(_) => "",
        };
        let lasted = Seconds(to.since(problem.since()));
        tell!(voice, en: ", from {since} for {lasted}{ending}", zh: "，自 {since} 起持续 {lasted}{ending}", lasted)
    }

    /// ` (paused)`, where that or the like holds for all of these jobs: nothing will fail again, nor mend itself.
    fn shared_state(&self, jobs: &[JobId]) -> String {
        let Some(first) = jobs.first().map(|job| self.job(*job)) else { return String::new() };
        if !first.is_retired() || jobs.iter().any(|job| self.job(*job).state != first.state) {
            return String::new();
        }
        tell!(self.voice(), en: " ({state})", zh: "（{state}）", state = first.state)
    }

    /// `None` for a warning that names no job.
    pub fn why_command(&self, problem: &ProblemView) -> Option<String> {
        if problem.kind().is_an_incident() {
            return Some(command::why(&problem.problem.id));
        }
        Some(command::why(&self.job(*problem.jobs().first()?).id))
    }

    /// The word for where a problem stands.
    pub fn standing(&self, problem: &ProblemView) -> (Tone, Words) {
        if !problem.is_open() {
            return (Tone::Plain, Words { en: "over", zh: "已结束" });
        }
        if problem.is_acknowledged() {
            return (Tone::Warning, Words { en: "acknowledged", zh: "已确认" });
        }
        (Tone::Bad, Words { en: "open", zh: "未解决" })
    }
}
