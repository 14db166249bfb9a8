//! `why`, for people: the answer, the four questions, and what the run said.

use super::{ANSWER_CHARS, Subject, Why};
use crate::audit::ProblemView;
use crate::history::{Delivery, Evidence, Job, JobId, JobState, Quote};
use crate::report::doc::{Doc, Line, Tone};
use crate::say::{Count, Say, Words, tell};
use crate::text::excerpt;
use crate::time::{HOUR, Time};

pub const QUOTES_SHOWN: usize = 4;

fn is_known_by_its_entry_alone(job: &Job) -> bool {
    let [run] = &job.runs[..] else { return false };
    let is_keyed_by_the_job = run.origin.row_id().is_some_and(|(_, key)| key == *job.id);
    is_keyed_by_the_job && run.finished_at.is_some()
}

impl Why<'_> {
    pub(super) fn write(&self) -> Doc {
        let mut doc = Doc::default();
        self.title(&mut doc);
        self.opening(&mut doc);
        self.the_mark(&mut doc);
        self.the_four_questions(&mut doc);
        if let Some(failure) = self.failure() {
            failure.describe(self.in_full, self.view.voice(), &mut doc);
        }
        self.the_two_accounts(&mut doc);
        self.what_was_found(&mut doc);
        self.what_changed(&mut doc);
        self.what_happened_around(&mut doc);
        if let Subject::Job(job) = self.subject {
            self.the_jobs_past(job, &mut doc);
        }
        self.what_next(&mut doc);
        doc
    }

    /// A label in bold, with its colon.
    pub(super) fn labelled(&self, label: impl Say) -> Line {
        Line::new(Tone::Strong, self.view.say(label)).text(self.view.say(Words::COLON))
    }

    pub(super) fn cited(&self, evidence: impl Into<Evidence>, chars: usize) -> Line {
        let Evidence { text, origin } = evidence.into();
        Line::from(self.view.say(text.excerpt(chars))).then(Tone::Faint, format!(" ({origin})"))
    }

    fn title(&self, doc: &mut Doc) {
        let (view, voice) = (self.view, self.view.voice());
        match self.subject {
            Subject::Job(job) => {
                doc.title(tell!(voice, en: "Job {name}", zh: "任务 {name}", name = view.name(job)));
                doc.paragraph(Line::new(Tone::Faint, self.definition(job)));
            }
            Subject::Run(key) => {
                let (id, name) = (&view.audit.run(key).run.id, view.name(key.job));
                doc.title(tell!(voice, en: "Run {id} of {name}", zh: "{name} 的运行 {id}"));
            }
            Subject::Incident(index) => {
                doc.title(tell!(voice, en: "Incident {id}", zh: "故障 {id}", id = view.audit.incidents[index].id))
            }
        }
    }

    fn definition(&self, index: JobId) -> String {
        let (view, voice, job) = (self.view, self.view.voice(), self.view.job(index));
        let (id, schedule, targets) = (&job.id, view.schedule(index), voice.join(&job.targets, Words::LIST));
        let next = job.next_run_at.filter(|_| job.state == JobState::Active).map(|at| view.clock(at));
        let facts = [
            Some(tell!(
                voice,
                en: "{kind} {id}, {state}",
                zh: "{kind} {id}，{state}",
                state = job.state,
                kind = job.kind
            )),
            (!job.is_retired() && !schedule.is_empty())
                .then(|| tell!(voice, en: "schedule {schedule}", zh: "计划 {schedule}")),
            (!job.owes_messages).then(|| tell!(voice, en: "sends nothing", zh: "不发消息")),
            (job.owes_messages && !targets.is_empty())
                .then(|| tell!(voice, en: "sends to {targets}", zh: "发往 {targets}")),
            next.map(|at| tell!(voice, en: "next due {at}", zh: "下次运行 {at}")),
        ];
        voice.join(facts.into_iter().flatten(), Words::SEMICOLON)
    }

    fn opening(&self, doc: &mut Doc) {
        let (view, voice) = (self.view, self.view.voice());
        let without_a_run = if self.absence.is_some() { Tone::Bad } else { Tone::Warning };
        let mut line =
            Line::new(self.run.map_or(without_a_run, |judged| judged.verdict.into()), view.say(self.summary()));
        if let Subject::Job(job) = self.subject {
            let last_message = view.job(job).owes_messages.then(|| self.last_message(job));
            for sentence in [self.since_then(job), last_message].into_iter().flatten() {
                line = line.text(Words::SPACE.of(voice)).text(sentence);
            }
        }
        doc.paragraph(line);
        if let Some(incident) = self.incident.map(|incident| view.problem(incident)) {
            doc.paragraph(self.incident_line(&incident).text(voice.pick(". ", "。")).text(self.last_good(&incident)));
            if let Some(others) = self.other_jobs(&incident) {
                doc.paragraph(others);
            }
        }
    }

    /// That of the run in view. Its job may have worked after the incident began in another, and is then named.
    fn last_good(&self, incident: &ProblemView) -> String {
        let view = self.view;
        let Some(judged) = self.run else { return view.last_good(incident.last_good()) };
        let Some((good, _)) = self.changes() else { return view.last_good(None) };
        if incident.jobs().len() == 1 || incident.last_good().is_some_and(|of_all| of_all.key == good.key) {
            return view.last_good(Some(good));
        }
        tell!(
            view.voice(),
            en: "Last good run of {name}: {at}.",
            zh: "{name} 上次正常运行在 {at}。",
            name = view.name(judged.key.job),
            at = view.clock(good.run.at),
        )
    }

    /// What the latest run on record leaves out.
    fn since_then(&self, job: JobId) -> Option<String> {
        let (view, voice, job) = (self.view, self.view.voice(), self.view.job(job));
        if job.is_retired() {
            return Some(tell!(
                voice,
                en: "The job is {state}, so no run is due.",
                zh: "该任务{state}，不会再按计划运行。",
                state = job.state
            ));
        }
        let pause = view.audit.history.profile_of(job).pause.as_ref();
        if let Some(pause) = pause.filter(|pause| pause.holds_at(view.audit.now) && self.absence.is_none()) {
            return Some(view.say(pause.in_words()));
        }
        if is_known_by_its_entry_alone(job) {
            return Some(tell!(
                voice,
                en: "This source lacks its log, so only its last run is known, from the list of jobs.",
                zh: "此来源中没有它的日志，只能从任务列表得知最近一次运行。"
            ));
        }
        let covered = job.runs.last().map_or(Time::MIN, |run| run.last_seen().plus(HOUR));
        let at = view.clock(job.last_run_at.filter(|at| covered < *at && *at <= view.audit.now)?);
        Some(tell!(
            voice,
            en: "The scheduler lists a later run, on {at}, that no store holds.",
            zh: "调度器还记有 {at} 的一次运行，但没有留下记录。"
        ))
    }

    fn last_message(&self, job: JobId) -> String {
        let voice = self.view.voice();
        let Some(message) = self.view.last_spoke(job) else {
            return tell!(voice, en: "No send of it is on record.", zh: "记录中没有它发出的消息。");
        };
        let at = self.view.clock(message.run.last_seen());
        if message.run.delivery == Delivery::Delivered {
            return tell!(voice, en: "It last reached anyone on {at}.", zh: "上次送达消息是在 {at}。");
        }
        tell!(
            voice,
            en: "It last wrote a message on {at}; no store records the send.",
            zh: "上次生成消息是在 {at}，但没有发送记录。",
        )
    }

    /// The jobs that still fail for the incident's cause, besides those in its line.
    fn other_jobs(&self, incident: &ProblemView) -> Option<String> {
        let named = incident.jobs();
        let mut others = incident.problem.jobs.clone();
        others.retain(|job| !named.contains(job) && incident.problem.is_open_in(*job));
        if others.is_empty() {
            return None;
        }
        let names = self.view.names(&others);
        Some(tell!(self.view.voice(), en: "Still hit by the same cause: {names}.", zh: "仍受同一原因影响：{names}。"))
    }

    pub(super) fn incident_line(&self, incident: &ProblemView) -> Line {
        let voice = self.view.voice();
        let (tone, standing) = self.view.standing(incident);
        // An incident's id depends on the other jobs that it hit. Where those were not read, a run's id leads to it.
        let id = match incident.runs().first() {
            Some(first) if incident.from() < self.view.audit.all_read_from => first.run.short_id(),
            _ => &incident.problem.id,
        };
        Line::new(Tone::Literal, id)
            .text(Words::COMMA.of(voice))
            .then(tone, standing.of(voice))
            .text(voice.pick(". ", "。"))
            .and(self.view.problem_line(incident, Tone::Plain))
    }

    /// The user's word on the run, and what it overruled.
    fn the_mark(&self, doc: &mut Doc) {
        let Some(marked) = self.run.and_then(|judged| judged.marked()) else { return };
        let (view, correction, ours) = (self.view, &marked.mark.correction, marked.ours);
        doc.heading(view.voice().pick("Marked", "标记"));
        doc.item(
            Line::from(view.say(correction.in_words())).then(Tone::Faint, format!(" ({})", view.clock(correction.at))),
        );
        doc.item(tell!(view.voice(), en: "Without the mark it is {ours}.", zh: "若无此标记，判定为 {ours}。"));
        for finding in marked.overruled.iter().take(QUOTES_SHOWN) {
            doc.detail(self.labelled(finding.check.code).text(view.say(finding.message.excerpt(200))));
        }
    }

    fn the_four_questions(&self, doc: &mut Doc) {
        let voice = self.view.voice();
        if let Some(judged) = self.run {
            let (id, name) = (judged.run.short_id(), self.view.name(judged.key.job));
            let which = match self.subject {
                Subject::Run(_) => tell!(voice, en: "This run", zh: "本次运行"),
                Subject::Job(_) => tell!(voice, en: "Its latest run, {id}", zh: "最近一次运行 {id}"),
                Subject::Incident(_) => {
                    tell!(voice, en: "Its latest run, {id} of {name}", zh: "最近一次运行 {id}（{name}）")
                }
            };
            let (verdict, sure) = (judged.verdict, judged.judgement.confidence);
            doc.heading(tell!(
                voice,
                en: "{which}: {verdict} ({sure})",
                zh: "{which}：{verdict}（{sure}）",
                verdict,
                sure
            ));
        }
        let mut cited = None;
        for step in self.steps() {
            let answer = self.labelled(step.question).then(step.answer, step.answer.say(voice));
            doc.item(answer.text(voice.pick(". ", "。")).text(excerpt(&step.detail, 400)));
            if let Some(Evidence { origin, .. }) = step.proof.filter(|proof| cited.as_ref() != Some(&proof.origin)) {
                doc.detail(Line::new(Tone::Faint, &origin));
                cited = Some(origin);
            }
        }
    }

    fn the_answer(&self, said: Quote, doc: &mut Doc) {
        let (voice, whole) = (self.view.voice(), self.run.and_then(|judged| judged.run.text()).unwrap_or_default());
        let label = self.labelled(voice.pick("answer", "回答"));
        if self.in_full {
            doc.item(label.then(Tone::Faint, &said.origin));
            return doc.code("text", whole);
        }
        let is_cut = said.text != excerpt(whole, usize::MAX);
        doc.item(label.and(self.cited(said, ANSWER_CHARS)));
        if is_cut {
            let length = whole.chars().count();
            let hint = tell!(
                voice,
                en: "`--full` prints all {length} characters",
                zh: "`--full` 可显示全部 {length} 个字符"
            );
            doc.detail(Line::default().prose(&hint));
        }
    }

    fn the_two_accounts(&self, doc: &mut Doc) {
        let (voice, (said, errors)) = (self.view.voice(), self.accounts());
        if !errors.is_empty() {
            doc.heading(voice.pick("What it said, and what its tools said", "它的说法与工具的结果"));
        } else if said.is_some() {
            doc.heading(voice.pick("What it said", "它的说法"));
        }
        if let Some(said) = said {
            self.the_answer(said, doc);
        }
        let hidden = errors.len().saturating_sub(QUOTES_SHOWN);
        for error in errors.into_iter().take(QUOTES_SHOWN) {
            doc.item(self.labelled(voice.pick("tool", "工具")).and(self.cited(error, 400)));
        }
        if hidden > 0 {
            let calls = Count::of(hidden, "more failed call", "次失败的调用");
            doc.item(tell!(voice, en: "and {calls}", zh: "另有 {calls}", calls));
        }
        if let Some((word, around, vetoed_by)) = self.keyword() {
            let fate = match vetoed_by {
                Some(by) => tell!(voice, en: "vetoed by {by}", zh: "已否决，依据是{by}"),
                None => tell!(voice, en: "not vetoed", zh: "未被否决"),
            };
            let text = tell!(voice, en: "“{word}” in “{around}”; {fate}", zh: "“{around}”中的“{word}”；{fate}");
            doc.item(self.labelled(voice.pick("keyword", "关键词")).text(text));
        }
    }
}
