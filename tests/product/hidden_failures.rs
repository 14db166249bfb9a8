//! Damage a source that holds a failure in any one way, and the watchdog never exits 0 in silence.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{Era, Home, Job, Run, Store, days, hours};
use crate::disk::{LEDGER, contents, execute, resize};
use crate::harness::{Bench, list};

fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("CRONAUDIT_FUZZ_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

fn cases(usual: usize) -> usize {
    std::env::var("CRONAUDIT_FUZZ_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

/// Whether the audit or `alert` says nothing of the failure, and nothing of the harm.
fn passes_in_silence(bench: &Bench) -> bool {
    audit_is_silent(bench) || alert_is_silent(bench)
}

/// It is called again later, since it waits to see whether a failure is a blip.
fn alert_is_silent(bench: &Bench) -> bool {
    let answer = bench.run(&["alert"]);
    assert_eq!(answer.code, 0, "{}", answer.stderr);
    let Ok(now) = chrono::DateTime::parse_from_rfc3339(&bench.now) else { return answer.stdout.is_empty() };
    answer.stdout.is_empty() && Bench::at(&bench.source, &(now + hours(2)).to_rfc3339()).text(&["alert"]).is_empty()
}

/// Exit 0 with no warning, and no run that is in doubt.
fn audit_is_silent(bench: &Bench) -> bool {
    let answer = bench.run(&["audit", "--since", "all", "--fail-on", "error", "--format", "json"]);
    assert!(matches!(answer.code, 0 | 1 | 3 | 4), "{}", answer.stderr);
    answer.code == 0 && answer.stderr.is_empty() && answer.json()["totals"]["unrecognised"] == 0
}

/// A healthy profile, and one whose last run failed. `store` alone holds that run.
fn home_with_a_failure(store: Store) -> Bench {
    let mut home = Home::new(Era::V0_21).only(&[store]);
    let (tides, billing) = (home.add(Job::agent("tides")), home.add(Job::agent("billing").profile("work")));
    home.runs(&tides, 3, Run::answered("High water at noon."));
    home.runs(&billing, 2, Run::answered("Sent 4 invoices."));
    home.run(&billing, Run::failed("RuntimeError: the printer is on fire"));
    Bench::of(&home)
}

/// The same in OpenClaw. No job's state tells of its last run, so one record alone holds the failure.
fn state_folder_with_a_failure(generation: Generation) -> Bench {
    let (mut folder, good) = (StateFolder::default(), Turn::answered("High water at noon."));
    for (name, last) in [("tides", good.clone()), ("billing", Turn::failed("the printer is on fire"))] {
        folder.runs(name, at("2026-10-01T09:00:00Z"), days(1), [good.clone(), good.clone(), last]);
        folder.jobs.push(job(name, cron("0 9 * * *", "UTC"), json!({})));
    }
    let mut bench = Bench::at("", "2026-10-03T12:00:00Z");
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, generation).unwrap();
    bench
}

fn remove(path: &Path) {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
}

type Make = fn(&Path);

/// What can take the place of a file or a folder.
const STAND_INS: [(&str, Make); 4] = [
    ("a link to nothing", |path| symlink("unmounted", path).unwrap()),
    ("a loop of links", |path| symlink(path, path).unwrap()),
    ("other text", |path| fs::write(path, "<html>Sign in</html>").unwrap()),
    ("zeros", |path| fs::write(path, [0; 4096]).unwrap()),
];

/// The file that holds the failure, then each folder above it.
fn way_to_the_failure(bench: &Bench) -> Vec<PathBuf> {
    let holds_it = |bytes: &[u8]| crate::disk::holds(bytes, "on fire");
    let (file, _) = contents(&bench.source).into_iter().find(|(_, bytes)| holds_it(bytes)).unwrap();
    file.ancestors().filter(|path| *path != Path::new("")).map(|path| bench.source.join(path)).collect()
}

#[test]
fn whatever_stands_in_the_way_to_a_failure_is_named() {
    let homes: [fn() -> Bench; 4] = [
        || home_with_a_failure(Store::Ledger),
        || home_with_a_failure(Store::Outputs),
        || state_folder_with_a_failure(Generation::Files),
        || state_folder_with_a_failure(Generation::LateSqlite),
    ];
    for home in homes {
        let healthy = home();
        assert_eq!(healthy.run(&["audit", "--fail-on", "error"]).code, 1);
        for step in 0..way_to_the_failure(&healthy).len() {
            for (name, stand_in) in STAND_INS {
                let bench = home();
                let path = &way_to_the_failure(&bench)[step];
                // A file among the folders of jobs or of profiles hides nothing: such a folder is just gone.
                let is_listed = path.is_dir()
                    && path.parent().is_some_and(|list| list.ends_with("profiles") || list.ends_with("output"));
                remove(path);
                stand_in(path);
                assert!((is_listed && path.is_file()) || !passes_in_silence(&bench), "{name} at {}", path.display());
            }
        }
    }
}

/// Cuts it, zeroes a page, or spoils a cell of the `row` that holds the failure. Returns what it did.
fn harm_a_database(file: &Path, table: &str, columns: &[&str], row: &str, random: &mut fastrand::Rng) -> String {
    const VALUES: [&str; 5] = ["''", "x'00ff'", "-1", "'soon'", "'0001-01-01T00:00:00+00:00'"];
    let mut bytes = fs::read(file).unwrap();
    let at = random.usize(1..bytes.len());
    match random.u8(..4) {
        0 => {
            resize(file, |_| at as u64);
            format!("cut at {at}")
        }
        1 => {
            bytes[at / 4096 * 4096..][..4096].fill(0);
            fs::write(file, bytes).unwrap();
            format!("zeroed at {at}")
        }
        _ => {
            let (column, value) = (random.choice(columns).unwrap(), random.choice(VALUES).unwrap());
            let change = format!("UPDATE {table} SET {column} = {value} WHERE {row}");
            execute(file, &format!("PRAGMA ignore_check_constraints = ON; {change}"));
            change
        }
    }
}

#[test]
fn no_harm_to_a_ledger_hides_its_failure() {
    const COLUMNS: [&str; 7] = ["id", "job_id", "status", "claimed_at", "started_at", "finished_at", "error"];
    let mut random = seeded();
    for _ in 0..cases(30) {
        let bench = home_with_a_failure(Store::Ledger);
        let file = bench.source.join("profiles/work").join(LEDGER);
        let harm = harm_a_database(&file, "executions", &COLUMNS, "status = 'failed'", &mut random);
        assert!(!passes_in_silence(&bench), "{harm}");
    }
}

#[test]
fn no_harm_to_openclaws_database_hides_its_failure() {
    let tables = [
        (Generation::EarlySqlite, "cron_run_logs", ["job_id", "ts", "status", "run_at_ms", "entry_json"]),
        (Generation::LateSqlite, "task_runs", ["source_id", "created_at", "status", "ended_at", "detail_json"]),
    ];
    let mut random = seeded();
    for _ in 0..cases(40) {
        let (generation, table, columns) = random.choice(tables).unwrap();
        let bench = state_folder_with_a_failure(generation);
        let harm =
            harm_a_database(&bench.source.join("state/openclaw.sqlite"), table, &columns, "rowid = 6", &mut random);
        assert!(!passes_in_silence(&bench), "{generation:?}: {harm}");
    }
    for details in
        ["NULL", "'{}'", "'[]'", "'null'", "json_remove(detail_json, '$.kind')", "json_remove(detail_json, '$.status')"]
    {
        let bench = state_folder_with_a_failure(Generation::LateSqlite);
        let harm = format!("UPDATE task_runs SET status = 'failed', detail_json = {details} WHERE rowid = 6");
        execute(bench.source.join("state/openclaw.sqlite"), &harm);
        assert!(!passes_in_silence(&bench), "{harm}");
    }
}

/// The job's state alone holds the failure, as after a week in a late database.
#[test]
fn no_harm_to_a_jobs_state_hides_its_failure() {
    let mut folder = StateFolder::default();
    folder.jobs.push(job("billing", cron("0 9 1 * *", "UTC"), json!({})));
    folder.jobs.push(job("tides", cron("0 9 1 * *", "UTC"), json!({})));
    folder.runs("billing", at("2026-10-01T09:00:00Z"), days(31), [Turn::failed("the printer is on fire")]);
    let mut random = seeded();
    for _ in 0..cases(20) {
        let mut bench = Bench::at("", "2026-10-12T12:00:00Z");
        bench.source = bench.user.path().join(".openclaw");
        folder.write_to(&bench.source, Generation::LateSqlite).unwrap();
        let file = bench.source.join("state/openclaw.sqlite");
        execute(&file, "DELETE FROM task_runs");
        let harm = harm_a_database(&file, "cron_jobs", &["job_id", "job_json", "state_json"], "rowid = 1", &mut random);
        assert!(!passes_in_silence(&bench), "{harm}");
    }
}

#[test]
fn no_harm_to_a_run_log_hides_its_failure() {
    const KEYS: [&str; 6] = ["ts", "action", "runAtMs", "durationMs", "status", "error"];
    const VALUES: [&str; 6] = [r#""""#, "null", "-1", "1e999", "[]", "{"];
    let mut random = seeded();
    for _ in 0..cases(30) {
        let bench = state_folder_with_a_failure(Generation::Files);
        let file = bench.source.join("cron/runs/billing.jsonl");
        let mut log = fs::read_to_string(&file).unwrap();
        let line = log.trim_end().rfind('\n').unwrap() + 1;
        let at = random.usize(line + 1..log.len() - 1);
        match random.u8(..4) {
            0 => log.truncate(at),
            1 => log.replace_range(at..at + 1, "\0"),
            _ => {
                let key = format!("\"{}\":", random.choice(KEYS).unwrap());
                let start = log.rfind(&key).unwrap() + key.len();
                let end = start + log[start..].find([',', '}']).unwrap();
                log.replace_range(start..end, random.choice(VALUES).unwrap());
            }
        }
        fs::write(&file, &log).unwrap();
        assert!(!passes_in_silence(&bench), "{}", &log[line..]);
    }
}

fn table(rows: &[[String; 5]], format: &str) -> String {
    const HEADER: [&str; 5] = ["job", "started_at", "duration", "status", "output"];
    let object = |row: &[String; 5]| {
        let fields: Vec<String> = HEADER.iter().zip(row).map(|(key, cell)| format!("\"{key}\": \"{cell}\"")).collect();
        format!("{{{}}}", fields.join(", "))
    };
    let objects = || rows.iter().map(object).collect::<Vec<_>>();
    match format {
        "array" => format!("[{}]", objects().join(", ")),
        "lines" => objects().join("\n"),
        separator => {
            let lines = rows.iter().map(|row| row.join(separator) + "\n");
            HEADER.join(separator) + "\n" + &lines.collect::<String>()
        }
    }
}

#[test]
fn no_harm_to_a_table_hides_its_failure() {
    const ODD: [&str; 10] = ["\"", "\"Cut", ",", "\t", "\n", "\\", "\0", "}", "NaN", "1:08"];
    let mut random = seeded();
    for _ in 0..cases(120) {
        let failed = random.usize(..5);
        let row = |number: usize| {
            let status = if number == failed { "failed" } else { "ok" };
            [&format!("job{number}"), &format!("2026-03-0{}T02:00:00Z", number + 1), "5s", status, "Done"]
                .map(String::from)
        };
        let mut rows: Vec<[String; 5]> = (0..5).map(row).collect();
        let (format, odd) = (random.choice([",", "\t", "array", "lines"]).unwrap(), random.choice(ODD).unwrap());
        let column = random.usize(..5);
        let text = match random.u8(..4) {
            // Cut where the failure begins, a file would be whole; within it, the row is lost.
            0 => {
                let text = table(&rows, format);
                let (start, end) = (text.find(&format!("job{failed}")).unwrap(), text.find("failed").unwrap());
                text[..random.usize(start + 1..end + 6)].to_owned()
            }
            1 => {
                rows[failed][column] = odd.to_owned();
                table(&rows, format)
            }
            // The same slip in one row, or in several.
            _ => {
                (0..random.usize(1..4)).for_each(|_| rows[random.usize(..5)][column].insert_str(0, odd));
                table(&rows, format)
            }
        };
        let mut bench = Bench::at("", "2026-04-01");
        bench.source = bench.user_file("runs.txt", &text).into();
        assert!(!passes_in_silence(&bench), "{text:?}");
    }
}

/// The source is healthy at one call. Before the next, a run fails and any one file is harmed.
#[test]
fn no_harm_between_two_calls_of_alert_hides_a_failure() {
    let homes: [fn() -> Bench; 3] = [
        || home_with_a_failure(Store::Ledger),
        || state_folder_with_a_failure(Generation::Files),
        || state_folder_with_a_failure(Generation::LateSqlite),
    ];
    let mut random = seeded();
    for _ in 0..cases(24) {
        let mut bench = random.choice(homes).unwrap()();
        let later = std::mem::replace(&mut bench.now, "2026-10-02T12:00:00Z".into());
        assert_eq!(bench.text(&["alert"]), "");
        let in_the_source = contents(&bench.source).into_keys().map(|file| bench.source.join(file));
        let ours = contents(bench.user.path()).into_keys().map(|file| bench.user.path().join(file));
        let files: Vec<PathBuf> = in_the_source.chain(ours).filter(|file| file.is_file()).collect();
        let file = random.choice(&files).unwrap();
        let harm = random.usize(..STAND_INS.len() + 3);
        match harm.checked_sub(STAND_INS.len()) {
            Some(0) => remove(file),
            Some(1) => resize(file, |_| 0),
            Some(_) => resize(file, |length| length.saturating_sub(9)),
            None => {
                remove(file);
                STAND_INS[harm].1(file);
            }
        }
        bench.now = later;
        assert_ne!(bench.text(&["alert"]), "", "harm {harm} to {}", file.display());
    }
}

#[test]
fn a_bad_line_is_damage_where_no_other_store_holds_runs() {
    for (stores, code) in [(&[Store::Usage][..], 4), (&[Store::Usage, Store::Ledger], 0)] {
        let mut home = Home::new(Era::V0_21).only(stores);
        let job = home.add(Job::agent("tides"));
        home.runs(&job, 2, Run::answered("High water at noon."));
        let bench = Bench::of(&home);
        crate::disk::append(bench.source.join("cron/usage_audit.jsonl"), "{\"ts\": \"2026-");
        let answer = bench.run(&["runs", "--format", "json"]);
        assert_eq!((answer.code, list(&answer.json()["runs"]).len()), (code, 2), "{}", answer.stderr);
    }
}

#[test]
fn a_link_to_nothing_is_no_absent_archive_or_config() {
    let bench = home_with_a_failure(Store::Ledger);
    let archive = bench.user.path().join("archive.db");
    symlink("unmounted", &archive).unwrap();
    assert_eq!(bench.run(&["audit", "--archive", archive.to_str().unwrap()]).code, 4);
    symlink("unmounted", bench.source.join("cronaudit.toml")).unwrap();
    assert_eq!(bench.run(&["audit"]).code, 2);
}
