//! A verdict on a run that overrules ours: the user's, an agent's on the user's behalf, or that of the user's model.
//!
//! A run can have a person's mark and a model's. The person's counts, and the model's is kept to compare the two.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::checks::{
    Cause, Check, Class, Confidence, Declared, Effect, Fault, Finding, Gives, Judgement, Need, Rule, RunKey, Verdict,
    declare,
};
use crate::history::{History, Job, JobId, Origin, Outcome, Run};
use crate::say::{Message, Words, say};
use crate::time::{DAY, Span, Time};

/// Stores round a run's times differently.
const TIME_SLACK: f64 = 2.0;
/// A record without a zone moves by up to a day when its zone is read differently.
const ZONE_SLACK: f64 = 2.0 * DAY;

declare!(Check {
    code: "marked-bad",
    title: Words { en: "Marked as not done", zh: "已被标记为未完成" },
    help: Words {
        en: "A run was given `silent_success` or `degraded` with `cronaudit mark` or `cronaudit review`, and no check \
             had found that. Where a check had, its finding stands. Your own mark is certain; that of your model, \
             from `review --ask`, is likely and quotes the run.",
        zh: "通过 `cronaudit mark` 或 `cronaudit review` 将某次运行标记为 `silent_success` 或 `degraded`，而此前没有\
             任何检查得出同样的结论。若已有检查得出该结论，则保留其发现。你自己的标记视为确定；\
             `review --ask` 得到的模型标记视为很可能，并附有运行中的原话。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    next_step: Words {
        en: "Give the job an `expect` that would catch this next time.",
        zh: "为任务加一条 `expect`，以便下次能自动发现。",
    },
    needs: Need::Status,
    rule: Rule::Marked,
});

#[derive(Clone, Debug)]
pub struct Mark {
    /// The source, as the user named it.
    pub home: String,
    pub profile: String,
    pub job_id: String,
    pub job_name: String,
    /// From the run's first record to its last.
    pub span: Span,
    pub ids: RunIds,
    pub correction: Correction,
    /// Its row in the state file.
    pub origin: Origin,
}

/// Every id that the run had when it was marked.
#[derive(Clone, Debug)]
pub struct RunIds {
    pub run: String,
    pub execution: Option<String>,
    pub session: Option<String>,
    pub output_file: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Correction {
    pub verdict: Verdict,
    /// A model's is its quote from the run.
    pub note: Option<String>,
    pub author: Author,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Author {
    User,
    /// Through the MCP server.
    Agent,
    /// Through `review --ask`.
    Model,
}

/// A mark that has found its run.
#[derive(Debug)]
pub struct Marked {
    pub mark: Mark,
    /// The verdict that the checks give.
    pub ours: Verdict,
    /// The findings that no longer count.
    pub overruled: Vec<Finding>,
}

/// Overrules each run that has a mark, unless a store has since recorded its failure.
pub(super) fn apply(
    placed: BTreeMap<RunKey, &Mark>,
    history: &History,
    judgements: &mut [Vec<Judgement>],
) -> BTreeMap<RunKey, Marked> {
    let mut marked = BTreeMap::new();
    for (key, mark) in placed {
        let job = &history.jobs[key.job];
        let judgement = &mut judgements[key.job][key.run];
        let counts = match mark.correction.author {
            Author::Model => Mark::model_can_overrule(&job.runs[key.run], judgement),
            Author::User | Author::Agent => Mark::can_overrule(&job.runs[key.run], judgement),
        };
        if counts {
            marked.insert(key, mark.clone().overrule(key, job, judgement));
        }
    }
    marked
}

impl RunIds {
    pub fn of(run: &Run) -> RunIds {
        let owned = |id: &Option<arcstr::ArcStr>| id.as_deref().map(str::to_owned);
        RunIds {
            run: run.id.to_string(),
            execution: owned(&run.execution_id),
            session: owned(&run.session_id),
            output_file: owned(&run.output_file),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        let others = [&self.execution, &self.session, &self.output_file];
        std::iter::once(self.run.as_str()).chain(others.into_iter().filter_map(Option::as_deref))
    }

    fn fit(&self, run: &Run) -> bool {
        *run.id == *self.run || self.agreements(run).any(|is_same| is_same)
    }

    /// For each sort of id that both have, whether it is the same.
    fn agreements(&self, run: &Run) -> impl Iterator<Item = bool> {
        let pairs = [
            (&self.execution, &run.execution_id),
            (&self.session, &run.session_id),
            (&self.output_file, &run.output_file),
        ];
        pairs.into_iter().filter_map(|(ours, its)| Some(ours.as_deref()? == its.as_deref()?))
    }
}

impl Mark {
    /// The verdicts that a mark can give.
    pub const VERDICTS: [Verdict; 4] = [Verdict::Ok, Verdict::Quiet, Verdict::Degraded, Verdict::SilentSuccess];

    /// Its run: by any id, else by time, unless an id shows that to be another run.
    pub fn find_in(&self, history: &History) -> Option<RunKey> {
        let job = self.job_in(history)?;
        Some(RunKey { job, run: self.find_among(&history.jobs[job].runs)? })
    }

    /// The place of its run among those of its job. There may be thousands of marks, so the nearest are tried first.
    pub(super) fn find_among(&self, runs: &[Run]) -> Option<usize> {
        for slack in [TIME_SLACK, ZONE_SLACK] {
            if let Some(place) = self.places_within(slack, runs).rfind(|place| self.ids.fit(&runs[*place])) {
                return Some(place);
            }
        }
        let around = Span::new(self.span.from.minus(TIME_SLACK), self.span.to.plus(TIME_SLACK));
        let mut at_its_time = self.places_within(ZONE_SLACK, runs).filter(|place| {
            let run = &runs[*place];
            around.overlaps(run.at, Some(run.last_seen())) && self.ids.agreements(run).next().is_none()
        });
        let place = at_its_time.next()?;
        at_its_time.next().is_none().then_some(place)
    }

    /// The places of the runs that began within so many seconds of its own.
    fn places_within(&self, seconds: f64, runs: &[Run]) -> Range<usize> {
        let first = runs.partition_point(|run| run.at < self.span.from.minus(seconds));
        first..runs.partition_point(|run| run.at <= self.span.to.plus(seconds))
    }

    pub fn is_by_a_model(&self) -> bool {
        self.correction.author == Author::Model
    }

    pub fn job_in(&self, history: &History) -> Option<JobId> {
        history.find_job(&self.home, &self.profile, &self.job_id)
    }

    pub(super) fn is_of(&self, job: &Job, history: &History) -> bool {
        *job.id == *self.job_id && self.job_in(history).is_some_and(|own| history.jobs[own].profile == job.profile)
    }

    /// Whether the run is over, and no store records that it or its delivery failed.
    pub fn can_overrule(run: &Run, judgement: &Judgement) -> bool {
        let is_a_failed_send =
            |finding: &Finding| finding.effect == Effect::MessageLost && finding.confidence == Confidence::Certain;
        run.outcome == Outcome::Success && !judgement.findings.iter().any(is_a_failed_send)
    }

    /// Whether, besides, every finding that counts is a guess from what a question shows: the answer and the calls.
    pub(super) fn model_can_overrule(run: &Run, judgement: &Judgement) -> bool {
        let mut weighty = judgement.findings.iter().filter(|finding| finding.effect != Effect::Note);
        Mark::can_overrule(run, judgement) && weighty.all(is_a_reading_of_the_run)
    }

    /// Gives the run this verdict. Findings that gave it the same verdict stand, since they say why.
    fn overrule(self, key: RunKey, job: &Job, judgement: &mut Judgement) -> Marked {
        let ours = judgement.verdict;
        let verdict = self.correction.verdict;
        let mut overruled = Vec::new();
        if verdict.is_healthy() || verdict != ours {
            overruled = std::mem::take(&mut judgement.findings).into();
        }
        match judgement.findings.first_mut() {
            Some(confirmed) => confirmed.confidence = self.confidence(),
            None if verdict.is_healthy() => {}
            None => judgement.findings.push(self.finding(key, job)),
        }
        judgement.verdict = verdict;
        judgement.confidence = self.confidence();
        judgement.doubt = None;
        Marked { mark: self, ours, overruled }
    }

    fn confidence(&self) -> Confidence {
        if self.is_by_a_model() { Confidence::Likely } else { Confidence::Certain }
    }

    fn finding(&self, key: RunKey, job: &Job) -> Finding {
        let effect = if self.correction.verdict == Verdict::Degraded { Effect::Degraded } else { Effect::WorkLost };
        let run = &job.runs[key.run];
        let said = self.correction.in_words();
        let finding = Finding::on_history(&CHECK, effect.severity(), (key.job, job), run.at, Some(run.last_seen()));
        Finding {
            effect,
            confidence: self.confidence(),
            run: Some(key),
            cause: Cause::of(&Fault::Own(Class::Business), &CHECK, job),
            ..finding.saying(said.clone(), [self.origin.note(said)])
        }
    }
}

/// A model sees neither the job's other runs nor what became of the message, so it cannot speak against those.
fn is_a_reading_of_the_run(finding: &Finding) -> bool {
    let mut of_habit = Declared::all().iter().filter(|declared| matches!(declared.rule, Rule::Habit(_)));
    finding.confidence == Confidence::Likely
        && finding.effect != Effect::MessageLost
        && !of_habit.any(|declared| declared.check.code == finding.check.code)
}

impl Correction {
    /// Who gave which verdict, and why.
    pub fn in_words(&self) -> Message {
        let who = match self.author {
            Author::User => Words { en: "You", zh: "你" },
            Author::Agent => Words { en: "An agent", zh: "智能体" },
            Author::Model => Words { en: "Your model", zh: "你的模型" },
        };
        let verdict = self.verdict;
        let note = self.note.clone().map(|note| match self.author {
            Author::Model => say!(en: ", quoting: {note}", zh: "，并引用：{note}"),
            Author::User | Author::Agent => say!(en: ": {note}", zh: "：{note}"),
        });
        say!(en: "{who} marked it {verdict}{note}", zh: "{who}已将其标记为 {verdict}{note}", who, note)
    }

    /// Whether it says the same of the work as another verdict. `ok` and `quiet` differ only in speaking.
    pub fn agrees_with(&self, other: Verdict) -> bool {
        self.verdict == other || (self.verdict.is_healthy() && other.is_healthy())
    }
}
