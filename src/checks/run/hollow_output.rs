use super::prelude::*;
use serde_json::Value;

use crate::checks::{PhraseKind, figures};
use crate::history::Kind;

declare!(Check {
    code: "hollow-output",
    title: Words { en: "The report holds no values", zh: "报告里没有数据" },
    help: "The report has three or more values, and all are null or unfilled. Zeros count only beside a tool result \
           that failed or was cut, and then the work is lost; zeros by themselves are often good news.",
    weight: "degraded or silent_success",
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
    let response = view
        .run
        .response
        .as_ref()
        .filter(|response| response.text.len() <= LONGEST_REPORT && view.run.silence.is_none())?;
    let text = &response.text;
    let evidence = || response.origin.quote(excerpt(text, 300));
    let is_zero = |number: &str| !number.contains(|c: char| matches!(c, '1'..='9'));
    let spoilt = view
        .run
        .calls()
        .iter()
        .any(|call| call.truncated || call.failed())
        .then(|| view.unread_cut().or(view.tool_failure().map(|failure| failure.call)))
        .flatten();
    let is_blank = is_all_blank(view, text);
    match spoilt.zip(view.run.transcript.as_ref()) {
        Some((call, transcript))
            if is_blank || (figures::numbers(text).count() >= FEWEST_VALUES && figures::numbers(text).all(is_zero)) =>
        {
            let message = format!(
                "Every figure is zero or blank, after a result that {}: {}",
                if call.failed() { "failed" } else { "was cut" },
                call.label()
            );
            let fault = call
                .error
                .as_deref()
                .map_or(Fault::Own(Class::Context), |error| Fault::Error(error.to_owned(), Class::Business));
            Some(Hit::likely(Effect::WorkLost, message, evidence()).and([transcript.quote(call)]).because(fault))
        }
        _ => is_blank.then(|| {
            Hit::likely(Effect::Degraded, format!("Every value is blank: {}", excerpt(text, 120)), evidence())
                .because(Fault::Empty)
        }),
    }
}

fn is_all_blank(view: &RunView, text: &str) -> bool {
    if memchr::memchr3(b':', b'|', b'=', text.as_bytes()).is_none() && !text.contains('：') {
        return false;
    }
    if let Some(document) = text.starts_with(['{', '[']).then(|| serde_json::from_str::<Value>(text).ok()).flatten() {
        let mut leaves = Vec::new();
        collect_leaves(&document, &mut leaves);
        return leaves.len() >= FEWEST_VALUES
            && leaves.iter().all(|leaf| {
                leaf.is_null() || leaf.as_str().is_some_and(|text| text.is_empty() || is_blank(view, text))
            });
    }
    let mut blanks = 0;
    values(text).all(|value| is_blank(view, value).then(|| blanks += 1).is_some() || is_a_date(value))
        && blanks >= FEWEST_VALUES
}

fn collect_leaves<'a>(value: &'a Value, leaves: &mut Vec<&'a Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_leaves(item, leaves)),
        Value::Object(fields) => fields.values().for_each(|field| collect_leaves(field, leaves)),
        leaf => leaves.push(leaf),
    }
}

/// What follows each label, and the cells of a table's body after the first.
fn values(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim);
    let is_a_rule = |line: &str| line.contains("--") && line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' '));
    let body = lines.clone().zip(lines.skip(1).chain([""])).filter(move |(line, next)| {
        let is_a_header = line.starts_with('#') || (line.starts_with('|') && is_a_rule(next));
        !is_a_rule(line) && !is_a_header
    });
    body.flat_map(|(line, _)| {
        let is_a_row = line.starts_with('|');
        let parts = line
            .trim_matches('|')
            .split(move |c| c == '|' || (!is_a_row && matches!(c, '｜' | '，' | ';' | '·' | ',')));
        parts.skip(usize::from(is_a_row)).filter_map(move |part| {
            let labelled =
                || [": ", "：", ":** ", "="].iter().find_map(|mark| part.split_once(mark)).map(|(_, value)| value);
            if is_a_row { Some(part) } else { labelled() }
        })
    })
    .map(|value| value.trim_matches([' ', '*', '`']))
    .filter(|value| !value.is_empty())
}

fn is_a_date(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_digit()) && figures::numbers(value).next().is_none()
}

fn is_blank(view: &RunView, value: &str) -> bool {
    const LONGEST_BLANK: usize = 40;
    if value.len() > LONGEST_BLANK {
        return false;
    }
    let is_a_slot = [("{", "}"), ("${", "}"), ("<", ">"), ("[", "]")].iter().any(|(open, close)| {
        value
            .trim_start_matches(['$', '€', '¥'])
            .strip_prefix(open)
            .and_then(|rest| rest.split_once(close))
            .is_some_and(|(name, _)| name.len() > 2 && !name.contains(|c: char| c.is_ascii_digit()))
    }) && !value.contains("](")
        && !value.chars().any(|c| c.is_ascii_uppercase() && value.starts_with('['));
    let bare = value.trim_start_matches(['$', '€', '£', '¥']);
    let word = bare.split([' ', '%', '°', '℃', '元']).next().unwrap_or(bare);
    let has_a_unit_at_most = bare.len() <= word.len() + 8;
    // An agent writes "Errors: none" and means it; a script prints None by accident.
    let is_null = view.phrases.is(PhraseKind::Blank, bare)
        || (has_a_unit_at_most
            && (view.phrases.is(PhraseKind::Blank, word) || (word == "None" && view.run.kind == Kind::Script)));
    is_a_slot
        || is_null
        || (has_a_unit_at_most
            && word.len() > 1
            && word.chars().all(|c| matches!(c, '-' | '—' | '?' | 'X' | '_' | '.')))
}
