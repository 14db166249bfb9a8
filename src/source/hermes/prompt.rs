//! Reads the prompt that Hermes assembles.
//!
//! Its parts, in order: skills, a hint, the run time, the notepad, quoted outputs, a script's result, the job's own
//! text, and the context of this run.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::markers;
use crate::source::reading::Reading;
use crate::source::transcript::PromptFacts;

/// Up to 0.11, Hermes's own notices open with the second.
const NOTICE_OPENINGS: [&str; 2] = ["[IMPORTANT: ", "[SYSTEM: "];
const HINT: &str = "You are running as a scheduled cron job.";
const MISSING_SKILLS: &str = "The following skill(s) were listed for this job but could not be found";
const NOTEPAD: &str = "## Job notepad";
const QUOTED: [&str; 2] = ["## Output from job '", "## Your previous run's output"];
const ENDS_OF_QUOTES: [&str; 4] =
    ["\n## Response\n", "\n## Error\n", "[... output truncated ...]", "chars omitted ...]"];
const SCRIPT_ERROR: &str = "## Script Error\n";
const SCRIPT_OUTPUT: &str = "## Script Output\n";
const RUN_CONTEXT: &str = "## Run Context";
const MONITOR_DATA: [&str; 2] = ["## MONITOR CHANGE DETECTED", "## Monitor Baseline"];

/// What a prompt tells, and the job's own text in it.
pub fn read<'a>(prompt: &'a str, place: i64, reading: Reading) -> (PromptFacts, &'a str) {
    let (hint, body) = split_at_the_hint(prompt);
    let body = after_the_notepad(after_the_run_time(body));
    let quotes = QUOTED.iter().any(|heading| body.starts_with(heading));
    let (body, context) = split_off_the_context(body, quotes);
    let script_error = if quotes { after_the_quotes(body) } else { body.strip_prefix(SCRIPT_ERROR) };
    let script_error =
        script_error.or_else(|| body.strip_prefix(SCRIPT_OUTPUT).filter(|block| opens_with_a_crash(block)));
    let has_data = quotes || body.starts_with(SCRIPT_OUTPUT);
    let last_block = (has_data || script_error.is_some()).then(|| body.rsplit_once("\n```\n")).flatten();
    let own = last_block.map_or(body, |(_, own)| own).trim();
    let facts = PromptFacts {
        script_error: script_error.map(|block| reading.keep_error(fenced(block)).into()),
        missing_skills: missing_skills(prompt).map(|names| reading.keep(names, 200).into()),
        fed: has_data || MONITOR_DATA.iter().any(|heading| context.contains(heading)),
        offers_failure: hint.contains(markers::FAILURE),
        digest: Some(crate::text::digest(own.as_bytes())),
        place,
    };
    (facts, own)
}

/// What follows the opening words of a notice, if the text starts with that notice.
fn notice<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    NOTICE_OPENINGS.iter().find_map(|opening| text.strip_prefix(opening)?.strip_prefix(words))
}

fn missing_skills(prompt: &str) -> Option<&str> {
    let notice = notice(prompt.trim_start(), MISSING_SKILLS)?;
    let names = notice.split_once(": ").map_or(notice, |(_, names)| names);
    names.split([']', '\n']).next()?.split(". ").next()
}

/// The hint and what follows it. Skill bodies come before it, and can hold any heading.
fn split_at_the_hint(prompt: &str) -> (&str, &str) {
    let mut brackets = memchr::memchr_iter(b'[', prompt.as_bytes());
    let hinted = brackets.find_map(|at| notice(prompt.get(at..)?, HINT));
    let (hint, body) = hinted.and_then(|hinted| hinted.split_once("]\n\n")).unwrap_or(("", prompt));
    (hint, body.trim_start())
}

fn after_the_run_time(body: &str) -> &str {
    let stamped = body.strip_prefix("[CURRENT RUN TIME").and_then(|rest| rest.split_once("]\n"));
    stamped.map_or(body, |(_, rest)| rest.trim_start())
}

/// The notepad has no fence, and a note is free text. It ends at the next block, else with its last `- key:` line.
fn after_the_notepad(body: &str) -> &str {
    if !body.starts_with(NOTEPAD) {
        return body;
    }
    let paragraphs = || body.match_indices("\n\n").filter_map(|(at, _)| body.get(at + 2..));
    let block = paragraphs().take_while(|rest| !rest.starts_with(RUN_CONTEXT)).find(|rest| opens_a_block(rest));
    let holds_a_note = |rest: &&str| {
        let paragraph = rest.split("\n\n").next().unwrap_or_default();
        // A line that is no note goes on with the note above it only if another note follows at once.
        let mut lines = paragraph.lines().take_while(|line| !line.ends_with([':', '：']) || is_a_note(line));
        lines.any(is_a_note)
    };
    let after_the_notes = || paragraphs().skip_while(|rest| !rest.starts_with("- ")).find(|rest| !holds_a_note(rest));
    block.or_else(after_the_notes).unwrap_or_default().trim_start()
}

fn is_a_note(line: &str) -> bool {
    line.strip_prefix("- ").and_then(|note| note.split_once(':')).is_some_and(|(key, _)| !key.contains(' '))
}

/// One of Hermes's headings, with a fence under its line of introduction.
fn opens_a_block(text: &str) -> bool {
    [SCRIPT_ERROR, SCRIPT_OUTPUT].iter().chain(&QUOTED).any(|heading| text.starts_with(heading))
        && text.lines().take(5).any(|line| line == "```")
}

/// A quoted document may have a context of its own; its response or its cut then follows.
fn split_off_the_context(body: &str, quotes: bool) -> (&str, &str) {
    static CONTEXT: LazyLock<Finder> = LazyLock::new(|| Finder::new(RUN_CONTEXT));
    let ends = ENDS_OF_QUOTES.iter().filter(|_| quotes).filter_map(|end| body.rfind(end));
    let from = ends.max().unwrap_or(0);
    let context = body.get(from..).and_then(|rest| CONTEXT.find(rest.as_bytes()));
    context.and_then(|at| body.split_at_checked(from + at)).unwrap_or((body, ""))
}

/// The script exited 0, and the first thing that it printed is a traceback.
fn opens_with_a_crash(block: &str) -> bool {
    let opening = crate::text::head(block, 400);
    let fence = opening.find("```\n").and_then(|at| opening.get(at..));
    fence.is_some_and(|fence| fence.starts_with("```\nTraceback (most recent call last):"))
}

/// A quoted document may hold a script error of its own; its response or its cut then follows.
fn after_the_quotes(body: &str) -> Option<&str> {
    let (_, block) = body.rsplit_once(&format!("```\n\n{SCRIPT_ERROR}"))?;
    (!ENDS_OF_QUOTES.iter().any(|end| block.contains(end))).then_some(block)
}

/// What stands in the first code fence, else everything.
pub fn fenced(text: &str) -> &str {
    let inside = text.split_once("```\n").map(|(_, inside)| inside);
    inside.map_or(text, |inside| inside.split_once("\n```").map_or(inside, |(inside, _)| inside))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> PromptFacts {
        let prompt = format!("A skill.\n\n## Script Error\nadvice\n\n[IMPORTANT: {HINT} Be brief.]\n\n{body}");
        super::read(&prompt, 1, Reading::for_tests()).0
    }

    const FAILED: &str = "## Script Error\nIt failed.\n\n```\nexit 3\n```\n\n";

    fn notepad(notes: &str) -> String {
        format!("[CURRENT RUN TIME: Monday]\n\n{NOTEPAD} (persistent across runs)\nYours to keep.\n\n{notes}\n\n")
    }

    #[test]
    fn older_notices_are_read_alike() {
        let prompt = format!("[SYSTEM: {MISSING_SKILLS}: tides. Say so.]\n\nUse: [SYSTEM: {HINT}]\n\n{FAILED}Sum up.");
        let (facts, own) = super::read(&prompt, 1, Reading::for_tests());
        assert_eq!((facts.script_error.as_deref(), facts.missing_skills.as_deref()), (Some("exit 3"), Some("tides")));
        assert_eq!(own, "Sum up.");
    }

    #[test]
    fn notes_hide_no_block_and_are_no_instructions() {
        for notes in [
            "- pier: 7",
            "- 码头: 北\n- seen: a\nb",
            "- log: calm\n\nthen rough\n- pier: 7",
            "- log: ## Script Error\nx",
        ] {
            let notepad = notepad(notes);
            assert_eq!(read(&format!("{notepad}{FAILED}Sum up.")).script_error.as_deref(), Some("exit 3"), "{notes}");
            for own in ["Sum up.", "Do this:\n- first: look\n\nThen tell."] {
                let facts = read(&format!("{notepad}{own}"));
                assert_eq!((facts.digest, facts.script_error), (read(own).digest, None), "{notes}");
            }
        }
    }

    #[test]
    fn a_monitors_change_is_data_and_a_persons_remark_is_not() {
        let changed = read("Sum up.\n\n## Run Context\n## MONITOR CHANGE DETECTED\n\n```\n4.2\n```\n");
        assert_eq!((changed.fed, changed.digest), (true, read("Sum up.").digest));
        assert!(!read("Sum up.\n\n## Run Context\nOnly the north pier.").fed);
    }

    #[test]
    fn a_quoted_script_error_is_not_this_runs() {
        assert_eq!(read(&format!("{FAILED}Sum up.")).script_error.as_deref(), Some("exit 3"));
        let quoted = format!("## Output from job 'a'\n```\n## Prompt\n\n```\n\n{FAILED}\n## Response\nNo.\n```\n\n");
        assert_eq!(read(&format!("{quoted}Sum up.")).script_error, None);
        assert_eq!(read(&format!("{quoted}{FAILED}Sum up.")).script_error.as_deref(), Some("exit 3"));
    }

    #[test]
    fn the_digest_follows_the_jobs_own_text() {
        let with_data = |data: &str, own: &str| read(&format!("## Script Output\n```\n{data}\n```\n\n{own}")).digest;
        assert_eq!(with_data("1", "Sum up."), with_data("2", "Sum up."));
        assert_eq!(with_data("1", "Sum up."), read("Sum up.").digest);
        assert_ne!(with_data("1", "Sum up."), with_data("1", "List them."));
    }
}
