//! `init`: its config, what it suggests, and its lines as a shell runs them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::builder::{Era, Home, Job, Run, tools};
use crate::disk::contents;
use crate::harness::{Answer, Bench, column, list};

fn home() -> Home {
    let mut home = Home::new(Era::V0_21);
    let tides = home.add(Job::agent("Tides").deliver_to("slack:#harbour"));
    let odd = home.add(Job::script("it's \"[odd]\"\u{202e}*").local());
    for day in 0..6 {
        let report = format!("Harbour report for day {day}: 0 errors logged. {}", "The sea is calm. ".repeat(9 + day));
        home.run(&tides, Run::answered(report).call(tools::terminal("./gauge", "ok")));
        home.run(&odd, Run::answered(format!("Level {day}")));
    }
    home
}

#[test]
fn its_suggestions_parse_and_hold_of_the_history_that_gave_them() {
    let is_a_setting = regex::Regex::new(r"(?m)^# (\[\[|[a-z_.]+ = )").unwrap();
    for lang in ["en", "zh"] {
        let bench = Bench::of(&home());
        let before = contents(&bench.source);
        let (config, verdicts) = (bench.text(&["init", "--lang", lang]), column(&bench.runs(), "verdict"));
        assert!(contents(&bench.source) == before && !config.contains('\u{202e}'));
        for line in [
            r#"# role = "report""#,
            r"# expected = ['\b0 errors logged']",
            r#"# expect.tools = ["terminal"]"#,
            r#"# expect.contains = ["Harbour report for day"]"#,
            "# expect.min_length = 90",
            r#"# max_silence = "72h""#,
        ] {
            assert!(config.contains(line), "{line} in {config}");
        }
        let mut bench = bench;
        for config in [config.clone(), is_a_setting.replace_all(&config, "$1").into_owned()] {
            bench = bench.with_config(&config);
            assert_eq!(column(&bench.runs(), "verdict"), verdicts);
            assert_eq!(bench.run(&["runs", "--since", "all"]).stderr, "");
            assert!(!bench.audit()["warnings"].to_string().contains("matches no job"));
        }
    }
}

fn search_path(bench: &Bench) -> String {
    format!("{}:/usr/bin:/bin", bench.user.path().display())
}

/// Pipes lines into a shell, which finds the stand-ins in the user's folder.
fn in_a_shell(bench: &Bench, lines: &str) -> Answer {
    let script = fs::File::open(bench.user_file("lines.sh", lines)).unwrap();
    let mut shell = Command::new("/bin/sh");
    Answer::of(shell.env_clear().env("HOME", bench.user.path()).env("PATH", search_path(bench)).stdin(script))
}

fn init(bench: &Bench, words: &[&str]) -> Answer {
    Answer::of(bench.command(&[&["init"], words].concat()).env("PATH", search_path(bench)))
}

fn install(bench: &Bench, program: &str, script: &str) {
    let file = bench.user_file(program, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}

/// What the stand-ins have noted in a file since the last look.
fn taken(bench: &Bench, file: &str) -> String {
    let noted = fs::read_to_string(bench.user.path().join(file)).unwrap_or_default();
    bench.user_file(file, "");
    noted
}

/// Notes the scripts of new jobs where Hermes does, and what it is to send in `chat`.
const HERMES: &str = r#"here=${0%/*}; shift 2
case "$1 $2" in
"cron create") echo "\"script\": \"$7\"" >>"$HERMES_HOME/cron/jobs.json"; echo "$@" ;;
"send --to") [ ! -e "$here/offline" ] && echo "$3 $(cat)" >>"$here/chat" ;;
*) echo "$@" ;;
esac"#;

fn bench_with_hermes(home: &Home) -> Bench {
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user.path().join("Ada's $home 100%");
    home.write_to(&bench.source).unwrap();
    install(&bench, "hermes", HERMES);
    bench
}

#[test]
fn its_lines_add_each_job_once_send_a_first_message_and_change_the_chat() {
    let bench = bench_with_hermes(&home());
    let jobs = fs::read(bench.source.join("cron/jobs.json")).unwrap();
    let lines = init(&bench, &["--lines", "scheduler", "--ask", "model 'a b'"]).stdout;
    let lines_for_another_chat = init(&bench, &["--lines", "scheduler", "--deliver", "telegram:7"]).stdout;
    let first = in_a_shell(&bench, &lines);
    assert_eq!(first.stdout.matches("--no-agent --deliver slack:#harbour").count(), 3, "{}", first.stderr);
    assert!(first.code == 0 && first.stdout.contains("cronaudit-review.sh --no-agent --deliver local"));
    assert!(taken(&bench, "chat").starts_with("slack:#harbour cronaudit is set up."));
    let second = in_a_shell(&bench, &lines_for_another_chat);
    assert!(second.stdout.matches("cron edit").count() == 3 && !second.stdout.contains("create"), "{}", second.stdout);
    assert!(taken(&bench, "chat").starts_with("telegram:7 "));
    assert!(bench.user.path().join(".config/cronaudit/cronaudit.toml").exists() || cfg!(target_os = "macos"));

    fs::write(bench.source.join("cron/jobs.json"), jobs).unwrap();
    fs::write(bench.source.join("cron/deliveries.db"), "damaged").unwrap();
    let script = |name| fs::read_to_string(bench.source.join(format!("scripts/cronaudit-{name}.sh"))).unwrap();
    let [diary, archive] = ["diary", "archive"].map(|name| in_a_shell(&bench, &script(name)));
    assert!(diary.code == 0 && !diary.stdout.is_empty() && archive.code == 0 && archive.stdout.is_empty());
    assert!(script("review").contains(r"--ask 'model '\''a b'\'''"));
}

#[test]
fn no_first_message_goes_out_if_a_job_was_refused() {
    let bench = bench_with_hermes(&home());
    install(&bench, "hermes", &HERMES.replace("\"cron create\"", "never"));
    assert_ne!(in_a_shell(&bench, &init(&bench, &["--lines", "scheduler"]).stdout).code, 0);
    assert_eq!(taken(&bench, "chat"), "");
}

#[test]
fn it_does_not_guess_among_chats() {
    let mut home = home();
    home.add(Job::agent("Pills").deliver_to("telegram:1001"));
    let bench = bench_with_hermes(&home);
    for runner in ["scheduler", "cron"] {
        let refused = init(&bench, &["--lines", runner]);
        assert_eq!((refused.code, refused.stdout.as_str()), (2, ""));
        assert!(refused.stderr.contains("telegram:1001  1 job, such as Pills") && refused.stderr.contains("slack:#"));
        assert_eq!(init(&bench, &["--lines", runner, "--deliver", "origin"]).code, 2);
        assert!(init(&bench, &["--lines", runner, "--deliver", "telegram:1001"]).stdout.contains("telegram:1001"));
    }
    let config = bench.text(&["init"]);
    assert!(config.contains("several chats") && !config.contains("cron create"));
}

/// The command of a task's cron line, as cron hands it to the shell.
fn cron_command(bench: &Bench, task: &str) -> String {
    let crontab = init(bench, &["--lines", "cron"]).stdout;
    let line = crontab.lines().find(|line| line.contains(&format!(" {task} --source"))).unwrap();
    assert!(!line.replace("\\%", "").contains('%'), "{line}");
    line.splitn(6, ' ').last().unwrap().replace("\\%", "%")
}

#[test]
fn a_cron_line_tells_of_its_own_failure_once() {
    let bench = bench_with_hermes(&home());
    for (task, messages) in [("alert", 1), ("archive", 1), ("diary", 2)] {
        let command = cron_command(&bench, task).replace(env!("CARGO_BIN_EXE_cronaudit"), "/uninstalled");
        in_a_shell(&bench, &command);
        in_a_shell(&bench, &command);
        assert_eq!(taken(&bench, "chat").matches(&format!("`cronaudit {task}` has failed")).count(), messages);
    }
    let archive = cron_command(&bench, "archive");
    assert_eq!((in_a_shell(&bench, &archive).code, taken(&bench, "chat")), (0, String::new()));
    in_a_shell(&bench, &archive.replace(env!("CARGO_BIN_EXE_cronaudit"), "/uninstalled"));
    assert!(taken(&bench, "chat").contains("has failed"), "a new failure is news");
}

#[test]
fn the_diarys_cron_line_comes_in_the_owners_morning() {
    let bench = bench_with_hermes(&home());
    for (zone, schedule) in [("UTC", "0 7 "), ("Asia/Shanghai", "0 23 "), ("Asia/Kolkata", "30 1 ")] {
        let crontab = init(&bench, &["--lines", "cron", "--tz", zone]).stdout;
        assert!(crontab.lines().any(|line| line.starts_with(schedule) && line.contains(" diary ")), "{crontab}");
    }
}

#[test]
fn remove_undoes_only_what_is_ours() {
    let bench = bench_with_hermes(&home());
    assert_eq!(init(&bench, &["--remove"]).stdout, "");
    let job = r#"{"jobs": [{"id": "abc123", "name": "Renamed", "script": "cronaudit-diary.sh", "no_agent": true},
                           {"id": "def456", "name": "cronaudit diary", "prompt": "Run cronaudit-diary.sh"}]}"#;
    fs::write(bench.source.join("cron/jobs.json"), job).unwrap();
    assert_eq!(in_a_shell(&bench, &init(&bench, &["--remove"]).stdout).stdout, "cron remove abc123\n");

    let others = "0 3 * * * backup\n0 4 * * * cronaudit diary --source /elsewhere || true\n";
    bench.user_file("table", others.to_owned() + &init(&bench, &["--lines", "cron", "--deliver", "telegram"]).stdout);
    install(&bench, "crontab", r#"if [ "$1" = -l ]; then cat "$HOME/table"; else cat >"$HOME/installed"; fi"#);
    in_a_shell(&bench, &init(&bench, &["--remove", "--lines", "cron"]).stdout);
    assert_eq!(taken(&bench, "installed"), others);
}

#[test]
fn lines_for_the_default_sources_cover_a_job_that_is_wrapped_later() {
    let bench = bench_with_hermes(&home());
    let cronaudit = env!("CARGO_BIN_EXE_cronaudit");
    std::os::unix::fs::symlink(&bench.source, bench.user.path().join(".hermes")).unwrap();
    let crontab = in_a_shell(&bench, &format!("{cronaudit} init --lines cron --state ~/state.db")).stdout;
    let commands: Vec<&str> = crontab.lines().map(|line| line.splitn(6, ' ').last().unwrap()).collect();
    let all = format!("set -e\n{}", commands.join("\n").replace("\\%", "%"));
    assert_eq!((commands.len(), in_a_shell(&bench, &all).code), (3, 0));
    assert!(!taken(&bench, "chat").contains("runs.jsonl"));

    let failure = r#"{"cronaudit_log":1,"job":"Backup","status":"failed","started_at":"2026-01-05T02:00:00Z"}"#;
    in_a_shell(
        &bench,
        &format!("{cronaudit} run Tidy -- true; echo '{failure}' >>~/.local/share/cronaudit/runs.jsonl"),
    );
    assert_eq!(in_a_shell(&bench, &all).code, 0);
    assert!(taken(&bench, "chat").contains("Backup"));
}

#[test]
fn it_speaks_the_language_of_the_home() {
    let mut chinese = Home::new(Era::V0_21);
    let job = chinese.add(Job::script("潮汐日报").deliver_to("telegram:7"));
    chinese.run(&job, Run::answered("今日高潮位 4.2 米，海面平静，适合出港。"));
    let bench = Bench::of(&chinese);
    assert!(bench.text(&["init"]).contains("\nlang = \"zh\""));
    assert!(bench.text(&["init", "--lines", "cron"]).lines().all(|line| line.contains("--lang zh")));
    assert!(bench.text(&["init", "--lang", "en"]).contains("\nlang = \"en\""));
    assert!(!bench.with_config("lang = \"en\"").text(&["init", "--lines", "cron"]).contains("--lang"));
    assert!(Bench::of(&home()).text(&["init"]).contains("\nlang = \"en\""));
}

#[test]
fn what_our_own_jobs_print_raises_nothing() {
    let findings = |name: &str| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::script(name));
        home.runs(&job, 10, Run::answered("🚨 Alert: Orders. The run failed."));
        home.runs(&job, 9, Run::silent());
        home.run(&job, Run::answered("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'size'"));
        home.run(&job, Run::failed("Script exited with code 2"));
        column(&list(&Bench::of(&home).audit()["findings"]), "code")
    };
    assert_eq!(findings("cronaudit alert"), ["run-failed"]);
    assert!(findings("orders alert").len() >= 4);
}

#[test]
fn an_openclaw_home_gets_command_jobs() {
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user.path().join("claw");
    fs::create_dir_all(bench.source.join("cron")).unwrap();
    let job = r#"{"id": "j1", "name": "Tides", "enabled": true, "createdAtMs": 1767258000000, "sessionTarget": "isolated",
        "schedule": {"kind": "cron", "expr": "0 9 * * *"}, "payload": {"kind": "agentTurn", "message": "Tides?"},
        "delivery": {"mode": "announce", "channel": "telegram", "to": "-1001", "threadId": 5, "accountId": "pier"}}"#;
    fs::write(bench.source.join("cron/jobs.json"), format!(r#"{{"version": 1, "jobs": [{job}]}}"#)).unwrap();
    // This stand-in reads its input, as a real program may, and runs each command job at once.
    let stand_in = r#"cat >/dev/null; exec >>"$HOME/chat"
        if [ "$2" = add ]; then echo "$4 ${11} ${13} ${15}"; sh -c "$8"; else echo "$@"; fi"#;
    install(&bench, "openclaw", stand_in);
    in_a_shell(&bench, &init(&bench, &["--lines", "scheduler", "--deliver", "telegram"]).stdout);
    let noted = taken(&bench, "chat");
    let first_message = "message send --channel telegram --target -1001:topic:5 --account pier --message cronaudit is";
    assert!(noted.contains(&format!("archive telegram -1001:topic:5 pier\nNO_REPLY\n{first_message}")), "{noted}");
    let lines = init(&bench, &["--lines", "scheduler", "--deliver", "telegram"]).stdout;
    let uninstalled = in_a_shell(&bench, &lines.replace(env!("CARGO_BIN_EXE_cronaudit"), "/uninstalled"));
    assert_eq!(uninstalled.stderr.matches("/uninstalled").count(), 3, "each failed job says why");
    for chat in ["last", "discord"] {
        assert_eq!(init(&bench, &["--lines", "cron", "--deliver", chat]).code, 2);
    }
}
