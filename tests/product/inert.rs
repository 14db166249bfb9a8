//! What a job wrote stays text, and its secrets stay masked, in every format and on standard error.

use crate::builder::{Era, Home, Job, Run, Store, tools};
use crate::disk::{LEDGER, STATE, holds};
use crate::harness::{Answer, Bench, column, list};

const FORMATS: [&str; 4] = ["table", "json", "csv", "markdown"];

/// A home that has `text` in each place from which a report quotes.
fn quoting(text: &str) -> Bench {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent(text).prompt(text).model(text));
    let failed_call = tools::terminal_exit(text, 1, text);
    home.run(&job, Run::answered(format!("{text} error {text}")));
    home.run(&job, Run::answered(format!("I could not do it: {text}")).call(failed_call).script_error(text));
    home.run(&job, Run::answered("Done.").delivery_failed(text));
    home.run(&job, Run::answered("Done.").ledger_status(text));
    home.run(&job, Run::failed(text));
    let bench = Bench::of(&home);
    let database = |file: &str| rusqlite::Connection::open(bench.source.join(file)).unwrap();
    let in_json = serde_json::to_string(text).unwrap();
    database(STATE)
        .execute("UPDATE messages SET tool_calls = replace(tool_calls, '\"terminal\"', ?1)", [in_json])
        .unwrap();
    database(STATE).execute("UPDATE sessions SET end_reason = ?1 WHERE rowid = 3", [text]).unwrap();
    database(LEDGER)
        .execute("UPDATE executions SET source = ?1, delivery_outcome = ?1 WHERE rowid = 1", [text])
        .unwrap();
    if cfg!(unix) {
        let folder = bench.source.join("cron/output").join(text.replace('/', ""));
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("2026-10-01_09-00-00.md"), text).unwrap();
    }
    bench
}

fn answers(bench: &Bench, format: &str) -> [Answer; 3] {
    ["audit", "runs", "reconcile"].map(|command| {
        let answer = bench.run(&[command, "--format", format]);
        assert_eq!(answer.code, if cfg!(unix) { 4 } else { 0 }, "{command} {format}: {}", answer.stderr);
        answer
    })
}

#[test]
fn control_sequences_never_reach_the_terminal() {
    let bench = quoting("loud\x1b[2J\x1b]0;title\x07\u{9b}31m\u{202e}\rover\x08");
    for answer in FORMATS.iter().flat_map(|format| answers(&bench, format)) {
        assert!(answer.stdout.contains("loud"));
        let shown = answer.stdout + &answer.stderr;
        assert!(!shown.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{shown:?}");
    }
}

#[test]
fn a_formula_stays_text_in_csv() {
    for formula in ["=SUM(1,2)", "@SUM(1)", "+1+\"a\"", "-2+3"] {
        for answer in answers(&quoting(formula), "csv") {
            let rows = csv::Reader::from_reader(answer.stdout.as_bytes()).into_records().map(Result::unwrap);
            let cells: Vec<String> = rows.flat_map(|row| row.iter().map(str::to_owned).collect::<Vec<_>>()).collect();
            assert!(cells.contains(&format!("'{formula}")), "{cells:?}");
            assert!(!cells.iter().any(|cell| cell.starts_with(['=', '@', '+', '-'])), "{cells:?}");
        }
    }
}

#[test]
fn pipes_links_and_tags_stay_text_in_markdown() {
    for answer in answers(&quoting("a|b ![c](https://d.test) <img>"), "markdown") {
        assert!(answer.stdout.contains(r"a\|b"), "{}", answer.stdout);
        let outside_code: String = answer.stdout.split('`').step_by(2).collect();
        for markup in ["|b", "[c]", "<img", "https://", "\\"] {
            assert!(!outside_code.contains(markup), "{markup} in {outside_code}");
        }
    }
}

#[test]
fn secrets_are_masked_unless_asked_for() {
    let secret = format!("ghp_{}", "Zq7".repeat(9));
    let bench = quoting(&secret);
    for answer in FORMATS.iter().flat_map(|format| answers(&bench, format)) {
        assert!(answer.stdout.contains("redacted"), "{}", answer.stdout);
        let shown = answer.stdout + &answer.stderr;
        assert!(!shown.contains("Zq7"), "{shown}");
    }
    assert!(!bench.run(&["audit", "--format", "html"]).stdout.contains("Zq7"));
    // A folder's name is a job's id, which is kept as it is.
    let _ = std::fs::remove_dir_all(bench.source.join("cron/output").join(secret));
    let archive = bench.run(&["archive", "--no-redact", "--format", "json"]).json()["archives"][0]["path"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(!holds(&std::fs::read(archive).unwrap(), "Zq7"));
    assert!(bench.run(&["runs", "--no-redact"]).stdout.contains("Zq7"));
}

#[test]
fn masking_sways_no_match_and_no_verdict() {
    let config = r#"
        [[job]]
        match = "rotate --password hunter22"
        veto = "never"
        expect = { json_keys = ["password"], contains = ["1548"] }
        [[job]]
        match = "keys"
        veto = "never""#;
    for stores in [[Store::Jobs, Store::Outputs], [Store::Jobs, Store::Sessions]] {
        let mut home = Home::new(Era::V0_21).only(&stores);
        let (rotate, keys) = (home.add(Job::agent("rotate --password hunter22")), home.add(Job::agent("keys")));
        home.run(&rotate, Run::answered(r#"{"password": 154800}"#));
        home.run(&rotate, Run::answered(r#"{"password": 777700}"#));
        home.run(&keys, Run::answered("Saved api_key=k7Rw2error2Xp9"));
        let bench = Bench::of(&home).with_config(config);
        for flags in [&[][..], &["--no-redact"]] {
            let mut verdicts = column(&list(&bench.json(&[&["runs"], flags].concat())["runs"]), "verdict");
            verdicts.sort();
            assert_eq!(verdicts, ["degraded", "ok", "silent_success"], "{stores:?} {flags:?}");
        }
        assert!(!(bench.text(&["reconcile"]) + &bench.audit().to_string()).contains("k7Rw"));
    }
}
