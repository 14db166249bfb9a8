use super::prelude::*;
use serde_json::Value;

use crate::config::PhraseKind;
use crate::history::Kind;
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
/// Each value has a mark before it. This byte ends a full-width colon.
const WIDE_COLON_END: u8 = 0x9a;
const LONGEST_UNIT: usize = 8;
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
    let spoilt = view
        .run
        .calls()
        .iter()
        .any(|call| call.truncated || call.failed())
        .then(|| view.unread_cut().or(view.tool_failure().map(|failure| failure.call)))
        .flatten();
    let is_blank = is_all_blank(view, text);
    match spoilt.zip(view.run.transcript.as_ref()) {
        Some((call, transcript)) if is_blank || figures::are_all_zero(text, FEWEST_VALUES) => {
            let label = call.label();
            let message = say!(
                en: "Every figure is zero or blank, after a result that {fate}: {label}",
                zh: "工具结果{fate}之后，所有数字都为零或为空：{label}",
                fate = if call.failed() {
                    Words { en: "failed", zh: "失败" }
                } else {
                    Words { en: "was cut", zh: "被截断" }
                },
            );
            let fault = call
                .error
                .as_deref()
                .map_or(Fault::Own(Class::Context), |error| Fault::Error(error.to_owned(), Class::Business));
            Some(Hit::likely(Effect::WorkLost, message, evidence()).and([transcript.quote(call)]).because(fault))
        }
        _ => is_blank.then(|| {
            let message =
                say!(en: "Every value is blank: {text}", zh: "所有值都为空：{text}", text = excerpt(text, 120));
            Hit::likely(Effect::Degraded, message, evidence()).because(Fault::Empty)
        }),
    }
}

fn is_all_blank(view: &RunView, text: &str) -> bool {
    let unfenced = text.strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.trim_end().strip_suffix("```"));
    let text = unfenced.unwrap_or(text);
    if is_an_unfilled_template(text) {
        return true;
    }
    let bytes = text.as_bytes();
    let after_a_mark = |from: &usize| Some(from + first_mark(&bytes[*from..])? + 1);
    let mut marks = std::iter::successors(after_a_mark(&0), after_a_mark);
    if marks.nth(FEWEST_VALUES - 1).is_none() {
        return false;
    }
    if let Some(document) = text.starts_with(['{', '[']).then(|| serde_json::from_str::<Value>(text).ok()).flatten() {
        let mut leaves = Vec::new();
        collect_leaves("", &document, &mut leaves);
        // A null error is good news.
        let is_an_all_clear =
            |key| [PhraseKind::Trouble, PhraseKind::Alarm].iter().any(|kind| view.phrases.is(*kind, key));
        let mut blanks = 0;
        return leaves.iter().all(|(key, leaf)| match leaf {
            Value::String(text) if !text.is_empty() && !is_blank(view, key, text) => is_a_date(text),
            Value::String(_) | Value::Null => {
                blanks += usize::from(!is_an_all_clear(key));
                true
            }
            _ => false,
        }) && blanks >= FEWEST_VALUES;
    }
    let is_a_caption =
        |label, value| view.phrases.is(PhraseKind::Caption, label) && !view.phrases.holds(PhraseKind::Calm, value);
    let mut blanks = 0;
    let holds_nothing = values(text).all(|(label, value)| {
        is_blank(view, label, value).then(|| blanks += 1).is_some() || is_a_date(value) || is_a_caption(label, value)
    });
    holds_nothing && (blanks >= FEWEST_VALUES || is_only_labels(view, text))
}

fn first_mark(bytes: &[u8]) -> Option<usize> {
    let narrow = memchr::memchr3(b':', b'|', b'=', bytes);
    memchr::memchr(WIDE_COLON_END, &bytes[..narrow.unwrap_or(bytes.len())]).or(narrow)
}

/// Prose with `{{slots}}` in it and no figure; code is shown on purpose.
fn is_an_unfilled_template(text: &str) -> bool {
    let is_a_slot = |rest: &&str| rest.split_once("}}").is_some_and(|(name, _)| is_an_identifier(name.trim()));
    memchr::memchr(b'{', text.as_bytes()).is_some()
        && text.split("{{").skip(1).filter(is_a_slot).count() >= FEWEST_VALUES
        && !text.contains('`')
        && figures::numbers(text).next().is_none()
}

fn is_an_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphabetic() || matches!(c, '_' | '.'))
}

/// After a title at most, labels with nothing behind them. A form for a person to fill in names no quantity.
fn is_only_labels(view: &RunView, text: &str) -> bool {
    let lines = || text.lines().map(|line| line.trim_end_matches([' ', '*'])).filter(|line| !line.is_empty());
    let labels = || lines().filter_map(|line| line.strip_suffix([':', '：'])).map(bare_label);
    lines().skip(1).all(|line| line.ends_with([':', '：']))
        && labels().count() >= FEWEST_VALUES
        && labels().any(|label| view.phrases.is(PhraseKind::Quantity, label))
}

fn bare_label(label: &str) -> &str {
    label.trim_matches(|c: char| !c.is_alphabetic())
}

fn collect_leaves<'a>(key: &'a str, value: &'a Value, leaves: &mut Vec<(&'a str, &'a Value)>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_leaves(key, item, leaves)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| collect_leaves(key, field, leaves)),
        leaf => leaves.push((key, leaf)),
    }
}

/// Each label with what follows it, and the cells of a table's body after the first, which labels them.
fn values(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_a_rule = |line: &str| line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' ')) && line.contains("--");
    let mut rest = text;
    // Each line with a mark, and the text under it.
    let marked = std::iter::from_fn(move || {
        let start = memchr::memrchr(b'\n', &rest.as_bytes()[..first_mark(rest.as_bytes())?]).map_or(0, |end| end + 1);
        let from_there = rest.get(start..)?;
        let (line, under) = from_there.split_once('\n').unwrap_or((from_there, ""));
        rest = under;
        Some((line.trim(), under))
    });
    let body = marked.filter(move |(line, under)| {
        let is_over_a_rule = || under.lines().next().is_some_and(|next| is_a_rule(next.trim()));
        let is_a_header = line.starts_with('#') || (line.starts_with('|') && is_over_a_rule());
        !is_a_rule(line) && !is_a_header
    });
    body.flat_map(|(line, _)| {
        let is_a_row = line.starts_with('|');
        let mut parts = line
            .trim_matches('|')
            .split(move |c| c == '|' || (!is_a_row && matches!(c, '｜' | '，' | ';' | '·' | ',')));
        let row_label = is_a_row.then(|| parts.next()).flatten();
        parts.filter_map(move |part| {
            let labelled = || {
                part.match_indices([':', '：', '=']).find_map(|(at, mark)| {
                    let (label, value) = (part.get(..at)?, part.get(at + mark.len()..)?);
                    (mark != ":" || value.starts_with(' ') || value.starts_with("** ")).then_some((label, value))
                })
            };
            row_label.map(|label| (label, part)).or_else(labelled)
        })
    })
    .map(|(label, value)| (bare_label(label), value.trim_matches([' ', '*', '`'])))
    .filter(|(_, value)| !value.is_empty())
}

fn is_a_date(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_digit()) && figures::numbers(value).next().is_none()
}

fn is_blank(view: &RunView, label: &str, value: &str) -> bool {
    const LONGEST_BLANK: usize = 40;
    let bare = value.trim_start_matches(['$', '€', '£', '¥']);
    if value.len() > LONGEST_BLANK || bare.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let word = bare.split([' ', '%', '°', '℃', '元']).next().unwrap_or(bare);
    let has_a_unit_at_most = bare.len() <= word.len() + LONGEST_UNIT;
    // An agent writes "Errors: none" and means it; nobody means "Price: None" or "$None", nor does a script.
    let is_an_accident = || {
        (word == "None"
            && (view.run.kind == Kind::Script || bare.len() < value.len() || bare.contains(['%', '°', '℃'])))
            || (view.phrases.is(PhraseKind::Nothing, word) && view.phrases.is(PhraseKind::Quantity, label))
    };
    let is_a_dash = word.len() > 1 && word.chars().all(|c| matches!(c, '-' | '—' | '?' | 'X' | '_' | '.'));
    is_a_slot(view, label, bare)
        || view.phrases.is(PhraseKind::Blank, bare)
        || (has_a_unit_at_most && (is_a_dash || view.phrases.is(PhraseKind::Blank, word) || is_an_accident()))
}

/// Brackets also hold states, tags and links, so what stands in them must name a value.
fn is_a_slot(view: &RunView, label: &str, value: &str) -> bool {
    let inside = |open, close| {
        let (name, rest) = value.strip_prefix(open)?.split_once(close)?;
        let is_a_name = name.len() > 2 && !name.contains(|c: char| c.is_ascii_digit() || matches!(c, ':' | '@' | '/'));
        (is_a_name && rest.len() <= LONGEST_UNIT && !rest.starts_with('(')).then_some(name)
    };
    let names_a_value = |name: &str| {
        name.eq_ignore_ascii_case(label)
            || view.phrases.holds_any(&[PhraseKind::Quantity, PhraseKind::Blank], &name.replace('_', " "))
    };
    // These name a quantity as a label, and a state as a value: "Risk: [high]".
    let is_a_level = |name: &str| ["high", "low", "open"].iter().any(|level| name.eq_ignore_ascii_case(level));
    inside('{', '}').is_some()
        || inside('[', ']').or_else(|| inside('<', '>')).is_some_and(|name| names_a_value(name) && !is_a_level(name))
}
