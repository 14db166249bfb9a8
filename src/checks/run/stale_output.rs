use super::prelude::*;
use std::collections::HashSet;

use crate::checks::Habit;
use crate::config::{JobRole, PhraseKind};

declare!(Check {
    code: "stale-output",
    title: Words { en: "The same report again", zh: "重复了旧报告" },
    help: Words {
        en: "The text is that of the last run that did its work, from a job whose reports have always \
             differed. Under 80 characters it must repeat twice. A job that usually says the same, one that \
             says nothing is new, a reminder, and text that the prompt dictates are healthy.",
        zh: "内容与上一次完成工作的运行完全相同，而该任务的报告此前每次都不同。不足 80 个字符时须重复两次。\
             内容一向相同、只说没有新情况、提醒类任务，以及提示词指定的文字都属于正常。",
    },
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Check whether the job's source is still being updated.",
        zh: "检查任务的数据来源是否仍在更新。",
    },
    needs: Need::Response,
    rule: Rule::Habit(check),
});

const SHORT: usize = 80;
/// In a longer text, "no change" is one of its findings and not its message.
const LONGEST_ALL_CLEAR: usize = 200;
/// So many earlier reports, nearly all different, show that a job varies.
const VARIETY: std::ops::RangeInclusive<usize> = 4..=12;

fn check(view: &RunView, habit: &Habit) -> Option<Hit> {
    let response =
        view.run.response.as_ref().filter(|response| view.run.silence.is_none() && response.defect.is_none())?;
    let reports = || habit.working().filter(|run| run.silence.is_none()).filter_map(|run| run.response.as_ref());
    let repeats = reports().take_while(|earlier| earlier.as_written() == response.as_written()).count();
    let original = reports().nth(repeats.checked_sub(1)?)?;
    let length = response.as_written().chars().count();
    let before: Vec<&str> = reports().skip(repeats).take(*VARIETY.end()).map(|earlier| earlier.as_written()).collect();
    let distinct: HashSet<&str> = before.iter().copied().collect();
    let varies = VARIETY.contains(&before.len())
        && distinct.len() * 10 >= before.len() * 9
        && !distinct.contains(response.as_written());
    let says_nothing_is_new = length < LONGEST_ALL_CLEAR && view.phrases.holds(PhraseKind::Calm, &response.text);
    if !varies || says_nothing_is_new || (length < SHORT && repeats < 2) {
        return None;
    }
    if view.role == JobRole::Reminder || is_dictated(&response.text, &view.job.prompt) {
        return None;
    }
    let runs = repeats + 1;
    let message = say!(
        en: "The same text for {runs} runs in a row, where every earlier report differed",
        zh: "连续 {runs} 次运行内容相同，而此前的报告每次都不同",
    );
    let first = original.origin.note(say!(en: "the first run with this text", zh: "首次出现这段内容的运行"));
    let hit = Hit::likely(Effect::Degraded, message, response.origin.quote(excerpt(&response.text, 200)));
    Some(hit.and([first]).because(Fault::Own(Class::Business)))
}

/// Whether each line stands in the prompt, punctuation and case aside.
fn is_dictated(text: &str, prompt: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let prompt = letters(prompt);
    text.lines().all(|line| prompt.contains(&letters(line)))
}
