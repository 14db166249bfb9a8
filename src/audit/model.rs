//! A finished audit, and one run of it.

use std::collections::BTreeMap;

use super::acks::Acks;
use super::marks::{Mark, Marked};
use super::problem::{FindingId, JobSpan, Problem};
use crate::checks::{Finding, HistoryView, Judgement, KeywordScan, Keywords, RunKey, Timetable, Verdict};
use crate::config::JobRules;
use crate::history::{History, Job, JobId, Run};
use crate::prose::Phrases;
use crate::time::Time;

pub struct Audit {
    pub history: History,
    /// By job, as are `judgements`.
    pub rules: Vec<JobRules>,
    pub judgements: Vec<Vec<Judgement>>,
    /// All that the state files hold, also those whose run is no longer on record.
    pub marks: Vec<Mark>,
    pub(super) marked: BTreeMap<RunKey, Marked>,
    pub timetable: Timetable,
    /// On history and on alerts. Those on a run are in its judgement.
    pub findings: Vec<Finding>,
    /// Such findings that the config ignores.
    pub ignored: Vec<Finding>,
    /// The problems that are incidents, oldest first.
    pub incidents: Vec<Problem>,
    /// The other problems, oldest first.
    pub warnings: Vec<Problem>,
    pub phrases: Phrases,
    pub now: Time,
    /// Before this, some jobs' runs were not read.
    pub all_read_from: Time,
    pub(super) acks: Acks,
}

/// A run with all that is known about it.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub key: RunKey,
    pub job: &'a Job,
    pub run: &'a Run,
    pub judgement: &'a Judgement,
    pub verdict: Verdict,
    /// Seconds from its slot to its start.
    pub lateness: Option<f64>,
    audit: &'a Audit,
}

impl<'a> Judged<'a> {
    /// Scanned when asked for: under the usual veto no verdict needs it.
    pub fn keywords(&self) -> Keywords {
        let rules = &self.audit.rules[self.key.job];
        KeywordScan::of(self.run, rules).under(rules.veto, self.run)
    }

    pub fn marked(&self) -> Option<&'a Marked> {
        self.audit.marked.get(&self.key)
    }

    /// The verdict without its mark.
    pub fn our_verdict(&self) -> Verdict {
        self.marked().map_or(self.verdict, |marked| marked.ours)
    }

    pub fn can_be_marked(&self) -> bool {
        Mark::can_overrule(self.run, self.judgement)
    }
}

impl Audit {
    pub fn history_view(&self) -> HistoryView<'_> {
        HistoryView {
            history: &self.history,
            rules: &self.rules,
            judgements: &self.judgements,
            timetable: &self.timetable,
            now: self.now,
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.incidents.iter().chain(&self.warnings)
    }

    pub fn finding(&self, id: FindingId) -> &Finding {
        match id {
            FindingId::OnRun(key, place) => &self.judgements[key.job][key.run].findings[place],
            FindingId::OnHistory(place) => &self.findings[place],
        }
    }

    /// The newest finding of some spans.
    pub(super) fn latest_finding<'a>(&self, spans: impl Iterator<Item = &'a JobSpan>) -> Option<FindingId> {
        spans.map(|span| span.latest).max_by_key(|id| self.finding(*id).from)
    }

    pub fn run(&self, key: RunKey) -> Judged<'_> {
        let (job, judgement) = (&self.history.jobs[key.job], &self.judgements[key.job][key.run]);
        let lateness = self.timetable.jobs[key.job].lateness[key.run];
        Judged { key, job, run: &job.runs[key.run], judgement, verdict: judgement.verdict, lateness, audit: self }
    }

    /// Oldest first.
    pub fn runs_of(&self, job: JobId) -> impl DoubleEndedIterator<Item = Judged<'_>> + ExactSizeIterator + Clone {
        (0..self.judgements[job].len()).map(move |run| self.run(RunKey { job, run }))
    }
}

/// How many runs got each verdict. Every verdict is listed.
pub fn totals<'a>(runs: impl IntoIterator<Item = Judged<'a>>) -> BTreeMap<Verdict, usize> {
    let mut totals: BTreeMap<Verdict, usize> =
        <Verdict as strum::VariantArray>::VARIANTS.iter().map(|verdict| (*verdict, 0)).collect();
    runs.into_iter().for_each(|judged| *totals.entry(judged.verdict).or_default() += 1);
    totals
}
