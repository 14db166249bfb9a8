//! The shapes that ids and archive keys were first made with. Users have stored those ids, so nothing here may change:
//! add a shape in `added.rs`, and spare a harmless value in `values.rs`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::{built_in, head};

pub const MASK: &str = "[redacted]";

/// Each alternative has one group: the secret. What stands around it stays. `<NAME>` stands for one of `PARTS`.
pub const SHAPES: &str = r#"(?x)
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

/// A shape with its `<NAME>`s filled in.
pub fn expanded(shape: &str) -> String {
    PARTS.iter().fold(shape.to_owned(), |shape, (name, part)| shape.replace(name, part))
}

/// `is_spared` is given the text before a value, and the value.
pub fn mask(text: &str, is_spared: impl Fn(&str, &str) -> bool) -> Cow<'_, str> {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| built_in(&expanded(SHAPES)));
    if !SECRET.is_match(text) {
        return Cow::Borrowed(text);
    }
    SECRET.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().find(|secret| {
            !is_a_word(secret.as_str(), whole.as_str()) && !is_spared(head(text, secret.start()), secret.as_str())
        });
        let Some(secret) = secret else { return whole.as_str().to_owned() };
        let before = text.get(whole.start()..secret.start()).unwrap_or_default();
        format!("{before}{MASK}{}", text.get(secret.end()..whole.end()).unwrap_or_default())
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
    let name = head(context, 10).to_lowercase();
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
