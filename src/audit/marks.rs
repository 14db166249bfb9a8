//! The user's word on a run, which overrules ours.

use std::collections::BTreeMap;

use crate::checks::{
    Cause, Check, Class, Confidence, Effect, Fault, Finding, Gives, Judgement, Need, Rule, RunKey, Verdict, declare,
};
use crate::history::{History, Job, JobId, Origin, Outcome, Run};
use crate::say::{Message, Words, say};
use crate::time::{Span, Time};

/// Stores round a run's times differently.
const TIME_SLACK: f64 = 2.0;

declare!(Check {
    code: "marked-bad",
    title: Words { en: "Marked as not done", zh: "已被标记为未完成" },
    help: Words {
        en: "A run was given `silent_success` or `degraded` with `cronaudit mark` or `cronaudit review`, and no check \
             had found that. Where a check had, its finding stands and becomes certain.",
        zh: "通过 `cronaudit mark` 或 `cronaudit review` 将某次运行标记为 `silent_success` 或 `degraded`，而此前没有\
             任何检查得出同样的结论。若已有检查得出该结论，则保留其发现，并视为确定。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    next_step: Words {
        en: "Mend the job, and give it an `expect` that would catch this next time.",
        zh: "修复任务，并为它设置 `expect`，以便下次自动发现。",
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
    pub note: Option<String>,
    pub author: Author,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Author {
    User,
    Agent,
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
        let (job, judgement) = (&history.jobs[key.job], &mut judgements[key.job][key.run]);
        if Mark::can_overrule(&job.runs[key.run], judgement) {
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
        let runs = &history.jobs[job].runs;
        let by_id = |run: &Run| *run.id == *self.ids.run || self.ids.agreements(run).any(|is_same| is_same);
        let around = Span::new(self.span.from.minus(TIME_SLACK), self.span.to.plus(TIME_SLACK));
        let by_time =
            |run: &Run| around.overlaps(run.at, Some(run.last_seen())) && self.ids.agreements(run).next().is_none();
        let only_by_time = || {
            let mut found = runs.iter().enumerate().filter(|(_, run)| by_time(run)).map(|(index, _)| index);
            found.next().filter(|_| found.next().is_none())
        };
        Some(RunKey { job, run: runs.iter().rposition(by_id).or_else(only_by_time)? })
    }

    pub fn job_in(&self, history: &History) -> Option<JobId> {
        history.job_ids().find(|job| {
            let job = &history.jobs[*job];
            let profile = history.profile_of(job);
            *job.id == *self.job_id && profile.name == self.profile && profile.home == self.home
        })
    }

    /// Whether the run is over, and no store records that it or its delivery failed.
    pub fn can_overrule(run: &Run, judgement: &Judgement) -> bool {
        let is_a_failed_send =
            |finding: &Finding| finding.effect == Effect::MessageLost && finding.confidence == Confidence::Certain;
        run.outcome == Outcome::Success && !judgement.findings.iter().any(is_a_failed_send)
    }

    /// Gives the run this verdict. Findings that gave it the same verdict stand, since they say why.
    fn overrule(self, key: RunKey, job: &Job, judgement: &mut Judgement) -> Marked {
        let (ours, verdict) = (judgement.verdict, self.correction.verdict);
        let mut overruled = Vec::new();
        if verdict.is_healthy() || verdict != ours {
            overruled = std::mem::take(&mut judgement.findings).into();
        }
        match judgement.findings.first_mut() {
            Some(confirmed) => confirmed.confidence = Confidence::Certain,
            None if verdict.is_healthy() => {}
            None => judgement.findings.push(self.finding(key, job)),
        }
        (judgement.verdict, judgement.confidence, judgement.doubt) = (verdict, Confidence::Certain, None);
        Marked { mark: self, ours, overruled }
    }

    fn finding(&self, key: RunKey, job: &Job) -> Finding {
        let effect = if self.correction.verdict == Verdict::Degraded { Effect::Degraded } else { Effect::WorkLost };
        let (run, said) = (&job.runs[key.run], self.correction.in_words());
        let finding = Finding::on_history(&CHECK, effect.severity(), (key.job, job), run.at, Some(run.last_seen()));
        Finding {
            effect,
            run: Some(key),
            cause: Cause::of(&Fault::Own(Class::Business), &CHECK, job),
            ..finding.saying(said.clone(), [self.origin.note(said)])
        }
    }
}

impl Correction {
    /// Who gave which verdict, and why.
    pub fn in_words(&self) -> Message {
        let who = match self.author {
            Author::User => Words { en: "You", zh: "你" },
            Author::Agent => Words { en: "An agent", zh: "智能体" },
        };
        let verdict = self.verdict;
        let note = self.note.clone().map(|note| say!(en: ": {note}", zh: "：{note}"));
        say!(en: "{who} marked it {verdict}{note}", zh: "{who}已将其标记为 {verdict}{note}", who, note)
    }
}

impl Marked {
    /// Whether the mark and the checks say the same of the work. `ok` and `quiet` differ only in speaking.
    pub fn agrees(&self) -> bool {
        let theirs = self.mark.correction.verdict;
        theirs == self.ours || (theirs.is_healthy() && self.ours.is_healthy())
    }
}
