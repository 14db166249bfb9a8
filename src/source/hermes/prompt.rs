//! Reads the prompt that Hermes assembles: skills, a hint, quoted context, a script's result, the job's own text.

use super::records::PromptFacts;
use crate::source::reading::Reading;

const HINT: &str = "[IMPORTANT: You are running as a scheduled cron job.";
const MISSING_SKILLS: &str = "[IMPORTANT: The following skill(s) were listed for this job but could not be found";
const QUOTED: [&str; 2] = ["## Output from job '", "## Your previous run's output"];
const SCRIPT_ERROR: &str = "## Script Error\n";
const SCRIPT_OUTPUT: &str = "## Script Output\n";

pub fn facts(prompt: &str, place: i64, reading: Reading) -> PromptFacts {
    let missing_skills = prompt.trim_start().strip_prefix(MISSING_SKILLS).map(|notice| {
        let names = notice.split_once(": ").map_or(notice, |(_, names)| names);
        let names = names.split([']', '\n']).next().unwrap_or_default();
        reading.keep(names.split(". ").next().unwrap_or_default(), 200).into()
    });
    // Skill bodies come before the hint and can hold any heading.
    let hinted = find(prompt, HINT).and_then(|at| prompt.get(at..)?.split_once("]\n\n"));
    let mut body = hinted.map_or(prompt, |(_, body)| body).trim_start();
    if body.starts_with("[CURRENT RUN TIME") {
        body = body.split_once("]\n").map_or(body, |(_, rest)| rest).trim_start();
    }
    let quotes = QUOTED.iter().any(|heading| body.starts_with(heading));
    let script_error = if quotes { after_the_quotes(body) } else { body.strip_prefix(SCRIPT_ERROR) };
    let script_error =
        script_error.or_else(|| body.strip_prefix(SCRIPT_OUTPUT).filter(|block| opens_with_a_crash(block)));
    let fed = quotes || body.starts_with(SCRIPT_OUTPUT);
    let own =
        if fed || script_error.is_some() { body.rsplit_once("\n```\n").map_or(body, |(_, own)| own) } else { body };
    let own = find(own, "## Run Context").and_then(|at| own.get(..at)).unwrap_or(own);
    PromptFacts {
        script_error: script_error.map(|block| reading.keep_error(fenced(block)).into()),
        missing_skills,
        fed,
        digest: Some(crate::text::digest(own.trim().as_bytes())),
        place,
    }
}

/// The script exited 0, and the first thing that it printed is a traceback.
fn opens_with_a_crash(block: &str) -> bool {
    let opening = crate::text::head(block, 400);
    let fence = find(opening, "```\n").and_then(|at| opening.get(at..));
    fence.is_some_and(|fence| fence.starts_with("```\nTraceback (most recent call last):"))
}

/// A quoted document may hold a script error of its own; its response or its cut then follows.
fn after_the_quotes(body: &str) -> Option<&str> {
    let (_, block) = body.rsplit_once(&format!("```\n\n{SCRIPT_ERROR}"))?;
    let ends_of_quotes = ["\n## Response\n", "\n## Error\n", "[... output truncated ...]", "chars omitted ...]"];
    (!ends_of_quotes.iter().any(|end| block.contains(end))).then_some(block)
}

/// What stands in the first code fence, else everything.
pub fn fenced(text: &str) -> &str {
    let inside = text.split_once("```\n").map(|(_, inside)| inside);
    inside.map_or(text, |inside| inside.split_once("\n```").map_or(inside, |(inside, _)| inside))
}

/// Looks only where the needle's first character, a rare one, stands: setting up a searcher would cost more.
fn find(text: &str, needle: &str) -> Option<usize> {
    let (text, needle) = (text.as_bytes(), needle.as_bytes());
    memchr::memchr_iter(*needle.first()?, text).find(|at| text[*at..].starts_with(needle))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> PromptFacts {
        facts(&format!("A skill.\n\n## Script Error\nadvice\n\n{HINT} Be brief.]\n\n{body}"), 1, Reading::for_tests())
    }

    #[test]
    fn a_quoted_script_error_is_not_this_runs() {
        let failed = "## Script Error\nIt failed.\n\n```\nexit 3\n```\n\n";
        assert_eq!(read(&format!("{failed}Sum up.")).script_error.as_deref(), Some("exit 3"));
        let quoted = format!("## Output from job 'a'\n```\n## Prompt\n\n```\n\n{failed}\n## Response\nNo.\n```\n\n");
        assert_eq!(read(&format!("{quoted}Sum up.")).script_error, None);
        assert_eq!(read(&format!("{quoted}{failed}Sum up.")).script_error.as_deref(), Some("exit 3"));
    }

    #[test]
    fn the_digest_follows_the_jobs_own_text() {
        let with_data = |data: &str, own: &str| read(&format!("## Script Output\n```\n{data}\n```\n\n{own}")).digest;
        assert_eq!(with_data("1", "Sum up."), with_data("2", "Sum up."));
        assert_eq!(with_data("1", "Sum up."), read("Sum up.").digest);
        assert_ne!(with_data("1", "Sum up."), with_data("1", "List them."));
    }
}
