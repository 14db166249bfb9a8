//! A report's news, for a reader who has had the report already. Most reports have none that fits on a line.

use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::fitting::{first_sentence, joined};
use super::lines::{LinePlace, ReportLine, lines_of};
use super::masthead::{after_a_greeting, after_the_titles, is_chatter};
use super::words::{are_alike, undated, words_of};
use crate::config::PhraseKind;
use crate::history::Job;
use crate::prose::Phrases;
use crate::text::built_in;

/// Columns. What is longer would have to be cut off, and is left out.
pub const WIDTH: usize = 140;

/// `earlier` are the job's last few reports.
pub fn news(report: &str, earlier: &[&str], job: &Job, phrases: &Phrases) -> Option<String> {
    let lines = lines_of(report);
    let earlier_lines: Vec<ReportLine> = earlier.iter().flat_map(|report| lines_of(report)).collect();
    let content = after_the_titles(&lines, &earlier_lines, job, phrases);
    let usual: Vec<String> = earlier_lines.iter().map(|line| undated(&line.text)).collect();
    if content.iter().all(|line| usual.contains(&undated(&line.text))) {
        return None;
    }
    let whole = joined(content);
    let news =
        if whole.width() <= WIDTH { whole } else { summary(content).or_else(|| lead(content, &usual, phrases))? };
    // The same words with other figures are the job's routine. `diary_line` is for whoever wants to follow those.
    let is_as_before = usual.iter().any(|line| line.contains(&undated(&news)))
        || earlier.iter().any(|report| has_the_words_of(&news, report));
    if is_as_before || news.width() > WIDTH || !is_a_statement(&news) || phrases.holds(PhraseKind::Calm, &news) {
        return None;
    }
    Some(news)
}

/// Whether a text has hardly a word that an earlier report lacks.
fn has_the_words_of(text: &str, earlier: &str) -> bool {
    let words = words_of(&undated(text));
    5 * words.difference(&words_of(earlier)).count() <= words.len()
}

/// The sentence that the report itself labels as its summary.
fn summary(content: &[ReportLine]) -> Option<String> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) ^[^\p{L}0-9]*
                (?: summary | tl;?dr | bottom\x20line | conclusion | overall(?:\x20status)? | resumen | resumo | fazit
                  | 结论 | 总结 | 概览 | 一句话总结 ) \s* (?: [:：] \s* | $ )",
        )
    });
    let (place, label) = content.iter().enumerate().find_map(|(place, line)| Some((place, LABEL.find(&line.text)?)))?;
    let line = &content[place];
    if label.end() < line.text.len() {
        return Some(first_sentence(&line.text).to_owned());
    }
    let below = content.get(place + 1).filter(|below| below.place == LinePlace::Paragraph)?;
    whole_sentence(&below.text)
}

/// The sentence with which the content opens, if it is prose that the job has not written before.
fn lead(content: &[ReportLine], usual: &[String], phrases: &Phrases) -> Option<String> {
    let first = content.first()?;
    if first.place != LinePlace::Paragraph || is_chatter(first, phrases) {
        return None;
    }
    let sentence = whole_sentence(&first.text)?;
    if usual.iter().any(|line| are_alike(first_sentence(line), &sentence)) {
        return None;
    }
    Some(sentence)
}

fn whole_sentence(text: &str) -> Option<String> {
    let sentence = first_sentence(text);
    if !sentence.ends_with(['.', '。']) {
        return None;
    }
    Some(sentence.to_owned())
}

/// Whether a text tells a fact, as a greeting, a question or "The report was sent." does not. In real reports, a
/// short text with no figure in it is nearly always such a courtesy.
fn is_a_statement(text: &str) -> bool {
    if after_a_greeting(text).is_some()
        || text.contains(['?', '？'])
        || text.ends_with([':', '：', '…'])
        || text.ends_with("...")
    {
        return false;
    }
    // A receipt, or only the number of a list's first item.
    if text.starts_with('✅') || !text.contains(char::is_alphabetic) && text.ends_with('.') {
        return false;
    }
    !is_about_itself(text) && undated(text).contains(|c: char| c.is_ascii_digit())
}

/// Whether it tells of the run or of its message, and not of what the run found.
fn is_about_itself(text: &str) -> bool {
    static ABOUT_ITSELF: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?xi) (?-u:\b) (?: sent | delivered | posted | completed? | done | queued | started | ran | finished | successful(?:ly)?
                | backed\x20up | created | saved | uploaded | pushed | synced | produced | generated | skipp(?:ed|ing)
                | i | i'm | i've | i'll | my | you | your ) (?-u:\b)
              | succès | exécuté | effectué | terminé | éxito | sucesso | erfolgreich | 已备份 | 已同步 | 已发送 | 已推送 | 已生成 | 发送给 | 已保存 | 已更新 | 已完成 | 完毕 | 完成 | 成功 | 无需 | 提醒 | 我 | 你 | 抓到 | 拿到
              | 静默 | 空闲 | 跳过",
        )
    });
    ABOUT_ITSELF.is_match(text)
}
