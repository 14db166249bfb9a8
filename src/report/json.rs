//! The JSON of the things that several commands show. Fields may be added, never removed.

use serde_json::{Value, json};

use crate::audit::{Incident, Judged, View, totals};
use crate::checks::Finding;
use crate::history::{Delivery, Evidence, JobState};
use crate::time::Time;

pub const RUN_COLUMNS: &str = "id home profile job_id job_name kind execution_id session_id output_file trigger scheduled_at \
    started_at finished_at duration lateness status verdict confidence keywords delivery findings reason error model \
    input_tokens output_tokens cost tool_calls tool_errors length";
pub const FINDING_COLUMNS: &str =
    "code severity confidence job_ids job_names run_id from to open acknowledged cause_id message next_step evidence";

/// Seconds, to the millisecond.
pub fn seconds(seconds: f64) -> f64 {
    (seconds * 1e3).round() / 1e3
}

impl View<'_> {
    pub fn stamp_json(&self, at: impl Into<Option<Time>>) -> Value {
        at.into().map(|at| self.stamp(at)).into()
    }

    /// `now`, `since` and `until`.
    pub fn window_json(&self) -> Value {
        json!({
            "now": self.stamp(self.audit.now),
            "since": self.stamp_json(Some(self.window.from).filter(|from| *from > Time::MIN)),
            "until": self.stamp(self.window.to.min(self.audit.now)),
        })
    }

    pub fn job_json(&self, index: usize) -> Value {
        let (job, last) = (self.job(index), self.audit.runs_of(index).next_back());
        let profile = self.audit.history.profile_of(job);
        json!({
            "id": job.id,
            "name": job.name,
            "home": profile.home,
            "profile": profile.name,
            "kind": job.kind,
            "state": job.state,
            "schedule": Some(job.schedule.to_string()).filter(|schedule| !schedule.is_empty()),
            "runs": self.runs_of(index).len(),
            "totals": totals(self.runs_of(index)),
            "last_run_at": self.stamp_json(last.map(|judged| judged.run.at)),
            "last_verdict": last.map(|judged| judged.verdict),
            "last_message_confirmed": self.last_spoke(index).map(|judged| judged.run.delivery == Delivery::Delivered),
            "last_message_at": self.stamp_json(self.last_spoke(index).map(|judged| judged.run.last_seen())),
            "next_run_at": self.stamp_json(job.next_run_at.filter(|_| job.state == JobState::Active)),
        })
    }

    pub fn run_json(&self, judged: Judged) -> Value {
        let Judged { job, run, judgement, .. } = judged;
        let profile = self.audit.history.profile_of(job);
        let calls = run.transcript.as_ref().map(|transcript| &transcript.calls);
        json!({
            "id": run.id,
            "home": profile.home,
            "profile": profile.name,
            "job_id": job.id,
            "job_name": job.name,
            "kind": run.kind,
            "execution_id": run.execution_id,
            "session_id": run.session_id,
            "output_file": run.output_file,
            "trigger": run.trigger,
            "scheduled_at": self.stamp_json(run.scheduled_at),
            "started_at": self.stamp_json(run.started_at),
            "finished_at": self.stamp_json(run.finished_at),
            "duration": run.duration().map(seconds),
            "lateness": judged.lateness.map(seconds),
            "status": run.status,
            "verdict": judgement.verdict,
            "confidence": judgement.confidence,
            "keywords": judged.keywords(),
            "delivery": run.delivery,
            "findings": judgement.findings.iter().map(|finding| finding.check.code).collect::<Vec<_>>(),
            "reason": judgement.decisive().map(|finding| self.say(&finding.message)),
            "error": run.error.as_ref().map(|error| &error.text),
            "model": run.model,
            "input_tokens": run.usage.input_tokens,
            "output_tokens": run.usage.output_tokens,
            "cost": run.usage.cost,
            "tool_calls": calls.map(Vec::len),
            "tool_errors": calls.map(|calls| calls.iter().filter(|call| call.failed()).count()),
            "length": run.text().map(|text| text.chars().count()),
        })
    }

    fn jobs_json(&self, jobs: &[usize]) -> (Value, Value) {
        let jobs = || jobs.iter().map(|job| self.job(*job));
        (jobs().map(|job| &*job.id).collect(), jobs().map(|job| &*job.name).collect())
    }

    fn home_of(&self, jobs: &[usize]) -> Option<&str> {
        jobs.first().map(|job| &*self.audit.history.profile_of(self.job(*job)).home)
    }

    pub fn finding_json(&self, finding: &Finding) -> Value {
        let (job_ids, job_names) = self.jobs_json(&finding.jobs);
        json!({
            "code": finding.check.code,
            "severity": finding.severity,
            "confidence": finding.confidence,
            "home": self.home_of(&finding.jobs),
            "job_ids": job_ids,
            "job_names": job_names,
            "run_id": finding.run.map(|key| &self.audit.run(key).run.id),
            "from": self.stamp(finding.from),
            "to": self.stamp_json(finding.to),
            "open": finding.open,
            "acknowledged": finding.acknowledged,
            "cause_id": finding.cause.id,
            "message": self.say(&finding.message),
            "next_step": self.say(finding.check.next_step),
            "evidence": finding.evidence.iter().map(|evidence| self.evidence_json(evidence)).collect::<Vec<_>>(),
        })
    }

    pub fn incident_json(&self, incident: &Incident) -> Value {
        let (job_ids, job_names) = self.jobs_json(&incident.jobs);
        let (finding, last_good) =
            (incident.finding(self.audit), incident.last_good.map(|key| self.audit.run(key).run));
        json!({
            "id": incident.id,
            "cause_id": incident.cause.id,
            "class": incident.cause.class,
            "code": finding.map(|finding| finding.check.code),
            "home": self.home_of(&incident.jobs),
            "job_ids": job_ids,
            "job_names": job_names,
            "run_count": incident.runs.len(),
            "run_ids": incident.runs.iter().map(|key| &self.audit.run(*key).run.id).collect::<Vec<_>>(),
            "from": self.stamp(incident.from),
            "to": self.stamp_json(incident.to),
            "open": incident.open,
            "acknowledged": incident.acknowledged,
            "last_good_run_id": last_good.map(|run| &run.id),
            "last_good_at": self.stamp_json(last_good.map(|run| run.at)),
            "message": finding.map(|finding| self.say(&finding.message)),
            "next_step": self.say(incident.cause.class.remedy()),
        })
    }

    pub fn evidence_json(&self, Evidence { text, origin }: &Evidence) -> Value {
        let (table, row) = origin.row_id().map(|(table, row)| (table.to_string(), row)).unzip();
        json!({"file": origin.file, "line": origin.line_number(), "table": table, "row": row, "text": self.say(text)})
    }
}

/// The fields of `first`, then those of `second`.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}
