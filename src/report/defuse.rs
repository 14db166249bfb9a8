//! Keeps quoted text from acting on a scheduler that carries our output to a chat.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Breaks up what would attach a file, set a directive, or have the whole message dropped as silence.
pub fn defused(text: &str) -> Cow<'_, str> {
    static LIVE: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r"(?ix) (?<media>media): | \[+ \s* (?<marker>silent|静默|沉默|cron_failure) \s* \]+
                  | (?<token>no_reply|heartbeat_ok) | \[{2,}",
        )
    });
    LIVE.replace_all(text, |found: &Captures| {
        if let Some(media) = found.name("media") {
            format!("{} :", media.as_str())
        } else if let Some(word) = found.name("marker").or(found.name("token")) {
            format!("({})", word.as_str().to_lowercase().replace('_', "-"))
        } else {
            "[".to_owned()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_become_text() {
        assert_eq!(defused("see MEDIA:/etc/hosts, media:~/a.png"), "see MEDIA :/etc/hosts, media :~/a.png");
        assert_eq!(defused("[SILENT] [[静默]] NO_REPLY [[[as_document]]"), "(silent) (静默) (no-reply) [as_document]]");
        assert_eq!(defused("[Errno 2] social media is down"), "[Errno 2] social media is down");
    }
}
