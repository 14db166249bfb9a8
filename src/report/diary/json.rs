//! The diary for people's own scripts. Nothing is folded here.

use serde_json::{Value, json};

use super::Diary;
use super::attention::Entry;
use super::blind_spots::BlindSpot;
use super::page::Page;
use super::spending::{self, Amount};
use super::work::{Work, opening};
use crate::audit::totals;
use crate::report::RowList;

const JOB_COLUMNS: &str = "job_id job_name home profile needs_attention runs bad_runs reports quiet_runs quiet_and_alive \
    last_run_at last_verdict report_at report_run_id opening output_file missed_at tokens cost";

impl Diary<'_> {
    pub(super) fn json_fields(&self) -> Value {
        let (view, period, page) = (self.view, self.period, Page::new(self));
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
            "headline": page.verdict(),
            "totals": totals(view.runs()),
            "attention": self.entries.iter().map(|entry| self.entry_json(entry)).collect::<Vec<_>>(),
            "usage": {
                "tokens": whole(spent(tokens)),
                "usual_tokens": whole(usual(tokens)),
                "cost": dollars(spent(cost)),
                "usual_cost": dollars(usual(cost)),
            },
            "unseen": self.blind_spots.iter().map(|spot| blind_spot_json(spot, &page)).collect::<Vec<_>>(),
            "warnings": view.caveats(),
        })
    }

    fn entry_json(&self, entry: &Entry) -> Value {
        let (view, finding, pick) = (self.view, entry.finding, super::words::phrasebook(self.view.voice()).pick);
        let ids = |jobs: &[usize]| jobs.iter().map(|job| &view.job(*job).id).collect::<Vec<_>>();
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
            "to": view.stamp_json(entry.to),
            "title": pick(finding.check.title),
            "next_step": pick(entry.next_step()),
            "message": view.say(&finding.message),
            "evidence": finding.evidence.iter().map(|evidence| view.evidence_json(evidence)).collect::<Vec<_>>(),
        })
    }

    pub(super) fn job_records(&self) -> RowList<'_> {
        let (view, needy) = (self.view, self.needy_jobs());
        let row = move |work: &Work| {
            let (job, last) = (view.job(work.job), work.runs.last());
            let (profile, report) =
                (view.audit.history.profile_of(job), work.reports().next_back().map(|last| last.run));
            json!({
                "job_id": job.id,
                "job_name": job.name,
                "home": profile.home,
                "profile": profile.name,
                "needs_attention": needy.contains(&work.job),
                "runs": work.runs.len(),
                "bad_runs": work.runs.iter().filter(|judged| judged.verdict.is_bad()).count(),
                "reports": work.reports().count(),
                "quiet_runs": work.quiet_runs(),
                "quiet_and_alive": work.heartbeat().is_some(),
                "last_run_at": view.stamp_json(last.map(|judged| judged.run.at)),
                "last_verdict": last.map(|judged| judged.verdict),
                "report_at": view.stamp_json(report.map(|run| run.at)),
                "report_run_id": report.map(|run| &run.id),
                "opening": report.and_then(|run| run.text()).map(opening),
                "output_file": report.and_then(|run| run.output_file.as_ref()),
                "missed_at": work.missed.iter().map(|slot| view.stamp(*slot)).collect::<Vec<_>>(),
                "tokens": whole(spending::total(work.runs.iter().copied(), spending::tokens)),
                "cost": dollars(spending::total(work.runs.iter().copied(), spending::cost)),
            })
        };
        RowList::new("jobs", JOB_COLUMNS, self.work.iter().map(row))
    }
}

fn blind_spot_json(spot: &BlindSpot, page: &Page) -> Value {
    let message: String = page.blind_spot(spot).0.into_iter().map(|(_, text)| text).collect();
    json!({"kind": <&str>::from(spot), "message": message})
}

fn whole(tokens: Option<f64>) -> Option<u64> {
    tokens.map(|tokens| tokens.round() as u64)
}

/// To the millionth, which hides the noise of adding.
fn dollars(cost: Option<f64>) -> Option<f64> {
    cost.map(|cost| (cost * 1e6).round() / 1e6)
}
