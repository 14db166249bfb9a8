//! Tells from a shell command what it is for, and which of its exit codes are answers rather than faults.

use super::shell::{ParsedCommand, Stage};
use super::snippet;
use crate::history::Role;

const BOOKKEEPING: &[&str] = &[
    "cd", "pwd", "date", "echo", "printf", "ls", "ll", "mkdir", "which", "type", "command", "whoami", "id", "hostname",
    "uname", "printenv", "export", "source", ".", "set", "sleep", "true", "test", "[", "[[", "touch", "chmod", "cal",
];
#[rustfmt::skip]
const INSPECTING: &[&str] = &[
    "cat", "head", "tail", "grep", "egrep", "zgrep", "rg", "find", "wc", "stat", "file", "sed", "awk", "jq", "sort",
    "diff", "cmp", "less", "zcat", "journalctl", "dmesg", "rm", "rmdir", "pkill", "kill", "tree",
];
/// They only reshape what a pipe brings.
const FILTERS: &[&str] = &["uniq", "cut", "tr", "tac", "nl", "column"];
const FETCHING: &[&str] = &["curl", "wget", "http", "https", "whois", "lynx"];
const PROBING: &[&str] = &["ping", "dig", "nslookup", "nc", "traceroute"];
const MEASURING: &[&str] = &["df", "du", "free", "uptime", "ps", "ss", "netstat", "ip", "ifconfig", "mount"];
const INSTALLERS: &[&str] = &["pip", "pip3", "pipx", "npm", "pnpm", "apt", "apt-get", "brew"];
/// They run other commands, which the rest of the line names.
const WRAPPERS: &[&str] = &["ssh", "docker", "podman", "kubectl", "bash", "sh", "for", "while"];
/// Exit code 1 from these means "no" or "they differ".
const ASKING: &[&str] = &[
    "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "diff", "cmp", "test", "[", "[[", "which", "command", "type",
    "pgrep", "pidof", "pkill", "lsof", "find",
];

/// The weightiest purpose among the commands on the line.
pub fn role(command: &str) -> Role {
    let script = ParsedCommand::of(command);
    if let Some(code) = python_one_liner(&script) {
        return snippet::role(code);
    }
    let roles = script.statements.iter().map(|pipe| match role_of(pipe) {
        Role::Bookkeeping | Role::Inspect if script.has_document || writes_a_file(pipe) => Role::Write,
        role => role,
    });
    let lightest_first = {
        use Role::*;
        [Bookkeeping, Inspect, Write, Probe, Measure, SetUp, Fetch, Report]
    };
    let weight = |role: &Role| lightest_first.iter().position(|r| r == role).unwrap_or(usize::MAX);
    let weightier = |a: Role, b: Role| match (a, b) {
        // Getting something and passing it on is a whole task.
        (Role::Fetch, Role::Report) | (Role::Report, Role::Fetch) => Role::Act,
        _ => std::cmp::max_by_key(a, b, weight),
    };
    roles.reduce(weightier).unwrap_or(Role::Act)
}

/// The code of `python -c '…'`, if nothing else is on the line.
fn python_one_liner(script: &ParsedCommand) -> Option<&str> {
    let [pipe] = &script.statements[..] else { return None };
    match &pipe[..] {
        [stage] if matches!(stage.word(0), "python" | "python3") && stage.word(1) == "-c" && !stage.writes_a_file => {
            stage.words.get(2).map(String::as_str)
        }
        _ => None,
    }
}

/// Whether a non-zero exit is the program's way of answering.
pub fn exit_is_an_answer(command: &str, code: i64, output: &str) -> bool {
    let script = ParsedCommand::of(command);
    let last = script.statements.last().and_then(|pipe| pipe.last()).filter(|_| !script.has_document);
    let word = |place| last.map_or("", |stage| stage.word(place));
    let reports = |words: &[&str]| words.iter().any(|word| output.contains(word));
    match (word(0), word(1), code) {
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
        // Test runners have codes of their own; from 124 up, the shell speaks.
        (_, _, 2..124) => counts_passed_tests(output) && (command.contains("test") || command.contains("check")),
        _ => false,
    }
}

fn counts_passed_tests(output: &str) -> bool {
    let is_a_count = |before: &str| before.rsplit(' ').next().is_some_and(|n| n.parse::<u32>().is_ok_and(|n| n > 0));
    [" passed", " passing"]
        .iter()
        .any(|word| output.split_inclusive(word).filter_map(|part| part.strip_suffix(word)).any(is_a_count))
}

/// Whether the command shows what some other program wrote, errors and all.
pub fn reads_a_log(command: &str, output: &str) -> bool {
    let script = ParsedCommand::of(command);
    let prints = |pipe: &&Vec<Stage>| match role_of(pipe) {
        Role::Bookkeeping => false,
        Role::Inspect => !writes_a_file(pipe),
        _ => true,
    };
    // The output opens with that of the first statement that prints.
    let shows = match script.statements.iter().find(prints) {
        Some(pipe) => pipe.iter().all(|stage| only_shows(stage, command, output)),
        None => !script.has_document && !script.statements.is_empty(),
    };
    shows || (command.contains("python") && command.contains('(') && snippet::reads_a_log(command))
}

fn only_shows(stage: &Stage, command: &str, output: &str) -> bool {
    let program = stage.word(0);
    if [INSPECTING, FILTERS, &["tee", "echo"]].iter().any(|programs| programs.contains(&program)) {
        return true;
    }
    let is_its_own_complaint = output.trim_start().strip_prefix(program).is_some_and(|rest| rest.starts_with(':'));
    !is_its_own_complaint
        && if WRAPPERS.contains(&program) { names_a_log(command) } else { names_a_log(&stage.words.join(" ")) }
}

/// As a thing to read: not where output is sent, nor the verb in `log_prices` or `--log-level`.
fn names_a_log(command: &str) -> bool {
    let read = command.split('>').next().and_then(|read| read.split("tee ").next()).unwrap_or_default();
    let mut words = read.split_inclusive(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| match word.trim_end_matches(|c: char| !c.is_ascii_alphabetic()) {
        "log" => !word.ends_with(['_', '-']),
        name => matches!(name, "logs" | "syslog" | "journalctl"),
    })
}

fn role_of(pipe: &[Stage]) -> Role {
    let [first, later @ ..] = pipe else { return Role::Bookkeeping };
    let speaks_http = |stage: &&Stage| FETCHING.contains(&stage.word(0));
    let sends =
        || pipe.iter().filter(speaks_http).flat_map(|stage| &stage.words).any(|word| is_a_sign_of_sending(word));
    match (first.word(0), first.word(1)) {
        (program, _) if (FETCHING.contains(&program) || PROBING.contains(&program)) && sends() => Role::Act,
        (program, _) if FETCHING.contains(&program) => Role::Fetch,
        (program, _) if PROBING.contains(&program) => Role::Probe,
        (program, _) if MEASURING.contains(&program) => Role::Measure,
        (program, "install") if INSTALLERS.contains(&program) => Role::SetUp,
        (program, "list" | "show" | "freeze") if INSTALLERS.contains(&program) => Role::Measure,
        ("git", "commit" | "push") => Role::Report,
        (_, "--version" | "--help") => Role::Bookkeeping,
        ("git", "status" | "log" | "diff" | "show" | "branch" | "add" | "remote") => Role::Inspect,
        ("cp" | "mv" | "tee", _) => Role::Write,
        (program, _) if program.is_empty() || BOOKKEEPING.contains(&program) || INSPECTING.contains(&program) => {
            // `echo … | ./send` does what the later program does.
            let mut later = later.iter().map(|stage| stage.word(0));
            match later.find(|program| !INSPECTING.contains(program) && !FILTERS.contains(program)) {
                Some("tee") => Role::Write,
                Some(_) => Role::Act,
                None if INSPECTING.contains(&program) => Role::Inspect,
                None => Role::Bookkeeping,
            }
        }
        _ => Role::Act,
    }
}

fn is_a_sign_of_sending(word: &str) -> bool {
    matches!(word.trim_start_matches("-X").trim_matches(['"', '\'']), "POST" | "PUT" | "DELETE" | "-d" | "-F" | "-T")
        || word.starts_with("--data")
        || word.ends_with("=POST")
}

fn writes_a_file(pipe: &[Stage]) -> bool {
    pipe.iter().any(|stage| stage.writes_a_file)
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
            ("grep 'a;b' tides.txt|wc -l", Role::Inspect),
            ("awk '$2 > 4 { print }' tides.txt # the high ones; then ./send", Role::Inspect),
            ("echo \"calm && clear\" > today.txt", Role::Write),
            ("(cd /srv; level=$(curl -s https://example.com))", Role::Fetch),
            ("curl -s https://example.com | cut -d , -f 2", Role::Fetch),
            ("grep 'never closed", Role::Act),
            ("env | sort", Role::Bookkeeping),
            ("python3 -c \"import time; print(time.time())\"", Role::Bookkeeping),
            ("ping -c2 gauge.example.com", Role::Probe),
            ("pip3 install tides", Role::SetUp),
            ("pip3 install tides && tides today", Role::Act),
            ("git add . && git commit -m tides", Role::Report),
        ] {
            assert_eq!(role(command), expected, "{command}");
        }
    }

    #[test]
    fn tells_showing_a_log_from_mentioning_one() {
        for (command, expected) in [
            ("kubectl logs pump 2>&1 | tail -3", true),
            ("ssh pier 'cd /srv; tail pump.log' 2>/dev/null", true),
            ("./scan_logs.sh", true),
            ("python3 gauge.py 2>&1 | tee gauge.log", false),
            ("./gauge --log-level info", false),
            ("cat piers.txt | ./gauge", false),
            ("cat > gauge.py <<END\npump()\nEND\npython3 gauge.py", false),
        ] {
            assert_eq!(reads_a_log(command, "Traceback"), expected, "{command}");
        }
        assert!(!reads_a_log("curl https://example.com/logs", "curl: (6) Could not resolve host"));
    }

    #[test]
    fn some_exit_codes_are_answers() {
        assert!(exit_is_an_answer("make test", 2, "11 passed; 1 failed"));
        assert!(!exit_is_an_answer("make test", 2, "bad option passed"));
        assert!(exit_is_an_answer("ps aux | grep worker", 1, ""));
        assert!(exit_is_an_answer("pytest -q", 1, "2 failed, 80 passed"));
        assert!(!exit_is_an_answer("grep x missing.log", 2, "No such file"));
        assert!(!exit_is_an_answer("grep x a.log | ./upload", 1, ""));
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_command_has_a_role_and_a_fetch_names_its_program(
            command in r#"(curl |git |push |python3 -c |tee |a=\$\(|now\(|潮| |\n|<<|[-|;>&()'"/]){0,10}"#,
        ) {
            reads_a_log(&command, &command);
            exit_is_an_answer(&command, 2, &command);
            proptest::prop_assert!(role(&command) != Role::Fetch || command.contains("curl"));
        }
    }
}
