//! Beside a scheduler that is writing, or that has crashed: no row is missed, no write fails, no file changes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::unistd::{Uid, geteuid, setuid};
use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;

use crate::builder::{Era, Home, Job, Run, Store};
use crate::disk::{LEDGER, STATE, contents, coverage, execute};
use crate::harness::{Answer, Bench, column, list};

const RUNS: usize = 40;
const NOBODY: u32 = 65_534;

/// Without the lock, only its owner can read a database that is never still.
fn writes_as_another_user() -> bool {
    geteuid().is_root() && cfg!(not(no_ofd_locks))
}

fn failing_home(stores: &[Store]) -> Home {
    let mut home = Home::new(Era::V0_19).only(stores);
    let job = home.add(Job::agent("gauge").cron("0 * * * *"));
    home.runs(&job, RUNS, Run::failed("1").tokens(1, 1));
    home
}

fn databases() -> Bench {
    Bench::of(&failing_home(&[Store::Ledger, Store::Sessions]))
}

/// Stamps every run with the number of a commit. The padding spreads the commit over many pages.
fn stamp(file: &str, commit: u64) -> String {
    let padding = format!("hex(randomblob({}))", commit % 7 * 200);
    match file {
        LEDGER => format!("UPDATE executions SET error = '{commit}', process_id = {padding}"),
        _ => format!("UPDATE sessions SET input_tokens = {commit}, cache_read_tokens = 0, system_prompt = {padding}"),
    }
}

/// The commit that an audit saw in the ledger and in the sessions. It must be the same for every run.
#[track_caller]
fn commits_seen(answer: &Answer) -> [u64; 2] {
    assert_eq!((answer.code, answer.stderr.as_str()), (0, ""));
    let runs: Vec<Value> = list(&answer.json()["runs"]);
    ["error", "input_tokens"].map(|field| {
        let stamps = column(&runs, field);
        assert_eq!(stamps, vec![stamps[0].clone(); RUNS], "{field} is torn");
        stamps[0].parse().unwrap()
    })
}

const LIST: [&str; 3] = ["runs", "--format", "json"];

/// The scheduler's stand-in. It commits until its standard input closes, and fails if a write does.
#[test]
#[ignore = "the second process of the tests below"]
fn writer() {
    static STOP: AtomicBool = AtomicBool::new(false);
    let Ok(orders) = std::env::var("CRONAUDIT_TEST_WRITER") else { return };
    let [reopens, home, counter] = orders.split('\n').collect::<Vec<_>>()[..] else { panic!("{orders}") };
    // As another user than the auditor, it would be shut out by any side file that the auditor made.
    if writes_as_another_user() {
        setuid(Uid::from_raw(NOBODY)).unwrap();
    }
    std::thread::spawn(|| STOP.store(std::io::read_to_string(std::io::stdin()).is_ok(), Ordering::SeqCst));
    let open = |file| {
        let database = Connection::open(Path::new(home).join(file)).unwrap();
        database.execute_batch("PRAGMA busy_timeout = 10000; PRAGMA synchronous = OFF").unwrap();
        database
    };
    let mut held = [None, None];
    for commit in 2.. {
        let is_last = STOP.load(Ordering::SeqCst);
        for (file, held) in [LEDGER, STATE].into_iter().zip(&mut held) {
            let database = held.take().unwrap_or_else(|| open(file));
            database.execute_batch(&stamp(file, commit)).unwrap();
            if commit % 5 == 0 {
                let kind = if commit % 20 == 0 { "TRUNCATE" } else { "PASSIVE" };
                database.pragma_update(None, "wal_checkpoint", kind).unwrap();
            }
            *held = (reopens == "false").then_some(database);
        }
        fs::write(format!("{counter}.new"), commit.to_string()).unwrap();
        fs::rename(format!("{counter}.new"), counter).unwrap();
        if is_last {
            break;
        }
        std::thread::sleep(Duration::from_millis(commit % 8));
    }
}

fn audit_beside_a_writer(journal_mode: &str, reopens: bool) {
    let audits = std::env::var("CRONAUDIT_LIVE_AUDITS").map_or(5, |audits| audits.parse().unwrap());
    let (bench, exchange) = (databases(), TempDir::new().unwrap());
    for file in [LEDGER, STATE] {
        execute(bench.source.join(file), &format!("PRAGMA journal_mode = {journal_mode}"));
    }
    let names = || contents(&bench.source).into_keys().collect::<Vec<_>>();
    let before = names();
    if writes_as_another_user() {
        let files = before.iter().map(|name| bench.source.join(name));
        files
            .chain([bench.source.clone(), exchange.path().into()])
            .for_each(|file| chown(file, Some(NOBODY), None).unwrap());
    }
    let counter = exchange.path().join("commit");
    let mut writer = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "live::writer", "--ignored", "--nocapture"])
        .env("CRONAUDIT_TEST_WRITER", format!("{reopens}\n{}\n{}", bench.source.display(), counter.display()))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut last = 0;
    for _ in 0..audits {
        last = loop {
            assert!(writer.try_wait().unwrap().is_none(), "a write failed");
            match fs::read_to_string(&counter).map(|commit| commit.parse().unwrap()) {
                Ok(commit) if commit > last => break commit,
                _ => std::thread::sleep(Duration::from_millis(1)),
            }
        };
        let seen = commits_seen(&bench.run(&LIST));
        assert!(seen.iter().all(|seen| *seen >= last), "saw {seen:?} after commit {last}");
    }
    assert!(writer.wait().unwrap().success(), "a write failed");
    assert_eq!(names(), before);
}

#[test]
fn beside_a_wal_writer_that_stays_open() {
    audit_beside_a_writer("WAL", false);
}

#[test]
fn beside_a_wal_writer_that_reopens() {
    audit_beside_a_writer("WAL", true);
}

#[test]
fn beside_a_journal_writer_that_stays_open() {
    audit_beside_a_writer("DELETE", false);
}

#[test]
fn beside_a_journal_writer_that_reopens() {
    audit_beside_a_writer("DELETE", true);
}

/// The files as a crash leaves them: commit 2 is made, and commit 3 is half written.
fn crashed(journal_mode: &str, side_files: &[&str]) -> Bench {
    let (bench, original) = (databases(), databases());
    for file in [LEDGER, STATE] {
        let database = Connection::open(original.source.join(file)).unwrap();
        let (second, third) = (stamp(file, 2), stamp(file, 3));
        database.execute_batch(&format!("PRAGMA journal_mode = {journal_mode}; {second}; BEGIN; {third}")).unwrap();
        database.cache_flush().unwrap();
        for name in [""].iter().chain(side_files).map(|suffix| format!("{file}{suffix}")) {
            fs::copy(original.source.join(&name), bench.source.join(&name)).unwrap();
        }
    }
    bench
}

/// Root may read and write anything, so under root the audit runs as nobody, from a place that nobody can reach.
fn without_privilege(bench: &Bench, words: &[&str], temporary: &Path) -> Answer {
    let (original, place) = (bench.command(words), TempDir::new().unwrap());
    let binary = place.path().join("cronaudit");
    if fs::hard_link(original.get_program(), &binary).is_err() {
        assert!(Command::new("cp").arg(original.get_program()).arg(&binary).status().unwrap().success());
    }
    set_mode(place.path(), 0o755);
    set_mode(temporary, 0o777);
    let mut command = Command::new(binary);
    command.env_clear().env("HOME", temporary).env("TMPDIR", temporary).args(original.get_args());
    Answer::of(if geteuid().is_root() { command.uid(NOBODY).gid(NOBODY) } else { &mut command })
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn set_modes(root: &Path, of_folders: u32, of_files: u32) {
    for path in contents(root).into_keys().map(|name| root.join(name)).chain([root.to_owned()]) {
        set_mode(&path, if path.is_dir() { of_folders } else { of_files });
    }
}

#[test]
fn idle_and_crashed_databases_are_read_whole_and_left_as_they_are() {
    let homes = [
        (databases(), 1),
        (crashed("DELETE", &["-journal"]), 2),
        (crashed("WAL", &["-wal", "-shm"]), 2),
        (crashed("WAL", &["-wal"]), 2),
    ];
    for (bench, commit) in homes {
        let (before, temporary) = (contents(&bench.source), TempDir::new().unwrap());
        assert_eq!(commits_seen(&Answer::of(bench.command(&LIST).env("TMPDIR", temporary.path()))), [commit; 2]);
        set_modes(&bench.source, 0o555, 0o444);
        let in_a_read_only_folder = without_privilege(&bench, &LIST, temporary.path());
        set_modes(&bench.source, 0o755, 0o644);
        assert_eq!(commits_seen(&in_a_read_only_folder), [commit; 2], "{:?}", before.keys());
        assert!(contents(&bench.source) == before, "{:?}", before.keys());
        assert_eq!(contents(temporary.path()).len(), 0);
    }
}

#[test]
fn no_command_changes_a_byte_of_its_source() {
    let bench = Bench::of(&failing_home(&Store::ALL));
    let before = contents(&bench.source);
    for command in ["archive", "audit", "runs", "reconcile"] {
        bench.text(&[command]);
    }
    assert!(contents(&bench.source) == before);
}

#[test]
fn a_file_that_we_may_not_read_is_named() {
    let (bench, temporary) = (Bench::of(&failing_home(&Store::ALL)), TempDir::new().unwrap());
    for (file, store) in
        [(STATE, "sessions"), (LEDGER, "ledger"), ("cron/output", "outputs"), ("logs/agent.log", "logs")]
    {
        set_modes(&bench.source, 0o755, 0o644);
        set_mode(&bench.source.join(file), 0);
        let answer = without_privilege(&bench, &["audit", "--format", "json"], temporary.path());
        set_mode(&bench.source.join(file), 0o755);
        assert!(answer.code == 4 && answer.stderr.contains("Permission denied"), "{file}: {}", answer.stderr);
        assert_eq!(coverage(&answer.json(), store)["state"], "damaged");
        assert_eq!(answer.json()["totals"]["failed"], RUNS);
    }
}

#[test]
fn a_file_that_vanishes_costs_only_itself() {
    let bench = Bench::of(&failing_home(&Store::ALL));
    let answers = std::thread::scope(|scope| {
        let audits = scope.spawn(|| [(); 5].map(|()| bench.run(&LIST)));
        for name in
            [STATE, "cron/output", "logs", "cron/jobs.json"].iter().cycle().take_while(|_| !audits.is_finished())
        {
            let (here, away) = (bench.source.join(name), bench.source.join("away"));
            fs::rename(&here, &away).unwrap();
            std::thread::sleep(Duration::from_millis(2));
            fs::rename(&away, &here).unwrap();
        }
        audits.join().unwrap()
    });
    for answer in answers {
        assert!(matches!(answer.code, 0 | 4), "{}", answer.stderr);
        assert_eq!(column(&list(&answer.json()["runs"]), "verdict"), ["failed"; RUNS]);
    }
}
