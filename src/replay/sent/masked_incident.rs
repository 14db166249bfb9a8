use super::noise::Noise;
use crate::audit::{Audit, Incident};
use crate::checks::{Check, Confidence, Finding, Gives, Need, Rule, Severity, declare};
use crate::history::JobId;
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

pub fn findings(audit: &Audit, noise: &Noise) -> Vec<Finding> {
    let Some(last) = noise.notices.last() else { return Vec::new() };
    let (index, job) = (last.key.job, last.job);
    let is_another =
        |incident: &&Incident| Some(&incident.cause) != last.judgement.cause() && !incident.runs.is_empty();
    let began_under = |incident: &Incident, job: JobId| {
        let start = incident.start_in(job, audit);
        start > noise.established && noise.ended.is_none_or(|ended| start <= ended)
    };
    let shares_a_target = |other: &JobId| {
        let other = &audit.history.jobs[*other];
        audit.history.profile_of(other).home == audit.history.profile_of(job).home
            && other.targets.iter().any(|target| job.targets.contains(target))
    };
    let (own, others): (Vec<&Incident>, Vec<&Incident>) =
        audit.incidents.iter().filter(is_another).partition(|incident| incident.jobs.contains(&index));
    let describe = |incident: &Incident, severity, message: Message| {
        let lead = incident.finding(audit)?;
        let evidence = lead
            .evidence
            .iter()
            .take(1)
            .cloned()
            .chain([last.run.origin.note(say!(en: "one of the repeated notices", zh: "反复出现的通知之一"))]);
        let finding =
            Finding::on_history(&CHECK, severity, (index, job), incident.from.max(noise.established), incident.to);
        Some(
            Finding { confidence: Confidence::Likely, cause: incident.cause.clone(), ..finding }
                .saying(Message::join(vec![message, lead.message.excerpt(110)], Words::COLON), evidence),
        )
    };
    let under = own.into_iter().filter(|incident| began_under(incident, index));
    let errors = under.filter_map(|incident| {
        let id = incident.id.clone();
        let message =
            say!(en: "{id} began under a notice that had become noise", zh: "{id} 发生时，该任务的通知已成噪音");
        describe(incident, Severity::Error, message)
    });
    // Only a notice can be lost among others.
    let was_told = |incident: &Incident| incident.runs.iter().any(|key| audit.run(*key).run.reached_somebody());
    let beside: Vec<&Incident> = others
        .into_iter()
        .filter(|incident| {
            was_told(incident)
                && incident.jobs.iter().any(|other| shares_a_target(other) && began_under(incident, *other))
        })
        .collect();
    let warning = beside.last().and_then(|latest| {
        let id = latest.id.clone();
        let message = say!(
            en: "{incidents} of other jobs began in the chat that its alert fills, last {id}",
            zh: "在被它的告警刷屏的会话里，其他任务发生了 {incidents}，最近的是 {id}",
            incidents = Count::incidents(beside.len()),
        );
        describe(latest, Severity::Warning, message)
    });
    errors.chain(warning).collect()
}
