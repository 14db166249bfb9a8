//! Puts problems into words, for the audit, its page and `why`.

use super::command;
use super::doc::{Line, Tone};
use crate::audit::{
    AttentionEntry, End, Judged, MASKED_INCIDENT, NOISY_ALERT, Problem, ProblemKind, ProblemView, View,
};
use crate::checks::{BAD_JOB, Effect, Finding, RECURRING, RECURRING_WITHIN, Remedy, Severity};
use crate::history::{JobId, JobState};
use crate::say::{Count, Seconds, Words, tell};
use crate::time::{DAY, Time};

/// Of the other problems in an entry.
const OTHERS_SHOWN: usize = 3;
const OTHER_CHARS: usize = 160;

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

    fn what_happened(&self, problem: &ProblemView) -> String {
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

    /// What an entry holds besides its main problem, a sentence each.
    pub fn rest_of_entry(&self, entry: &AttentionEntry) -> Vec<String> {
        let voice = self.voice();
        let main = &entry.main;
        let mut sentences = Vec::new();
        if main.kind().is_of_the_scheduler() && !main.spans.is_empty() {
            let names = self.names(&main.jobs());
            sentences.push(tell!(voice, en: "It held up {names}.", zh: "波及 {names}。"));
        }
        if let Some((opening, latest)) = self.another_fault(main, |at| self.clock(at)) {
            sentences.push(opening + &self.say(latest.message.excerpt(OTHER_CHARS)));
        }
        sentences.extend(self.like_one_shots(entry));
        sentences.extend(self.may_have_stopped(main));
        if let Some(second) = self.second_fault(main.finding()) {
            let what = self.say(second.message.excerpt(OTHER_CHARS));
            sentences.push(tell!(voice, en: "In the same run: {what}", zh: "同一次运行中：{what}"));
        }
        for other in others_worth_telling(entry).into_iter().take(OTHERS_SHOWN) {
            let what = self.other_problem(other);
            if other.jobs() == main.jobs() || main.kind().is_of_the_scheduler() {
                sentences.push(tell!(voice, en: "Also: {what}", zh: "另外：{what}"));
            } else {
                let names = self.names(&other.jobs());
                sentences.push(tell!(voice, en: "Also, in {names}: {what}", zh: "另外，{names}：{what}"));
            }
        }
        sentences
    }

    /// An entry counts all runs since the last good one. If some had another fault than the one that it quotes, this
    /// gives the opening of a sentence about them, and the latest such fault to end it with.
    pub fn another_fault<'p>(
        &self,
        problem: &ProblemView<'p>,
        show: impl Fn(Time) -> String,
    ) -> Option<(String, &'p Finding)> {
        let voice = self.voice();
        let others = problem.other_faults();
        let latest = *others.last()?;
        let runs = others.len();
        let start = problem.start_of_the_latest_fault();
        let opening = if start == problem.since() {
            tell!(voice, en: "{runs} of the runs had another fault, such as: ", zh: "其中 {runs} 次运行是别的故障，例如：")
        } else {
            tell!(
                voice,
                en: "This fault began {began}; {runs} of the runs had another, such as: ",
                zh: "这个故障始于 {began}；其中 {runs} 次运行是别的故障，例如：",
                began = show(start),
            )
        };
        Some((opening, latest))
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
        if job.state != JobState::Unknown || idle < DAY.max(5.0 * last.at.since(before.at)) {
            return None;
        }
        Some(tell!(
            self.voice(),
            en: "It has not run since {at}. No list of jobs could be read, so it may be paused.",
            zh: "它自 {at} 起没有再运行。读不到任务列表，因此它也可能已被暂停。",
            at = self.clock(last.at),
        ))
    }

    /// What to change, and in which jobs.
    pub fn advice_on(&self, problem: &ProblemView) -> Option<String> {
        let voice = self.voice();
        let finding = problem.finding();
        let mut sentences: Vec<String> = self.advice(finding).into_iter().collect();
        if let Some(key) = finding.run
            && problem.jobs().len() > 1
            && (finding.cause.remedy == Some(Remedy::RunTimeout)
                || sentences.iter().any(|advice| advice.contains(self.job(key.job).id.as_str())))
        {
            let name = self.name(key.job);
            sentences.push(tell!(voice, en: "That is for {name}; `why` has each job's own advice.", zh: "以上针对 {name}；其他任务的建议见各自的 `why`。"));
        }
        if problem.is_of_finished_jobs() && problem.kind() == ProblemKind::BadRuns {
            sentences.push(tell!(
                voice,
                en: "It will not run again by itself: if its task still matters, see to it.",
                zh: "它不会再自行运行：若这件事仍需要做，请另行处理。",
            ));
        }
        if sentences.is_empty() {
            return None;
        }
        Some(voice.join(sentences, Words::SPACE))
    }

    /// How many of a job's runs went wrong in the week that `recurring` judges.
    pub fn bad_runs_of_the_week(&self, job: JobId) -> String {
        let since = self.audit.now.minus(RECURRING_WITHIN);
        let recent = self.audit.runs_of(job).filter(|judged| judged.run.at >= since);
        let runs = recent.clone().filter(|judged| judged.verdict.is_good() || judged.verdict.is_bad()).count();
        let bad = recent.filter(|judged| judged.verdict.is_bad()).count();
        tell!(self.voice(), en: "{bad} of its {runs} runs went wrong within a week.", zh: "一周内的 {runs} 次运行中有 {bad} 次出错。")
    }

    /// Some warnings only quote the error that the entry has shown, so they get a few words.
    fn other_problem(&self, other: &ProblemView) -> String {
        let voice = self.voice();
        let finding = other.finding();
        if *finding.check == RECURRING
            && let (ProblemKind::Warning, [job]) = (other.kind(), &finding.jobs[..])
        {
            return self.bad_runs_of_the_week(*job);
        }
        if *finding.check == NOISY_ALERT {
            return tell!(voice, en: "Its notice has repeated until it is noise.", zh: "它的通知已重复到无人再看。");
        }
        let message = self.say(finding.message.excerpt(OTHER_CHARS));
        if other.kind() == ProblemKind::BadRuns {
            return self.what_happened(other) + &self.say(Words::COLON) + &message;
        }
        message
    }

    /// Another fault of the run that a finding is on, of another sort: its work was lost, and its message too.
    pub fn second_fault(&self, finding: &Finding) -> Option<&Finding> {
        let findings = &self.audit.run(finding.run?).judgement.findings;
        let mut others =
            findings.iter().filter(|other| other.severity == Severity::Error && other.cause != finding.cause);
        others.find(|other| (other.effect == Effect::MessageLost) != (finding.effect == Effect::MessageLost))
    }

    /// When it last worked, and what to do.
    pub fn next_step(&self, entry: &AttentionEntry) -> Line {
        let main = &entry.main;
        let mut sentences = Vec::new();
        if main.kind().is_an_incident() && !main.is_of_finished_jobs() {
            sentences.push(self.last_good_of(main));
        }
        sentences.extend(self.advice_on(main));
        Line::default().prose(&self.voice().join(sentences, Words::SPACE))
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

    /// The count of missed slots leaves out those under an outage, so this says better how long a job has been idle.
    pub fn last_run_before_a_standstill(&self, problem: &ProblemView) -> Option<Time> {
        let [job] = problem.jobs()[..] else { return None };
        self.job(job).runs.last().filter(|_| problem.is_a_standstill()).map(|run| run.at)
    }

    /// Of several jobs, some may have worked long after the first began to fail.
    fn last_good_of(&self, problem: &ProblemView) -> String {
        if let Some(at) = self.last_run_before_a_standstill(problem) {
            return tell!(self.voice(), en: "It has not run since {at}.", zh: "它自 {at} 起没有再运行。", at = self.clock(at));
        }
        let good_runs = problem.spans.iter().filter_map(|span| span.last_good).map(|key| self.audit.run(key));
        let latest = good_runs.max_by_key(|good| good.run.at);
        let is_of_several = problem.kind() == ProblemKind::BadRuns && problem.jobs().len() > 1;
        let Some(latest) = latest.filter(|_| is_of_several) else { return self.last_good(problem.last_good()) };
        tell!(
            self.voice(),
            en: "The last to work was {name}, on {at}.",
            zh: "最后正常运行的是 {name}，在 {at}。",
            name = self.name(latest.key.job),
            at = self.clock(latest.run.at),
        )
    }

    pub fn last_good(&self, run: Option<Judged>) -> String {
        match run.map(|good| self.clock(good.run.at)) {
            Some(at) => tell!(self.voice(), en: "Last good run {at}.", zh: "上次正常运行在 {at}。"),
            None => tell!(self.voice(), en: "No earlier good run is on record.", zh: "此前没有正常运行的记录。"),
        }
    }
}

/// The other problems of an entry that tell the reader something new: one for each check.
pub fn others_worth_telling<'e, 'a>(entry: &'e AttentionEntry<'a>) -> Vec<&'e ProblemView<'a>> {
    let main = &entry.main;
    let mut others: Vec<&ProblemView> = Vec::new();
    for other in &entry.also {
        let finding = other.finding();
        let is_told =
            std::iter::once(main).chain(others.iter().copied()).any(|told| told.finding().check == finding.check);
        // Beside runs that are lost, an earlier one that was only degraded hardly matters.
        let is_outweighed = finding.check.is_on_a_run() && main.kind() == ProblemKind::BadRuns;
        // The job's runs show that flaw in its definition already.
        let is_borne_out = *finding.check == BAD_JOB && main.finding().cause.remedy == Some(Remedy::NoTarget);
        if !is_told && !is_outweighed && !is_borne_out && !masks(finding, main.problem) {
            others.push(other);
        }
    }
    others
}

/// Such a finding is told as a mark on its incident, and not a second time.
pub fn masks(finding: &Finding, incident: &Problem) -> bool {
    *finding.check == MASKED_INCIDENT
        && incident.kind == ProblemKind::BadRuns
        && finding.cause == incident.cause
        && incident.to.is_none_or(|to| finding.from <= to)
}
