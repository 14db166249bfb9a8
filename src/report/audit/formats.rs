//! The audit in each format.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::{AuditReport, prometheus};
use crate::audit::{AttentionEntry, ProblemKind, ProblemView, totals};
use crate::checks::Verdict;
use crate::history::JobId;
use crate::report::Report;
use crate::report::doc::{Doc, Line};
use crate::rows::{AuditedJobRow, CoverageJson, FindingRow, IncidentRow, JobRow, RowList, WindowRow, value};
use crate::say::tell;
use crate::time::HOUR;

const COLUMNS: &str =
    "code severity confidence job_ids job_names run_id from to open acknowledged cause_id message next_step evidence";

/// The lists of incidents, jobs and findings follow these fields, a row at a time.
#[derive(Serialize)]
struct AuditJson<'a> {
    #[serde(flatten)]
    window: WindowRow,
    totals: BTreeMap<Verdict, usize>,
    #[serde(flatten)]
    coverage: CoverageJson<'a>,
}

/// Slots are being missed right now, which is also how an old copy looks.
fn is_a_silence_that_lasts(problem: &ProblemView) -> bool {
    matches!(problem.kind(), ProblemKind::MissedSlots | ProblemKind::Outage) && problem.to().is_none()
}

impl<'a> AuditReport<'a> {
    fn job_row(&self, job: JobId) -> AuditedJobRow<'a> {
        AuditedJobRow { job: JobRow::new(self.view, job), needs_attention: self.needy.binary_search(&job).is_ok() }
    }
}

impl Report for AuditReport<'_> {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        doc.title(self.title());
        doc.paragraph(self.headline());
        let is_down = self.entries.iter().flat_map(AttentionEntry::problems).any(is_a_silence_that_lasts);
        if is_down
            && let Some(latest) = self.view.audit.history.latest().filter(|at| self.view.audit.now.since(*at) > HOUR)
        {
            let hint = tell!(
                self.view.voice(),
                en: "The newest record is from {latest}. If this is a copy, pass `--now latest`.",
                zh: "最新的记录在 {latest}。若读取的是副本，请加上 `--now latest`。",
                latest = self.view.clock(latest),
            );
            doc.paragraph(Line::default().prose(&hint));
        }
        self.attention(&mut doc);
        self.background(&mut doc);
        self.jobs(&mut doc);
        self.view.coverage_doc(&mut doc);
        doc
    }

    fn metrics(&self) -> anyhow::Result<String> {
        prometheus::write(self.view, &self.needy)
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("findings", self.findings.iter().map(|finding| FindingRow::new(self.view, finding)))
            .showing(COLUMNS)
    }

    fn fields(&self) -> Value {
        let view = self.view;
        value(AuditJson { window: WindowRow::new(view), totals: totals(view.runs()), coverage: view.coverage_json() })
    }

    fn long_lists(&self) -> Vec<RowList<'_>> {
        let view = self.view;
        vec![
            RowList::new("incidents", view.incidents().map(move |incident| IncidentRow::new(view, incident))),
            RowList::new("jobs", view.jobs.iter().map(|job| self.job_row(*job))),
        ]
    }

    fn html(&self) -> anyhow::Result<String> {
        crate::report::html::audit::page(self)
    }
}
