//! `why`, for people.

use super::Why;
use crate::audit::Incident;
use crate::audit::Subject;
use crate::checks::{Finding, Verdict};
use crate::history::Quote;
use crate::report::doc::{Doc, Line, Table, Tone, mark};
use crate::text::{count, excerpt};

const FINDINGS_SHOWN: usize = 8;
const QUOTES_SHOWN: usize = 4;
const INCIDENTS_SHOWN: usize = 8;
const STRIP: usize = 40;

fn source(quote: &Quote) -> Line {
    Line::new(Tone::Faint, &quote.origin)
}

fn cited(label: &str, quote: &Quote) -> Line {
    Line::new(Tone::Strong, label)
        .text(format!(": {} ", excerpt(&quote.text, 400)))
        .then(Tone::Faint, format!("({})", quote.origin))
}

impl Why<'_> {
    pub(super) fn write(&self) -> Doc {
        let mut doc = Doc::default();
        self.opening(&mut doc);
        self.the_four_questions(&mut doc);
        self.the_two_accounts(&mut doc);
        self.what_was_found(&mut doc);
        self.what_changed(&mut doc);
        self.what_happened_around(&mut doc);
        if let Subject::Job(job) = self.subject {
            self.the_jobs_past(job, &mut doc);
        }
        self.what_next(&mut doc);
        doc
    }

    fn opening(&self, doc: &mut Doc) {
        let view = self.view;
        let tone = self
            .run
            .map_or(if self.absence.is_some() { Tone::Bad } else { Tone::Warning }, |judged| judged.verdict.into());
        match self.subject {
            Subject::Job(index) => {
                let job = view.job(index);
                doc.title(format!("Job {}", view.name(index)));
                let schedule = Some(job.schedule.to_string())
                    .filter(|text| !text.is_empty())
                    .map(|text| format!("schedule {text}"));
                let target = if job.owes_messages {
                    (!job.targets.is_empty()).then(|| format!("sends to {}", job.targets.join(", ")))
                } else {
                    Some("sends nothing".into())
                };
                let next = job.next_run_at.map(|at| format!("next due {}", view.clock(at)));
                let facts = [Some(format!("{} {} job {}", job.state, job.kind, job.id)), schedule, target, next];
                doc.paragraph(Line::new(Tone::Faint, facts.into_iter().flatten().collect::<Vec<_>>().join("; ")));
            }
            Subject::Run(key) => doc.title(format!("Run {} of {}", view.audit.run(key).run.id, view.name(key.job))),
            Subject::Incident(index) => doc.title(format!("Incident {}", view.audit.incidents[index].id)),
        }
        let reached = view
            .jobs
            .first()
            .filter(|job| matches!(self.subject, Subject::Job(_)) && view.job(**job).owes_messages)
            .map(|job| {
                view.last_spoke(*job).map_or(" It has reached nobody on record.".to_owned(), |judged| {
                    format!(" It last reached anyone on {}.", view.clock(judged.run.last_seen()))
                })
            });
        doc.paragraph(Line::new(tone, self.summary()).text(reached.unwrap_or_default()));
        if let Some(incident) = self.incident {
            let last_good = incident.last_good.map_or("no good run before it".to_owned(), |key| {
                format!("last good run {}", view.clock(view.audit.run(key).run.at))
            });
            doc.paragraph(self.incident_line(incident).text(format!("; {last_good}.")));
        }
    }

    fn incident_line(&self, incident: &Incident) -> Line {
        let (tone, state) = match (incident.open, incident.acknowledged) {
            (true, false) => (Tone::Bad, "open"),
            (true, true) => (Tone::Warning, "acknowledged"),
            (false, _) => (Tone::Plain, "over"),
        };
        let mut line = Line::new(Tone::Literal, &incident.id).text(", ").then(tone, state).text(". ");
        line.0.extend(self.view.incident_line(incident, Tone::Plain).0);
        line
    }

    fn the_four_questions(&self, doc: &mut Doc) {
        if let Some(judged) = self.run {
            let which = if matches!(self.subject, Subject::Run(_)) {
                "This run".to_owned()
            } else {
                format!("Its latest run, {}", judged.run.short_id())
            };
            doc.heading(format!("{which}: {} ({})", judged.verdict, judged.judgement.confidence));
        }
        for step in self.steps() {
            doc.item(
                Line::new(Tone::Strong, step.question)
                    .text(": ")
                    .then(step.answer, step.answer)
                    .text(format!(". {}", excerpt(&step.detail, 400))),
            );
            step.proof.iter().for_each(|proof| doc.detail(source(proof)));
        }
    }

    fn the_two_accounts(&self, doc: &mut Doc) {
        let ((said, errors), keyword) = (self.accounts(), self.keyword());
        if said.is_some() || !errors.is_empty() {
            doc.heading(if errors.is_empty() { "What it said" } else { "What it said, and what its tools said" });
        }
        said.iter().for_each(|said| doc.item(cited("answer", said)));
        errors.iter().take(QUOTES_SHOWN).for_each(|error| doc.item(cited("tool", error)));
        if errors.len() > QUOTES_SHOWN {
            doc.item(format!("and {}", count(errors.len() - QUOTES_SHOWN, "more failed call")));
        }
        if let Some((word, around, vetoed_by)) = keyword {
            let fate = vetoed_by.map_or("not vetoed".to_owned(), |by| format!("vetoed by {by}"));
            doc.item(Line::new(Tone::Strong, "keyword").text(format!(": “{word}” in “{around}”; {fate}")));
        }
    }

    fn what_was_found(&self, doc: &mut Doc) {
        let (findings, steps, (said, errors)) = (self.findings(), self.steps(), self.accounts());
        let quoted =
            steps.iter().filter_map(|step| step.proof.as_ref()).chain(&said).chain(errors.iter().take(QUOTES_SHOWN));
        let cited_above: Vec<_> = quoted.map(|quote| &quote.origin).collect();
        if !findings.is_empty() {
            doc.heading("Findings");
        }
        for finding in findings.iter().take(FINDINGS_SHOWN) {
            let is_told = steps.iter().any(|step| step.detail == finding.message);
            let message =
                if is_told { format!("{}, as above", finding.check.title.en) } else { excerpt(&finding.message, 300) };
            doc.item(
                Line::new(finding.severity, finding.check.code)
                    .text(format!(" ({}): {message}", self.standing(finding))),
            );
            let fresh = finding.evidence.iter().filter(|quote| !cited_above.contains(&&quote.origin));
            fresh.take(QUOTES_SHOWN).for_each(|quote| {
                doc.detail(Line::from(excerpt(&quote.text, 200)).then(Tone::Faint, format!(" ({})", quote.origin)))
            });
        }
        if findings.len() > FINDINGS_SHOWN {
            doc.item(
                Line::default().prose(&format!("and {} more in `--format json`", findings.len() - FINDINGS_SHOWN)),
            );
        }
    }

    fn standing(&self, finding: &Finding) -> String {
        match finding.to.filter(|_| !finding.open && !finding.check.is_on_a_run()) {
            Some(to) => format!("{}, over since {}", finding.severity, self.view.clock(to)),
            None => format!("{}, {}", finding.severity, finding.confidence),
        }
    }

    fn what_changed(&self, doc: &mut Doc) {
        let Some((good, changes)) = self.changes() else { return };
        doc.heading(format!("Since the last good run, {}", self.view.clock(good.run.at)));
        if changes.is_empty() {
            doc.paragraph("No change of model, prompt, schedule or tools is on record.");
        }
        changes.iter().for_each(|change| {
            doc.item(Line::new(Tone::Strong, change.what).text(format!(": {} → {}", change.before, change.after)))
        });
    }

    fn what_happened_around(&self, doc: &mut Doc) {
        let mut table = Table::new(&["when", "what", "detail", "source"]);
        for entry in self.timeline() {
            let source = entry.origin.map(|origin| origin.to_string()).unwrap_or_default();
            table.row([
                self.view.clock(entry.at).into(),
                entry.kind.to_string().into(),
                Line::new(entry.tone, entry.text),
                Line::new(Tone::Faint, source),
            ]);
        }
        if !table.rows.is_empty() {
            doc.heading(format!("Timeline ({})", self.view.zone));
            doc.table(table);
        }
    }

    fn the_jobs_past(&self, job: usize, doc: &mut Doc) {
        let (view, runs) = (self.view, self.view.runs_of(job));
        let totals = crate::audit::totals(runs.clone()).into_iter().rev().filter(|(_, runs)| *runs > 0);
        let totals: Vec<String> =
            totals.map(|(verdict, runs): (Verdict, usize)| format!("{runs} {verdict} ({})", mark(verdict))).collect();
        if let Some(first) = runs.clone().next() {
            doc.heading(format!("Since {}", view.clock(first.run.at)));
            let strip: String =
                runs.clone().skip(runs.len().saturating_sub(STRIP)).map(|judged| mark(judged.verdict)).collect();
            doc.paragraph(Line::new(Tone::Literal, strip).text(format!("  {}", totals.join(", "))));
        }
        view.incidents().rev().take(INCIDENTS_SHOWN).for_each(|incident| doc.item(self.incident_line(incident)));
        if let Some(earlier) = view.incidents().count().checked_sub(INCIDENTS_SHOWN).filter(|earlier| *earlier > 0) {
            doc.item(format!("and {}", count(earlier, "earlier incident")));
        }
        view.job(job).remarks.iter().take(QUOTES_SHOWN).for_each(|remark| doc.item(cited("the scheduler", remark)));
    }

    fn what_next(&self, doc: &mut Doc) {
        let lead = self.absence.or(self.run.and_then(|judged| judged.judgement.decisive()));
        let mut steps: Vec<&str> = self.incident.map(|incident| incident.cause.class.remedy().en).into_iter().collect();
        let open = self.findings().into_iter().filter(|finding| finding.needs_attention());
        for step in lead.into_iter().chain(open).map(|finding| finding.check.next_step.en) {
            steps.extend(Some(step).filter(|step| !steps.contains(step)));
        }
        if steps.is_empty() || self.incident.is_some_and(|incident| !incident.open) {
            return;
        }
        doc.heading("Next");
        steps.iter().take(QUOTES_SHOWN).for_each(|step| doc.item(Line::default().prose(step)));
        let cause = self.incident.map(|incident| &incident.cause).or(self
            .findings()
            .into_iter()
            .find(|finding| finding.needs_attention())
            .map(|finding| &finding.cause));
        if let Some(cause) = cause {
            doc.item(Line::default().prose(&format!(
                "To quiet it for a while, add an `[[ack]]` with `cause = \"{}\"` and an `until` date.",
                cause.id
            )));
        }
    }
}
