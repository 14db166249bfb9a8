//! `audit`: what needs attention, then a row for each job, then coverage.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::doc::{Doc, Line, Table, Tone, mark};
use super::json::{FINDING_COLUMNS, merged};
use super::{Report, RowList};
use crate::audit::{Incident, Judged, View, totals};
use crate::checks::{Confidence, Finding, Severity, Verdict};
use crate::history::Condition;
use crate::replay::MASKED_INCIDENT;
use crate::text::{count, excerpt};
use crate::time::{HOUR, show_duration};

const INCIDENTS_SHOWN: usize = 6;
const WARNINGS_SHOWN: usize = 6;
const RECOVERED_SHOWN: usize = 3;
const JOBS_SHOWN: usize = 40;
const STRIP: usize = 14;

pub struct AuditReport<'a> {
    pub view: &'a View<'a>,
    pub findings: Vec<&'a Finding>,
}

/// The open findings of one check on one job, or on one group of jobs.
pub struct Fold<'a> {
    pub latest: &'a Finding,
    pub count: usize,
}

impl<'a> AuditReport<'a> {
    pub fn new(view: &'a View<'a>) -> AuditReport<'a> {
        AuditReport { view, findings: view.findings() }
    }

    /// Open and not acknowledged, the largest first.
    pub fn open_incidents(&self) -> Vec<&'a Incident> {
        let mut open: Vec<&Incident> =
            self.view.incidents().filter(|incident| incident.open && !incident.acknowledged).collect();
        open.sort_by_key(|incident| std::cmp::Reverse((incident.jobs.len(), incident.from)));
        open
    }

    /// Findings that no incident stands for, the gravest first.
    pub fn folds(&self, keep: impl Fn(&Finding) -> bool) -> Vec<Fold<'a>> {
        let in_an_incident = |finding: &Finding| {
            finding.check.is_about_missed_slots()
                || (finding.check.is_on_a_run()
                    && finding.run.is_some_and(|key| self.view.audit.run(key).verdict.is_bad()))
        };
        let mut folds: BTreeMap<(&[usize], &str), Fold> = BTreeMap::new();
        for finding in self.findings.iter().filter(|finding| keep(finding) && !in_an_incident(finding)) {
            let fold = folds.entry((&finding.jobs, finding.check.code)).or_insert(Fold { latest: finding, count: 0 });
            *fold = Fold { latest: finding, count: fold.count + 1 };
        }
        let mut folds: Vec<Fold> = folds.into_values().collect();
        folds.sort_by_key(|fold| std::cmp::Reverse(fold.latest.severity));
        folds
    }

    /// The jobs with an open incident, or an open warning, ascending.
    pub fn needy_jobs(&self) -> Vec<usize> {
        let of_incidents = self.open_incidents().into_iter().flat_map(|incident| self.view.still_hit(incident));
        let of_findings = self
            .findings
            .iter()
            .filter(|finding| finding.needs_attention())
            .flat_map(|finding| finding.jobs.iter().copied());
        let mut jobs: Vec<usize> = of_incidents.chain(of_findings).filter(|job| self.view.shows_any(&[*job])).collect();
        jobs.sort_unstable();
        jobs.dedup();
        jobs
    }

    pub fn headline(&self, needy: &[usize]) -> Line {
        let view = self.view;
        let unverified = view
            .runs()
            .filter(|judged| judged.verdict.is_healthy() && judged.judgement.confidence == Confidence::Unverified)
            .count();
        let unrecognised = view.runs().any(|judged| judged.verdict == Verdict::Unrecognised);
        let damaged = view.stores().any(|(_, store)| store.condition == Condition::Damaged);
        let verdict = match (needy.len(), view.emptiness()) {
            (0, _) if self.findings.iter().any(|finding| finding.needs_attention()) => {
                Line::new(Tone::Bad, "The scheduler needs attention.")
            }
            (0, Some(emptiness)) => return Line::default().prose(&emptiness),
            (0, None) if damaged => {
                Line::new(Tone::Warning, "Nothing open in what could be read, but a store is damaged.")
            }
            (0, None) if unrecognised => {
                Line::new(Tone::Warning, "Nothing is open, but some statuses are not recognised.")
            }
            (0, None) => Line::new(Tone::Good, "Nothing needs attention."),
            (1, _) => Line::new(Tone::Bad, "1 job needs attention."),
            (jobs, _) => Line::new(Tone::Bad, format!("{jobs} jobs need attention.")),
        };
        let totals = totals(view.runs());
        let parts: Vec<String> = totals
            .iter()
            .rev()
            .filter(|(_, runs)| **runs > 0)
            .map(|(verdict, runs)| format!("{runs} {verdict}"))
            .collect();
        let caveat = if unverified > 0 { format!(" For {unverified} only a status survives.") } else { String::new() };
        let counted = if parts.is_empty() {
            " No run lies in this window.".into()
        } else {
            format!(" {}: {}.", count(totals.values().sum(), "run"), parts.join(", "))
        };
        verdict.text(counted + &caveat)
    }

    fn attention(&self, doc: &mut Doc) {
        let (view, incidents) = (self.view, self.open_incidents());
        // A fault that began under noise is told once, as its incident.
        let masks = |finding: &Finding, incident: &Incident| {
            *finding.check == MASKED_INCIDENT && finding.cause == incident.cause
        };
        let folds = self
            .folds(|finding| finding.needs_attention() && !incidents.iter().any(|incident| masks(finding, incident)));
        if incidents.is_empty() && folds.is_empty() {
            return;
        }
        doc.heading("Needs attention");
        for incident in incidents.iter().take(INCIDENTS_SHOWN) {
            let is_masked = self.findings.iter().any(|finding| finding.open && masks(finding, incident));
            let masked = if is_masked { ", masked by a noisy alert" } else { "" };
            doc.item(view.incident_line(incident, Tone::Bad).then(Tone::Warning, masked));
            incident.finding(view.audit).into_iter().for_each(|finding| doc.detail(excerpt(&finding.message, 200)));
            let last_good = incident.last_good.map_or("No good run on record".into(), |key| {
                format!("Last good run {}", view.clock(view.audit.run(key).run.at))
            });
            doc.detail(
                Line::from(format!("{last_good}. {} ", incident.cause.class.remedy().en))
                    .then(Tone::Literal, super::command::why(&incident.id)),
            );
        }
        for fold in folds.iter().take(WARNINGS_SHOWN) {
            doc.item(self.fold_line(fold));
        }
        let hidden = incidents.len().saturating_sub(INCIDENTS_SHOWN) + folds.len().saturating_sub(WARNINGS_SHOWN);
        if hidden > 0 {
            doc.item(
                Line::default()
                    .prose(&format!("And {hidden} more: narrow with `--job`, or see all with `--format json`.")),
            );
        }
    }

    fn fold_line(&self, Fold { latest, count }: &Fold) -> Line {
        let times = if *count > 1 { format!(" ×{count}") } else { String::new() };
        Line::new(Tone::Strong, self.view.names(&latest.jobs))
            .text(": ")
            .then(latest.severity, format!("{}{times}", latest.check.code))
            .text(format!(". {}", excerpt(&latest.message, 170)))
    }

    fn background(&self, doc: &mut Doc) {
        let mut over: Vec<&Incident> = self.view.incidents().filter(|incident| !incident.open).collect();
        over.sort_by_key(|incident| std::cmp::Reverse((incident.jobs.len(), incident.runs.len(), incident.from)));
        let acknowledged: Vec<&Incident> =
            self.view.incidents().filter(|incident| incident.open && incident.acknowledged).collect();
        let notes =
            self.folds(|finding| finding.open && finding.severity == Severity::Note && !finding.check.is_on_a_run());
        if over.is_empty() && acknowledged.is_empty() && notes.is_empty() {
            return;
        }
        doc.heading("No action needed");
        for incident in over.iter().take(RECOVERED_SHOWN).chain(acknowledged.iter().take(RECOVERED_SHOWN)) {
            let state = if incident.open { "Acknowledged: " } else { "Over: " };
            doc.item(Line(
                [
                    Line::new(Tone::Faint, state).0,
                    self.view.incident_line(incident, Tone::Plain).then(Tone::Faint, format!(" {}", incident.id)).0,
                ]
                .concat(),
            ));
        }
        notes.iter().take(RECOVERED_SHOWN).for_each(|fold| doc.item(self.fold_line(fold)));
        let hidden: usize =
            [over.len(), acknowledged.len(), notes.len()].iter().map(|all| all.saturating_sub(RECOVERED_SHOWN)).sum();
        if hidden > 0 {
            doc.item(
                Line::default().prose(&format!("And {hidden} more: `cronaudit why JOB` lists a job's incidents.")),
            );
        }
    }

    /// The jobs that ran in the window, are due to, or need attention.
    pub fn listed_jobs(&self, needy: &[usize]) -> Vec<usize> {
        let is_listed =
            |job: &usize| !self.view.job(*job).is_retired() || self.view.runs_of(*job).len() > 0 || needy.contains(job);
        let mut jobs: Vec<usize> = self.view.jobs.iter().copied().filter(is_listed).collect();
        jobs.sort_by_cached_key(|job| {
            (needy.binary_search(job).is_err(), self.view.job(*job).is_retired(), self.view.name(*job).to_lowercase())
        });
        jobs
    }

    fn jobs(&self, needy: &[usize], doc: &mut Doc) {
        let (view, jobs) = (self.view, self.listed_jobs(needy));
        let mut table = Table::new(&["job", "recent", ">runs", ">bad", "last run", "last spoke", "schedule"]);
        let mut seen = std::collections::BTreeSet::new();
        for index in jobs.iter().copied().take(JOBS_SHOWN) {
            let (job, runs) = (view.job(index), view.runs_of(index));
            let recent = runs.clone().skip(runs.len().saturating_sub(STRIP)).map(|judged| judged.verdict);
            seen.extend(recent.clone());
            let strip: Vec<Verdict> = recent.collect();
            let ago = |judged: Option<Judged>| {
                judged.map(|judged| format!("{} ago", coarse(view.audit.now.since(judged.run.at))))
            };
            table.row([
                Line::new(if needy.contains(&index) { Tone::Strong } else { Tone::Plain }, view.name(index)),
                Line::new(Tone::Literal, strip.iter().map(|verdict| mark(*verdict)).collect::<String>()),
                runs.len().to_string().into(),
                runs.filter(|judged| judged.verdict.is_bad()).count().to_string().into(),
                ago(view.audit.runs_of(index).next_back()).unwrap_or("never".into()).into(),
                ago(view.last_spoke(index)).unwrap_or(if job.owes_messages { "never" } else { "local" }.into()).into(),
                if job.is_retired() { Line::new(Tone::Faint, job.state) } else { job.schedule.to_string().into() },
            ]);
        }
        if jobs.is_empty() {
            return;
        }
        doc.heading("Jobs");
        doc.table(table);
        let legend: Vec<String> = seen.iter().rev().map(|verdict| format!("{} {verdict}", mark(*verdict))).collect();
        let more = if jobs.len() > JOBS_SHOWN {
            format!("; {} more jobs are in the JSON", jobs.len() - JOBS_SHOWN)
        } else {
            String::new()
        };
        if !legend.is_empty() {
            doc.paragraph(Line::new(Tone::Faint, format!("Oldest to newest: {}{more}", legend.join("  "))));
        }
    }
}

/// Its largest unit only.
fn coarse(seconds: f64) -> String {
    show_duration(seconds).split(' ').next().unwrap_or_default().to_owned()
}

impl Report for AuditReport<'_> {
    fn doc(&self) -> Doc {
        let (mut doc, needy) = (Doc::default(), self.needy_jobs());
        doc.title(format!("Audit of {}", self.view.period()));
        doc.paragraph(self.headline(&needy));
        let is_down = self.open_incidents().iter().any(|incident| incident.runs.is_empty() && incident.to.is_none());
        if is_down
            && let Some(latest) = self.view.audit.history.latest().filter(|at| self.view.audit.now.since(*at) > HOUR)
        {
            let hint = format!(
                "The newest record is from {}. If this is a copy, pass `--now latest`.",
                self.view.clock(latest)
            );
            doc.paragraph(Line::default().prose(&hint));
        }
        self.attention(&mut doc);
        self.background(&mut doc);
        self.jobs(&needy, &mut doc);
        self.view.coverage_doc(&mut doc);
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("findings", FINDING_COLUMNS, self.findings.iter().map(|finding| self.view.finding_json(finding)))
    }

    fn fields(&self) -> Value {
        let view = self.view;
        merged(merged(view.window_json(), json!({"totals": totals(view.runs())})), view.coverage_json())
    }

    fn long_lists(&self) -> Vec<RowList<'_>> {
        let (view, needy) = (self.view, self.needy_jobs());
        let job = move |job: &usize| merged(view.job_json(*job), json!({"needs_attention": needy.contains(job)}));
        vec![
            RowList::new("incidents", "", view.incidents().map(move |incident| view.incident_json(incident))),
            RowList::new("jobs", "", view.jobs.iter().map(job)),
        ]
    }

    fn html(&self) -> anyhow::Result<String> {
        super::html::audit::page(self)
    }
}
