//! Whether a successful run sent nothing on purpose. A record of what was sent outranks any rule about markers.

use super::job_facts::JobFacts;
use super::matched_run::MatchedRun;
use crate::history::{Defect, Delivery, Kind, Run, Silence};
use crate::source::hermes::records::{DocumentEnding, LogEvent};
use crate::source::silence::{Marker, SilenceRule};

pub fn decide(run: &mut Run, records: &MatchedRun, job: &JobFacts) {
    let recorded = recorded_as_silent(run, records, job);
    let Some(response) = &mut run.response else {
        run.silence = without_a_response(run, records, recorded);
        return;
    };
    let Some(marker) = Marker::of(&response.text) else {
        if run.kind == Kind::Script && response.text.is_empty() {
            run.silence = Some(Silence::NoOutput);
        }
        return;
    };
    let was_silent = recorded.unwrap_or_else(|| marker.silences(&response.text, era(records)));
    if was_silent {
        run.silence = Some(if marker == Marker::Quoted { Silence::QuotedMarker } else { Silence::Marker });
    } else if marker != Marker::Quoted && job.has_targets != Some(false) {
        response.defect.get_or_insert(Defect::LeakedMarker);
    }
}

/// `None` if no store says either way.
fn recorded_as_silent(run: &Run, records: &MatchedRun, job: &JobFacts) -> Option<bool> {
    if matches!(run.delivery, Delivery::Delivered | Delivery::Failed | Delivery::Queued) {
        return Some(false);
    }
    // A job with no target has every message suppressed, silent or not.
    let was_withheld = run.delivery == Delivery::Suppressed && job.has_targets == Some(true);
    if was_withheld || records.line(LogEvent::Silent).is_some() {
        return Some(true);
    }
    records.usage?.silent
}

fn without_a_response(run: &Run, records: &MatchedRun, recorded_as_silent: Option<bool>) -> Option<Silence> {
    let ending = records.document().map(|document| document.ending);
    if ending == Some(DocumentEnding::NoOutput) {
        return Some(Silence::NoOutput);
    }
    if ending == Some(DocumentEnding::Gate) || run.wording.end_reason.as_deref() == Some("cron_suppressed") {
        return Some(Silence::Gate);
    }
    if recorded_as_silent != Some(true) {
        return None;
    }
    Some(if run.kind == Kind::Script { Silence::NoOutput } else { Silence::Marker })
}

/// Which rule for markers the release that made this run went by.
fn era(records: &MatchedRun) -> SilenceRule {
    if records.is_of_a_recent_release() {
        return SilenceRule::Loose;
    }
    if records.execution.is_some() {
        return SilenceRule::Exact;
    }
    if records.session.as_ref().is_some_and(|session| session.old_schema) {
        return SilenceRule::Anywhere;
    }
    SilenceRule::Unknown
}
