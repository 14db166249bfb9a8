//! `why` as JSON.

use serde::Serialize;

use super::Why;
use super::surroundings::EntryKind;
use crate::audit::{Problem, Subject};
use crate::rows::{FindingRow, IncidentRow, JobRow, MarkRow, QuoteRow, RunRow, Stamp, WindowRow};

#[derive(Serialize)]
pub struct WhyJson<'a> {
    #[serde(flatten)]
    window: WindowRow,
    subject: &'static str,
    summary: String,
    jobs: Vec<JobRow<'a>>,
    run: Option<RunRow<'a>>,
    mark: Option<MarkRow<'a>>,
    incidents: Vec<IncidentRow<'a>>,
    findings: Vec<FindingRow<'a>>,
    response: Option<QuoteRow>,
    exit_code: Option<i32>,
    crash_site: Option<String>,
    script_command: Option<String>,
    tool_errors: Vec<QuoteRow>,
    keyword: Option<KeywordJson<'a>>,
    last_good_run_id: Option<&'a str>,
    changes: Vec<DifferenceJson>,
    timeline: Vec<TimelineJson>,
}

#[derive(Serialize)]
struct KeywordJson<'a> {
    word: &'a str,
    excerpt: String,
    vetoed_by: Option<String>,
}

#[derive(Serialize)]
struct DifferenceJson {
    what: &'static str,
    before: String,
    after: String,
}

#[derive(Serialize)]
struct TimelineJson {
    at: Stamp,
    kind: EntryKind,
    text: String,
    source: Option<String>,
}

impl<'a> Why<'a> {
    pub(super) fn json(&self) -> WhyJson<'a> {
        let view = self.view;
        let (said, errors) = self.accounts();
        let (last_good, differences) = self.changes().unzip();
        let differences = differences.into_iter().flatten();
        let failure = self.failure();
        WhyJson {
            window: WindowRow::new(view),
            subject: match self.subject {
                Subject::Job(_) => "job",
                Subject::Run(_) => "run",
                Subject::Incident(_) => "incident",
            },
            summary: view.say(self.summary()),
            jobs: view.jobs.iter().map(|job| JobRow::new(view, *job)).collect(),
            run: self.run.map(|judged| RunRow::new(view, judged)),
            mark: self.run.and_then(|judged| judged.marked()).map(|marked| MarkRow::new(view, &marked.mark)),
            incidents: self.incidents().into_iter().map(|incident| IncidentRow::new(view, incident)).collect(),
            findings: self.findings().into_iter().map(|finding| FindingRow::new(view, finding)).collect(),
            response: said.map(|quote| QuoteRow::new(view, &quote.into())),
            exit_code: failure.as_ref().and_then(|failure| failure.exit_code),
            crash_site: failure.and_then(|failure| failure.crash_site),
            script_command: self.by_hand(),
            tool_errors: errors.into_iter().map(|quote| QuoteRow::new(view, &quote.into())).collect(),
            keyword: self.keyword().map(|(word, excerpt, vetoed_by)| KeywordJson { word, excerpt, vetoed_by }),
            last_good_run_id: last_good.map(|good| &*good.run.id),
            changes: differences
                .map(|it| DifferenceJson { what: it.what.en, before: it.before, after: it.after })
                .collect(),
            timeline: self.timeline_json(),
        }
    }

    /// All of a job's, or the one of a run.
    fn incidents(&self) -> Vec<&'a Problem> {
        match self.subject {
            Subject::Job(_) => self.view.incidents().collect(),
            _ => self.incident.into_iter().collect(),
        }
    }

    fn timeline_json(&self) -> Vec<TimelineJson> {
        let mut timeline = Vec::new();
        for entry in self.timeline() {
            let source = entry.origin.map(|origin| origin.to_string());
            timeline.push(TimelineJson {
                at: Stamp::new(self.view, entry.at),
                kind: entry.kind,
                text: entry.text,
                source,
            });
        }
        timeline
    }
}
