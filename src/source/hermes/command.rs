//! Tells from a shell command what it is for, and which of its exit codes are answers rather than faults.

use crate::history::Role;

const BOOKKEEPING: &[&str] = &[
    "cd", "pwd", "date", "echo", "printf", "ls", "ll", "mkdir", "which", "type", "command", "whoami", "id", "hostname",
    "uname", "printenv", "export", "source", ".", "set", "sleep", "true", "test", "[", "[[", "touch", "chmod", "cal",
];
const INSPECTING: &[&str] = &[
    "cat",
    "head",
    "tail",
    "grep",
    "egrep",
    "zgrep",
    "rg",
    "find",
    "wc",
    "stat",
    "file",
    "sed",
    "awk",
    "jq",
    "sort",
    "diff",
    "cmp",
    "less",
    "zcat",
    "journalctl",
    "dmesg",
    "rm",
    "rmdir",
    "pkill",
    "kill",
    "tree",
];
const FETCHING: &[&str] = &["curl", "wget", "http", "https", "dig", "nslookup", "ping", "nc", "whois", "lynx"];
/// Exit code 1 from these means "no" or "they differ".
const ASKING: &[&str] = &[
    "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "diff", "cmp", "test", "[", "[[", "which", "command", "type",
    "pgrep", "pidof", "pkill", "lsof", "find",
];
const PREFIXES: &[&str] = &["sudo", "env", "time", "timeout", "nohup", "exec", "if", "then", "else", "do", "!", "{"];

/// The weightiest purpose among the commands on the line.
pub fn role(command: &str) -> Role {
    // What follows `<<` is a document, not commands.
    let (line, has_document) = command.split_once("<<").map_or((command, false), |(line, _)| (line, true));
    let roles = statements(line).map(|statement| match role_of(statement) {
        Role::Bookkeeping | Role::Inspect if has_document || writes_a_file(statement) => Role::Write,
        role => role,
    });
    let weight =
        |role: &Role| [Role::Bookkeeping, Role::Inspect, Role::Write, Role::Fetch].iter().position(|r| r == role);
    roles.max_by_key(|role| weight(role).unwrap_or(usize::MAX)).unwrap_or(Role::Act)
}

/// Whether a non-zero exit is the program's way of answering.
pub fn exit_is_an_answer(command: &str, code: i64, output: &str) -> bool {
    let last = statements(command).last().and_then(|statement| statement.rsplit('|').next()).unwrap_or_default();
    let mut words = words(last);
    let reports = |words: &[&str]| words.iter().any(|word| output.contains(word));
    match (words.next().unwrap_or_default(), words.next().unwrap_or_default(), code) {
        // The reader of a pipe had enough.
        (_, _, 141) => true,
        (program, _, 1) if ASKING.contains(&program) => true,
        ("systemctl", "status" | "is-active" | "is-failed" | "is-enabled" | "--user", 1..=3) => {
            !reports(&["Failed to"])
        }
        ("git", "diff" | "grep", 1) | ("npm" | "pnpm" | "yarn", "outdated" | "audit", 1) => true,
        ("dnf" | "yum", "check-update", 100) => true,
        // The tests ran and some failed; there was nothing to commit.
        (_, _, 1) => reports(&[" passed", "nothing to commit", "nothing added to commit"]),
        _ => false,
    }
}

/// Whether the command shows what some other program wrote, errors and all.
pub fn reads_a_log(command: &str) -> bool {
    let mentions_log = command.split(|c: char| !c.is_ascii_alphabetic()).any(|word| matches!(word, "log" | "logs"));
    let first = statements(command).flat_map(|statement| words(statement).next()).find(|w| !BOOKKEEPING.contains(w));
    first.is_none_or(|program| INSPECTING.contains(&program) || (mentions_log && !command.contains('>')))
}

fn statements(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split([';', '\n']).flat_map(|part| part.split("&&")).flat_map(|part| part.split("||"));
    parts.map(str::trim).filter(|part| !matches!(*part, "" | "fi" | "done" | "}") && !part.starts_with('#'))
}

/// The program's name and its arguments.
fn words(statement: &str) -> impl Iterator<Item = &str> {
    let is_prefix = |word: &&str| {
        PREFIXES.contains(word)
            || word.starts_with(|c: char| c.is_ascii_digit())
            || (word.contains('=') && !word.contains("$("))
    };
    statement.split_whitespace().skip_while(is_prefix).map(|word| word.rsplit(['/', '(']).next().unwrap_or(word))
}

fn role_of(statement: &str) -> Role {
    let mut words = words(statement);
    let sends =
        || ["POST", "PUT", "DELETE", " -d ", "--data", " -F ", " -T "].iter().any(|sign| statement.contains(sign));
    match (words.next().unwrap_or("true"), words.next().unwrap_or_default()) {
        (program, _) if FETCHING.contains(&program) => {
            if sends() {
                Role::Act
            } else {
                Role::Fetch
            }
        }
        (_, "--version" | "--help") => Role::Bookkeeping,
        ("git", "status" | "log" | "diff" | "show" | "branch" | "add" | "remote") => Role::Inspect,
        ("cp" | "mv" | "tee", _) => Role::Write,
        (program, _) if BOOKKEEPING.contains(&program) || INSPECTING.contains(&program) => {
            // `echo … | ./send` does what the later program does.
            let later = statement.split(" | ").skip(1).filter_map(|stage| self::words(stage).next());
            let mut later =
                later.filter(|program| !INSPECTING.contains(program) && !matches!(*program, "uniq" | "cut" | "tr"));
            match later.next() {
                Some("tee") => Role::Write,
                Some(_) => Role::Act,
                None if BOOKKEEPING.contains(&program) => Role::Bookkeeping,
                None => Role::Inspect,
            }
        }
        _ => Role::Act,
    }
}

fn writes_a_file(statement: &str) -> bool {
    let mut targets = statement.split('>').skip(1).map(str::trim_start);
    targets.any(|target| !target.is_empty() && !target.starts_with('&') && !target.starts_with("/dev/null"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_work_from_bookkeeping() {
        for (command, expected) in [
            ("date +%F && ls ~/inbox 2>/dev/null", Role::Bookkeeping),
            ("cd /srv && TZ=UTC timeout 30 curl -s https://example.com | jq .", Role::Fetch),
            ("curl -X POST https://example.com", Role::Act),
            ("grep WARN app.log | sort | uniq -c", Role::Inspect),
            ("cat > report.md <<'END'\nrm all\nEND", Role::Write),
            ("python3 - <<'END'\nprint(1)\nEND", Role::Act),
            ("echo hi | ./notify", Role::Act),
        ] {
            assert_eq!(role(command), expected, "{command}");
        }
    }

    #[test]
    fn some_exit_codes_are_answers() {
        assert!(exit_is_an_answer("ps aux | grep worker", 1, ""));
        assert!(exit_is_an_answer("pytest -q", 1, "2 failed, 80 passed"));
        assert!(!exit_is_an_answer("grep x missing.log", 2, "No such file"));
        assert!(!exit_is_an_answer("grep x a.log | ./upload", 1, ""));
    }
}
