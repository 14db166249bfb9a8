use super::Noise;
use crate::audit::Audit;
use crate::checks::{Cause, Check, Class, Confidence, Fault, Finding, Gives, Need, Rule, Severity, Words, declare};
use crate::text::{count, excerpt};

declare!(Check {
    code: "noisy-alert",
    title: Words { en: "The same alert keeps repeating", zh: "同一告警反复出现" },
    help: "Failure notices that were really sent, or a healthy monitor's own alerts, repeated for one cause until \
           nobody would read them: 10 times, or on 7 calendar days in a row. A monitor's alert opens with an alarm \
           word or sign. Failures behind a single notice are not noisy.",
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Mend the cause or move the threshold; try the change with `cronaudit replay`.",
        zh: "修复原因或调整阈值；可先用 `cronaudit replay` 试验。",
    },
    needs: Need::Delivery,
    rule: Rule::Alerts,
});

pub fn finding(audit: &Audit, noise: &Noise) -> Option<Finding> {
    let (first, last) = (noise.notices.first()?, noise.notices.last()?);
    let (what, said, confidence) = match last.judgement.decisive().filter(|_| last.verdict.is_bad()) {
        Some(failure) => {
            ("failure notice", failure.evidence.first()?.origin.quote(&*failure.message), Confidence::Certain)
        }
        None => (
            "alert",
            last.run.response.as_ref().map(|response| response.origin.quote(excerpt(&response.text, 200)))?,
            Confidence::Likely,
        ),
    };
    let zone = audit.history.profile_of(first.job).zone;
    let days = (zone.date(last.run.last_seen()) - zone.date(first.run.last_seen())).num_days() + 1;
    let message = format!(
        "The same {what} went out {} times in {}: {}",
        noise.notices.len(),
        count(days as usize, "day"),
        excerpt(&said.text, 110)
    );
    let evidence = std::iter::once(said)
        .chain([first, last].into_iter().filter_map(|notice| notice.run.delivery_proof.as_deref().cloned()));
    let finding = Finding::on_history(&CHECK, Severity::Warning, (first.key.job, first.job), first.run.at, noise.ended)
        .saying(message, evidence);
    // Acknowledging a failure covers its notices.
    let cause =
        last.judgement.cause().cloned().unwrap_or_else(|| Cause::of(&Fault::Own(Class::Config), &CHECK, first.job));
    Some(Finding { confidence, cause, ..finding })
}
