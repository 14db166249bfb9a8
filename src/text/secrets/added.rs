//! Shapes beyond the frozen ones. They have a mask of their own, by which ids can pass over them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::frozen;
use super::values::{self, Test};
use crate::text::{built_in, head};

pub const MASK: &str = "[masked]";

/// In each, one group takes part: the value. Its test says whether that is a secret.
pub const SHAPES: [(Test, &str); 17] = [
    // Key blocks of PGP and SSH2, then of PuTTY.
    (
        Test::Always,
        r"BEGIN\x20(?:PGP\x20(?:PRIVATE|SECRET)\x20KEY\x20BLOCK|SSH2\x20ENCRYPTED\x20PRIVATE\x20KEY)\x20?-{4,5}
          (?:[\x20\r\n]|\\n)* ((?s:.+?)) (?:[\x20\r\n]*-{4,5}\x20?END|\z)",
    ),
    (Test::Always, r"Private-Lines:\x20[0-9]+\r?\n ([A-Za-z0-9+/=\r\n]+)"),
    // Prefixes that their issuers publish.
    (
        Test::Key,
        r"(?-u:\b) (?: (?:do[opr]_v1|lin_api|figd|sbp|sb_secret|shp(?:ss|ca|pa)|dckr_pat|nfp|pscale_[a-z]+|lsv2_[a-z]+)_
            | (?:gl(?:rt|dt|ptt|cbt)|tskey-[a-z]+|GOCSPX|PMAK|sq0(?:atp|csp)|AGE-SECRET-KEY)- | hv[sb]\. | ATATT | dapi )
          ([A-Za-z0-9_=-]{16}[A-Za-z0-9_=-]*)",
    ),
    // Signed addresses.
    (
        Test::Key,
        r"(?:[?&]|&amp;|\\u0026) (?:[A-Za-z0-9]+[-_])* (?i-u:signature|sig|sign|hmac|key|auth|sessionid|ticket) =
          ([A-Za-z0-9%._~+/=-]+)",
    ),
    // Flags, on a command line or in a list of arguments.
    (Test::NoState, r"-(?i-u:password|passwd|passphrase|-pass|-pwd) <NEXT> (<ARGUMENT>)"),
    (Test::Key, r"--[a-z-]*(?:token|secret|key) (?:=|<NEXT>) (<ARGUMENT>)"),
    (Test::Always, r"<QUOTE> (?:-u|--user) <QUOTE> ,\x20? <QUOTE> [A-Za-z0-9._@-]+ : (<ARGUMENT>)"),
    (
        Test::NoState,
        r"(?:mysql|mariadb) [^\n|;&]*? (?:\x20|<QUOTE>) -p <QUOTE>? (<ARGUMENT>)
          | (?: sshpass (?:<NEXT>) -p | redis-cli [^\n|;&]*? (?:\x20|<QUOTE>) -a ) <NEXT> (<ARGUMENT>)",
    ),
    // Names with a suffix.
    (Test::NoState, r"(?:PASSWORD|PASSWD|_PASS|_PWD) (?:_[A-Z0-9_]+|[0-9]+) = <QUOTE>? (<ARGUMENT>)"),
    (Test::Password, r"(?i-u:password|passwd) <SUFFIX> <IS> <QUOTE>? (<VALUE>)"),
    (Test::Key, r"(?:<KEY>) <SUFFIX> <IS> <QUOTE>? (<VALUE>)"),
    // Connection strings, and other ways to give a name its value.
    (
        Test::NoState,
        r"(?-u:\b)(?i-u:pwd) <IS> <QUOTE>? (?: \{([^}\n]+)\} | (<VALUE>) )
          | [A-Za-z0-9_]: (<ARGUMENT>) @tcp\(
          | (?i-u:password) (?: > | <QUOTE>? \x20?=>\x20? <QUOTE> ) (<VALUE>)",
    ),
    (
        Test::Key,
        r"(?i-u:(?:account|auth|license|signing|encryption|master|subscription)[-_]?key) <IS> <QUOTE>? (<VALUE>)
          | (?:<KEY>) (?: > | <QUOTE>? \x20?=>\x20? <QUOTE> | <IS> <QUOTE>? (?:<TOKEN>+|\[redacted\]) : ) (<VALUE>)",
    ),
    (Test::Pairs, r#"(?i-u:cookie) <IS> <QUOTE>? ([^\n"';]+ ; [^\n"']+)"#),
    // Prose.
    (Test::Password, r"(?i-u:password|passphrase|passcode) <SAID> (<VALUE>)"),
    (Test::Key, r"(?i-u:token|secret|(?:api|access|secret|private)[-_\x20]?key) <SAID> ([A-Za-z0-9._~+/-]+=*)"),
    (
        Test::Password,
        r"(?:密码|口令|密钥|令牌|(?i-u:token|key)\x20?) (?:已|就|现在)? (?:修改|更改|改|重置|设置|设|更新)? [是为成]
          [\x20:：]* (?:<QUOTE>|[“「]|\*\*)? (<VALUE>) | (?:密码|口令) \x20* (<VALUE>)",
    ),
];

const PARTS: [(&str, &str); 5] = [
    // From one argument to the next.
    ("<NEXT>", r"(?:<QUOTE>,\x20?<QUOTE>|\x20+<QUOTE>?)"),
    ("<ARGUMENT>", r#"[[!-~]--["'`\\-]][[!-~]--["'`\\]]*"#),
    ("<VALUE>", r#"[[!-~]--["'`\\,;<>(){}|]]+"#),
    ("<SUFFIX>", r"(?:[-_.][A-Za-z0-9_]+|[A-Z0-9][A-Za-z0-9]*)"),
    (
        "<SAID>",
        r"(?: \x20(?:for|of)\x20[!-~]+ (?:\x20[!-~]+)? )?
          (?: \x20(?:is|was|has\x20been|now|set|reset|changed|updated|to) )* :? \x20 (?:<QUOTE>|\*\*)?",
    ),
];

pub fn expanded(shape: &str) -> String {
    frozen::expanded(&PARTS.iter().fold(shape.to_owned(), |shape, (name, part)| shape.replace(name, part)))
}

pub fn mask(mut text: String) -> String {
    static COMPILED: LazyLock<[(Test, Regex); SHAPES.len()]> =
        LazyLock::new(|| SHAPES.map(|(test, shape)| (test, built_in(&expanded(&format!("(?x){shape}"))))));
    for (test, shape) in COMPILED.iter() {
        if shape.is_match(&text) {
            text = shape.replace_all(&text, |found: &Captures| replacement(*test, found)).into_owned();
        }
    }
    text
}

fn replacement(test: Test, found: &Captures) -> String {
    let whole = found.get_match();
    let Some(value) = found.iter().skip(1).flatten().next() else { return whole.as_str().to_owned() };
    let name = head(whole.as_str(), value.start() - whole.start());
    let after = whole.as_str().get(value.end() - whole.start()..).unwrap_or_default();
    let shown = match test {
        Test::Pairs => value.as_str().split(';').map(masked_pair).collect::<Vec<_>>().join(";"),
        _ => masked_value(test, name, value.as_str()),
    };
    format!("{name}{shown}{after}")
}

fn masked_pair(pair: &str) -> String {
    let Some((name, rest)) = pair.split_once('=') else { return pair.to_owned() };
    let (value, after) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
    format!("{name}={}{after}", masked_value(Test::Password, "", value))
}

/// The end of a sentence or of an emphasis is no part of the value.
fn masked_value(test: Test, name: &str, written: &str) -> String {
    let value = written.trim_end_matches(['.', ':', '*']);
    let is_masked = value.starts_with(MASK) || value.starts_with(frozen::MASK);
    if is_masked || !values::is_a_secret(test, name, value) {
        return written.to_owned();
    }
    written.replacen(value, MASK, 1)
}
