//! The audit's table: a row for each job.

use std::collections::BTreeSet;

use super::AuditReport;
use crate::audit::{Judged, View};
use crate::checks::Verdict;
use crate::history::{Delivery, JobId};
use crate::report::doc::{Doc, Line, Table, Tone, mark};
use crate::say::{Seconds, Words, tell};

const JOBS_SHOWN: usize = 40;
const STRIP: usize = 14;

/// The jobs that ran in the window, are due to, or need attention.
pub(super) fn worth_listing(view: &View, needy: &[JobId]) -> Vec<JobId> {
    let is_listed = |job: &JobId| !view.job(*job).is_retired() || view.runs_of(*job).len() > 0 || needy.contains(job);
    view.jobs.iter().copied().filter(is_listed).collect()
}

impl AuditReport<'_> {
    /// The most urgent first, then by name.
    pub fn listed_jobs(&self) -> Vec<JobId> {
        let view = self.view;
        let needy = &self.needy;
        let mut jobs = worth_listing(view, needy);
        jobs.sort_by_cached_key(|job| {
            (needy.binary_search(job).is_err(), view.job(*job).is_retired(), view.name(*job).to_lowercase())
        });
        jobs
    }

    pub(super) fn jobs(&self, doc: &mut Doc) {
        let view = self.view;
        let voice = view.voice();
        let mut jobs = self.listed_jobs();
        if jobs.is_empty() {
            return;
        }
        let hidden = jobs.len().saturating_sub(JOBS_SHOWN);
        jobs.truncate(JOBS_SHOWN);
        let mut table = Table::new(voice.pick(
            &["job", "recent", ">runs", ">bad", "last run", "last message", "schedule"],
            &["任务", "近况", ">运行", ">出错", "上次运行", "上次消息", "计划"],
        ));
        jobs.iter().for_each(|job| table.row(row(view, *job, self.needy.contains(job))));
        doc.heading(voice.pick("Jobs", "任务"));
        doc.table(table);

        let seen: BTreeSet<Verdict> = jobs.iter().flat_map(|job| recent(view, *job)).collect();
        let marks: Vec<String> = seen.iter().rev().map(|seen| format!("{} {}", mark(*seen), view.say(seen))).collect();
        let marks = marks.join("  ");
        let any_unconfirmed = jobs.iter().filter_map(|job| view.last_spoke(*job)).any(is_unconfirmed);
        let legend = [
            (!marks.is_empty()).then(|| tell!(voice, en: "Oldest to newest: {marks}", zh: "从旧到新：{marks}")),
            any_unconfirmed
                .then(|| tell!(voice, en: "* written, with no record of the send", zh: "* 已生成，但没有发送记录")),
            (hidden > 0)
                .then(|| tell!(voice, en: "{hidden} more jobs are in the JSON", zh: "另有 {hidden} 个任务见 JSON")),
        ];
        let legend = voice.join(legend.into_iter().flatten(), Words::SEMICOLON);
        if !legend.is_empty() {
            doc.paragraph(Line::new(Tone::Faint, legend));
        }
    }
}

fn recent<'a>(view: &View<'a>, job: JobId) -> impl Iterator<Item = Verdict> + use<'a> {
    let runs = view.runs_of(job);
    let earlier = runs.len().saturating_sub(STRIP);
    runs.skip(earlier).map(|judged| judged.verdict)
}

fn is_unconfirmed(message: Judged) -> bool {
    message.run.delivery != Delivery::Delivered
}

fn row(view: &View, index: JobId, is_needy: bool) -> [Line; 7] {
    let (job, runs, voice) = (view.job(index), view.runs_of(index), view.voice());
    let ago = |judged: Judged| {
        let age = Seconds(view.audit.now.since(judged.run.at)).roughly();
        tell!(voice, en: "{age} ago", zh: "{age}前", age)
    };
    let last_message = match view.last_spoke(index) {
        Some(message) => ago(message) + if is_unconfirmed(message) { "*" } else { "" },
        None if job.owes_messages => tell!(voice, en: "none seen", zh: "未见"),
        None => tell!(voice, en: "local", zh: "仅本地"),
    };
    [
        Line::new(if is_needy { Tone::Strong } else { Tone::Plain }, view.name(index)),
        Line::new(Tone::Literal, recent(view, index).map(mark).collect::<String>()),
        runs.len().to_string().into(),
        runs.filter(|judged| judged.verdict.is_bad()).count().to_string().into(),
        view.audit.runs_of(index).next_back().map_or_else(|| tell!(voice, en: "none seen", zh: "未见"), ago).into(),
        last_message.into(),
        Line::new(if job.is_retired() { Tone::Faint } else { Tone::Plain }, view.schedule(index)),
    ]
}
