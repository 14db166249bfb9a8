//! The diary in each format. The JSON is for people's own scripts, so nothing is folded in it.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;
use serde_json::Value;

use super::blind_spots::{self, BlindSpot};
use super::by_cause::{CauseGroup, Standing};
use super::changes::JobChange;
use super::day::{Diary, State};
use super::reports::Alarm;
use super::spending;
use super::work::Work;
use super::{excerpt, headline, page};
use crate::audit::totals;
use crate::checks::{Class, Severity, Verdict};
use crate::report::Report;
use crate::report::doc::Doc;
use crate::rows::{DiaryJobRow, JobRef, JobRefs, QuoteRow, RowList, Stamp, rounded, value};
use crate::say::{Lang, tell};

impl Report for Diary<'_> {
    fn doc(&self) -> Doc {
        page::doc(self)
    }

    fn records(&self) -> RowList<'_> {
        let needy = self.view.needy_jobs();
        RowList::new("jobs", self.work.iter().map(move |work| self.job_row(work, needy.contains(&work.job))))
    }

    fn fields(&self) -> Value {
        let view = self.view;
        let period = self.period;
        value(DiaryJson {
            date: period.last,
            days: period.days(),
            zone: view.zone.to_string(),
            since: Stamp::new(view, view.window.from),
            until: Stamp::new(view, period.cut_at.unwrap_or(view.window.to)),
            complete: period.cut_at.is_none(),
            lang: view.lang,
            state: self.state(),
            headline: self.headline(),
            totals: totals(view.runs()),
            attention: self.groups.iter().map(|group| self.cause_json(group)).collect(),
            alarms: self.reports.alarms.iter().map(|alarm| self.alarm_json(alarm)).collect(),
            changes: self
                .changes
                .iter()
                .map(|(change, jobs)| ChangeJson { change, jobs: JobRefs::new(view, jobs) })
                .collect(),
            usage: self.usage_json(),
            unseen: self.blind_spots.iter().map(|spot| self.blind_spot_json(spot)).collect(),
            warnings: view.caveats(),
        })
    }
}

#[derive(Serialize)]
struct DiaryJson<'a> {
    date: NaiveDate,
    days: i64,
    zone: String,
    since: Stamp,
    until: Stamp,
    complete: bool,
    lang: Lang,
    state: State,
    headline: String,
    totals: BTreeMap<Verdict, usize>,
    attention: Vec<CauseJson<'a>>,
    alarms: Vec<AlarmJson<'a>>,
    changes: Vec<ChangeJson<'a>>,
    usage: UsageJson,
    unseen: Vec<BlindSpotJson>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct CauseJson<'a> {
    standing: Standing,
    code: &'a str,
    severity: Severity,
    class: Class,
    cause_id: &'a str,
    incident_ids: Vec<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    recovered_job_ids: Vec<&'a str>,
    run_count: usize,
    from: Stamp,
    to: Option<Stamp>,
    title: String,
    next_step: Option<String>,
    message: String,
    evidence: Vec<QuoteRow>,
}

#[derive(Serialize)]
struct AlarmJson<'a> {
    #[serde(flatten)]
    job: JobRef<'a>,
    run_id: &'a str,
    at: Stamp,
    text: &'a str,
    times: usize,
    repeated: bool,
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    #[serde(flatten)]
    change: &'a JobChange,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
}

#[derive(Serialize)]
struct UsageJson {
    tokens: Option<u64>,
    usual_tokens: Option<u64>,
    cost: Option<f64>,
    usual_cost: Option<f64>,
}

#[derive(Serialize)]
struct BlindSpotJson {
    kind: &'static str,
    message: String,
}

impl Diary<'_> {
    /// As of the period's end.
    fn headline(&self) -> String {
        let (voice, needy) = (self.view.voice(), self.view.needy_jobs().len());
        match self.state() {
            State::NeedsYou if needy > 0 => headline::jobs_need_you(voice, needy) + voice.pick(".", "。"),
            State::NeedsYou => tell!(voice, en: "The scheduler needs you.", zh: "调度器需要处理。"),
            State::NoEvidence => tell!(
                voice,
                en: "No run is on record, so nothing is known to be healthy.",
                zh: "没有任何运行记录，无法判断是否正常。",
            ),
            State::Unverified => tell!(
                voice,
                en: "Nothing is known to need you, but the records are too thin to be sure.",
                zh: "未发现需要处理的问题，但记录不足，无法确认。",
            ),
            State::Settled => {
                tell!(voice, en: "There was trouble, but nothing needs you now.", zh: "出现过问题，目前无需处理。")
            }
            State::Healthy if !self.reports.alarms.is_empty() => {
                headline::monitors_raised_alarms(voice, self.reports.alarms.len()) + voice.pick(".", "。")
            }
            State::Healthy => tell!(voice, en: "All went well.", zh: "一切正常。"),
        }
    }

    fn blind_spot_json(&self, spot: &BlindSpot) -> BlindSpotJson {
        BlindSpotJson { kind: spot.into(), message: blind_spots::in_full(self.notation(), spot) }
    }

    fn alarm_json<'a>(&'a self, alarm: &'a Alarm) -> AlarmJson<'a> {
        let judged = alarm.quotation.run;
        AlarmJson {
            job: JobRef::new(self.view, judged.key.job),
            run_id: &judged.run.id,
            at: Stamp::new(self.view, judged.run.at),
            text: &alarm.quotation.text,
            times: alarm.times,
            repeated: alarm.is_repeated,
        }
    }

    fn usage_json(&self) -> UsageJson {
        let tokens = self.spending.as_ref().and_then(|spending| spending.tokens);
        let cost = self.spending.as_ref().and_then(|spending| spending.cost);
        UsageJson {
            tokens: whole(tokens.map(|tokens| tokens.spent)),
            usual_tokens: whole(tokens.and_then(|tokens| tokens.usual)),
            cost: dollars(cost.map(|cost| cost.spent)),
            usual_cost: dollars(cost.and_then(|cost| cost.usual)),
        }
    }

    fn cause_json<'a>(&'a self, group: &'a CauseGroup) -> CauseJson<'a> {
        let view = self.view;
        let finding = group.finding();
        let incidents = group.problems().filter(|problem| problem.kind().is_an_incident());
        CauseJson {
            standing: group.standing,
            code: finding.check.code,
            severity: finding.severity,
            class: finding.cause.class,
            cause_id: &finding.cause.id,
            incident_ids: incidents.map(|incident| incident.problem.id.as_str()).collect(),
            jobs: JobRefs::new(view, &group.jobs()),
            recovered_job_ids: group.recovered_jobs(view).into_iter().map(|job| &*view.job(job).id).collect(),
            run_count: group.run_count(),
            from: Stamp::new(view, group.from()),
            to: Stamp::of(view, group.to()),
            title: view.say(finding.check.title),
            next_step: view.advice(finding),
            message: view.say(&finding.message),
            evidence: QuoteRow::evidence_of(view, finding),
        }
    }

    fn job_row<'a>(&'a self, work: &'a Work, needs_attention: bool) -> DiaryJobRow<'a> {
        let (view, last) = (self.view, work.runs.last());
        let JobRef { home, profile, job_id, job_name } = JobRef::new(view, work.job);
        let report = work.reports().next_back().map(|last| last.run);
        DiaryJobRow {
            job_id,
            job_name,
            home,
            profile,
            needs_attention,
            runs: work.runs.len(),
            bad_runs: work.runs.iter().filter(|judged| judged.verdict.is_bad()).count(),
            reports: work.reports().count(),
            quiet_runs: work.quiet_runs(),
            quiet_and_alive: work.heartbeat().is_some(),
            last_run_at: Stamp::of(view, last.map(|judged| judged.run.at)),
            last_verdict: last.map(|judged| judged.verdict),
            report_at: Stamp::of(view, report.map(|run| run.at)),
            report_run_id: report.map(|run| &*run.id),
            opening: report
                .and_then(|run| run.text())
                .map(|text| excerpt::opening(text, view.job(work.job), &view.audit.phrases)),
            output_file: report.and_then(|run| run.output_file.as_deref()),
            missed_at: work.missed.iter().map(|slot| Stamp::new(view, *slot)).collect(),
            tokens: whole(spending::total(work.runs.iter().copied(), spending::tokens)),
            cost: dollars(spending::total(work.runs.iter().copied(), spending::cost)),
        }
    }
}

fn whole(tokens: Option<f64>) -> Option<u64> {
    tokens.map(|tokens| tokens.round() as u64)
}

/// To the millionth, which hides the noise of adding.
fn dollars(cost: Option<f64>) -> Option<f64> {
    cost.map(|cost| rounded(cost, 6))
}
