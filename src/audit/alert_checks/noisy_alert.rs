use super::noise::RepeatedNotices;
use crate::audit::model::Audit;
use crate::checks::{Cause, Check, Class, Confidence, Fault, Finding, Gives, Need, Rule, Severity, declare};
use crate::history::Delivery;
use crate::say::{Count, Words, say};
use crate::text::excerpt;

declare!(Check {
    code: "noisy-alert",
    title: Words { en: "The same alert keeps repeating", zh: "同一告警反复出现" },
    help: Words {
        en: "Failure notices, or a healthy monitor's own alerts, repeated for one cause until nobody would read \
             them: 10 times, or on 7 calendar days in a row. Where no store records sends, it is `likely`, and \
             counts the notices that the scheduler's policy would have sent to the job's target. A monitor's \
             alert opens with an alarm word or sign. Failures behind a single notice are not noisy.",
        zh: "失败通知，或运行正常的监控任务自己的告警，因同一原因反复出现，直到无人再看：达到 10 次，或连续 7 \
             个自然日。没有发送记录时，按调度器的通知规则和任务的发送目标推算，可信度为 `likely`。监控任务的\
             告警以警示词或警示符号开头。多次失败只发一条通知的不算。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Mend the cause or move the threshold; try the change with `cronaudit replay`.",
        zh: "修复原因或调整阈值；可先用 `cronaudit replay` 试验。",
    },
    needs: Need::Delivery,
    rule: Rule::Alerts,
});

const WENT_OUT: Words = Words { en: "went out", zh: "发了" };
const LIKELY_WENT_OUT: Words = Words { en: "probably went out", zh: "很可能发了" };

pub fn finding(audit: &Audit, noise: &RepeatedNotices) -> Option<Finding> {
    let (first, last) = (noise.notices.first()?, noise.notices.last()?);
    let is_on_record = noise.notices.iter().all(|notice| notice.run.delivery == Delivery::Delivered);
    let (what, said, confidence) = match last.judgement.decisive().filter(|_| last.verdict.is_bad()) {
        Some(failure) => (
            Words { en: "failure notice", zh: "失败通知" },
            failure.evidence.first()?.origin.note(failure.message.clone()),
            if is_on_record { Confidence::Certain } else { Confidence::Likely },
        ),
        None => (
            Words { en: "alert", zh: "告警" },
            last.run.response.as_ref().map(|response| response.origin.quote(excerpt(&response.text, 200)))?.into(),
            Confidence::Likely,
        ),
    };
    let zone = audit.history.profile_of(first.job).zone;
    let days = (zone.date(last.run.last_seen()) - zone.date(first.run.last_seen())).num_days() + 1;
    let times = noise.notices.len();
    let message = say!(
        en: "The same {what} {went_out} {times} times in {days}: {text}",
        zh: "同一条{what}在 {days}内{went_out} {times} 次：{text}",
        what,
        went_out = if is_on_record { WENT_OUT } else { LIKELY_WENT_OUT },
        days = Count::days(days as usize),
        text = said.text.excerpt(110),
    );
    let evidence = std::iter::once(said)
        .chain([first, last].into_iter().filter_map(|notice| notice.run.delivery_proof().cloned()).map(Into::into));
    let finding = Finding::on_history(&CHECK, Severity::Warning, (first.key.job, first.job), first.run.at, noise.ended)
        .saying(message, evidence);
    // Acknowledging a failure covers its notices.
    let cause =
        last.judgement.cause().cloned().unwrap_or_else(|| Cause::of(&Fault::Own(Class::Config), &CHECK, first.job));
    Some(Finding { confidence, cause, ..finding })
}
