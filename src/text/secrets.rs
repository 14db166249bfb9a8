//! Masks keys, tokens and passwords.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "[redacted]";

/// Each alternative has one group: the secret. What stands around it stays. `<NAME>` stands for one of `PARTS`.
const SHAPES: &str = r#"(?x)
    (-----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----(?s:.*?)(?:-----END[A-Z\x20]*PRIVATE\x20KEY-----|\z))
    # A word also starts after an escaped line end or a colour code.
  | (?: (?-u:\b) | \\[nrt] | \[[0-9;]*m )(
        (?:sk|pk|rk)[-_][A-Za-z0-9_-]{16,}
      | (?:gh[pousr]|github_pat|hf|npm|gsk|r8|ntn|shpat|whsec)_[A-Za-z0-9_]{16,}
      | (?:glpat|xox[a-z]|xapp|xai|pypi|tvly|pplx|nvapi|fc)-[A-Za-z0-9_-]{16,}
      | (?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}
      | (?:AIza|ya29\.|SG\.)[A-Za-z0-9_.-]{20,}
      | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{8,}
    )
  | [0-9]{8}:(AA[A-Za-z0-9_-]{30,})
  | ://[^/:@\x20\n]*:([^/\x20\n"]+)@
  | ://([A-Za-z0-9_-]{20,})@
  | (?:hooks\.slack\.com/services|/api/webhooks|/bot/v2/hook)/([A-Za-z0-9/_-]{16,})
  | (?i-u:bearer | authorization <IS> <QUOTE>? (?:basic|token|bot|api-?key))\x20+(<TOKEN>{8,})
  | (?i-u:authorization) <IS> <QUOTE>? (<TOKEN>{20,})
  | (?i-u:cookie): \x20* (<TOKEN>+=<TOKEN>+ (?:;\x20?<TOKEN>+)+)
  | (?:\x20-u\x20*|--user[\x20=]+)["']?[A-Za-z0-9._@-]+:([^\x20\n"']+)
  | --(?:password|token|api-key|secret)\x20+["']?([^\x20\n"'-][^\x20\n"']{3,})
  | [?&](?i-u:key|sig|sign|signature|auth)=([A-Za-z0-9%._~+/=-]{12,})
  | <PASSWORD> <IS> (?: "([^"\n\\]{4,64})" | '([^'\n\\]{4,64})' )
  | <PASSWORD> <IS> <QUOTE>? ([!\x23-%(-+\--:<-\[\]-_a-~]{4,})
  | <KEY> <IS> <QUOTE>? (<TOKEN>[A-Za-z0-9._~+/=!@\x23%^-]{7,})
    # A cell of a table, beside its name.
  | (?:<PASSWORD>|<KEY>) [*`]{0,2} \x20*\|\x20* `?(<TOKEN>{8,})
"#;

const PARTS: [(&str, &str); 5] = [
    ("<PASSWORD>", "(?:(?i-u:password|passwd|passphrase|_pwd|_pass)|密码|口令)"),
    (
        "<KEY>",
        r"(?:(?i-u:token|secret|api[-_\x20]?key|(?:access|private|secret|app)[-_]?key|credential|cookie)|_KEY|密钥|令牌)",
    ),
    // From a name to its value, in prose, JSON, Markdown or a shell.
    ("<IS>", r"(?u:(?:<QUOTE>|\*\*)?[\x20\t]*[:=：](?:\*\*)?[\x20\t]*)"),
    ("<QUOTE>", r#"(?:\\?["'`])"#),
    ("<TOKEN>", "[A-Za-z0-9._~+/=-]"),
];

pub fn masked(text: &str) -> Cow<'_, str> {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        super::built_in(&PARTS.iter().fold(SHAPES.to_owned(), |shapes, (name, part)| shapes.replace(name, part)))
    });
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
    // People choose passwords, but no service issues a token that reads like a word.
    let name = super::head(context, 10).to_lowercase();
    let is_issued = ["bearer", "token", "api", "credential"].iter().any(|issued| name.starts_with(issued));
    let reads_like_a_word = value.len() <= 16
        && value.starts_with(|c: char| c.is_ascii_alphabetic())
        && value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    // The next cell is more often a heading or a count.
    let is_in_a_table = context.strip_suffix(value).is_some_and(|before| before.contains('|'));
    let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
    (is_issued && reads_like_a_word)
        || (is_in_a_table && !is_mixed)
        || STATES.iter().any(|state| state.eq_ignore_ascii_case(value))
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
            ("**Password:** hunter2".into(), "**Password:** [redacted]"),
            (format!("**API key**: `{key}`"), "**API key**: `[redacted]`"),
            (format!("| token | {key} |"), "| token | [redacted] |"),
            (format!("\u{1b}[31msk-{key}"), "\u{1b}[31m[redacted]"),
            (format!(r"line\nsk-{key}"), r"line\n[redacted]"),
            (format!("Authorization: {key}"), "Authorization: [redacted]"),
            (format!("Authorization: ApiKey {key}"), "Authorization: ApiKey [redacted]"),
            (format!("Cookie: a=1; session={key}"), "Cookie: [redacted]"),
            (format!("client_secret=ab!{key}"), "client_secret=[redacted]"),
            (format!("https://{key}@example.com/x"), "https://[redacted]@example.com/x"),
            ("postgres://app:p@ss@db/x".into(), "postgres://app:[redacted]@db/x"),
            ("password:\thunter2".into(), "password:\t[redacted]"),
            (r#"password="correct horse" n=1"#.into(), r#"password="[redacted]" n=1"#),
            ("curl -uapp:hunter2 host".into(), "curl -uapp:[redacted] host"),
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
            "| password | username |\n| token | 123456789 |",
            "**Token:** unavailable. Authorization: required",
            "API key: exhausted. Token: Chainlink",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
