//! The records of one run, from whichever stores hold it.

use arcstr::ArcStr;

use crate::source::hermes::records::{
    Document, Execution, JobEntry, LogEvent, LogLine, OutputFile, RunSession, UsageLine,
};
use crate::time::Time;

/// The session and the output are mutable so that their texts can be moved into the run, and need no copy.
pub struct MatchedRun<'a> {
    pub execution: Option<&'a Execution>,
    pub session: Option<&'a mut RunSession>,
    pub output: Option<&'a mut OutputFile>,
    /// When the output file was written.
    pub output_at: Option<Time>,
    pub usage: Option<&'a UsageLine>,
    pub lines: Vec<&'a DatedLine>,
    /// Entries of `jobs.json` that have it as their last run.
    pub entries: Vec<&'a JobEntry>,
    /// The earliest time that a record of this run may bear.
    pub from: Time,
    /// The latest.
    pub to: Time,
    /// Its end, where a record gives it.
    pub end: Option<Time>,
}

/// A log line, once the zone of its log is known.
pub struct DatedLine {
    pub at: Time,
    pub line: LogLine,
}

impl MatchedRun<'_> {
    /// With no record yet.
    pub fn new(from: Time, to: Time, end: Option<Time>) -> Self {
        MatchedRun {
            execution: None,
            session: None,
            output: None,
            output_at: None,
            usage: None,
            lines: Vec::new(),
            entries: Vec::new(),
            from,
            to,
            end,
        }
    }

    /// A run of which only the end is known.
    pub fn ended_at(end: Time) -> Self {
        MatchedRun::new(end, end, Some(end))
    }

    /// Each of its records and what tied it to the run, for `--verbose`.
    pub fn describe(&self) -> String {
        let mut parts = Vec::new();
        if let Some(row) = self.execution {
            parts.push(format!("ledger row {}", row.id));
        }
        if let Some(session) = &self.session {
            let tie = match (self.execution, &session.admission) {
                (None, _) => "no ledger row fits it",
                (Some(_), Some(_)) => "it names that row",
                (Some(_), None) => "it began within that row's time",
            };
            parts.push(format!("session {} ({tie})", session.id));
        }
        if let Some(output) = &self.output {
            let tie = if parts.is_empty() { "no row or session ended near it" } else { "written as the run ended" };
            parts.push(format!("output {} ({tie})", output.file));
        }
        if self.usage.is_some() {
            parts.push("a line of usage (by its time)".to_owned());
        }
        if !self.lines.is_empty() {
            parts.push(format!("{} (by time)", crate::text::count(self.lines.len(), "log line")));
        }
        if !self.entries.is_empty() {
            parts.push("the job's entry (as its last run)".to_owned());
        }
        parts.join("; ")
    }

    /// Its last log line of that kind.
    pub fn dated_line(&self, event: LogEvent) -> Option<&DatedLine> {
        self.lines.iter().copied().rfind(|dated| dated.line.event == event)
    }

    pub fn line(&self, event: LogEvent) -> Option<&LogLine> {
        Some(&self.dated_line(event)?.line)
    }

    /// What its output file says.
    pub fn document(&self) -> Option<&Document> {
        Some(&self.output.as_ref()?.document)
    }

    /// The ledger's own, else the one that its session names.
    pub fn execution_id(&self) -> Option<&ArcStr> {
        match self.execution {
            Some(row) => Some(&row.id),
            None => Some(&self.session.as_ref()?.admission.as_ref()?.execution_id),
        }
    }

    /// The seconds east of UTC in which its own records were written.
    pub fn offset(&self) -> Option<i32> {
        self.execution.and_then(|row| row.offset).or_else(|| self.session.as_ref()?.offset)
    }

    pub fn micros_from_its_end(&self, at: Time) -> i64 {
        self.end.map_or(i64::MAX, |end| (end.micros() - at.micros()).abs())
    }

    pub fn has_finished(&self) -> bool {
        self.end.is_some() || self.output.is_some()
    }

    /// Whether it was refused before it began, and so left nothing in any other store.
    pub fn never_began(&self) -> bool {
        self.execution
            .is_some_and(|row| row.started_at.is_none() && row.finished_at.is_some() && row.status != "unknown")
    }

    /// Whether it has a record or a field that only recent releases of Hermes write.
    pub fn is_of_a_recent_release(&self) -> bool {
        self.usage.is_some()
            || self.execution.is_some_and(|row| row.delivery_outcome.is_some())
            || self.document().is_some_and(|document| document.framed || document.prompt.offers_failure)
    }
}
