//! The check that shows the config's own rules in an audit.

use crate::audit::alert_rule::machine::{self, Episode};
use crate::audit::alert_rule::series::Series;
use crate::audit::alert_rule::signal::Signal;
use crate::audit::model::Audit;
use crate::checks::{Cause, Check, Class, Fault, Finding, Gives, Need, Rule, RunKey, Severity, declare};
use crate::config::{Alert, Metric, Side, Unit};
use crate::history::JobId;
use crate::say::{Message, Seconds, Words, say};

declare!(Check {
    code: "alert-open",
    title: Words { en: "An alert rule is open", zh: "告警规则处于触发状态" },
    help: Words {
        en: "An `[[alert]]` of the config has opened for a job and has not recovered, by the same machine as `replay` \
             and `alert`. A rule that has not yet had its `for` is not open, and nor is one on a job that is no \
             longer due.",
        zh: "配置中的某条 `[[alert]]` 已对某个任务触发且尚未恢复，判断方式与 `replay` 和 `alert` 相同。尚未达到 `for` \
             次数的规则不算触发；已不再运行的任务也不算。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Mend the cause, or try another threshold with `cronaudit replay`.",
        zh: "修复原因，或用 `cronaudit replay` 试验其他阈值。",
    },
    needs: Need::Status,
    rule: Rule::Alerts,
});

pub fn findings(audit: &Audit, rules: &[Alert], id: JobId) -> Vec<Finding> {
    let job = &audit.history.jobs[id];
    if job.is_retired() {
        return Vec::new();
    }
    // What a rule on `trouble` tells of is in the audit already, as incidents.
    let rules = rules.iter().filter(|rule| rule.metric != Metric::Trouble && rule.watches(job));
    rules.filter_map(|rule| finding(audit, rule, id)).collect()
}

fn finding(audit: &Audit, rule: &Alert, index: JobId) -> Option<Finding> {
    let job = &audit.history.jobs[index];
    let signal = Signal::of(&Series::of(audit, index, rule), rule.metric, rule.condition);
    let Episode { opened, .. } =
        *machine::run(&signal, rule.pacing).episodes.iter().find(|one| one.closed.is_none())?;
    let latest = signal.readings.iter().rfind(|reading| reading.is_breach)?;
    let breach = breach_in_words(rule.metric, rule.condition.side, latest.point.value, latest.threshold);
    let (name, run) = (rule.name.clone(), latest.point.run.map(|run| audit.run(RunKey { job: index, run })));
    let origin = run.map(|judged| &judged.run.origin).or(job.runs.last().map(|run| &run.origin));
    let evidence = origin.or(job.definition.as_ref()).map(|origin| origin.note(breach.clone()));
    // Acknowledging a failure covers the rules that it trips.
    let of_failure = run.and_then(|judged| judged.judgement.cause()).filter(|_| rule.metric.is_a_verdict());
    let of_rule = || {
        let own = Cause::of(&Fault::Own(Class::Business), &CHECK, job);
        Cause { id: crate::text::short_id(&format!("{} {}", own.id, rule.name)), ..own }
    };
    let message = say!(en: "The rule “{name}” is open: {breach}", zh: "规则“{name}”已触发：{breach}", breach);
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), opened.at, None);
    Some(Finding { cause: of_failure.cloned().unwrap_or_else(of_rule), ..finding.saying(message, evidence) })
}

/// A value, against the threshold that it has crossed.
pub fn breach_in_words(metric: Metric, side: Side, value: f64, threshold: f64) -> Message {
    let amount = move |number: f64| match metric.unit() {
        Unit::Seconds => say!(en: "{time}", zh: "{time}", time = Seconds(number)),
        _ => Message::verbatim(metric.show(number)),
    };
    let (value, threshold) = (amount(value), amount(threshold));
    match (metric, side) {
        (Metric::Failed, Side::Above) => say!(en: "the run failed", zh: "运行失败"),
        (Metric::Bad, Side::Above) => say!(en: "the run went wrong", zh: "运行异常"),
        (Metric::Keyword, Side::Above) => say!(en: "the answer holds a keyword", zh: "回答中含有关键词"),
        (Metric::Silence, _) => say!(en: "no message for over {threshold}", zh: "超过 {threshold}没有消息", threshold),
        (_, Side::Above) => {
            say!(en: "{metric} is {value}, above {threshold}", zh: "{metric} 为 {value}，高于 {threshold}", value, threshold)
        }
        (_, Side::Below) => {
            say!(en: "{metric} is {value}, below {threshold}", zh: "{metric} 为 {value}，低于 {threshold}", value, threshold)
        }
    }
}
