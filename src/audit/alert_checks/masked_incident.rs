use super::noise::RepeatedNotices;
use crate::audit::model::{Audit, Judged};
use crate::audit::problem::{Problem, ProblemKind};
use crate::checks::{Check, Confidence, Finding, Gives, Need, Rule, Severity, declare};
use crate::history::{Job, JobId};
use crate::say::{Count, Message, Words, say};

declare!(Check {
    code: "masked-incident",
    title: Words { en: "A real fault began under a noisy alert", zh: "真正的故障被嘈杂的告警掩盖" },
    help: Words {
        en: "A different incident began in a job whose alert had already become noise, so its own notice \
             looked like one more of the same. An incident in another job that merely shares the delivery \
             target is a warning, given once for each noisy alert.",
        zh: "某任务的告警已成为噪音，此时又发生了另一起故障，它的通知看起来只是又一条同样的告警。若故障发\
             生在只是共用发送目标的其他任务上，则为警告，每条嘈杂的告警只报一次。",
    },
    gives: &[Gives::Error, Gives::Warning],
    next_step: Words {
        en: "Deal with the new incident, then silence the noisy alert.",
        zh: "先处理新的故障，再消除嘈杂的告警。",
    },
    needs: Need::Delivery,
    rule: Rule::Alerts,
});

pub fn findings(audit: &Audit, noise: &RepeatedNotices) -> Vec<Finding> {
    let Some(last) = noise.notices.last().copied() else { return Vec::new() };
    let mut findings = Vec::new();
    let mut in_the_same_chat: Vec<&Problem> = Vec::new();
    for incident in &audit.incidents {
        if incident.kind != ProblemKind::BadRuns || Some(&incident.cause) == last.judgement.cause() {
            continue;
        }
        if incident.jobs.contains(&last.key.job) {
            if began_under(noise, incident, last.key.job) {
                let id = incident.id.clone();
                let message = say!(en: "{id} began under a notice that had become noise", zh: "{id} 发生时，该任务的通知已成噪音");
                findings.push(finding(audit, noise, last, incident, Severity::Error, message));
            }
        } else if was_lost_in_the_chat(audit, noise, last.job, incident) {
            in_the_same_chat.push(incident);
        }
    }
    if let Some(latest) = in_the_same_chat.last() {
        let id = latest.id.clone();
        let message = say!(
            en: "{incidents} of other jobs began in the chat that its alert fills, last {id}",
            zh: "在被它的告警刷屏的会话里，其他任务发生了 {incidents}，最近的是 {id}",
            incidents = Count::incidents(in_the_same_chat.len()),
        );
        findings.push(finding(audit, noise, last, latest, Severity::Warning, message));
    }
    findings
}

fn began_under(noise: &RepeatedNotices, incident: &Problem, job: JobId) -> bool {
    let start = incident.start_in(job);
    start > noise.established && noise.ended.is_none_or(|ended| start <= ended)
}

/// Whether another job's incident sent its own notice to the chat that `noisy` fills.
fn was_lost_in_the_chat(audit: &Audit, noise: &RepeatedNotices, noisy: &Job, incident: &Problem) -> bool {
    let mut neighbours = incident.jobs.iter().filter(|job| share_a_target(audit, noisy, &audit.history.jobs[**job]));
    neighbours.any(|job| began_under(noise, incident, *job))
        && incident.runs.iter().any(|key| audit.run(*key).run.reached_somebody())
}

fn share_a_target(audit: &Audit, one: &Job, other: &Job) -> bool {
    audit.history.profile_of(one).home == audit.history.profile_of(other).home
        && other.targets.iter().any(|target| one.targets.contains(target))
}

/// `last` is the noise's latest notice.
fn finding(
    audit: &Audit,
    noise: &RepeatedNotices,
    last: Judged,
    incident: &Problem,
    severity: Severity,
    message: Message,
) -> Finding {
    let lead = audit.finding(incident.lead);
    let notice = last.run.origin.note(say!(en: "one of the repeated notices", zh: "反复出现的通知之一"));
    let evidence = lead.evidence.iter().take(1).cloned().chain([notice]);
    let from = incident.from.max(noise.established);
    let finding = Finding::on_history(&CHECK, severity, (last.key.job, last.job), from, incident.to);
    Finding { confidence: Confidence::Likely, cause: incident.cause.clone(), ..finding }
        .saying(Message::join(vec![message, lead.message.excerpt(110)], Words::COLON), evidence)
}
