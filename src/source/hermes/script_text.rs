//! The one thing that is taken from a job's script: whether it sends its own messages.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::source::files;

const BYTES_SEARCHED: usize = 64 * 1024;

/// `scripts` is the profile's folder of them. Nothing outside it is opened, and none of the text is kept.
pub fn sends_by_itself(script: &str, scripts: &Path) -> bool {
    let name = script.rsplit_once("/scripts/").map_or(script, |(_, name)| name);
    let Ok(folder) = scripts.canonicalize() else { return false };
    let Ok(path) = folder.join(name).canonicalize() else { return false };
    path.starts_with(folder) && files::start(&path, BYTES_SEARCHED).is_ok_and(|text| holds_a_send(&text))
}

fn holds_a_send(text: &[u8]) -> bool {
    static SEND: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r#"(?mx)^[^\#\n]*(?: /send(?:Message|Photo|Document)\b | hermes["',\x20]+send\b | /api/webhooks/
              | hooks\.slack\.com | chat\.postMessage | /bot/v2/hook | /im/v1/messages | /robot/send | /webhook/send
              | ntfy\.sh | api\.pushover\.net | smtplib\.SMTP | \bsendmail\b )"#,
        )
    });
    SEND.is_match(&String::from_utf8_lossy(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_send_is_a_call_and_no_comment() {
        assert!(holds_a_send(b"set -e\ncurl -s \"$API/sendMessage\" -d text=\"$1\""));
        assert!(holds_a_send(b"run(['hermes', 'send', '--to', 'slack', text])"));
        assert!(!holds_a_send(b"# Hermes does the sendmail part.\ncurl -s https://api.telegram.org/bot$T/getMe"));
    }
}
