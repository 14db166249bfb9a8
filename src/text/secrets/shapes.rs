//! The shapes in which secrets are written.

use super::values::ValueTest;

/// Regular expressions in verbose mode, applied from first to last. In each, one group takes part in a match: the
/// value. The test beside it says whether that value is a secret. `<NAME>` stands for one of `PARTS`.
pub const SHAPES: &[(ValueTest, &str)] = &[
    (
        ValueTest::Always,
        r"(-----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----(?s:.*?)(?:-----END[A-Z\x20]*PRIVATE\x20KEY-----|\z))",
    ),
    // Key blocks of PGP and SSH2, then of PuTTY.
    (
        ValueTest::Always,
        r"BEGIN\x20(?:PGP\x20(?:PRIVATE|SECRET)\x20KEY\x20BLOCK|SSH2\x20ENCRYPTED\x20PRIVATE\x20KEY)\x20?-{4,5}
          (?:[\x20\r\n]|\\n)* ((?s:.+?)) (?:[\x20\r\n]*-{4,5}\x20?END|\z)",
    ),
    (ValueTest::Always, r"Private-Lines:\x20[0-9]+\r?\n ([A-Za-z0-9+/=\r\n]+)"),
    // A login in an address.
    (ValueTest::NotAState, r#"://[^/:@\x20\n]*:([^/\x20\n"]+)@ | ://([A-Za-z0-9_-]{20,})@"#),
    // Webhooks: whoever knows the address can post to it. First by a well-known path, then by a name before the
    // address, then by a word in it or by a service that has no other addresses.
    (ValueTest::Always, r"(?:hooks\.slack\.com/services|/api/webhooks|/bot/v2/hook)/([A-Za-z0-9/_-]{16,})"),
    (ValueTest::Always, r"(?i-u:webhook(?:[-_]?ur[il])?) (?:<IS><QUOTE>?|<NEXT>) https?://[A-Za-z0-9.:-]+ / (<PATH>)"),
    (
        ValueTest::Path,
        r"://(?: (?:[A-Za-z0-9-]+\.)* (?:web)?hooks? \. [A-Za-z0-9.:-]+
               | [A-Za-z0-9.:/_-]+? / (?: (?:web)?hooks? (?:-test|b2)? | with/key | api/push )
               | hc-ping\.com | api\.day\.app | sctapi\.ftqq\.com | ntfy\.sh ) / (<PATH>)",
    ),
    // Headers.
    (ValueTest::NotAWord, r"(?i-u:bearer) \x20+ (<TOKEN>{8,})"),
    (
        ValueTest::NotAState,
        r"(?i-u:authorization) <IS> <QUOTE>? (?: (?i-u:basic|token|bot|api-?key) \x20+ (<TOKEN>{8,}) | (<TOKEN>{20,}) )
          | (?i-u:cookie): \x20* (<TOKEN>+=<TOKEN>+ (?:;\x20?<TOKEN>+)+)",
    ),
    // Flags and parameters that take nothing but a secret.
    (
        ValueTest::NotAState,
        r#"(?:\x20-u\x20*|--user[\x20=]+) ["']? [A-Za-z0-9._@-]+ : ([^\x20\n"']+)
          | --(?:password|token|api-key|secret) \x20+ ["']? ([^\x20\n"'-][^\x20\n"']{3,})
          | [?&] (?i-u:key|sig|sign|signature|auth) = ([A-Za-z0-9%._~+/=-]{12,})"#,
    ),
    // A name and its value.
    (
        ValueTest::NotAState,
        r"(?:(?i-u:password|passwd|passphrase|_pwd|<LOGIN>_pass)|密码|口令) <IS> <CHOSEN> | _PASS= <CHOSEN>",
    ),
    (ValueTest::NotACount, r"(?i-u:_pass) <IS> <CHOSEN>"),
    (ValueTest::NotAWordOrCount, r"(?i-u:token) <IS> <QUOTE>? (<ISSUED>)"),
    (ValueTest::NotAWord, r"(?i-u:api[-_\x20]?key|credential) <IS> <QUOTE>? (<ISSUED>)"),
    (
        ValueTest::NotAState,
        r"(?:(?i-u:secret|(?:access|private|secret|app)[-_]?key|cookie)|密钥|令牌) <IS> <QUOTE>? (<ISSUED>)",
    ),
    // The row for `API_KEY` has had its say.
    (ValueTest::NotAState, r"(?:(?i-u:api)_KEY <IS> <QUOTE>? <ISSUED>) | _KEY <IS> <QUOTE>? (<ISSUED>)"),
    // A cell of a table, beside its name. The next cell is more often a heading or a count.
    (ValueTest::LettersAndDigits, r"(?:<PASSWORD>|<KEY>) [*`]{0,2} \x20*\|\x20* `?(<TOKEN>{8,})"),
    // Prefixes that their issuers publish. The short ones also open ordinary names.
    (
        ValueTest::Always,
        r"<START> ( (?:gh[pousr]|github_pat|shpat|whsec)_[A-Za-z0-9_]{16,} | (?:glpat|xox[a-z])-[A-Za-z0-9_-]{16,}
            | (?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,} | (?:AIza|ya29\.|SG\.)[A-Za-z0-9_.-]{20,}
            | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{8,} )
          | [0-9]{8}:(AA[A-Za-z0-9_-]{30,})",
    ),
    (
        ValueTest::NotAName,
        r"<START> ( (?:sk|pk|rk)[-_][A-Za-z0-9_-]{16,} | (?:hf|npm|gsk|r8|ntn)_[A-Za-z0-9_]{16,}
            | (?:xapp|xai|pypi|tvly|pplx|nvapi|fc)-[A-Za-z0-9_-]{16,} )",
    ),
    (
        ValueTest::Key,
        r"(?-u:\b) (?: (?:do[opr]_v1|lin_api|figd|sbp|sb_secret|shp(?:ss|ca|pa)|dckr_pat|nfp|pscale_[a-z]+|lsv2_[a-z]+)_
            | (?:gl(?:rt|dt|ptt|cbt)|tskey-[a-z]+|GOCSPX|PMAK|sq0(?:atp|csp)|AGE-SECRET-KEY)- | hv[sb]\. | ATATT | dapi )
          ([A-Za-z0-9_=-]{16}[A-Za-z0-9_=-]*)",
    ),
    // Signed addresses, and keys in a query.
    (
        ValueTest::Key,
        r"(?:[?&]|&amp;|\\u0026) (?:[A-Za-z0-9]+[-_])*
          (?i-u:signature|sig|sign|hmac|[a-z]*key|auth|sessionid|ticket|appid|ak|code) = ([A-Za-z0-9%._~+/=-]+)",
    ),
    // Flags, on a command line or in a list of arguments.
    (ValueTest::NotAReference, r"-(?i-u:password|passwd|passphrase|-pass|-pwd|-pw) <NEXT> (<ARGUMENT>)"),
    (ValueTest::Key, r"--[a-z-]*(?:token|secret|key|auth|bearer|credentials?|cookie|-pat) (?:=|<NEXT>) (<ARGUMENT>)"),
    (ValueTest::Always, r"<QUOTE> (?:-u|--user) <QUOTE> ,\x20? <QUOTE> [A-Za-z0-9._@-]+ : (<ARGUMENT>)"),
    (
        ValueTest::NotAReference,
        r"(?:mysql|mariadb) [^\n|;&]*? (?:\x20|<QUOTE>) -p <QUOTE>? (<ARGUMENT>)
          | (?: sshpass (?:<NEXT>) -p | redis-cli [^\n|;&]*? (?:\x20|<QUOTE>) -a ) <NEXT> (<ARGUMENT>)",
    ),
    // A short flag takes a password only after certain commands.
    (
        ValueTest::NotAReference,
        r"(?: (?-u:\b) (?:login|mongo(?:sh|dump|restore|export|import)?) <FLAGS> -p
            | (?-u:\b) (?:sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub) <FLAGS> -P
            | (?-u:\b) ldap[a-z]+ <FLAGS> -w ) (?:=|<NEXT>) (<ARGUMENT>)
          | (?-u:\b) (?:7z[az]?|rar|unrar) <FLAGS> -p <QUOTE>? (<ARGUMENT>)",
    ),
    (
        ValueTest::NotAReference,
        r"-pass(?:in|out)? <NEXT> pass: (<ARGUMENT>) | (?:-U|--user) (?:=|<NEXT>) [A-Za-z0-9._@/-]+ % (<ARGUMENT>)
          | --(?:proxy-user|auth) (?:=|<NEXT>) [A-Za-z0-9._@-]+ : (<ARGUMENT>)",
    ),
    // Names with a suffix.
    (ValueTest::NotAReference, r"(?:PASSWORD|PASSWD|_PASS|_PWD) (?:_[A-Z0-9_]+|[0-9]+) = <QUOTE>? (<ARGUMENT>)"),
    (ValueTest::Password, r"(?i-u:password|passwd) <SUFFIX> <IS> <QUOTE>? (<VALUE>)"),
    (ValueTest::Key, r"(?:<KEY>) <SUFFIX> <IS> <QUOTE>? (<VALUE>)"),
    // Connection strings, and other ways to give a name its value.
    (
        ValueTest::NotAReference,
        r"(?-u:\b)(?i-u:pwd) <IS> <QUOTE>? (?: \{([^}\n]+)\} | (<VALUE>) )
          | [A-Za-z0-9_]: (<ARGUMENT>) @tcp\(
          | (?i-u:password) (?: > | <QUOTE>? \x20?=>\x20? <QUOTE> ) (<VALUE>)",
    ),
    (
        ValueTest::Key,
        r"(?i-u:(?:account|auth|license|signing|encryption|master|subscription)[-_]?key) <IS> <QUOTE>? (<VALUE>)
          | (?:<KEY>) (?: > | <QUOTE>? \x20?=>\x20? <QUOTE> | <IS> <QUOTE>? (?:<TOKEN>+|\[redacted\]) : ) (<VALUE>)",
    ),
    (ValueTest::Pairs, r#"(?i-u:cookie) <IS> <QUOTE>? ([^\n"';]+ ; [^\n"']+)"#),
    // Prose.
    (ValueTest::Password, r"(?i-u:password|passphrase|passcode) <SAID> (<VALUE>)"),
    (ValueTest::Key, r"(?i-u:token|secret|(?:api|access|secret|private)[-_\x20]?key) <SAID> ([A-Za-z0-9._~+/-]+=*)"),
    (
        ValueTest::Password,
        r"(?:密码|口令|密钥|令牌|(?i-u:token|key)\x20?) (?:已|就|现在)? (?:修改|更改|改|重置|设置|设|更新)? [是为成]
          [\x20:：]* (?:<QUOTE>|[“「]|\*\*)? (<VALUE>) | (?:密码|口令) \x20* (<VALUE>)",
    ),
];

/// A part may use those below it.
const PARTS: &[(&str, &str)] = &[
    // The rest of one command, up to a flag.
    ("<FLAGS>", r"(?:(?:\x20|<QUOTE>)[^\n|;&]*?)?(?:\x20|<QUOTE>)"),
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
    // A password, which may hold spaces if it is quoted.
    ("<CHOSEN>", r#"(?: "([^"\n\\]{4,64})" | '([^'\n\\]{4,64})' | <QUOTE>? ([!\x23-%(-+\--:<-\[\]-_a-~]{4,}) )"#),
    ("<ISSUED>", r"<TOKEN>[A-Za-z0-9._~+/=!@\x23%^-]{7,}"),
    ("<PATH>", r"[A-Za-z0-9._~+/=@%?&-]*[A-Za-z0-9_=-]"),
    // A word also starts after an escaped line end or a colour code.
    ("<START>", r"(?: (?-u:\b) | \\[nrt] | \[[0-9;]*m )"),
    ("<LOGIN>", r"(?:db|database|sql|pg|postgres|redis|mongo|smtp|imap|mail|ftp|ssh|user|admin|root|login|proxy|wifi)"),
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

/// A shape as a whole regular expression, with its `<NAME>`s filled in.
pub fn pattern(shape: &str) -> String {
    let mut pattern = format!("(?x:{shape})");
    for (name, part) in PARTS {
        pattern = pattern.replace(name, part);
    }
    pattern
}
