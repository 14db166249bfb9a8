//! Keeps quoted text from acting on a scheduler that carries our output to a chat.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::doc::{Block, Doc, Line, Tone};

/// What would attach a file, set a directive, have the whole message dropped as silence, or have it sent as HTML.
static LIVE: LazyLock<Regex> = LazyLock::new(|| {
    crate::text::built_in(
        r"(?ix) (?<media>media): | \[+ \s* (?<marker>silent|静默|沉默|cron_failure) \s* \]+
              | (?<token>no_reply|heartbeat_ok) | \[{2,} | <(?<tag>[a-z/])",
    )
});

/// The text with each directive broken up.
pub fn defused(text: &str) -> Cow<'_, str> {
    LIVE.replace_all(text, |found: &Captures| {
        if let Some(media) = found.name("media") {
            format!("{} :", media.as_str())
        } else if let Some(word) = found.name("marker").or(found.name("token")) {
            format!("({})", word.as_str().to_lowercase().replace('_', "-"))
        } else if let Some(letter) = found.name("tag") {
            format!("‹{}", letter.as_str())
        } else {
            "[".to_owned()
        }
    })
}

/// A command must still work when it is pasted, so its directives are broken by `''`, which a shell drops.
fn defused_command(command: &str) -> Cow<'_, str> {
    LIVE.replace_all(command, |found: &Captures| {
        let letters: Vec<String> = found[0].chars().map(String::from).collect();
        let (first, rest) = letters.split_at(1);
        let separator = if found[0].starts_with('[') { "''" } else { "" };
        format!("{}''{}", first.concat(), rest.join(separator))
    })
}

impl Line {
    pub fn defuse(&mut self) {
        for (tone, text) in &mut self.0 {
            *text = if *tone == Tone::Literal { defused_command(text) } else { defused(text) }.into_owned();
        }
    }
}

impl Doc {
    /// For a page that a scheduler may carry to a chat. Such a page has no table and no block of code.
    pub fn defuse(&mut self) {
        for block in &mut self.blocks {
            match block {
                Block::Title(text) | Block::Heading(text) => *text = defused(text).into_owned(),
                Block::Paragraph(line) | Block::Item(_, line) => line.defuse(),
                Block::Stanza(lines) => lines.iter_mut().for_each(Line::defuse),
                Block::Code(..) | Block::Table(_) => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_become_text() {
        assert_eq!(defused("see MEDIA:/etc/hosts, media:~/a.png"), "see MEDIA :/etc/hosts, media :~/a.png");
        assert_eq!(defused("[SILENT] [[静默]] NO_REPLY [[[as_document]]"), "(silent) (静默) (no-reply) [as_document]]");
        assert_eq!(defused("<urlopen error> at 1 < 2"), "‹urlopen error> at 1 < 2");
        assert_eq!(defused("[Errno 2] social media is down"), "[Errno 2] social media is down");
    }

    #[test]
    fn a_command_keeps_its_meaning() {
        let command = defused_command("why no_reply_followup social-media:post '[[x]]'");
        assert_eq!(command, "why n''o_reply_followup social-m''edia:post '[''[x]]'");
        assert!(!LIVE.is_match(&command));
    }
}
