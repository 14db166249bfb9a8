//! Which of our languages a home speaks.

use crate::audit::View;
use crate::history::Job;
use crate::say::Lang;
use crate::text::head;

/// How much of a job's latest answer is looked at.
const ANSWER_BYTES: usize = 600;

/// Chinese if most jobs are, and otherwise English.
pub fn of_the_home(view: &View) -> Lang {
    let jobs: Vec<&Job> = view.jobs.iter().map(|job| view.job(*job)).filter(|job| !job.is_our_own()).collect();
    let chinese = jobs.iter().filter(|job| speaks_chinese(job)).count();
    if 2 * chinese > jobs.len() { Lang::Zh } else { Lang::En }
}

fn speaks_chinese(job: &Job) -> bool {
    let answer = job.runs.iter().rev().filter(|run| run.silence.is_none()).find_map(|run| run.text());
    is_chinese(&[&job.name, &job.prompt, head(answer.unwrap_or_default(), ANSWER_BYTES)].join(" "))
}

/// Chinese prompts are full of English commands and paths, so a tenth of the letters is enough. Japanese has the same
/// characters, beside its kana.
fn is_chinese(text: &str) -> bool {
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    let han = text.chars().filter(|c| ('\u{4e00}'..='\u{9fff}').contains(c)).count();
    let kana = text.chars().filter(|c| ('\u{3040}'..='\u{30ff}').contains(c)).count();
    10 * han > letters && 10 * kana < han
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_is_told_from_english_and_japanese() {
        assert!(is_chinese("运行 python3 scripts/tides.py 并汇报结果"));
        assert!(!is_chinese("Report the tides at the harbour of 青岛 every morning"));
        assert!(!is_chinese("毎朝、潮位を報告してください"));
    }
}
