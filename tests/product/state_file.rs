//! The state file as a file: whose it is, and what a kill, a full disk or a second writer does to it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::disk::{STATE, after, ask, contents, execute, resize};
use crate::harness::{Answer, Bench, column, list, project_file};
use crate::marks::shop;
use crate::replay::hourly;

fn file_in(bench: &Bench) -> String {
    bench.user.path().join("state.db").display().to_string()
}

fn count(bench: &Bench, words: &[&str], of: &str) -> usize {
    list(&bench.json(words)[of]).len()
}

#[test]
fn only_mark_and_alert_write_it_and_only_its_owner_can_read_it() {
    let bench = Bench::of(&hourly("..aaa"));
    for words in [&["audit"][..], &["review"], &["mark"], &["alert", "--dry-run"]] {
        bench.text(words);
        assert!(contents(bench.user.path()).is_empty(), "{words:?}");
    }
    let source = contents(&bench.source);
    Answer::of(&mut after("umask 0", &bench.command(&["alert"])));
    let written = contents(bench.user.path());
    let file = written.keys().find(|path| path.extension().is_some_and(|ending| ending == "db")).unwrap();
    assert_eq!(bench.user.path().join(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    bench.text(&["audit"]);
    assert!(contents(bench.user.path()) == written && contents(&bench.source) == source);
}

/// The limit's signal kills the process in the middle of a write; ignored, the write fails as on a full disk.
#[test]
fn a_kill_or_a_full_disk_at_any_write_loses_no_mark_and_no_notice() {
    let (home, runs) = shop(2);
    let bench = Bench::of(&home);
    let file = file_in(&bench);
    let state = ["--state", file.as_str()];
    for (held, blocks) in [(0, 1), (0, 9), (0, 40), (1, 1), (1, 9), (1, 30)] {
        for signal in ["", "trap '' XFSZ;"] {
            let _ = (fs::remove_file(&file), fs::remove_file(format!("{file}-journal")));
            if held > 0 {
                bench.text(&[&["mark", &runs[0].execution_id, "quiet"][..], &state].concat());
            }
            let limited = format!("{signal} ulimit -c 0; ulimit -f {blocks}");
            let answer = Answer::of(&mut after(&limited, &bench.command(&[&["alert"][..], &state].concat())));
            assert_eq!(answer.code, if signal.is_empty() { -1 } else { 0 }, "{limited}: {}", answer.stderr);
            assert!(signal.is_empty() || answer.stdout.contains("Orders"), "{limited}: {}", answer.stdout);
            assert_eq!(count(&bench, &[&["mark"][..], &state].concat(), "marks"), held, "{limited}");
            assert_eq!(count(&bench, &[&["alert"][..], &state].concat(), "notices"), 1, "{limited}");
            assert_eq!(ask::<String>(&file, "PRAGMA integrity_check"), "ok");
        }
    }
}

#[test]
fn a_notice_that_nobody_read_is_printed_again() {
    let bench = Bench::of(&hourly("..aaa"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(bench.command(&["alert"]).stdout(writer).stderr(Stdio::null()).status().unwrap().code(), Some(2));
    assert_eq!(count(&bench, &["alert"], "notices"), 1);
}

#[test]
fn calls_at_once_print_a_notice_once_and_keep_every_mark() {
    let (home, runs) = shop(2);
    let bench = &Bench::of(&home);
    let printed: usize = std::thread::scope(|scope| {
        for run in &runs[..3] {
            let id = run.execution_id.clone();
            scope.spawn(move || bench.text(&["mark", &id, "quiet"]));
        }
        [(); 3].map(|()| scope.spawn(|| count(bench, &["alert"], "notices"))).map(|call| call.join().unwrap())
    })
    .iter()
    .sum();
    assert_eq!((printed, count(bench, &["mark"], "marks")), (1, 3));
}

#[test]
fn what_is_not_this_homes_state_is_refused_untouched() {
    let (home, runs) = shop(1);
    let bench = Bench::of(&home);
    let path = |name: &str| bench.user.path().join(name).display().to_string();
    bench.text(&["alert", "--state", &path("newer.db")]);
    execute(path("newer.db"), "PRAGMA user_version = 2");
    bench.text(&["archive", "--archive", &path("archive.db")]);
    Bench::of(&hourly("..")).text(&["alert", "--state", &path("other.db")]);
    bench.user_file("notes.txt", "my notes");
    let (before, home_before) = (contents(bench.user.path()), contents(&bench.source));
    for (file, reason) in [
        (path("newer.db"), "format 2"),
        (path("archive.db"), "not a state file"),
        (path("other.db"), "another home"),
        (path("notes.txt"), "not a SQLite database"),
        (path(""), "not a file"),
        (bench.source.join(STATE).display().to_string(), "scheduler's own"),
    ] {
        for words in [&["runs"][..], &["alert"], &["mark", &runs[0].execution_id, "ok"]] {
            let answer = bench.run(&[words, &["--state", &file]].concat());
            assert!(answer.code == 2 && answer.stderr.contains(reason), "{words:?} {file}: {}", answer.stderr);
        }
    }
    assert!(contents(bench.user.path()) == before && contents(&bench.source) == home_before);
}

#[test]
fn a_damaged_file_costs_an_audit_only_its_marks() {
    let bench = Bench::of(&shop(1).0);
    let file = file_in(&bench);
    bench.text(&["alert", "--state", &file]);
    resize(&file, |_| 5000);
    let audit = bench.run(&["audit", "--state", &file]);
    assert!(audit.code == 4 && audit.stderr.contains(&file) && audit.stdout.contains("Orders"), "{}", audit.stderr);
    assert!(bench.text(&["alert", "--state", &file]).contains("state file was damaged"));
}

#[test]
fn a_moved_home_keeps_its_marks() {
    let (home, runs) = shop(1);
    let mut bench = Bench::of(&home);
    bench.text(&["mark", &runs[3].execution_id, "ok"]);
    let moved = bench.user.path().join("moved");
    fs::rename(&bench.source, &moved).unwrap();
    bench.source = moved;
    assert_eq!(bench.runs()[3]["marked"], true);
}

/// Never make the fixture anew: it stands for the files that people hold. It was written on the sample.
#[test]
fn format_1_opens_whole() {
    let bench = Bench::sample();
    let file = bench.user_file("v1.db", fs::read(project_file("tests/data/state-v1.db")).unwrap());
    let marks = list(&bench.json(&["mark", "--state", &file])["marks"]);
    assert_eq!(column(&marks, "verdict"), ["degraded", "silent_success"]);
    assert_eq!(column(&marks, "note"), ["null", "the query never ran"]);
    assert!(column(&marks, "our_verdict").iter().all(|ours| ours != "null"));
    let is_all_told = |bench: &Bench| {
        count(bench, &["alert", "--dry-run"], "notices") > 0
            && count(bench, &["alert", "--state", &file], "notices") == 0
    };
    // The first call takes over what was told, and the second finds it in the new tables.
    assert!(is_all_told(&bench) && is_all_told(&bench));
    assert_eq!(ask::<u32>(&file, "SELECT count(*) FROM troubles"), 0);
    assert_eq!(count(&bench, &["mark", "--state", &file], "marks"), 2);
    assert!(is_all_told(&Bench::sample().with_config("[[alert]]\nname = 'broken'\nmetric = 'failed'\nabove = 0")));
}
