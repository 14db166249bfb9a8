//! What could be seen, and what could not.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::doc::{Doc, Line, Table, Tone};
use crate::audit::{Judged, View};
use crate::checks::{Check, Need};
use crate::history::{Condition, JobId, Profile, Store, StoreKind};
use crate::rows::{CoverageJson, NotCheckedRow, StoreRow};
use crate::say::{Voice, Words, tell};

/// The checks that lacked one kind of evidence.
pub struct Unchecked {
    pub need: Need,
    pub checks: Vec<&'static Check>,
    /// How many runs in the window lack it; 0 if it is whole jobs that do.
    pub runs: usize,
    pub jobs: Vec<JobId>,
}

impl<'a> View<'a> {
    /// The stores of the profiles in view.
    pub fn stores(&self) -> impl Iterator<Item = (&'a Profile, &'a Store)> {
        let history = &self.audit.history;
        let narrowed = self.jobs.len() < history.jobs.len();
        let in_view = move |profile: &Profile| {
            self.jobs.iter().any(|job| std::ptr::eq(history.profile_of(self.job(*job)), profile))
        };
        history
            .stores()
            .filter(move |(profile, store)| !narrowed || store.condition == Condition::Damaged || in_view(profile))
    }

    pub fn unchecked(&self) -> Vec<Unchecked> {
        let mut by_need: BTreeMap<Need, Vec<&'static Check>> = BTreeMap::new();
        Check::all().iter().for_each(|check| by_need.entry(check.needs).or_default().push(check));
        let view = self.audit.history_view();
        let needs: Vec<Need> = by_need.keys().copied().collect();
        let runs_lacking = |job: &JobId| {
            let mut counts = vec![0; needs.len()];
            for Judged { run, .. } in self.runs_of(*job) {
                counts.iter_mut().zip(&needs).for_each(|(runs, need)| *runs += usize::from(need.is_lacking_in(run)));
            }
            counts
        };
        let by_job: Vec<Vec<usize>> = self.jobs.par_iter().map(runs_lacking).collect();
        let entry = |(place, (need, checks)): (usize, (Need, _))| {
            let counts = by_job.iter().map(|counts| counts[place]);
            let lacks = |(job, runs): &(JobId, usize)| *runs > 0 || need.is_lacking_for(*job, &view);
            let jobs = self.jobs.iter().copied().zip(counts.clone()).filter(lacks).map(|(job, _)| job).collect();
            Unchecked { need, checks, runs: counts.sum(), jobs }
        };
        by_need.into_iter().enumerate().map(entry).filter(|entry| !entry.jobs.is_empty()).collect()
    }

    /// How often each ignored check fired in the window.
    pub fn ignored(&self) -> BTreeMap<&'static str, usize> {
        let on_runs = self.runs().flat_map(|judged| judged.judgement.ignored.iter().copied());
        let on_history = self.audit.ignored.iter().filter(|finding| self.shows(finding)).map(|finding| finding.check);
        let mut ignored = BTreeMap::new();
        on_runs.chain(on_history).for_each(|check| *ignored.entry(check.code).or_default() += 1);
        ignored
    }

    /// What the sources want said, each once.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats: Vec<String> = Vec::new();
        for caveat in self.audit.history.profiles.iter().flat_map(|profile| &profile.caveats) {
            caveats.extend(Some(self.say(caveat)).filter(|caveat| !caveats.contains(caveat)));
        }
        caveats
    }

    /// `coverage`, `not_checked`, `ignored` and `warnings`.
    pub fn coverage_json(&self) -> CoverageJson<'_> {
        let stores = self.stores().map(|(profile, store)| StoreRow::new(self, profile, store));
        let mut not_checked = Vec::new();
        for Unchecked { need, checks, runs, jobs } in self.unchecked() {
            for check in checks {
                let job_ids = jobs.iter().map(|job| &*self.job(*job).id).collect();
                not_checked.push(NotCheckedRow { code: check.code, needs: need, runs, job_ids });
            }
        }
        CoverageJson { coverage: stores.collect(), not_checked, ignored: self.ignored(), warnings: self.caveats() }
    }

    pub fn coverage_doc(&self, doc: &mut Doc) {
        let voice = self.voice();
        doc.heading(voice.pick("Coverage", "记录覆盖范围"));
        let several_homes = self.audit.history.profiles.windows(2).any(|pair| pair[0].home != pair[1].home);
        let mut table = Table::new(
            voice
                .pick(&["store", ">records", "oldest", "newest", "note"], &["来源", ">记录数", "最早", "最新", "备注"]),
        );
        for (profile, store) in self.stores().filter(|(_, store)| is_worth_a_row(store)) {
            let when = |at: Option<_>| Line::from(at.map(|at| self.clock(at)).unwrap_or_default());
            let path = if several_homes && store.path != profile.home {
                format!("{}: {}", profile.home, store.path)
            } else {
                store.path.clone()
            };
            table.row([
                path.into(),
                store.records.to_string().into(),
                when(store.oldest),
                when(store.newest),
                note(store, voice),
            ]);
        }
        doc.table(table);
        self.not_checked().into_iter().for_each(|text| doc.paragraph(Line::default().prose(&text)));
        let ignored: Vec<String> =
            self.ignored().into_iter().map(|(code, times)| format!("{code} ({times})")).collect();
        if !ignored.is_empty() {
            doc.paragraph(Line::new(
                Tone::Faint,
                tell!(
                    voice,
                    en: "Ignored by config: {codes}.",
                    zh: "按配置忽略：{codes}。",
                    codes = voice.join(ignored, Words::LIST)
                ),
            ));
        }
        for caveat in self.caveats() {
            doc.paragraph(Line::new(Tone::Warning, voice.pick("Note: ", "注意：")).prose(&caveat));
        }
    }

    /// One line on the evidence that was lacking, and on the stores that would hold it.
    fn not_checked(&self) -> Option<String> {
        let voice = self.voice();
        let lacking: Vec<(Words, StoreKind)> = self.unchecked().iter().map(|entry| kept_in(entry.need)).collect();
        let absent_store = |kind| {
            self.stores()
                .map(|(_, store)| store)
                .find(|store| store.kind == kind && store.condition == Condition::Absent)
        };
        let mut absent: Vec<&str> = Vec::new();
        for store in lacking.iter().filter_map(|(_, kind)| absent_store(*kind)) {
            if !absent.contains(&&*store.path) && absent.len() < 2 {
                absent.push(&store.path);
            }
        }
        let paths = voice.join(absent.iter().map(|path| format!("`{path}`")), Words::LIST);
        let more = if absent.is_empty() {
            tell!(voice, en: "`--format json` says where", zh: "详见 `--format json`")
        } else {
            tell!(voice, en: "{paths} would tell more", zh: "有 {paths} 才能查清")
        };
        let what = voice.join(lacking.iter().map(|(what, _)| what), Words::LIST);
        (!lacking.is_empty())
            .then(|| tell!(voice, en: "Not checked in full: {what}; {more}.", zh: "未能完整检查：{what}；{more}。"))
    }
}

/// The stores that hold runs, and any that is in trouble. The JSON lists them all.
fn is_worth_a_row(store: &Store) -> bool {
    use StoreKind::*;
    let holds_history =
        matches!(store.kind, Ledger | Sessions | Transcripts | Outputs | Logs | Heartbeat | Archive | Table);
    !store.problems.is_empty() || (holds_history && store.condition == Condition::Read)
}

/// A kind of evidence in a word or two, and the store that keeps it.
fn kept_in(need: Need) -> (Words, StoreKind) {
    let (en, zh, store) = match need {
        Need::Status => ("statuses", "状态", StoreKind::Ledger),
        Need::Response => ("answers", "回答", StoreKind::Outputs),
        Need::ToolResults => ("tool calls", "工具调用", StoreKind::Sessions),
        Need::Delivery => ("sends", "发送结果", StoreKind::Logs),
        Need::Duration => ("durations", "耗时", StoreKind::Ledger),
        Need::Tokens => ("tokens", "token 用量", StoreKind::Sessions),
        Need::Schedule => ("missed runs", "漏跑", StoreKind::Jobs),
        Need::JobList => ("the job list", "任务列表", StoreKind::Jobs),
        Need::Restarts => ("restarts", "重启", StoreKind::Logs),
    };
    (Words { en, zh }, store)
}

fn note(store: &Store, voice: Voice) -> Line {
    let (problem, skipped) = (store.problems.first(), store.skipped);
    match (store.condition, store.wal) {
        (Condition::Damaged, _) => {
            Line::new(Tone::Bad, tell!(voice, en: "damaged: {problem}", zh: "已损坏：{problem}", problem))
        }
        _ if skipped > 0 => Line::new(
            Tone::Warning,
            tell!(voice, en: "{skipped} skipped: {problem}", zh: "跳过 {skipped} 条：{problem}", problem),
        ),
        (_, Some(true)) => Line::new(Tone::Faint, voice.pick("with its WAL", "含 WAL")),
        (_, Some(false)) => Line::new(Tone::Faint, voice.pick("no WAL", "无 WAL")),
        _ => Line::default(),
    }
}
