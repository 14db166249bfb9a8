//! `audit`: what needs attention, then a row for each job, then coverage.

mod formats;
mod jobs;
mod prometheus;

use std::collections::BTreeMap;

use super::doc::{Doc, Line, Tone};
use super::view::masks;
use crate::audit::{Outlook, View, totals};
use crate::checks::{Confidence, Finding, RECURRING, Severity, Verdict};
use crate::history::{Condition, JobId};
use crate::say::{Count, Words, tell};

const INCIDENTS_SHOWN: usize = 6;
const WARNINGS_SHOWN: usize = 6;
/// Of each kind that needs no action.
const BACKGROUND_SHOWN: usize = 3;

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
    pub fn open_incidents(&self) -> Vec<Outlook<'a>> {
        let outlooks = self.view.incidents().filter(|incident| incident.open).map(|open| self.view.outlook(open));
        let mut open: Vec<Outlook> = outlooks.filter(Outlook::needs_attention).collect();
        open.sort_by_key(|outlook| std::cmp::Reverse((outlook.jobs.len(), outlook.from)));
        open
    }

    /// What needs attention besides these incidents.
    pub fn warnings(&self, incidents: &[Outlook]) -> Vec<Fold<'a>> {
        self.folds(|finding| finding.needs_attention() && !incidents.iter().any(|open| masks(finding, open.incident)))
    }

    pub fn notes(&self) -> Vec<Fold<'a>> {
        self.folds(|finding| finding.open && finding.severity == Severity::Note && !finding.check.is_on_a_run())
    }

    /// Findings that no incident stands for, the gravest first.
    pub fn folds(&self, keep: impl Fn(&Finding) -> bool) -> Vec<Fold<'a>> {
        let in_an_incident = |finding: &Finding| {
            finding.check.is_about_missed_slots()
                || (finding.check.is_on_a_run()
                    && finding.run.is_some_and(|key| self.view.audit.run(key).verdict.is_bad()))
        };
        let mut folds: BTreeMap<(&[JobId], &str), Fold> = BTreeMap::new();
        for finding in self.findings.iter().filter(|finding| keep(finding) && !in_an_incident(finding)) {
            let fold = folds.entry((&finding.jobs, finding.check.code)).or_insert(Fold { latest: finding, count: 0 });
            *fold = Fold { latest: finding, count: fold.count + 1 };
        }
        let mut folds: Vec<Fold> = folds.into_values().collect();
        folds.sort_by_key(|fold| std::cmp::Reverse(fold.latest.severity));
        folds
    }

    /// The jobs with an open incident, or an open warning, ascending.
    pub fn needy_jobs(&self) -> Vec<JobId> {
        let of_incidents = self.open_incidents().into_iter().flat_map(|outlook| outlook.jobs);
        let of_findings = self
            .findings
            .iter()
            .filter(|finding| finding.needs_attention())
            .flat_map(|finding| finding.jobs.iter().copied());
        let mut jobs: Vec<JobId> = of_incidents.chain(of_findings).filter(|job| self.view.shows_any(&[*job])).collect();
        jobs.sort_unstable();
        jobs.dedup();
        jobs
    }

    /// The jobs are well, and nothing is open but that the scheduler keeps going down.
    fn only_outages_recur(&self) -> bool {
        let mut open = self.findings.iter().filter(|finding| finding.needs_attention());
        self.open_incidents().is_empty()
            && open.all(|finding| *finding.check == RECURRING && self.view.is_of_the_scheduler(finding))
    }

    pub fn headline(&self, needy: &[JobId]) -> Line {
        let view = self.view;
        let unverified = view
            .runs()
            .filter(|judged| judged.verdict.is_healthy() && judged.judgement.confidence == Confidence::Unverified)
            .count();
        let unrecognised = view.runs().any(|judged| judged.verdict == Verdict::Unrecognised);
        let damaged = view.stores().any(|(_, store)| store.condition == Condition::Damaged);
        let voice = view.voice();
        let the_scheduler = tell!(voice, en: "The scheduler needs attention.", zh: "调度器需要处理。");
        let (tone, verdict) = match (needy.len(), view.emptiness()) {
            (0, _) if self.findings.iter().any(|finding| finding.needs_attention()) => (Tone::Bad, the_scheduler),
            (0, Some(emptiness)) => return Line::default().prose(&emptiness),
            (0, None) if damaged => (
                Tone::Warning,
                tell!(
                    voice,
                    en: "Nothing open in what could be read, but a store is damaged.",
                    zh: "能读到的记录中没有未解决的问题，但有文件损坏。",
                ),
            ),
            (0, None) if unrecognised => (
                Tone::Warning,
                tell!(
                    voice,
                    en: "Nothing is open, but some statuses are not recognised.",
                    zh: "没有未解决的问题，但有些状态无法识别。",
                ),
            ),
            (0, None) => (Tone::Good, tell!(voice, en: "Nothing needs attention.", zh: "没有需要处理的问题。")),
            _ if self.only_outages_recur() => (Tone::Bad, the_scheduler),
            (1, _) => (Tone::Bad, tell!(voice, en: "1 job needs attention.", zh: "1 个任务需要处理。")),
            (jobs, _) => (Tone::Bad, tell!(voice, en: "{jobs} jobs need attention.", zh: "{jobs} 个任务需要处理。")),
        };
        let totals = totals(view.runs());
        let parts =
            totals.iter().rev().filter(|(_, runs)| **runs > 0).map(|(verdict, runs)| view.tally(*verdict, *runs));
        let parts = voice.join(parts, Words::COMMA);
        let counted = match totals.values().sum() {
            0 => tell!(voice, en: " No run lies in this window.", zh: "这段时间内没有运行。"),
            runs => tell!(voice, en: " {runs}: {parts}.", zh: "共 {runs}：{parts}。", runs = Count::runs(runs)),
        };
        let caveat =
            tell!(voice, en: " For {unverified} only a status survives.", zh: "其中 {unverified} 次只留下了状态。");
        Line::new(tone, verdict).text(counted).text(if unverified > 0 { &caveat } else { "" })
    }

    fn attention(&self, doc: &mut Doc) {
        let (view, voice, incidents) = (self.view, self.view.voice(), self.open_incidents());
        let warnings = self.warnings(&incidents);
        if incidents.is_empty() && warnings.is_empty() {
            return;
        }
        doc.heading(voice.pick("Needs attention", "需要处理"));
        for outlook in incidents.iter().take(INCIDENTS_SHOWN) {
            doc.item(view.incident_line(outlook, Tone::Bad));
            outlook.finding.into_iter().for_each(|finding| doc.detail(view.say(finding.message.excerpt(200))));
            let advice = Line::default().prose(&view.outlook_advice(outlook));
            doc.detail(advice.text(" ").then(Tone::Literal, super::command::why(&outlook.incident.id)));
        }
        for fold in warnings.iter().take(WARNINGS_SHOWN) {
            doc.item(self.fold_line(fold));
            doc.detail(view.say(fold.latest.message.excerpt(200)));
            doc.detail(self.next_step(fold.latest));
        }
        let hidden = incidents.len().saturating_sub(INCIDENTS_SHOWN) + warnings.len().saturating_sub(WARNINGS_SHOWN);
        if hidden > 0 {
            doc.item(view.and_more(hidden));
        }
    }

    /// What to do about a warning, and where to read more.
    fn next_step(&self, finding: &Finding) -> Line {
        let advice = Line::default().prose(&self.view.say(finding.advice()));
        match finding.jobs.iter().find(|job| self.view.shows_any(&[**job])) {
            Some(job) => advice.text(" ").then(Tone::Literal, super::command::why(&self.view.job(*job).id)),
            None => advice,
        }
    }

    /// Who, what, when.
    pub fn fold_line(&self, Fold { latest, count }: &Fold) -> Line {
        let (view, voice, at) = (self.view, self.view.voice(), self.view.clock(latest.from));
        let when = match (count, latest.to) {
            (1, None) => tell!(voice, en: ", since {at}", zh: "，自 {at} 起"),
            (1, Some(_)) => tell!(voice, en: ", {at}", zh: "，{at}"),
            _ => tell!(voice, en: ", {count} times, last {at}", zh: "，共 {count} 次，最近一次在 {at}"),
        };
        Line::new(Tone::Strong, view.names(&latest.jobs))
            .text(Words::COLON.of(voice))
            .then(latest.severity, latest.check.title.of(voice))
            .text(when)
    }

    fn background(&self, doc: &mut Doc) {
        let (view, voice, notes) = (self.view, self.view.voice(), self.notes());
        let (mut acknowledged, mut over) = (Vec::new(), Vec::new());
        for outlook in view.outlooks().filter(|outlook| !outlook.needs_attention()) {
            let size = (outlook.jobs.len(), outlook.runs.len(), outlook.from);
            if outlook.open { &mut acknowledged } else { &mut over }.push((size, outlook.incident));
        }
        over.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
        if over.is_empty() && acknowledged.is_empty() && notes.is_empty() {
            return;
        }
        doc.heading(voice.pick("No action needed", "无需处理"));
        for (_, incident) in over.iter().take(BACKGROUND_SHOWN).chain(acknowledged.iter().take(BACKGROUND_SHOWN)) {
            let outlook = view.outlook(incident);
            let state = if outlook.open {
                voice.pick("Acknowledged: ", "已确认：")
            } else {
                voice.pick("Over: ", "已结束：")
            };
            let line = Line::new(Tone::Faint, state).and(view.incident_line(&outlook, Tone::Plain));
            doc.item(line);
            let cause = view.say(outlook.finding.map(|finding| finding.message.excerpt(90)));
            doc.detail(Line::new(Tone::Faint, format!("{}  {cause}", incident.id)));
        }
        for Fold { latest, .. } in notes.iter().take(BACKGROUND_SHOWN) {
            let line = Line::new(Tone::Strong, view.names(&latest.jobs)).text(Words::COLON.of(voice));
            doc.item(line.text(view.say(latest.message.excerpt(200))));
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

    pub fn title(&self) -> String {
        tell!(self.view.voice(), en: "Audit of {period}", zh: "审计：{period}", period = self.view.period())
    }
}
