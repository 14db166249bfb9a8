//! The JSON of rules, scores and notices.

use serde_json::{Value, json};

use crate::audit::View;
use crate::config::Alert;
use crate::replay::{Basis, Fate, Notice, Replayed, Score, Significant, Subject};
use crate::report::json::{merged, seconds};

pub const RULE_COLUMNS: &str = "name metric above below floor window for recover repeat group_by evaluated notice_count \
    open_count repeat_count recover_count notices_per_day days_firing days_in_a_row flaps truth precision recall \
    true_alert_count incident_count caught_count masked_count detection_time reset_time";

pub fn basis(basis: &Basis) -> Value {
    let tolerance = if let Basis::Derived { tolerance } = basis { Some(tolerance) } else { None };
    json!({"truth": basis.name(), "tolerance": tolerance})
}

/// Every key as the config spells it, with the defaults filled in.
pub fn settings(Alert { name, metric, condition, pacing, keys }: &Alert) -> Value {
    let given = keys.entries();
    let given = |key: &str| given.iter().find(|(name, _)| *name == key).map(|(_, value)| value);
    json!({
        "name": name,
        "jobs": given("jobs"),
        "metric": metric.to_string(),
        "extract": given("extract"),
        "above": keys.above.map(|above| above.to_string()),
        "below": keys.below.map(|below| below.to_string()),
        "floor": keys.floor.map(|floor| floor.to_string()),
        "window": condition.window.to_string(),
        "for": (!metric.fires_by_the_clock()).then_some(pacing.open_after),
        "recover": pacing.recover,
        "repeat": pacing.repeat.to_string(),
        "group_by": pacing.group_by.to_string(),
    })
}

pub fn score(score: Option<Score>) -> Value {
    json!({
        "precision": score.and_then(|score| score.precision()),
        "recall": score.and_then(|score| score.recall()),
        "true_alert_count": score.map(|score| score.true_alerts),
        "incident_count": score.map(|score| score.incidents),
        "caught_count": score.map(|score| score.caught),
        "masked_count": score.map(|score| score.masked),
        "detection_time": score.and_then(|score| score.detection_time).map(seconds),
        "reset_time": score.and_then(|score| score.reset_time).map(seconds),
    })
}

/// A rule with its figures, and none of its lists.
pub fn summary(replayed: &Replayed) -> Value {
    let volume = &replayed.volume;
    let figures = json!({
        "evaluated": replayed.evaluated,
        "notice_count": volume.notices,
        "open_count": volume.opens,
        "repeat_count": volume.repeats,
        "recover_count": volume.recovers,
        "notices_per_day": (volume.per_day * 1e3).round() / 1e3,
        "days_firing": volume.days_firing,
        "days_in_a_row": volume.days_in_a_row,
        "flaps": volume.flaps,
    });
    merged(merged(settings(&replayed.rule), figures), score(replayed.score))
}

pub fn rule(view: &View, basis: &Basis, replayed: &Replayed) -> Value {
    let incidents = |fits: fn(&Fate) -> bool| {
        let fates = replayed.fates.iter().filter(|(_, fate)| fits(fate));
        fates.map(|(significant, fate)| incident(view, significant, *fate)).collect::<Value>()
    };
    let by_job =
        replayed.volume.by_job.iter().map(|(index, sent)| merged(job(view, *index), json!({"notice_count": sent})));
    let by_day = replayed.volume.by_day.iter().map(|(date, sent)| json!({"day": date, "notice_count": sent}));
    let lists = json!({
        "truth": basis.name(),
        "by_job": by_job.collect::<Value>(),
        "by_day": by_day.collect::<Value>(),
        "caught": incidents(|fate| matches!(fate, Fate::Caught { .. })),
        "masked": incidents(|fate| matches!(fate, Fate::Masked { .. })),
        "missed": incidents(|fate| matches!(fate, Fate::Missed | Fate::StillOpen { .. })),
        "notices": replayed.notices().into_iter().map(|(job, sent)| notice(view, job, sent)).collect::<Value>(),
    });
    merged(summary(replayed), lists)
}

pub fn job(view: &View, index: usize) -> Value {
    let job = view.job(index);
    let profile = view.audit.history.profile_of(job);
    json!({"home": profile.home, "profile": profile.name, "job_id": job.id, "job_name": job.name})
}

fn notice(view: &View, index: usize, Notice { kind, point, threshold, .. }: &Notice) -> Value {
    let rounded = |number: f64| if number.abs() < 1e9 { (number * 1e6).round() / 1e6 } else { number };
    let own = json!({
        "at": view.stamp(point.at),
        "kind": kind.to_string(),
        "run_id": point.run.map(|run| &view.job(index).runs[run].id),
        "value": rounded(point.value),
        "threshold": rounded(*threshold),
        "cause_id": point.cause,
    });
    merged(own, job(view, index))
}

fn incident(view: &View, significant: &Significant, fate: Fate) -> Value {
    let (found, label) = match significant.subject {
        Subject::Incident(incident) => (Some(incident), None),
        Subject::Label(label) => (None, Some(label)),
    };
    let (noticed, open_since) = match fate {
        Fate::Caught { at, .. } => (Some(at), None),
        Fate::Masked { under: since } | Fate::StillOpen { since } => (None, Some(since)),
        Fate::Missed => (None, None),
    };
    let jobs = || significant.parts.iter().map(|part| view.job(part.job));
    json!({
        "id": found.map(|found| &found.id),
        "cause_id": found.map(|found| &found.cause.id),
        "message": found.and_then(|found| found.finding(view.audit)).map(|finding| view.say(&finding.message)),
        "label_line": label.map(|label| label.line),
        "job_ids": jobs().map(|job| &*job.id).collect::<Value>(),
        "job_names": jobs().map(|job| &*job.name).collect::<Value>(),
        "from": view.stamp(significant.from),
        "to": view.stamp_json(significant.to),
        "noticed_at": view.stamp_json(noticed),
        "alert_open_since": view.stamp_json(open_since),
    })
}
