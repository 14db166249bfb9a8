//! `why`: what happened to a job, a run or an incident, with the proof.
//!
//! The *subject* is what was asked about. The *steps* are four questions on its run: did it fire, finish, work and get
//! delivered? The *surroundings* are what else happened then. For a run that ended at a restart, "finished" is answered
//! with no, and the restart stands among the surroundings.

mod failure;
mod findings;
mod json;
mod no_run;
mod past;
mod steps;
mod surroundings;
mod text;

use serde_json::Value;

use self::failure::Failure;
use self::steps::{AnsweredQuestion, StepResult};
use self::surroundings::{Change, TimelineEntry};
use super::Report;
use super::doc::Doc;
use crate::audit::{Judged, Problem, ProblemKind, Subject, View};
use crate::checks::{Class, Finding, KeywordScan, Keywords, Remedy, Verdict};
use crate::history::{JobId, Kind, Quote};
use crate::rows::{QuoteRow, RowList, StepRow, value};
use crate::say::{Message, say, tell};

/// Of an answer, unless all is asked for.
const ANSWER_CHARS: usize = 400;

pub struct Why<'a> {
    view: &'a View<'a>,
    subject: Subject,
    /// The run that is taken apart: the one asked for, or the latest of the job or the incident.
    run: Option<Judged<'a>>,
    /// Slots with no run, where that is the answer.
    absence: Option<&'a Finding>,
    incident: Option<&'a Problem>,
    /// Show the whole answer and the whole error.
    in_full: bool,
}

/// A run in flight tells nothing yet about the last message, so one that is over comes first.
fn latest_telling_run<'a>(view: &View<'a>, job: JobId) -> Option<Judged<'a>> {
    let over = view.runs_of(job).rfind(|judged| !matches!(judged.verdict, Verdict::Running | Verdict::Skipped));
    over.or(view.runs_of(job).next_back())
}

fn missed_since_the_last_run<'a>(view: &View<'a>, job: JobId) -> Option<&'a Problem> {
    let newest = view.runs_of(job).next_back().map(|judged| judged.run.at);
    view.incidents().rfind(|incident| incident.kind != ProblemKind::BadRuns && Some(incident.from) > newest)
}

fn incident_of<'a>(view: &View<'a>, run: Judged) -> Option<&'a Problem> {
    view.audit.incidents.iter().find(|incident| incident.runs.contains(&run.key))
}

impl<'a> Why<'a> {
    pub fn new(view: &'a View<'a>, subject: Subject, in_full: bool) -> Why<'a> {
        let (run, incident) = match subject {
            Subject::Run(key) => (Some(view.audit.run(key)), None),
            Subject::Incident(index) => {
                let incident = &view.audit.incidents[index];
                (view.problem(incident).finding().run.map(|key| view.audit.run(key)), Some(incident))
            }
            Subject::Job(job) => match missed_since_the_last_run(view, job) {
                Some(incident) => (None, Some(incident)),
                None => (latest_telling_run(view, job), None),
            },
        };
        let absence = match incident {
            Some(incident) if incident.kind != ProblemKind::BadRuns => Some(view.audit.finding(incident.lead)),
            _ => None,
        };
        let incident = incident.or_else(|| incident_of(view, run?));
        Why { view, subject, run, absence, incident, in_full }
    }

    fn summary(&self) -> Message {
        match (self.absence, self.run, self.subject) {
            (None, Some(judged), _) => steps::summary(judged).into(),
            (None, None, Subject::Job(job)) => no_run::reason(self.view, job),
            _ => say!(en: "It never fired.", zh: "它根本没有触发。"),
        }
    }

    fn steps(&self) -> Vec<AnsweredQuestion> {
        match (self.absence, self.run) {
            (Some(finding), _) => vec![AnsweredQuestion {
                question: steps::FIRED,
                answer: StepResult::No,
                detail: self.view.say(&finding.message),
                proof: finding.evidence.first().cloned(),
            }],
            (None, run) => run.into_iter().flat_map(|judged| steps::steps(self.view, judged)).collect(),
        }
    }

    /// Those on the run, and those on history that bear on the subject.
    fn findings(&self) -> Vec<&'a Finding> {
        let on_run = self.run.into_iter().flat_map(|judged| &judged.judgement.findings);
        let bears = |finding: &&Finding| match (self.subject, self.run) {
            (Subject::Job(_), _) => {
                self.view.shows(finding) && (finding.open || !finding.check.is_about_missed_slots())
            }
            (_, Some(judged)) => {
                finding.jobs.contains(&judged.key.job)
                    && finding.from <= judged.run.last_seen()
                    && finding.to.is_none_or(|to| to >= judged.run.at)
            }
            (_, None) => self.absence.is_some_and(|absence| std::ptr::eq(absence, *finding)),
        };
        let mut on_history: Vec<&Finding> = self.view.audit.findings.iter().filter(bears).collect();
        on_history.sort_by_key(|finding| std::cmp::Reverse((finding.open, finding.from)));
        on_run.chain(on_history).collect()
    }

    /// What the run said, and each error that its tools really gave.
    fn accounts(&self) -> (Option<Quote>, Vec<Quote>) {
        let Some(Judged { run, .. }) = self.run else { return (None, Vec::new()) };
        let shown = |text: &str| if self.in_full { text.to_owned() } else { crate::text::excerpt(text, ANSWER_CHARS) };
        let said = run.response.as_ref().map(|response| response.origin.quote(shown(&response.text)));
        let errors = run.transcript.iter().flat_map(|transcript| {
            transcript.calls.iter().filter(|call| call.failed()).map(|call| transcript.quote(call))
        });
        let mut errors: Vec<Quote> = errors.collect();
        errors.dedup_by(|a, b| a.text == b.text);
        (said, errors)
    }

    fn failure(&self) -> Option<Failure<'a>> {
        self.run.and_then(|judged| Failure::of(judged.run, !judged.verdict.is_healthy()))
    }

    /// The command that runs the script, where that is what went wrong.
    fn by_hand(&self) -> Option<String> {
        let Judged { job, run, .. } = self.run.filter(|judged| {
            judged.judgement.decisive().is_some_and(|finding| {
                finding.cause.class != Class::Delivery
                    && !matches!(finding.cause.remedy, Some(Remedy::ScriptMissing | Remedy::Terminated))
            })
        })?;
        let before_the_agent = run.prelude().is_some_and(|prelude| prelude.script_error.is_some());
        let script = job.script.as_ref().filter(|_| run.kind == Kind::Script || before_the_agent)?;
        super::command::by_hand(script, &self.view.audit.history.profile_of(job).home)
    }

    /// The keyword, its surroundings, and what overruled it.
    fn keyword(&self) -> Option<(&'a str, String, Option<String>)> {
        let judged @ Judged { key, run, .. } = self.run?;
        let rules = &self.view.audit.rules[key.job];
        let (word, around) = KeywordScan::of(run, rules).quote(run)?;
        let vouching = run.wording.end_reason.as_ref().filter(|_| run.session_completed == Some(true));
        let (voice, veto) = (self.view.voice(), rules.veto);
        let by = match vouching {
            Some(reason) => tell!(voice, en: "the session's {reason}", zh: "会话的 {reason}"),
            None => tell!(voice, en: "the scheduler's success", zh: "调度器记录的成功"),
        };
        let by = tell!(voice, en: "{by}, under veto = \"{veto}\"", zh: "{by}（veto = \"{veto}\"）");
        Some((word, around, (judged.keywords() == Keywords::Vetoed).then_some(by)))
    }

    /// The last good run before a run that was not, and what changed since.
    fn changes(&self) -> Option<(Judged<'a>, Vec<Change>)> {
        let judged = self.run.filter(|judged| !judged.verdict.is_healthy())?;
        let audit = self.view.audit;
        // A degraded run counts as good only beside one that was lost.
        let good = if judged.verdict.is_bad() {
            audit.run(audit.last_good_run(judged.key.job, judged.run.at)?)
        } else {
            audit.runs_of(judged.key.job).take(judged.key.run).rfind(|earlier| earlier.verdict.is_healthy())?
        };
        Some((good, surroundings::changes(good.run, judged.run, self.view.voice())))
    }

    fn timeline(&self) -> Vec<TimelineEntry> {
        let focus = self.run.map(|judged| (judged.key.job, judged.run.at));
        let focus = focus.or_else(|| {
            Some((*self.view.jobs.first()?, self.absence.map_or(self.view.audit.now, |finding| finding.from)))
        });
        focus.map(|(job, moment)| surroundings::timeline(self.view, job, moment)).unwrap_or_default()
    }
}

impl Report for Why<'_> {
    fn doc(&self) -> Doc {
        self.write()
    }

    fn records(&self) -> RowList<'_> {
        let rows = self.steps().into_iter().map(|AnsweredQuestion { question, answer, detail, proof }| StepRow {
            step: question.en,
            answer: answer.into(),
            detail,
            source: proof.as_ref().map(|proof| proof.origin.to_string()),
            evidence: proof.map(|proof| QuoteRow::new(self.view, &proof)),
        });
        RowList::new("steps", rows).showing("step answer detail source")
    }

    fn fields(&self) -> Value {
        value(self.json())
    }
}
