//! How an entry ends: when each job last worked, and what to change in it.

use crate::audit::{AttentionEntry, Judged, ProblemKind, ProblemView, View};
use crate::checks::{Confidence, Effect, Finding, Remedy};
use crate::history::{Delivery, JobId};
use crate::report::command;
use crate::report::doc::{Line, Tone};
use crate::say::{Count, Words, tell};
use crate::text::{excerpt, is_a_plain_name};
use crate::time::{DAY, Time};

/// Of the jobs that share an entry.
const JOBS_SHOWN: usize = 4;
const TASK_CHARS: usize = 140;
const MODEL_CHARS: usize = 60;

impl View<'_> {
    /// When it last worked, and what to do. Jobs that share an entry get a line each.
    pub fn next_steps(&self, entry: &AttentionEntry) -> Vec<Line> {
        let main = &entry.main;
        if main.kind() != ProblemKind::BadRuns || main.jobs().len() == 1 || main.is_of_finished_jobs() {
            let last_good = self.last_good_of(main).map(Line::from);
            return self.in_one_line(last_good.into_iter().chain(self.advice_on(main))).into_iter().collect();
        }
        let is_shared = self.is_advice_shared(main);
        let mut lines = Vec::new();
        for of_one_job in main.by_job().iter().take(JOBS_SHOWN) {
            let own_advice = if is_shared { Vec::new() } else { self.advice_on(of_one_job) };
            lines.extend(self.in_one_line(self.share_of_one_job(of_one_job).into_iter().chain(own_advice)));
        }
        if is_shared {
            lines.extend(self.in_one_line(self.advice_on(main)));
        } else {
            lines.extend(self.stalled_together(main));
        }
        lines
    }

    /// `Backup: 3 runs since Oct 24 05:30. Last good run Oct 23 05:30.`
    fn share_of_one_job(&self, problem: &ProblemView) -> [Line; 2] {
        let share = tell!(
            self.voice(),
            en: "{name}: {runs} since {since}.",
            zh: "{name}：自 {since} 起 {runs}。",
            name = self.names(&problem.jobs()),
            runs = Count::runs(problem.runs().len()),
            since = self.clock(problem.since()),
        );
        [share.into(), self.last_good_before(problem).into()]
    }

    /// What to change, a sentence or a few each. Where jobs need different things, it is for the one that is quoted.
    pub fn advice_on(&self, problem: &ProblemView) -> Vec<Line> {
        if problem.is_of_finished_jobs() && problem.kind() == ProblemKind::BadRuns {
            return self.advice_on_a_one_shot(problem);
        }
        let finding = problem.finding();
        let mut lines = Vec::new();
        if let Some(advice) = self.advice(finding) {
            lines.push(self.for_whom(problem).prose(&advice));
            lines.extend(self.for_the_other_jobs(problem, &advice));
        }
        lines.extend(self.advice_on_its_usual_fault(problem));
        lines.extend(self.stalled_together(problem));
        if lines.is_empty() {
            lines.extend(self.how_to_overrule(finding));
        }
        lines
    }

    /// Whether every job gets the same advice, but for its id in a command.
    fn is_advice_shared(&self, problem: &ProblemView) -> bool {
        let mut advice =
            problem.by_job().into_iter().map(|of_one_job| self.advice_without_its_id(of_one_job.finding()));
        let first = advice.next();
        advice.all(|other| Some(other) == first)
    }

    fn advice_without_its_id(&self, finding: &Finding) -> Option<String> {
        let id = self.job(*finding.jobs.first()?).id.as_str();
        Some(self.advice(finding)?.replace(id, ""))
    }

    fn for_whom(&self, problem: &ProblemView) -> Line {
        match problem.finding().run {
            Some(key) if !self.is_advice_shared(problem) => {
                tell!(self.voice(), en: "For {name}: ", zh: "对于 {name}：", name = self.name(key.job)).into()
            }
            _ => Line::default(),
        }
    }

    /// The ids to put in the place of the one that the advice's command has.
    fn for_the_other_jobs(&self, problem: &ProblemView, advice: &str) -> Option<Line> {
        let quoted = problem.finding().run?.job;
        if !advice.contains(self.job(quoted).id.as_str()) || !self.is_advice_shared(problem) {
            return None;
        }
        let others = problem.jobs().into_iter().filter(|job| *job != quoted && is_a_plain_name(&self.job(*job).id));
        let ids: Vec<String> = others.take(JOBS_SHOWN).map(|job| format!("`{}`", self.job(job).id)).collect();
        if ids.is_empty() {
            return None;
        }
        let ids = self.voice().join(ids, Words::LIST);
        Some(Line::default().prose(&tell!(self.voice(), en: "Do the same for {ids}.", zh: "对 {ids} 也照此处理。")))
    }

    /// Each job has a time limit of its own, so jobs that begin to hit theirs within a day point to what they share.
    fn stalled_together(&self, problem: &ProblemView) -> Option<Line> {
        let began_within_a_day = problem.spans.iter().all(|span| span.from.since(problem.from()) < DAY);
        let jobs = problem.jobs();
        if problem.finding().cause.remedy != Some(Remedy::RunTimeout) || jobs.len() < 2 || !began_within_a_day {
            return None;
        }
        let model_of = |job: &JobId| self.job(*job).runs.iter().rev().find_map(|run| run.wording.model.as_deref());
        let model = model_of(jobs.first()?)?;
        if jobs.iter().any(|job| model_of(job) != Some(model)) {
            return None;
        }
        let opening = self.voice().pick(
            "They began to time out together, so first see whether the model that they share still answers: ",
            "它们同时开始超时，请先检查共用的模型是否还能响应：",
        );
        Some(Line::from(opening).quote(excerpt(model, MODEL_CHARS)).text(self.voice().pick(".", "。")))
    }

    /// Mending the latest fault is not enough if most runs had another, and still do.
    fn advice_on_its_usual_fault(&self, problem: &ProblemView) -> Option<Line> {
        let other = problem.other_fault().filter(|other| other.prevails && problem.jobs().len() == 1)?;
        let advice = self.advice(other.latest)?;
        Some(Line::from(self.voice().pick("For the other fault: ", "对于另一个故障：")).prose(&advice))
    }

    /// A verdict on words alone may be wrong, or what the words say may be fine with the job's owner.
    fn how_to_overrule(&self, finding: &Finding) -> Option<Line> {
        if finding.confidence != Confidence::Likely || finding.effect != Effect::Degraded {
            return None;
        }
        let command = command::mark_ok(self.audit.run(finding.run?).run.short_id());
        let words =
            self.voice().pick("If that is good enough for this job, say so: ", "若这样的结果可以接受，请标记：");
        Some(Line::from(words).then(Tone::Literal, command).text(self.voice().pick(".", "。")))
    }

    /// Its own time limit no longer matters. What does is its task, and a fault that the next one-shot would meet too.
    fn advice_on_a_one_shot(&self, problem: &ProblemView) -> Vec<Line> {
        let voice = self.voice();
        let finding = problem.finding();
        let is_moot = matches!(finding.cause.remedy, Some(Remedy::RunTimeout | Remedy::RateLimit));
        let advice = self.advice(finding).filter(|_| !is_moot);
        let mut lines: Vec<Line> = advice.iter().map(|advice| Line::default().prose(advice)).collect();
        // Its reader has had the answer, whatever else failed.
        if self.lost_only_its_own_send(finding) {
            return vec![voice.pick("Its answer was delivered all the same.", "它的回答仍已送达。").into()];
        }
        let task = finding.jobs.first().map(|job| self.task_of(*job)).unwrap_or_default();
        if task.is_empty() {
            let words = voice.pick("It will not run again.", "它不会再运行。");
            lines.push(words.into());
        } else {
            lines.push(
                Line::from(voice.pick("It will not run again. Its task was: ", "它不会再运行。它的任务是："))
                    .quote(task)
                    .text(voice.pick(".", "。")),
            );
        }
        lines
    }

    /// The agent tried to send its answer and failed, and the scheduler then sent it.
    pub fn lost_only_its_own_send(&self, finding: &Finding) -> bool {
        let was_delivered = finding.run.is_some_and(|key| self.audit.run(key).run.delivery == Delivery::Delivered);
        was_delivered && finding.cause.remedy == Some(Remedy::AgentsSendFailed)
    }

    fn task_of(&self, job: JobId) -> String {
        excerpt(&self.job(job).prompt, TASK_CHARS).trim_end_matches(['.', '。']).to_owned()
    }

    /// The count of missed slots leaves out those under an outage, so this says better how long a job has been idle.
    pub fn last_run_before_a_standstill(&self, problem: &ProblemView) -> Option<Time> {
        let [job] = problem.jobs()[..] else { return None };
        self.job(job).runs.last().filter(|_| problem.is_a_standstill()).map(|run| run.at)
    }

    fn last_good_of(&self, problem: &ProblemView) -> Option<String> {
        if !problem.kind().is_an_incident() || problem.is_of_finished_jobs() {
            return None;
        }
        Some(match self.last_run_before_a_standstill(problem) {
            Some(at) => {
                tell!(self.voice(), en: "It has not run since {at}.", zh: "它自 {at} 起没有再运行。", at = self.clock(at))
            }
            None => self.last_good_before(problem),
        })
    }

    /// "No earlier good run" would be read as "never worked", also of a job whose earlier records are merely absent.
    fn last_good_before(&self, problem: &ProblemView) -> String {
        let last_good = problem.last_good();
        if last_good.is_none() && problem.jobs().iter().all(|job| self.lacks_its_first_runs(*job)) {
            return tell!(self.voice(), en: "No record here shows how it ran before.", zh: "此处没有它更早的运行记录。");
        }
        self.last_good(last_good)
    }

    /// Whether several of its slots lie between its creation and its first record.
    fn lacks_its_first_runs(&self, job: JobId) -> bool {
        const SLOTS: usize = 3;
        let job = self.job(job);
        let zone = self.audit.history.profile_of(job).zone;
        let mut slots = std::iter::successors(job.created_at, |slot| job.schedule.next_after(*slot, zone));
        let first_run = job.runs.first().filter(|_| !job.has_earlier_runs);
        slots.nth(SLOTS).zip(first_run).is_some_and(|(slot, first)| slot < first.at)
    }

    pub fn last_good(&self, run: Option<Judged>) -> String {
        match run.map(|good| self.clock(good.run.at)) {
            Some(at) => tell!(self.voice(), en: "Last good run {at}.", zh: "上次正常运行在 {at}。"),
            None => tell!(self.voice(), en: "No earlier good run is on record.", zh: "此前没有正常运行的记录。"),
        }
    }
}
