//! The archive as a file: whose it is, and what a kill, a full disk or a second writer does to it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use crate::archive::pass;
use crate::builder::{Era, Home, Job, Run, Store};
use crate::disk::{LEDGER, after, ask, contents, execute, holds, resize};
use crate::harness::{Answer, Bench, column, list};

fn home_of(name: &str, runs: usize, answer_bytes: usize) -> Home {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger, Store::Outputs]).keep_everything();
    let job = home.add(Job::script(name).cron("0 * * * *"));
    home.runs(&job, runs, Run::answered("level ".repeat(answer_bytes / 6)));
    home
}

/// More than SQLite's cache holds, so that a pass writes to the file before it commits.
fn large_home() -> Home {
    home_of("gauge", 60, 60_000)
}
/// Its ledger rows, its output files and its job.
const LARGE_RECORDS: i64 = 60 + 60 + 1;

fn file_in(bench: &Bench) -> String {
    bench.user.path().join("archive.db").display().to_string()
}

#[track_caller]
fn assert_complete(file: &str) {
    assert_eq!(ask::<String>(file, "PRAGMA integrity_check"), "ok");
    assert_eq!(ask::<i64>(file, "SELECT count(*) FROM records WHERE kind != 'job'"), LARGE_RECORDS - 1);
}

fn runs_with(bench: &Bench, words: &[&str]) -> usize {
    list(&bench.json(&[&["runs", "--since", "all"], words].concat())["runs"]).len()
}

#[test]
fn only_its_owner_can_read_it() {
    let bench = Bench::of(&home_of("gauge", 1, 60));
    let answer = Answer::of(&mut after("umask 0", &bench.command(&["archive", "--format", "json"])));
    let file = answer.json()["archives"][0]["path"].as_str().unwrap().to_owned();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(file.as_ref()), mode(Path::new(&file).parent().unwrap())), (0o600, 0o700));
}

/// The limit's signal kills the process in the middle of a write; ignored, the write fails as on a full disk.
#[test]
fn a_kill_or_a_full_disk_at_any_write_loses_nothing() {
    let bench = Bench::of(&large_home());
    let (file, mut forgetful) = (file_in(&bench), Bench::of(&home_of("gauge", 0, 0)));
    forgetful.now = bench.now.clone();
    let words = ["archive", "--archive", &file];
    for (held, blocks) in [(0, 1), (0, 19), (0, 1001), (2, 3), (2, 5001)] {
        for signal in ["", "trap '' XFSZ;"] {
            let _ = fs::remove_file(&file);
            if held > 0 {
                pass(&Bench::of(&home_of("gauge", held, 60)), &words[1..]);
            }
            let limited = format!("{signal} ulimit -c 0; ulimit -f {blocks}");
            let answer = Answer::of(&mut after(&limited, &bench.command(&words)));
            assert_eq!(answer.code, if signal.is_empty() { -1 } else { 2 }, "{limited}: {}", answer.stderr);
            let left = contents(bench.user.path());
            let bytes: usize = left.values().map(Vec::len).sum();
            assert!(signal.is_empty() || bytes < 100_000, "{limited}: a failed pass left {bytes} bytes");
            assert_eq!(runs_with(&forgetful, &words[1..]), held, "{limited}");
            assert!(contents(bench.user.path()) == left, "reading repairs nothing");
            pass(&bench, &words[1..]);
            assert_complete(&file);
        }
    }
}

#[test]
fn a_kill_in_the_middle_of_a_pass_loses_nothing() {
    let bench = Bench::of(&large_home());
    let file = file_in(&bench);
    for bytes in [0, 20_000, 1_000_000, 3_000_000] {
        let mut child = bench.command(&["archive", "--archive", &file]).stdout(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() && !fs::metadata(&file).is_ok_and(|file| file.len() >= bytes) {
            std::thread::yield_now();
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        pass(&bench, &["--archive", &file]);
        assert_complete(&file);
        fs::remove_file(&file).unwrap();
    }
}

#[test]
fn passes_at_once_add_each_record_once() {
    let bench = Bench::of(&large_home());
    let passes =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(|| pass(&bench, &[]))).map(|t| t.join().unwrap()));
    assert_eq!(passes.iter().map(|pass| pass["added"].as_i64().unwrap()).sum::<i64>(), LARGE_RECORDS);
    assert_complete(passes[0]["path"].as_str().unwrap());
}

#[test]
fn what_is_not_this_homes_archive_is_refused_untouched() {
    let bench = Bench::of(&home_of("gauge", 1, 60));
    let file = |name: &str| bench.user.path().join(name).display().to_string();
    pass(&bench, &["--archive", &file("newer")]);
    execute(file("newer"), "PRAGMA user_version = 2");
    pass(&Bench::of(&home_of("another", 1, 60)), &["--archive", &file("another")]);
    bench.user_file("text", "Dear diary");
    for name in ["foreign", "cut"] {
        execute(file(name), "PRAGMA journal_mode = WAL; CREATE TABLE recipes (name)");
    }
    resize(file("cut"), |length| length - 9);
    fs::create_dir(file("folder")).unwrap();
    let before = contents(bench.user.path());
    let foreign = ["text", "foreign", "cut", "folder"].map(|name| (name, "not a cronaudit archive"));
    for (name, reason) in [("newer", "format 2"), ("another", "another home")].into_iter().chain(foreign) {
        for command in ["archive", "audit"] {
            let answer = bench.run(&[command, "--archive", &file(name)]);
            assert!(answer.code == 2 && answer.stderr.contains(reason), "{command} {name}: {}", answer.stderr);
        }
    }
    assert!(contents(bench.user.path()) == before);
}

#[test]
fn a_damaged_archive_costs_only_itself() {
    let bench = Bench::of(&home_of("gauge", 3, 60));
    let file = pass(&bench, &[])["path"].as_str().unwrap().to_owned();
    execute(&file, "UPDATE records SET body = '{' WHERE rowid = 2; UPDATE records SET kind = 'later' WHERE rowid = 3");
    assert!(bench.run(&["audit"]).stderr.contains("incomplete"));
    resize(&file, |length| length / 2 + 1);
    let answer = bench.run(&["runs", "--format", "json"]);
    assert_eq!((answer.code, list(&answer.json()["runs"]).len()), (4, 3));
}

#[test]
fn a_moved_home_keeps_its_archive() {
    let mut bench = Bench::of(&home_of("gauge", 3, 60));
    let (file, first_place) = (file_in(&bench), bench.source.clone());
    let by_default = pass(&bench, &[])["path"].clone();
    pass(&bench, &["--archive", &file]);
    bench.source = bench.user.path().join("moved");
    home_of("gauge", 1, 60).write_to(&bench.source).unwrap();
    assert_eq!(runs_with(&bench, &[]), 1, "a copy does not take over from an original that is still there");

    fs::remove_dir_all(&first_place).unwrap();
    assert_eq!((runs_with(&bench, &[]), runs_with(&bench, &["--archive", &file])), (3, 3));
    fs::create_dir_all(first_place.join("cron")).unwrap();
    fs::write(first_place.join("cron/jobs.json"), r#"{"jobs": []}"#).unwrap();
    assert_eq!(runs_with(&bench, &[]), 3, "a folder that the scheduler made anew is no original");
    fs::write(first_place.join("cron/jobs.json"), "{").unwrap();
    assert_eq!(runs_with(&bench, &[]), 1, "one that cannot be read may be");
    fs::remove_dir_all(&first_place).unwrap();
    std::os::unix::fs::symlink(&bench.source, &first_place).unwrap();
    assert_eq!(runs_with(&bench, &[]), 3, "a link in the old place is no other home");
    fs::remove_file(&first_place).unwrap();
    assert_eq!(pass(&bench, &[])["path"], by_default);
    assert_eq!(pass(&bench, &["--archive", &file])["updated"], 0);

    home_of("newcomer", 2, 60).write_to(&first_place).unwrap();
    assert_eq!(runs_with(&bench, &[]), 3);
    bench.source = first_place;
    assert_ne!(pass(&bench, &[])["path"], by_default, "a new home in the old place gets its own");
    assert_eq!(runs_with(&bench, &[]), 2);
}

#[test]
fn a_wrong_present_prunes_nothing() {
    let mut bench = Bench::of(&home_of("gauge", 5, 60));
    let held = pass(&bench, &[])["held"].clone();
    execute(
        bench.source.join(LEDGER),
        "UPDATE executions SET id = 'new', claimed_at = '2099-01-01T00:00:00Z', started_at = NULL, finished_at = NULL WHERE rowid = 1",
    );
    execute(bench.source.join(LEDGER), "UPDATE executions SET id = 'not yet archived' WHERE rowid = 2");
    bench.now = "2040-01-01".into();
    let answer = bench.run(&["archive", "--keep", "365d"]);
    assert!(answer.code == 2 && answer.stderr.contains("not pruned"), "{}", answer.stderr);
    bench.now = "latest".into();
    assert_eq!(pass(&bench, &["--keep", "365d"])["pruned"], 0, "a record from the future is not the present");
    let after = pass(&bench, &[]);
    assert!(after["added"] == 0 && after["held"].as_u64() > held.as_u64(), "the passes still added: {after}");
    bench.now = "2026-11-01T00:00:00Z".into();
    let file = pass(&bench, &[])["path"].as_str().unwrap().to_owned();
    assert_eq!(ask::<String>(file, "SELECT date(archived_at / 1e6, 'unixepoch') FROM home"), "2026-11-01");
}

#[test]
fn a_renamed_profile_keeps_its_runs_once() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("billing").profile("work"));
    home.runs(&job, 3, Run::failed("RuntimeError: HTTP 503"));
    let bench = Bench::of(&home);
    for (old, new) in [("work", "office"), ("office", "desk")] {
        pass(&bench, &[]);
        fs::rename(bench.source.join("profiles").join(old), bench.source.join("profiles").join(new)).unwrap();
        assert_eq!(column(&bench.runs(), "profile"), [new; 3]);
    }
}

/// The archive is given the texts and checksums that other rules of masking would have left.
#[test]
fn what_was_stored_under_other_masking_is_masked_and_not_stored_again() {
    stored_as("k7Rw2Xp9k7Rw2Xp9");
    stored_as("[masked]");
}

fn stored_as(secret: &str) {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("hf_daily_papers_digest"));
    home.run(&job, Run::failed("RuntimeError: API_TOKEN_PROD=k7Rw2Xp9k7Rw2Xp9 was refused"));
    let bench = Bench::of(&home);
    let file = pass(&bench, &[])["path"].as_str().unwrap().to_owned();
    let as_before = format!("replace(body, '[redacted]', '{secret}')");
    execute(
        &file,
        &format!(
            "UPDATE records SET key = key || iif(kind IN ('job', 'log'), '0', ''), body = {as_before} WHERE body != {as_before}"
        ),
    );
    assert_eq!(pass(&bench, &[])["added"], 0);
    let cause = bench.audit()["incidents"][0]["cause_id"].clone();
    ["cron", "logs"].iter().for_each(|folder| fs::remove_dir_all(bench.source.join(folder)).unwrap());
    let audit = bench.audit();
    assert!(audit["incidents"][0]["cause_id"] == cause && !audit.to_string().contains("k7Rw"), "{audit}");
}

#[test]
fn a_pass_leaves_no_trace_of_a_secret_that_another_release_stored() {
    let bench = Bench::of(&home_of("gauge", 3, 6_000));
    let file = pass(&bench, &[])["path"].as_str().unwrap().to_owned();
    let as_release_0_2 = "DROP TRIGGER record_added; DROP TRIGGER record_changed; DROP TRIGGER record_deleted;
                          DROP TABLE record_counts; DROP TABLE scrubbed;";
    for layout in ["", as_release_0_2] {
        let leak = "UPDATE records SET body = replace(body, 'level', 'DB_PASSWORD=k7Rw2Xp9') WHERE kind = 'output'";
        let leak_and_prune = "CREATE TABLE gone AS SELECT body FROM records; DROP TABLE gone";
        execute(&file, &format!("PRAGMA secure_delete = OFF; {layout} {leak}; {leak_and_prune}"));
        assert_eq!(runs_with(&bench, &[]), 3);
        assert_eq!(pass(&bench, &[])["updated"], 3);
        assert!(!holds(&fs::read(&file).unwrap(), "k7Rw2Xp9"));
        assert_eq!((&pass(&bench, &[])["updated"], ask::<i64>(&file, "SELECT count(*) FROM scrubbed")), (&0.into(), 1));
        execute(&file, "UPDATE records SET body = replace(body, 'DB_PASSWORD=[redacted]', 'level')");
    }
}

/// Old records of every kind are spoilt, so a command that read one would name it.
#[test]
fn a_window_reads_no_record_far_before_it() {
    let bench = Bench::of(&home_of("gauge", 200, 60));
    let file = pass(&bench, &[])["path"].as_str().unwrap().to_owned();
    execute(
        &file,
        "INSERT INTO records SELECT column1, 'default', 'old', iif(column2, job_id, NULL), 1e15, 0, '{'
         FROM known_jobs, (VALUES ('job', 1), ('execution', 1), ('output', 1), ('log', 1), ('log', 0), ('delivery', 0))
         WHERE true ON CONFLICT DO UPDATE SET job_id = NULL;
         INSERT INTO records SELECT kind, profile, 'earlier', job_id, 1.1e15, 0, body FROM records
         WHERE kind = 'job' AND key != 'old'",
    );
    let answer = bench.run(&["audit", "--since", "1d"]);
    assert_eq!((answer.code, answer.stderr.as_str()), (0, ""));
    assert_eq!(bench.run(&["audit", "--since", "all"]).code, 4);
    assert_eq!(pass(&bench, &[])["held"], ask::<i64>(&file, "SELECT count(*) FROM records"));
}
