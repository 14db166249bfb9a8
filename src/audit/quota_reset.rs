//! A quota is shared, so another job's good run on the same model shows that it is no longer spent.

use rustc_hash::FxHashMap;

use super::model::Audit;
use crate::checks::Remedy;
use crate::checks::errors::ErrorSource;
use crate::checks::errors::advice::after_a_reset;
use crate::history::{JobId, Kind};
use crate::time::Time;

/// Replaces the advice on each job's last run, if a spent quota stopped it and the model has served since.
pub fn correct_advice(audit: &mut Audit) {
    let served = last_good_runs(audit);
    let mut reset: Vec<JobId> = Vec::new();
    for (id, job) in audit.history.jobs_with_ids() {
        let Some(last) = job.runs.last().filter(|run| run.kind == Kind::Agent) else { continue };
        // A run that the provider refused may record no model.
        let Some(model) = job.runs.iter().rev().find_map(|run| run.wording.model.as_deref()) else { continue };
        if served.get(&(job.profile, model)).is_some_and(|at| *at > last.last_seen()) {
            reset.push(id);
        }
    }
    for id in reset {
        let findings = audit.judgements[id].last_mut().into_iter().flat_map(|judgement| &mut judgement.findings);
        for finding in findings.filter(|finding| finding.cause.remedy == Some(Remedy::SpentQuota)) {
            if finding.cause.source == Some(ErrorSource::Runtime) {
                finding.advice_from_history = Some(after_a_reset(&audit.history.jobs[id]));
            }
        }
    }
}

/// By profile and model, when the latest healthy run began.
fn last_good_runs(audit: &Audit) -> FxHashMap<(usize, &str), Time> {
    let mut served = FxHashMap::default();
    for (id, job) in audit.history.jobs_with_ids() {
        let latest = audit.runs_of(id).rfind(|judged| judged.verdict.is_healthy() && !judged.run.was_gated());
        let Some(run) = latest.map(|judged| judged.run) else { continue };
        if let Some(model) = run.wording.model.as_deref() {
            let at: &mut Time = served.entry((job.profile, model)).or_insert(run.at);
            *at = run.at.max(*at);
        }
    }
    served
}
