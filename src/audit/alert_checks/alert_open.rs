//! The check that shows the config's own rules in an audit.

use crate::audit::alert_rule::machine::{self, Episode};
use crate::audit::alert_rule::series::Series;
use crate::audit::alert_rule::signal::Signal;
use crate::audit::model::{Audit, Judged};
use crate::checks::{Cause, Check, Class, Fault, Finding, Gives, Need, Rule, RunKey, Severity, declare};
use crate::config::{Alert, Metric, Side, Unit};
use crate::history::{Job, JobId};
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
    if job.was_retired_by(audit.now) {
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
    let name = rule.name.clone();
    let run = latest.point.run.map(|run| audit.run(RunKey { job: index, run }));
    let origin = run.map(|judged| &judged.run.origin).or(job.runs.last().map(|run| &run.origin));
    let evidence = origin.or(job.definition.as_ref()).map(|origin| origin.note(breach.clone()));
    let message = say!(en: "The rule “{name}” is open: {breach}", zh: "规则“{name}”已触发：{breach}", breach);
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), opened.at, None);
    Some(Finding { cause: cause_of(rule, job, run), ..finding.saying(message, evidence) })
}

/// A rule that a failure trips has that failure's cause, so that one acknowledgement covers both.
fn cause_of(rule: &Alert, job: &Job, breaching_run: Option<Judged>) -> Cause {
    if rule.metric.is_a_verdict()
        && let Some(cause) = breaching_run.and_then(|judged| judged.judgement.cause())
    {
        return cause.clone();
    }
    let own = Cause::of(&Fault::Own(Class::Business), &CHECK, job);
    Cause { id: crate::text::short_id(&format!("{} {}", own.id, rule.name)), ..own }
}

fn amount(metric: Metric, number: f64) -> Message {
    match metric.unit() {
        Unit::Seconds => say!(en: "{time}", zh: "{time}", time = Seconds(number)),
        _ => Message::verbatim(metric.show(number)),
    }
}

/// A value, against the threshold that it has crossed.
pub fn breach_in_words(metric: Metric, side: Side, value: f64, threshold: f64) -> Message {
    let value = amount(metric, value);
    let threshold = amount(metric, threshold);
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
