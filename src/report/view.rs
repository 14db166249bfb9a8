//! How a view words its window and its incidents.

use super::doc::{Line, Tone};
use crate::audit::{Incident, View};
use crate::time::{Time, show_duration};

impl View<'_> {
    /// Who, what, since when.
    pub fn incident_line(&self, incident: &Incident, tone: Tone) -> Line {
        let finding = incident.finding(self.audit);
        let what = match incident.runs.last() {
            Some(key) => format!("{} {}", incident.runs.len(), self.audit.run(*key).verdict),
            None => finding.map_or("missed slots", |finding| finding.check.code).to_owned(),
        };
        let when = match incident.to.filter(|_| !incident.open) {
            Some(to) => format!("from {} for {}", self.clock(incident.from), show_duration(to.since(incident.from))),
            None => format!("since {}", self.clock(incident.from)),
        };
        Line::new(Tone::Strong, self.names(&incident.jobs))
            .text(": ")
            .then(tone, what)
            .text(format!(" {when} ({})", incident.cause.class))
    }

    /// The window in words.
    pub fn period(&self) -> String {
        let until = self.clock(self.window.to.min(self.audit.now));
        match self.window.from {
            Time::MIN => format!("all history to {until} ({})", self.zone),
            from => format!("{} to {until} ({})", self.clock(from), self.zone),
        }
    }

    /// What to say where the window holds no run.
    pub fn emptiness(&self) -> Option<String> {
        if self.runs().next().is_some() {
            return None;
        }
        let last = self.jobs.iter().filter_map(|job| self.job(*job).runs.last()).map(|run| run.last_seen()).max();
        Some(match last {
            Some(last) => format!(
                "No run lies in this window. The last record is from {}; for a copy, pass `--now latest`.",
                self.stamp(last)
            ),
            None if self.jobs.iter().any(|job| self.job(*job).has_later_runs) => {
                "Every run on record lies after the audit's present.".into()
            }
            None => "No run is on record, so nothing is known to be healthy.".into(),
        })
    }
}
