//! Masks keys, tokens and passwords.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "[redacted]";

/// Each alternative has one group: the secret. What stands around it stays.
const SHAPES: &str = r#"(?x)
      (-----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----(?s:.*?)(?:-----END[A-Z\x20]*PRIVATE\x20KEY-----|\z))
    | (?-u:\b)( (?:sk|pk|rk)[-_][A-Za-z0-9_-]{16,}
              | (?:gh[pousr]|github_pat|hf|npm|gsk|r8|ntn|shpat|whsec)_[A-Za-z0-9_]{16,}
              | (?:glpat|xox[a-z]|xapp|xai|pypi|tvly|pplx|nvapi|fc)-[A-Za-z0-9_-]{16,}
              | (?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}
              | (?:AIza|ya29\.|SG\.)[A-Za-z0-9_.-]{20,}
              | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{8,} )
    | [0-9]{8}:(AA[A-Za-z0-9_-]{30,})
    | ://[^/:@\x20\n]*:([^/@\x20\n]+)@
    | (?:hooks\.slack\.com/services|/api/webhooks|/bot/v2/hook)/([A-Za-z0-9/_-]{16,})
    | (?i-u:bearer|authorization["']?\x20*[:=]\x20*["']?(?:basic|token|bot))\x20+([A-Za-z0-9._~+/=-]{8,})
    | (?:\x20-u|--user)\x20+["']?[A-Za-z0-9._@-]+:([^\x20\n"']+)
    | --(?:password|token|api-key|secret)\x20+["']?([^\x20\n"'-][^\x20\n"']{3,})
    | [?&](?i-u:key|sig|sign|signature|auth)=([A-Za-z0-9%._~+/=-]{12,})
    | (?:(?i-u:password|passwd|passphrase|_pwd|_pass)|密码|口令)(?:\\?["'])?\x20*[:=：]\x20*(?:\\?["'])?([!\x23-%(-+\--:<-\[\]-~]{4,})
    | (?:(?i-u:token|secret|api[-_\x20]?key|(?:access|private|secret|app)[-_]?key|credential|cookie)|_KEY|密钥|令牌)
      (?:\\?["'])?\x20*[:=：]\x20*(?:\\?["'])?([A-Za-z0-9._~+/=-]{8,})
"#;

pub fn masked(text: &str) -> Cow<'_, str> {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| super::built_in(SHAPES));
    if !SECRET.is_match(text) {
        return Cow::Borrowed(text);
    }
    SECRET.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        match found.iter().skip(1).flatten().find(|secret| !is_a_word(secret.as_str(), whole.as_str())) {
            Some(secret) => {
                let before = text.get(whole.start()..secret.start()).unwrap_or_default();
                format!("{before}{MASK}{}", text.get(secret.end()..whole.end()).unwrap_or_default())
            }
            None => whole.as_str().to_owned(),
        }
    })
}

/// `token: unavailable` is prose, and `"password": null` is no secret.
fn is_a_word(value: &str, context: &str) -> bool {
    const STATES: [&str; 12] = [
        "null",
        "none",
        "true",
        "false",
        "expired",
        "invalid",
        "missing",
        "required",
        "incorrect",
        "unavailable",
        "rejected",
        MASK,
    ];
    let value = value.trim_end_matches(['.', '}', ')']);
    let after_bearer = context.starts_with(['b', 'B']) && value.bytes().all(|byte| byte.is_ascii_lowercase());
    after_bearer || STATES.iter().any(|state| state.eq_ignore_ascii_case(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_secrets_and_keeps_their_surroundings() {
        let key = "a1B2c3D4".repeat(5);
        for (text, safe) in [
            (format!("key sk-{key} refused"), "key [redacted] refused"),
            (format!("Authorization: Bearer {key}"), "Authorization: Bearer [redacted]"),
            (format!("/bot123456789:AA{key}/send"), "/bot123456789:[redacted]/send"),
            (format!(r#"{{"api_key": "{key}", "n": 1}}"#), r#"{"api_key": "[redacted]", "n": 1}"#),
            (format!("GET /v1?city=x&key={key}&n=1"), "GET /v1?city=x&key=[redacted]&n=1"),
            ("postgres://app:hunter2@db/x".into(), "postgres://app:[redacted]@db/x"),
            ("DB_PASSWORD=p@ss!word ./run".into(), "DB_PASSWORD=[redacted] ./run"),
            ("curl -u app:hunter2 host".into(), "curl -u app:[redacted] host"),
            ("密码：abc12345，请保存".into(), "密码：[redacted]，请保存"),
        ] {
            assert_eq!(masked(&text), safe);
            assert_eq!(masked(safe), safe, "masking twice changes nothing");
        }
    }

    #[test]
    fn leaves_prose_alone() {
        for text in [
            "The token has expired; tokens: 123456789",
            "Bearer authentication failed, token: unavailable",
            "task-scheduler-configuration at http://host:8080/a@b",
            r#"{"password": null}"#,
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
