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
            assert!(!bench.audit()["warnings"].to_string().contains("matches no job"));
        }
    }
}

fn in_a_shell(bench: &Bench, lines: &str) -> Answer {
    let path = format!("{}:/usr/bin:/bin", bench.user.path().display());
    Answer::of(Command::new("/bin/sh").env_clear().env("PATH", path).args(["-ec", lines]))
}

/// The scheduler's command is a stand-in, which notes its arguments where the real one notes the job.
#[test]
fn its_lines_run_in_a_shell_and_add_nothing_twice() {
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user.path().join("Ada's $home 100%");
    home().write_to(&bench.source).unwrap();
    let jobs = fs::read(bench.source.join("cron/jobs.json")).unwrap();
    let hermes = bench.user_file("hermes", "#!/bin/sh\necho \"$@\" | tee -a \"$HERMES_HOME/cron/jobs.json\"\n");
    fs::set_permissions(hermes, fs::Permissions::from_mode(0o755)).unwrap();
    let lines = bench.text(&["init", "--lines", "scheduler"]);
    let crontab = bench.text(&["init", "--lines", "cron"]);
    let [first, second] = [(); 2].map(|()| in_a_shell(&bench, &lines));
    assert_eq!(first.stdout.matches("--no-agent --deliver slack:#harbour").count(), 3, "{}", first.stderr);
    assert_eq!((second.code, second.stdout.as_str()), (0, ""));
    assert!(bench.user.path().join(".config/cronaudit/cronaudit.toml").exists() || cfg!(target_os = "macos"));

    fs::write(bench.source.join("cron/jobs.json"), jobs).unwrap();
    fs::write(bench.source.join("cron/deliveries.db"), "damaged").unwrap();
    let run = |name: &str| {
        let answer =
            in_a_shell(&bench, &fs::read_to_string(bench.source.join(format!("scripts/cronaudit-{name}.sh"))).unwrap());
        assert_eq!(answer.code, 0, "{name}: {}", answer.stderr);
        answer.stdout
    };
    assert!(!run("diary").is_empty() && run("archive").is_empty());
    assert_eq!(crontab.matches("100\\%").count(), 3, "{crontab}");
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
        "delivery": {"mode": "announce", "channel": "telegram", "to": "-1001"}}"#;
    fs::write(bench.source.join("cron/jobs.json"), format!(r#"{{"version": 1, "jobs": [{job}]}}"#)).unwrap();
    // This stand-in runs each command job at once.
    let stand_in = "#!/bin/sh\n[ \"$2\" = add ] || exit 0\necho \"$4 ${11} ${13}\"; sh -c \"$8\"\n";
    fs::set_permissions(bench.user_file("openclaw", stand_in), fs::Permissions::from_mode(0o755)).unwrap();
    let answer = in_a_shell(&bench, &bench.text(&["init", "--lines", "scheduler"]));
    assert!(
        answer.stdout.ends_with("cronaudit archive telegram -1001\nNO_REPLY\n"),
        "{}{}",
        answer.stdout,
        answer.stderr
    );
}
