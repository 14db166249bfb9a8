//! The diary in each format. The JSON is for people's own scripts, so nothing is folded in it.

use serde_json::{Value, json};

use super::attention::Entry;
use super::blind_spots::{self, BlindSpot};
use super::day::{Diary, State};
use super::spending::{self, Amount};
use super::work::Work;
use super::{opening, page};
use crate::audit::totals;
use crate::history::JobId;
use crate::report::Report;
use crate::report::doc::Doc;
use crate::rows::{DiaryJobRow, JobRef, QuoteRow, RowList, Stamp, rounded};
use crate::say::tell;

impl Report for Diary<'_> {
    fn doc(&self) -> Doc {
        page::doc(self)
    }

    fn records(&self) -> RowList<'_> {
        let needy = self.needy_jobs();
        RowList::new("jobs", self.work.iter().map(move |work| self.job_row(work, needy.contains(&work.job))))
    }

    fn fields(&self) -> Value {
        let (view, period) = (self.view, self.period);
        let spending = self.spending.as_ref();
        let (tokens, cost) = (spending.and_then(|spent| spent.tokens), spending.and_then(|spent| spent.cost));
        let spent = |amount: Option<Amount>| amount.map(|amount| amount.spent);
        let usual = |amount: Option<Amount>| amount.and_then(|amount| amount.usual);
        json!({
            "date": period.last,
            "days": period.days(),
            "zone": view.zone.to_string(),
            "since": view.stamp(view.window.from),
            "until": view.stamp(period.cut_at.unwrap_or(view.window.to)),
            "complete": period.cut_at.is_none(),
            "lang": view.lang,
            "state": self.state(),
            "headline": self.headline(),
            "totals": totals(view.runs()),
            "attention": self.entries.iter().map(|entry| self.entry_json(entry)).collect::<Vec<_>>(),
            "usage": {
                "tokens": whole(spent(tokens)),
                "usual_tokens": whole(usual(tokens)),
                "cost": dollars(spent(cost)),
                "usual_cost": dollars(usual(cost)),
            },
            "unseen": self.blind_spots.iter().map(|spot| self.blind_spot_json(spot)).collect::<Vec<_>>(),
            "warnings": view.caveats(),
        })
    }
}

impl Diary<'_> {
    /// As of the period's end.
    fn headline(&self) -> String {
        let (voice, needy) = (self.view.voice(), self.needy_jobs().len());
        match self.state() {
            State::NeedsYou if needy > 0 => page::jobs_need_you(voice, needy) + voice.pick(".", "。"),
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
            State::Healthy => tell!(voice, en: "All went well.", zh: "一切正常。"),
        }
    }

    fn blind_spot_json(&self, spot: &BlindSpot) -> Value {
        json!({"kind": <&str>::from(spot), "message": blind_spots::in_full(self.notation(), spot)})
    }

    fn entry_json(&self, entry: &Entry) -> Value {
        let (view, finding) = (self.view, entry.finding);
        let ids = |jobs: &[JobId]| jobs.iter().map(|job| &view.job(*job).id).collect::<Vec<_>>();
        json!({
            "standing": entry.standing,
            "code": finding.check.code,
            "severity": finding.severity,
            "class": finding.cause.class,
            "cause_id": finding.cause.id,
            "incident_ids": entry.incidents.iter().map(|incident| &incident.id).collect::<Vec<_>>(),
            "job_ids": ids(&entry.jobs),
            "job_names": entry.jobs.iter().map(|job| &view.job(*job).name).collect::<Vec<_>>(),
            "recovered_job_ids": ids(&entry.recovered_jobs),
            "run_count": entry.runs,
            "from": view.stamp(entry.from),
            "to": Stamp::of(view, entry.to),
            "title": view.say(finding.check.title),
            "next_step": view.say(finding.advice()),
            "message": view.say(&finding.message),
            "evidence": QuoteRow::evidence_of(view, finding),
        })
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
                .map(|text| opening::of(text, view.job(work.job), &view.audit.phrases)),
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
