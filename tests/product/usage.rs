//! The command line itself: its help, and the slips that it catches.

use std::fs;

use crate::builder::{Era, Home, Job, Run};
use crate::disk::{STATE, contents};
use crate::harness::{Answer, Bench};

fn help(bench: &Bench, words: &[&str]) -> String {
    Answer::of(bench.bare_command().args(words).arg("--help")).stdout
}

#[test]
fn every_command_has_an_example_of_itself() {
    let bench = Bench::sample();
    let overview = help(&bench, &[]);
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(overview.contains("Examples:") && commands.contains(&"audit"));
    for command in commands.into_iter().filter(|command| !matches!(*command, "" | "help")) {
        let text = help(&bench, &[command]);
        let examples = text.rsplit_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("\n  cronaudit {command}")), "{command}");
    }
}

fn tides() -> Bench {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("tides"));
    home.runs(&job, 3, Run::answered("High water."));
    Bench::of(&home)
}

#[track_caller]
fn assert_refused(bench: &Bench, words: &[&str], told: &str) {
    let answer = bench.run(words);
    assert!(answer.code == 2 && answer.stderr.contains(told), "{words:?}: {}", answer.stderr);
}

#[test]
fn output_may_lie_in_a_home_but_never_replaces_an_input() {
    let bench = tides();
    let path = |file: &str| bench.source.join(file).display().to_string();
    let added = [".env", "cronaudit.toml", "state.db-shm", "labels.csv"];
    added.iter().for_each(|file| fs::write(path(file), "").unwrap());
    fs::create_dir_all(path("profiles/work")).unwrap();
    let before = contents(&bench.source);
    for file in [STATE, "cron/jobs.json", "logs/agent.log", "config.yaml"].iter().chain(&added) {
        assert_refused(&bench, &["replay", "--labels", &path("labels.csv"), "-o", &path(file)], "would replace");
    }
    for part in ["cron", "profiles/work"] {
        assert_refused(&Bench::at(path(part), "latest"), &["audit", "-o", &path("cron/jobs.json")], "would replace");
    }
    assert_refused(&bench, &["archive", "--archive", &path("new.db"), "-o", &path("new.db")], "would replace");
    assert!(contents(&bench.source) == before);
    for words in [&["audit"][..], &["completions", "bash"]] {
        assert_eq!(bench.text(&[words, &["-o", &path("out.txt")]].concat()), "");
    }
    assert!(fs::read_to_string(path("out.txt")).unwrap().contains("complete -F"));
}

#[test]
fn each_command_has_a_manual_page_that_names_the_version() {
    let bench = tides();
    let version = Answer::of(bench.bare_command().arg("--version")).stdout;
    let folder = bench.user.path().join("man/man1");
    assert_eq!(Answer::of(bench.bare_command().arg("man").arg(&folder)).code, 0);
    let page = |name: &str| fs::read_to_string(folder.join(name));
    assert!(page("cronaudit.1").unwrap().contains(version.trim()));
    assert!(page("cronaudit-diary.1").unwrap().contains(r"\-\-date"));
    assert_refused(&bench, &["man", &bench.user_file("taken", "")], "could not be written");
}

#[test]
fn flags_that_would_do_nothing_or_harm_are_refused() {
    let bench = tides();
    assert_refused(&bench, &["archive", "--keep", "6m"], "minutes");
    assert_refused(&bench, &["archive", "--fail-on", "error"], "--fail-on");
    assert_refused(&bench, &["replay", "--for", "3"], "--metric");
}

#[test]
fn help_offers_only_the_common_options_that_a_command_takes() {
    let bench = tides();
    let offered = |command: &str| {
        let text = help(&bench, &[command]);
        text.split("\nRefused here:").next().unwrap().to_owned()
    };
    for (command, flag, value) in [("diary", "--since", "7d"), ("mcp", "--format", "csv"), ("archive", "--job", "a")] {
        assert!(offered("audit").contains(&format!("{flag} <")));
        assert!(!offered(command).contains(&format!("{flag} <")) && offered(command).contains("--source <"));
        for words in [[command, flag, value], [flag, value, command]] {
            assert_refused(&bench, &words, &format!("`{command}` takes no {flag}: "));
        }
    }
    assert!(!offered("checks").contains("--source") && offered("checks").contains("--lang"));
    assert!(bench.text(&["checks"]).contains("run-failed"));
}

#[test]
fn verbose_says_what_was_read_and_joined_in_inert_masked_lines() {
    let bench = tides();
    let outputs = fs::read_dir(bench.source.join("cron/output")).unwrap().next().unwrap().unwrap().path();
    fs::write(outputs.join("a\x1b[2J\nb api_key=k7Rw2Xp9k7Rw2Xp9"), "").unwrap();
    let quiet = bench.run(&["runs", "--no-redact"]);
    let verbose = bench.run(&["runs", "--no-redact", "--verbose"]);
    assert_eq!((&quiet.stdout, &*quiet.stderr), (&verbose.stdout, ""));
    let said = verbose.stderr;
    for part in ["opened ", "executions.db", "its name is not the time of a run", "from: ledger row ", "; session "] {
        assert!(said.contains(part), "{part}: {said}");
    }
    assert!(said.lines().all(|line| line.starts_with("cronaudit: debug: ")), "{said}");
    assert!(!said.contains('\x1b') && !said.contains("k7Rw2Xp9"), "{said}");
}

#[test]
fn settings_that_would_do_nothing_are_named() {
    let warnings = |config: &str| tides().with_config(config).audit()["warnings"].to_string();
    assert!(warnings("[[job]]\nmatch = 'tdies'").contains("`tdies`, which matches no job"));
    assert_eq!(warnings("[[job]]\nmatch = 'tid*'"), "[]");
    let bench = tides().with_config("[[ack]]\ncause = 'inc-3fa91c'\nuntil = 2027-01-01");
    assert_refused(&bench, &["audit"], "line 2: `inc-3fa91c` is an incident");
}

#[test]
fn a_misspelt_check_is_named_with_its_line() {
    let answer = Bench::sample().with_config("[[job]]\nmatch = \"*\"\nignore = [\"stale-outptu\"]").run(&["audit"]);
    assert_eq!(answer.code, 2);
    assert!(answer.stderr.contains("line 3") && answer.stderr.contains("`stale-output`"), "{}", answer.stderr);
}

#[test]
fn a_config_in_a_legacy_encoding_is_read_and_named() {
    let bench = tides();
    bench.user_file("cronaudit.toml", b"# mine\n[[job]]\nmatch = 'ung\xfcltig'\n");
    let answer = bench.run(&["audit", "--format", "json"]);
    assert!(answer.stdout.contains("`ungültig`") && answer.stderr.contains("line 3"), "{}", answer.stderr);
}

#[test]
#[cfg(unix)]
fn a_tilde_in_the_variable_is_the_users_folder() {
    let bench = tides();
    std::os::unix::fs::symlink(&bench.source, bench.user.path().join("agent")).unwrap();
    let answer = Answer::of(bench.bare_command().env("HERMES_HOME", "~/agent").args(["runs", "--now", "latest"]));
    assert!(answer.stdout.contains("tides"), "{}", answer.stderr);
}

#[test]
#[cfg(unix)]
fn output_to_a_descriptor_keeps_the_log_behind_it() {
    let bench = tides();
    for descriptor in ["/dev/stdout", "/dev/fd/1"] {
        let log = bench.user_file("audit.log", "yesterday\n");
        let appending = fs::OpenOptions::new().append(true).open(&log).unwrap();
        assert!(bench.command(&["runs", "-o", descriptor]).stdout(appending).status().unwrap().success());
        let text = fs::read_to_string(log).unwrap();
        assert!(text.starts_with("yesterday\n") && text.contains("tides"), "{text}");
    }
}

#[test]
#[cfg(unix)]
fn output_keeps_the_permissions_of_the_file_that_it_replaces() {
    use std::os::unix::fs::PermissionsExt;
    let bench = tides();
    let file = bench.user_file("audit.prom", "");
    for mode in [0o666, 0o600] {
        fs::set_permissions(&file, fs::Permissions::from_mode(mode)).unwrap();
        bench.text(&["audit", "-o", &file]);
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, mode);
    }
}
