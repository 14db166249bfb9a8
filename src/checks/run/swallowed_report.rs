use super::prelude::*;
use crate::config::PhraseKind;
use crate::history::Silence;
use crate::prose::figures;
use crate::prose::fold;

declare!(Check {
    code: "swallowed-report",
    title: Words { en: "A silence marker swallowed a report", zh: "静默标记吞掉了报告" },
    help: Words {
        en: "A marker suppressed a real report of over 200 characters: one that only quotes the marker, or \
             that does not just explain why there is nothing to say: it holds figures or a list, or tells its \
             reader to act.",
        zh: "静默标记压下了一份超过 200 个字符的真实报告：报告只是引用了该标记，或者不只是在解释为何无事\
             可报，而是含有数字、列表，或要求读者采取行动。",
    },
    gives: &[Gives::Undelivered],
    next_step: Words {
        en: "Read the report with `why --full`; tell the job never to put the marker beside a report.",
        zh: "用 `why --full` 阅读该报告；要求任务不要把标记和报告写在一起。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

const SHORTEST_REPORT: usize = 200;

fn check(view: &RunView) -> Option<Hit> {
    let (response, silence) = view.run.response.as_ref().zip(view.run.silence).filter(|_| view.job.owes_messages)?;
    let length = Some(response.text.chars().count()).filter(|length| *length > SHORTEST_REPORT)?;
    let evidence = response.origin.quote(excerpt(&response.text, 300));
    let hit = match silence {
        Silence::QuotedMarker => Hit::certain(
            Effect::MessageLost,
            say!(
                en: "A report of {length} characters quotes the marker, and was not sent",
                zh: "一份 {length} 字符的报告引用了静默标记，因而没有发出",
            ),
            evidence,
        ),
        Silence::Marker if is_a_report(view, &response.text) => Hit::likely(
            Effect::MessageLost,
            say!(
                en: "A report of {length} characters stands beside the marker, and was not sent",
                zh: "一份 {length} 字符的报告与静默标记写在一起，因而没有发出",
            ),
            evidence,
        ),
        _ => return None,
    };
    Some(hit.because(Fault::Own(Class::Model)))
}

/// An explanation of silence says so as it opens or as it closes, or is about the agent's own trouble.
fn is_a_report(view: &RunView, text: &str) -> bool {
    let ends = [crate::text::head(text, 300), crate::text::tail(text, 400)];
    let explains = ends.iter().any(|end| view.phrases.holds(PhraseKind::Calm, end));
    let is_news =
        if explains { turns_to_a_list(view, text) } else { has_findings(text) || calls_for_action(view, text) };
    is_news && view.prose().flag().is_none()
}

fn has_findings(text: &str) -> bool {
    figures::numbers(text).nth(2).is_some() || listed_lines(text) >= 2
}

fn listed_lines(text: &str) -> usize {
    text.lines().filter(|line| line.starts_with(['-', '#', '|'])).count()
}

/// Words that reasoning about a silence can hardly do without.
fn is_reasoning(kind: PhraseKind) -> bool {
    use PhraseKind::*;
    matches!(kind, Calm | Negation | Speaker | Intent | Means)
}

/// "Nothing new, but two fares fell:" and a list, with no return to calm.
fn turns_to_a_list(view: &RunView, text: &str) -> bool {
    let Some((opening, list)) = text.split_once('\n') else { return false };
    if !opening.trim_end().ends_with([':', '：']) || listed_lines(list) < 2 {
        return false;
    }
    let found = view.phrases.find(&fold(opening));
    let turn = found.iter().rposition(|found| found.kind == PhraseKind::Contrast);
    turn.is_some_and(|turn| !found.iter().skip(turn).any(|found| is_reasoning(found.kind)))
        && figures::numbers(list).nth(2).is_some()
        && !view.phrases.find(&fold(list)).iter().any(|found| is_reasoning(found.kind))
}

/// Prose that tells its reader to do something, and says nothing of the agent or its silence.
fn calls_for_action(view: &RunView, text: &str) -> bool {
    let folded = fold(&view.job.conventions.without_silence_markers(text));
    let found = view.phrases.find(&folded);
    found.iter().any(|found| found.kind == PhraseKind::Advice)
        && !found.iter().any(|found| is_reasoning(found.kind))
        && !folded.contains("silen")
}
