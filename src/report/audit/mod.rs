//! `audit`: what needs attention, what is over, a row for each job, then coverage.
//!
//! An *entry* is one item under "Needs attention": a job, or the jobs that share a cause. The *headline* counts them,
//! as in "2 jobs need attention". *Coverage* says what each store held, and what could not be checked.

mod formats;
mod headline;
mod jobs;
mod prometheus;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::doc::{Doc, Line, Tone};
use crate::audit::{AttentionEntry, ProblemKind, ProblemView, View};
use crate::checks::{Finding, Severity};
use crate::history::JobId;
use crate::say::{Words, tell};

const ENTRIES_SHOWN: usize = 12;
const MESSAGE_CHARS: usize = 200;
/// Of each kind that needs no action.
const BACKGROUND_SHOWN: usize = 3;

pub struct AuditReport<'a> {
    pub view: &'a View<'a>,
    pub findings: Vec<&'a Finding>,
    pub entries: Vec<AttentionEntry<'a>>,
    /// The jobs that need attention, ascending.
    pub needy: Vec<JobId>,
}

impl<'a> AuditReport<'a> {
    pub fn new(view: &'a View<'a>) -> AuditReport<'a> {
        AuditReport { view, findings: view.findings(), entries: view.attention(), needy: view.needy_jobs() }
    }

    /// The incidents that are over or acknowledged, oldest first.
    pub fn settled_incidents(&self) -> Vec<ProblemView<'a>> {
        let incidents = self.view.incidents().map(|incident| self.view.problem(incident));
        incidents.filter(|incident| !incident.needs_attention()).collect()
    }

    /// The open notes on history: the latest of each check on each job.
    pub fn notes(&self) -> Vec<&'a Finding> {
        let mut latest: BTreeMap<(&[JobId], &str), &Finding> = BTreeMap::new();
        for finding in &self.findings {
            if finding.open && finding.severity == Severity::Note && !finding.check.is_on_a_run() {
                latest.insert((&finding.jobs, finding.check.code), finding);
            }
        }
        latest.into_values().collect()
    }

    fn attention(&self, doc: &mut Doc) {
        let view = self.view;
        if self.entries.is_empty() {
            return;
        }
        doc.heading(view.voice().pick("Needs attention", "需要处理"));
        for entry in self.entries.iter().take(ENTRIES_SHOWN) {
            doc.item(view.entry_line(entry));
            doc.detail(view.message_of(entry.main.finding(), MESSAGE_CHARS));
            for line in view.rest_of_entry(entry).into_iter().chain(self.ending(entry)) {
                doc.detail(line);
            }
        }
        if self.entries.len() > ENTRIES_SHOWN {
            doc.item(view.and_more(self.entries.len() - ENTRIES_SHOWN));
        }
    }

    /// The next steps, and at the end of the last one the command that tells more.
    fn ending(&self, entry: &AttentionEntry) -> Vec<Line> {
        let mut lines = self.view.next_steps(entry);
        if let Some(command) = self.view.why_command(&entry.main) {
            let last = lines.pop().map(|last| last.text(" ")).unwrap_or_default();
            lines.push(last.then(Tone::Literal, command));
        }
        lines
    }

    fn background(&self, doc: &mut Doc) {
        let view = self.view;
        let voice = view.voice();
        let notes = self.notes();
        let (acknowledged, mut over): (Vec<_>, Vec<_>) =
            self.settled_incidents().into_iter().partition(ProblemView::is_open);
        // For a job that still fails, its earlier failures are not over.
        let failing = AttentionEntry::failing_jobs(&self.entries);
        let is_of_failing_jobs = |incident: &ProblemView| incident.jobs().iter().all(|job| failing.contains(job));
        over.retain(|incident| incident.kind() != ProblemKind::BadRuns || !is_of_failing_jobs(incident));
        over.sort_by_cached_key(|incident| Reverse((incident.jobs().len(), incident.runs().len(), incident.from())));
        if over.is_empty() && acknowledged.is_empty() && notes.is_empty() {
            return;
        }
        doc.heading(voice.pick("No action needed", "无需处理"));
        for incident in over.iter().take(BACKGROUND_SHOWN) {
            self.settled(voice.pick("Over: ", "已结束："), incident, doc);
        }
        for incident in acknowledged.iter().take(BACKGROUND_SHOWN) {
            self.settled(voice.pick("Acknowledged: ", "已确认："), incident, doc);
        }
        for note in notes.iter().take(BACKGROUND_SHOWN) {
            doc.item(self.note_heading(note).text(view.say(note.message.excerpt(200))));
        }
        let hidden: usize =
            [over.len(), acknowledged.len(), notes.len()].iter().map(|all| all.saturating_sub(BACKGROUND_SHOWN)).sum();
        if hidden > 0 {
            doc.item(Line::default().prose(&tell!(
                voice,
                en: "And {hidden} more: `cronaudit why JOB` lists a job's incidents.",
                zh: "另有 {hidden} 项：`cronaudit why JOB` 可列出某个任务的故障。",
            )));
        }
    }

    fn settled(&self, label: &str, incident: &ProblemView, doc: &mut Doc) {
        doc.item(Line::new(Tone::Faint, label).and(self.view.problem_line(incident, Tone::Plain)));
        let error = self.view.say(incident.finding().message.excerpt(90));
        doc.detail(Line::new(Tone::Faint, format!("{}  {error}", incident.problem.id)));
    }

    /// The note's jobs, and a colon.
    pub fn note_heading(&self, note: &Finding) -> Line {
        Line::new(Tone::Strong, self.view.names(&note.jobs)).text(self.view.say(Words::COLON))
    }

    pub fn title(&self) -> String {
        tell!(self.view.voice(), en: "Audit of {period}", zh: "审计：{period}", period = self.view.period())
    }
}
