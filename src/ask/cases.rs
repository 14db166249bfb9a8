//! Which runs the model is asked about, and in which order.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::question::{Question, failed_calls};
use super::reply::Reply;
use crate::audit::{Author, Judged, View};
use crate::checks::{RunKey, Verdict};
use crate::history::JobId;
use crate::say::Message;

/// The unmarked runs of one job that gave the same answer, with the same failed calls.
pub struct Case<'a> {
    /// The run that the question is about.
    pub latest: Judged<'a>,
    /// Newest first.
    earlier: Vec<Judged<'a>>,
}

#[derive(Default)]
pub struct Cases<'a> {
    /// The least sure first, and among equals the newest.
    pub to_ask: Vec<Case<'a>>,
    /// Those whose answer the model has read before, in another run, with what it said then.
    pub repeated: Vec<(Case<'a>, Reply)>,
}

/// What makes two runs of a job the same to the model.
#[derive(PartialEq, Eq, Hash)]
struct Content<'a> {
    answer: &'a str,
    failed_calls: String,
}

impl<'a> Content<'a> {
    fn of(judged: Judged<'a>) -> Content<'a> {
        Content { answer: judged.run.text().unwrap_or_default().trim(), failed_calls: failed_calls(judged.run) }
    }
}

/// What became of an answer that the model has read.
enum Earlier {
    Stands(Reply),
    /// A person gave another verdict, so the model's is not passed on.
    Overruled,
}

impl<'a> Cases<'a> {
    pub fn of(view: &View<'a>) -> Cases<'a> {
        let mut cases = Cases::default();
        for job in &view.jobs {
            let read = already_read(view, *job);
            for (content, case) in unmarked_cases(view, *job) {
                match read.get(&content) {
                    None => cases.to_ask.push(case),
                    Some(Earlier::Stands(reply)) => cases.repeated.push((case, reply.clone())),
                    Some(Earlier::Overruled) => {}
                }
            }
        }
        cases.to_ask.sort_by_key(|case| (case.sureness(), Reverse(case.latest.run.at), case.latest.key));
        cases
    }
}

fn unmarked_cases<'a>(view: &View<'a>, job: JobId) -> HashMap<Content<'a>, Case<'a>> {
    let mut cases: HashMap<Content, Case> = HashMap::new();
    for judged in view.runs_of(job).rev().filter(|judged| is_worth_asking(*judged)) {
        let same = cases.entry(Content::of(judged));
        same.and_modify(|case| case.earlier.push(judged)).or_insert(Case { latest: judged, earlier: Vec::new() });
    }
    cases
}

fn is_worth_asking(judged: Judged) -> bool {
    if judged.marked().is_some() || judged.job.is_our_own() || !judged.is_open_to_a_model() {
        return false;
    }
    let has_words = judged.run.text().is_some_and(|answer| !answer.trim().is_empty());
    has_words && (judged.run.silence.is_none() || is_unsure(judged))
}

fn is_unsure(judged: Judged) -> bool {
    judged.judgement.doubt.is_some() || !judged.verdict.is_healthy()
}

/// The job's answers that have a model's mark, also before the window.
fn already_read<'a>(view: &View<'a>, job: JobId) -> HashMap<Content<'a>, Earlier> {
    let mut read = HashMap::new();
    for (judged, mark) in view.audit.runs_marked_by_a_model(job) {
        let said = &mark.correction;
        let by_a_person = judged.marked().filter(|marked| marked.mark.correction.author != Author::Model);
        if by_a_person.is_some_and(|marked| !marked.mark.correction.agrees_with(said.verdict)) {
            read.insert(Content::of(judged), Earlier::Overruled);
        } else {
            let reply = Reply { verdict: said.verdict, quote: said.note.clone() };
            read.entry(Content::of(judged)).or_insert(Earlier::Stands(reply));
        }
    }
    read
}

impl<'a> Case<'a> {
    pub fn question(&self, view: &View) -> Question {
        Question::about(self.latest, view.audit.rules[self.latest.key.job].role)
    }

    /// Newest first.
    pub fn runs(&self) -> impl Iterator<Item = Judged<'a>> {
        std::iter::once(self.latest).chain(self.earlier.iter().copied())
    }

    /// The runs of which a reply tells something new. A job that says "All is well" every minute needs no mark on each.
    pub fn runs_changed_by(&self, reply: &Reply) -> Vec<RunKey> {
        let changed = self.runs().filter(|judged| is_unsure(*judged) || !reply.verdict.is_healthy());
        changed.map(|judged| judged.key).collect()
    }

    /// Those, and the run that was asked about, whose mark keeps the answer from being asked about again.
    pub fn runs_to_mark(&self, reply: &Reply) -> Vec<RunKey> {
        let mut runs = self.runs_changed_by(reply);
        if !runs.contains(&self.latest.key) {
            runs.push(self.latest.key);
        }
        runs
    }

    /// Whether the reply differs from our verdict. `ok` and `quiet` count as the same.
    pub fn differs_from(&self, reply: &Reply) -> bool {
        let ours = self.latest.verdict;
        ours != reply.verdict && !(ours.is_healthy() && reply.verdict.is_healthy())
    }

    /// From 0 for a doubtful run to 3 for one that nothing speaks against.
    fn sureness(&self) -> Option<u8> {
        let of_runs = self.runs().map(|judged| match judged.verdict {
            _ if judged.judgement.doubt.is_some() => 0,
            Verdict::Degraded => 1,
            Verdict::SilentSuccess => 2,
            _ => 3,
        });
        of_runs.min()
    }
}

/// A case, and what came of its question.
pub struct AskedCase<'a> {
    pub case: Case<'a>,
    pub outcome: AskOutcome,
}

pub enum AskOutcome {
    /// It was a dry run.
    NotSent,
    Replied(Reply),
    /// The command failed, or its output does not count.
    Failed(Message),
}

impl AskOutcome {
    pub fn reply(&self) -> Option<&Reply> {
        match self {
            AskOutcome::Replied(reply) => Some(reply),
            _ => None,
        }
    }

    pub fn error(&self) -> Option<&Message> {
        match self {
            AskOutcome::Failed(error) => Some(error),
            _ => None,
        }
    }
}
