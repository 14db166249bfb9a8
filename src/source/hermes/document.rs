//! Parses an output file. Its prompt can quote any heading, and even whole earlier documents.

use std::borrow::Cow;

use super::prompt;
use super::records::{Document, DocumentEnding};
use crate::say::Words;
use crate::source::reading::Reading;
use crate::source::transcript::PromptFacts;

/// What introduces the cause of a refusal.
const REASONS: [&str; 2] = ["**Scanner result:**", "**Reason:**"];

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    /// A note that Hermes leaves on removing a job that left no output.
    NotARun,
    Malformed(Words),
}

/// The job's instructions are kept only on request, as every document repeats them.
pub fn parse(text: &str, with_instructions: bool, reading: Reading) -> Result<Document, Unreadable> {
    let text: Cow<str> = if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() };
    let mut document = Document {
        job_name: None,
        schedule: None,
        is_script: false,
        framed: false,
        prompt: PromptFacts::default(),
        instructions: None,
        ending: DocumentEnding::NoOutput,
        text: Default::default(),
        unmasked: None,
        line: 1,
    };
    if text.trim().is_empty() {
        return Ok(document);
    }
    if text.starts_with("# Cron job removed before firing") {
        let name = text.lines().find_map(|line| line.strip_prefix("- name: "));
        let (job_name, text) =
            (name.map(|name| reading.keep_error(name)), reading.keep_error(text.trim_start_matches('#')).into());
        return Ok(Document { job_name, ending: DocumentEnding::NeverFired, text, ..document });
    } else if text.starts_with("# Cron job removed") {
        return Err(Unreadable::NotARun);
    }
    let titled = text
        .strip_prefix("# Cron Job: ")
        .ok_or(Unreadable::Malformed(Words {
            en: "it has no `# Cron Job:` title", zh: "没有 `# Cron Job:` 标题"
        }))?;
    // A default name is the start of the prompt, and can span lines.
    let header_at = crate::text::head(titled, 1_000).find("\n**Job ID:**").or_else(|| titled.find('\n'));
    let (title, rest) = titled.split_at(header_at.unwrap_or(titled.len()));
    let failed = title.trim_end().strip_suffix(" (FAILED)");
    document.job_name = Some(reading.keep_error(failed.unwrap_or(title).lines().next().unwrap_or_default()));
    let (header, body) = DocumentHeader::read(rest);
    document.schedule = header.schedule.map(|schedule| reading.keep_error(schedule).into());
    document.is_script = header.mode.is_some_and(|mode| mode.starts_with("no_agent"));
    let status = header.status.unwrap_or_default();
    let line_of = |part: &str| {
        let before = crate::text::head(&text, (part.as_ptr() as usize).saturating_sub(text.as_ptr() as usize));
        memchr::memchr_iter(b'\n', before.as_bytes()).count() as u64 + 1
    };
    let (ending, part) = if let Some(sections) = body.strip_prefix("## Prompt\n") {
        let frame = header.prompt_characters.and_then(|count| count.parse().ok());
        document.framed = frame.is_some();
        let (prompt, ending, part) = split_sections(sections, frame, failed.is_some())?;
        let own;
        (document.prompt, own) = prompt::read(prompt, line_of(prompt) as i64, reading);
        document.instructions = with_instructions.then(|| reading.keep_prompt(own));
        (ending, part)
    } else if status.starts_with("silent (empty") {
        (DocumentEnding::NoOutput, "")
    } else if status.starts_with("silent")
        || status.starts_with("no_change")
        || body.starts_with("Script gate returned")
    {
        (DocumentEnding::Gate, "")
    } else if failed.is_some()
        || status.contains("failed")
        || status.to_lowercase().starts_with("blocked")
        || body.starts_with("Error")
    {
        let reason = REASONS.iter().find_map(|label| body.split_once(label));
        (DocumentEnding::Failed, reason.map_or(body, |(_, reason)| reason))
    } else if let Some(output) = body.strip_prefix("---") {
        (DocumentEnding::Answered, output)
    } else {
        return Err(Unreadable::Malformed(Words {
            en: "it has neither a response nor a status that we know",
            zh: "既没有回答，也没有可识别的状态",
        }));
    };
    let part = part.trim();
    document.ending = ending;
    document.line = if part.is_empty() { 1 } else { line_of(part) };
    (document.text, document.unmasked) = match ending {
        DocumentEnding::Failed => (reading.keep_error(if part.is_empty() { status } else { part }).into(), None),
        _ => reading.keep_response(part),
    };
    Ok(document)
}

/// Of the `**Name:** value` lines at the top, whose names are an open set, those that we use.
#[derive(Default)]
struct DocumentHeader<'a> {
    schedule: Option<&'a str>,
    mode: Option<&'a str>,
    status: Option<&'a str>,
    prompt_characters: Option<&'a str>,
}

impl<'a> DocumentHeader<'a> {
    /// With what follows it.
    fn read(text: &'a str) -> (DocumentHeader<'a>, &'a str) {
        let (mut header, mut length) = (DocumentHeader::default(), 0);
        for line in text.split_inclusive('\n') {
            let is_field = line.starts_with("**") && line.contains(":**");
            let is_reason = REASONS.iter().any(|label| line.starts_with(label));
            if is_reason || !(is_field || line.trim().is_empty()) {
                break;
            }
            length += line.len();
            let value = |label: &str| line.strip_prefix(label).map(str::trim);
            header = DocumentHeader {
                schedule: header.schedule.or(value("**Schedule:**")),
                mode: header.mode.or(value("**Mode:**")),
                status: header.status.or(value("**Status:**")),
                prompt_characters: header.prompt_characters.or(value("**Prompt Characters:**")),
            };
        }
        (header, text.get(length..).unwrap_or_default())
    }
}

/// The prompt, and the response or the error after it.
fn split_sections(
    sections: &str,
    frame: Option<usize>,
    failed: bool,
) -> Result<(&str, DocumentEnding, &str), Unreadable> {
    const RESPONSE: &str = "\n## Response\n";
    let sections = sections.strip_prefix('\n').unwrap_or(sections);
    if failed {
        let (prompt, error) = sections.rsplit_once("\n## Error\n").unwrap_or((sections, ""));
        return Ok((prompt, DocumentEnding::Failed, prompt::fenced(error)));
    }
    let by_frame = frame.and_then(|chars| {
        let (prompt, rest) = sections.split_at_checked(sections.char_indices().nth(chars)?.0)?;
        let (between, response) = rest.split_once(RESPONSE)?;
        between.trim().starts_with("**Response Characters:**").then_some((prompt, response))
    });
    let by_heading = || {
        let mut line_ends = memchr::memrchr_iter(b'\n', sections.as_bytes());
        let last = line_ends.find_map(|at| sections.get(..at).zip(sections.get(at..)?.strip_prefix(RESPONSE)));
        last.or_else(|| Some((sections.strip_suffix(RESPONSE.trim_end())?, "")))
    };
    let (prompt, response) = by_frame
        .or_else(by_heading)
        .ok_or(Unreadable::Malformed(Words { en: "it ends before its response", zh: "在回答之前就结束了" }))?;
    Ok((prompt, DocumentEnding::Answered, response))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TOP: &str = "# Cron Job: Tides\n\n**Job ID:** ab\n**Run Time:** 2026-03-01 08:00:00\n";

    fn read(body: &str) -> Result<(DocumentEnding, String, u64), Unreadable> {
        parse(&format!("{TOP}{body}"), true, Reading::for_tests())
            .map(|found| (found.ending, found.text.to_string(), found.line))
    }

    #[test]
    fn reads_each_kind_of_document() {
        let script = "**Mode:** no_agent (script)\n";
        assert_eq!(
            read(&format!("{script}\n---\n\n**Status:** failed\n")),
            Ok((DocumentEnding::Answered, "**Status:** failed".into(), 9))
        );
        assert_eq!(
            read(&format!("{script}**Status:** script failed\n\nexit 2")),
            Ok((DocumentEnding::Failed, "exit 2".into(), 8))
        );
        assert_eq!(read(&format!("{script}**Status:** silent (wakeAgent=false)\n")).unwrap().0, DocumentEnding::Gate);
        assert_eq!(read("**Status:** BLOCKED\n\nNo.\n\n**Scanner result:** odd\n").unwrap().1, "odd");
        assert_eq!(read("**Status:** blocked (unrunnable job)\n\nNo prompt.").unwrap().0, DocumentEnding::Failed);
        assert_eq!(read("**Trigger:** manual\n\n## Prompt\n\nSum.\n\n## Response\n\n4").unwrap().1, "4");
        assert_eq!(read("**Mode:** monitor\n**Status:** monitor source failed\n").unwrap().0, DocumentEnding::Failed);
        assert!(matches!(read("\n## Prompt\n\nCut he"), Err(Unreadable::Malformed(_))));
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn frames_find_the_response_among_any_headings(
            prompt in "([a-z潮 ]{1,9}|\n|\n## Response\n|\n## Error\n){1,8}",
            response in "([a-z潮]{1,9}|\n\n|\n## Response\n){0,6}[a-z]",
        ) {
            let (asked, said) = (prompt.chars().count(), response.chars().count());
            let body = format!(
                "**Prompt Characters:** {asked}\n## Prompt\n\n{prompt}\n\n**Response Characters:** {said}\n## Response\n\n{response}\n"
            );
            prop_assert_eq!(read(&body).unwrap().1, response.trim());
        }

        #[test]
        fn any_document_is_read_or_refused(
            body in "(\\PC{0,12}|\r?\n|## Prompt\n|\n## Response\n|---|```\n|\\*\\*(Status|Mode|Prompt Characters):\\*\\* [0-9a-z]{0,3}\n){0,12}"
        ) {
            if let Ok((_, _, line)) = read(&body) {
                prop_assert!(line as usize <= TOP.lines().count() + body.lines().count() + 1);
            }
        }
    }
}
