//! The check for a report with no values in it.
//!
//! A *value* is what follows a label, as in `High: 4.2 m`. It is *blank* if it stands for nothing, as in `High: N/A`.

mod blanks;
mod values;

use serde_json::Value;

use self::blanks::is_blank;
use self::values::LabelledValue;
use super::prelude::*;
use crate::config::PhraseKind;
use crate::history::{Quote, Response, ToolCall};
use crate::prose::figures;

declare!(Check {
    code: "hollow-output",
    title: Words { en: "The report holds no values", zh: "报告里没有数据" },
    help: Words {
        en: "The report has three or more values, and all are null or unfilled, its title and date aside. \
             \"None\" under a label that names no quantity is an answer. Zeros count only beside a tool \
             result that failed or was cut, and then the work is lost; zeros by themselves are often good \
             news.",
        zh: "报告有三个以上的值，除标题和日期外全部为空或未填。标签不表示数量时，“无”也算回答。全为零只\
             在工具结果失败或被截断时才算，此时视为工作未完成；单纯的零往往是好消息。",
    },
    gives: &[Gives::Degraded, Gives::SilentSuccess],
    next_step: Words {
        en: "Check the job's source, and whether its format changed.",
        zh: "检查任务的数据来源及其格式是否变化。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

const FEWEST_VALUES: usize = 3;
/// A report that is this long has more in it than its values.
const LONGEST_REPORT: usize = 4_000;

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref()?;
    if response.text.len() > LONGEST_REPORT || view.run.silence.is_some() {
        return None;
    }
    let text = &response.text;
    let is_all_blank = view.known.blank_from(view.run.kind).get_or_work_out(text, || is_all_blank(view, text));
    if let Some(call) = call_without_its_data(view)
        && (is_all_blank || figures::are_all_zero(text, FEWEST_VALUES))
    {
        return after_a_bad_result(view, response, call);
    }
    if !is_all_blank {
        return None;
    }
    let message = say!(en: "Every value is blank: {text}", zh: "所有值都为空：{text}", text = excerpt(text, 120));
    Some(Hit::likely(Effect::Degraded, message, quote(response)).because(Fault::Empty))
}

fn quote(response: &Response) -> Quote {
    response.origin.quote(excerpt(&response.text, 300))
}

fn call_without_its_data<'a>(view: &RunView<'a>) -> Option<&'a ToolCall> {
    view.unread_cut().or_else(|| view.tool_failure().map(|failure| failure.call))
}

fn after_a_bad_result(view: &RunView, response: &Response, call: &ToolCall) -> Option<Hit> {
    let transcript = view.run.transcript.as_ref()?;
    let label = call.label();
    let what_happened =
        if call.failed() { Words { en: "failed", zh: "失败" } } else { Words { en: "was cut", zh: "被截断" } };
    let message = say!(
        en: "Every figure is zero or blank, after a result that {what_happened}: {label}",
        zh: "工具结果{what_happened}之后，所有数字都为零或为空：{label}",
        what_happened,
    );
    let fault = match call.error.as_deref() {
        Some(error) => Fault::Error(error.to_owned(), Class::Business),
        None => Fault::Own(Class::Context),
    };
    Some(Hit::likely(Effect::WorkLost, message, quote(response)).and([transcript.quote(call)]).because(fault))
}

fn is_all_blank(view: &RunView, answer: &str) -> bool {
    let unfenced = values::inside_a_fence(answer);
    let text = unfenced.as_deref().unwrap_or(answer);
    if is_an_unfilled_template(text) {
        return true;
    }
    if !values::has_room_for(FEWEST_VALUES, text) {
        return false;
    }
    if text.starts_with(['{', '['])
        && let Ok(document) = serde_json::from_str::<Value>(text)
    {
        return blanks_in_json(view, "", &document).is_some_and(|blanks| blanks >= FEWEST_VALUES);
    }
    blanks_in_text(view, text).is_some_and(|blanks| blanks >= FEWEST_VALUES || is_only_labels(view, text))
}

/// How many values are blank. `None` if any says something, other than a date or a title.
fn blanks_in_text(view: &RunView, text: &str) -> Option<usize> {
    let mut blanks = 0;
    for LabelledValue { label, value } in values::of(text) {
        if is_blank(view, &label, &value) {
            blanks += 1;
        } else if !is_a_date(&value) && !is_a_title(view, &label, &value) {
            return None;
        }
    }
    Some(blanks)
}

/// The same for JSON, in which `key` labels the value.
fn blanks_in_json(view: &RunView, key: &str, value: &Value) -> Option<usize> {
    match value {
        Value::Array(items) => items.iter().map(|item| blanks_in_json(view, key, item)).sum(),
        Value::Object(fields) => fields.iter().map(|(key, field)| blanks_in_json(view, key, field)).sum(),
        Value::Bool(_) | Value::Number(_) => None,
        Value::String(text) if !text.is_empty() && !is_blank(view, key, text) => is_a_date(text).then_some(0),
        // A null error is good news.
        _ if view.phrases.is(PhraseKind::Trouble, key) || view.phrases.is(PhraseKind::Alarm, key) => Some(0),
        Value::String(_) | Value::Null => Some(1),
    }
}

fn is_a_date(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_digit()) && figures::numbers(value).next().is_none()
}

fn is_a_title(view: &RunView, label: &str, value: &str) -> bool {
    view.phrases.is(PhraseKind::Caption, label) && !view.phrases.holds(PhraseKind::Calm, value)
}

/// Prose with `{{slots}}` in it and no figure; code is shown on purpose.
fn is_an_unfilled_template(text: &str) -> bool {
    if !text.contains('{') || text.contains('`') {
        return false;
    }
    let in_braces = text.split("{{").skip(1).filter_map(|rest| rest.split_once("}}"));
    let slots = in_braces.filter(|(name, _)| is_an_identifier(name.trim()));
    slots.count() >= FEWEST_VALUES && figures::numbers(text).next().is_none()
}

fn is_an_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphabetic() || matches!(c, '_' | '.'))
}

/// After a title at most, labels with nothing behind them. A form for a person to fill in names no quantity.
fn is_only_labels(view: &RunView, text: &str) -> bool {
    let lines = text.lines().map(|line| line.trim_end_matches([' ', '*'])).filter(|line| !line.is_empty());
    if !lines.clone().skip(1).all(|line| line.ends_with([':', '：'])) {
        return false;
    }
    let labels: Vec<&str> = lines.filter_map(|line| line.strip_suffix([':', '：'])).map(values::bare_label).collect();
    labels.len() >= FEWEST_VALUES && labels.iter().any(|label| view.phrases.is(PhraseKind::Quantity, label))
}
