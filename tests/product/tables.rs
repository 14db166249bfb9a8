//! Tables of runs: Snowflake's task history, the plain columns, and files as people save them.

use std::collections::HashSet;
use std::fs::File;

use serde_json::Value;

use crate::harness::{Answer, Bench, column, list, project_file};

fn sample(name: &str) -> Bench {
    Bench::at(project_file(&format!("sample_data/tables/{name}")), "latest")
}

fn table(content: impl AsRef<[u8]>) -> Bench {
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user_file("runs.txt", content).into();
    bench
}

/// What must not depend on how a file was saved.
fn gist(bench: &Bench) -> Vec<Vec<String>> {
    let runs = list(&bench.json(&["runs", "--since", "all", "--tz", "UTC"])["runs"]);
    ["id", "job_name", "started_at", "finished_at", "verdict", "error"].map(|field| column(&runs, field)).to_vec()
}

fn caveats(bench: &Bench) -> String {
    bench.audit()["warnings"].to_string()
}

fn missed_runs(bench: &Bench) -> usize {
    column(&list(&bench.audit()["findings"]), "code").iter().filter(|code| *code == "missed-run").count()
}

const TASKS: &str = "NAME,STATE,SCHEDULED_TIME,QUERY_START_TIME,COMPLETED_TIME,GRAPH_RUN_GROUP_ID,ATTEMPT_NUMBER\n";

/// A row of `TASKS` for the slot at a minute since the sample's start.
fn task(state: &str, minute: u32) -> String {
    let slot = 1_772_470_800 + 60 * minute;
    format!("LOAD,{state},{slot},{},{},group-{minute},1\n", slot + 1, slot + 9)
}

#[test]
fn snowflake_history_is_judged() {
    let bench = sample("snowflake.csv");
    let runs = list(&bench.json(&["runs", "--since", "all", "--job", "SALES_DIGEST"])["runs"]);
    assert_eq!(column(&runs, "verdict"), ["ok", "failed", "ok", "ok", "ok", "ok"]);
    assert_eq!(column(&runs, "trigger"), ["schedule", "schedule", "retry", "schedule", "schedule", "manual"]);
    assert_eq!(column(&runs, "lateness"), ["2.0", "1.0", "null", "1260.0", "2.0", "null"]);
    let loads = list(&bench.json(&["runs", "--since", "all", "--job", "LOAD_EVENTS"])["runs"]);
    assert_eq!(column(&loads, "verdict"), ["ok", "skipped", "failed", "failed"]);
    assert_eq!(loads[0]["confidence"], "unverified");
    assert!(caveats(&bench).contains("cannot show tool results"));
}

#[test]
fn a_suspended_task_stays_an_open_incident_until_it_runs_again() {
    let suspended = format!("{TASKS}{}", task("FAILED_AND_AUTO_SUSPENDED", 0));
    let mut bench = table(&suspended);
    bench.now = "2027-01-01".into();
    let audit = bench.json(&["audit"]);
    assert_eq!((&audit["incidents"][0]["open"], &audit["jobs"][0]["state"]), (&true.into(), &"suspended".into()));

    let resumed = table(suspended + &task("SUCCEEDED", 600));
    let resumed = resumed.with_config("[[job]]\nmatch = \"LOAD\"\nschedule = \"60 MINUTES\"");
    let audit = resumed.audit();
    assert_eq!((&audit["incidents"][0]["open"], &audit["jobs"][0]["state"]), (&false.into(), &"active".into()));
    assert_eq!(missed_runs(&resumed), 0);
}

#[test]
fn exports_that_overlap_count_each_run_once() {
    let earlier = task("SUCCEEDED", 0) + "LOAD,EXECUTING,1772474400,1772474401,,group-60,1\n";
    let bench = table(format!("{TASKS}{earlier}\n{TASKS}{}{}", task("SUCCEEDED", 0), task("FAILED", 60)));
    assert_eq!(column(&bench.runs(), "verdict"), ["ok", "failed"]);
    assert!(caveats(&bench).contains("2 duplicate rows"));
}

#[test]
fn an_export_of_exactly_the_limit_is_probably_cut() {
    let of = |rows| table(TASKS.to_owned() + &(0..rows).map(|minute| task("SUCCEEDED", minute)).collect::<String>());
    assert_eq!([99, 100, 101].map(|rows| caveats(&of(rows)).contains("probably cut")), [false, true, false]);
}

#[test]
fn the_plain_sample_reads_alike_in_every_encoding_and_on_standard_input() {
    let clean = sample("cron.csv");
    assert_eq!(column(&clean.runs(), "verdict"), ["ok", "quiet", "ok", "quiet", "ok", "failed", "quiet"]);
    let (expected, text) = (gist(&clean), std::fs::read_to_string(&clean.source).unwrap());
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cut_character = [text.as_bytes(), b"# \xe5\n"].concat();
    for bytes in [utf16, encoding_rs::GBK.encode(&text).0.into_owned(), cut_character] {
        assert_eq!(gist(&table(bytes)), expected);
    }
    assert_eq!(gist(&sample("cron.jsonl")), expected);
    let mut piped = Bench::at("-", "latest").command(&["runs", "--format", "json"]);
    let runs = Answer::of(piped.stdin(File::open(&clean.source).unwrap())).json();
    assert_eq!(column(&list(&runs["runs"]), "id"), expected[0]);
}

#[test]
fn other_spellings_give_the_same_run() {
    let expected =
        gist(&table("job,started_at,finished_at,status\na,2026-03-13T23:59:30Z,2026-03-14T00:00:38Z,failed"));
    for spelling in [
        "Runs in March\n\nResult;Task Name;Start Time (UTC);Duration (ms)\n;;;\nERROR;a;13.03.2026 23:59:30;68000",
        "任务\t开始时间\t耗时\t状态\na\t2026年3月14日 07:59:30 +08:00\t1分8秒\t失败",
        "date,start,end,job,success\n3/13/2026,11:59:30 PM UTC,12:00:38 AM UTC,a,no",
        "name,status,conclusion,endTime,elapsed\na,completed,failure,1773446438,0:01:08",
        r#"{"meta": {}, "runs": [{"job": "a", "start": 1773446370000, "duration": "68s", "status": "ok", "rc": 2}]}"#,
        r#"[[], [{"JOB": "a", "STARTED_AT": "1773446370", "FINISHED_AT": 1773446438, "EXIT_CODE": "1"},]]"#,
    ] {
        assert_eq!(gist(&table(spelling)), expected, "{spelling}");
    }
}

#[test]
fn an_unknown_status_is_never_a_success() {
    let bench = table("job,started_at,status\na,1773446370,wobbly\na,1773446380,0\na,1773446390,\n");
    assert_eq!(column(&bench.runs(), "verdict"), ["unrecognised"; 3]);
    assert!(caveats(&bench).contains("`exit_code`"));
}

#[test]
fn ambiguous_times_are_refused_until_a_setting_settles_them() {
    let mut bench = table("job,started_at,status\na,02/03/2026 09:00,ok\n");
    let mut config = String::new();
    for (key, value) in [("date_order", "dmy"), ("source_timezone", "Asia/Tokyo")] {
        let refusal = bench.run(&["runs"]);
        assert_eq!(refusal.code, 3);
        assert!(["line 2", "02/03/2026 09:00", key].iter().all(|part| refusal.stderr.contains(part)), "{key}");
        config += &format!("{key} = \"{value}\"\n");
        bench = bench.with_config(&config);
    }
    assert_eq!(bench.runs()[0]["started_at"], "2026-03-02T09:00:00+09:00");
}

#[test]
fn missed_runs_need_a_schedule_and_end_with_the_export() {
    let mut bench = sample("cron.csv");
    bench.now = "2027-01-01".into();
    assert_eq!(missed_runs(&bench), 1);

    let bench = table(TASKS.to_owned() + &[0, 60, 180].map(|minute| task("SUCCEEDED", minute)).concat());
    assert!(column(&list(&bench.audit()["not_checked"]), "code").contains(&"missed-run".to_owned()));
    assert_eq!(missed_runs(&bench), 0);
    assert_eq!(missed_runs(&bench.with_config("[[job]]\nmatch = \"LOAD\"\nschedule = \"60 MINUTES\"")), 1);
}

#[test]
fn a_bad_row_is_named_and_is_no_missed_run() {
    let row = |day: &str| format!("a,2026-03-{day}T09:00:00Z,ok,0 9 * * *\n");
    let with =
        |third: &str| table(["job,started_at,status,schedule\n", &row("01"), &row("02"), third, &row("04")].concat());
    for bad in [row("xx"), row("03").replace("ok", "\"ok")] {
        let bench = with(&bad);
        let answer = bench.run(&["audit", "--since", "all", "--format", "json"]);
        assert!(answer.code == 4 && answer.stderr.contains("line 4: "), "{bad}");
        assert_eq!(
            (&answer.json()["totals"]["ok"], &answer.json()["findings"]),
            (&3.into(), &Value::Array(Vec::new()))
        );
    }
    let good = r#"{"job": "a", "started_at": 1773446370, "exit_code": 0}"#;
    let bench = table(format!("{good}\n{{\"job\": \"b\", \"output\":\n{}\n", good.replace("\"a\"", "\"c\"")));
    let answer = bench.run(&["runs", "--format", "json"]);
    assert!(answer.code == 4 && answer.stderr.contains("line 2: "));
    assert_eq!(column(&list(&answer.json()["runs"]), "job_name"), ["a", "c"]);
}

#[test]
fn an_odd_cell_or_a_footer_costs_only_itself() {
    for (name, cell) in [("duration", "1:08"), ("finished_at", "0001-01-01T00:00:00Z"), ("scheduled_at", "soon")] {
        let bench = table(format!("job,started_at,status,{name}\na,1773446370,failed,{cell}\nTotal,1 run,,\n"));
        assert_eq!(column(&bench.runs(), "verdict"), ["failed"]);
        assert!([cell, "line 2", "line 3"].iter().all(|part| caveats(&bench).contains(part)), "{}", caveats(&bench));
    }
}

#[test]
fn a_file_that_contradicts_the_date_order_is_not_read_by_it() {
    let bench = table("job,started_at,status\na,03/02/2026 02:00Z,ok\na,03/21/2026 02:00Z,failed\n");
    let answer = bench.with_config("date_order = \"dmy\"").run(&["audit"]);
    assert!(answer.code == 3 && answer.stderr.contains("date_order"), "{}", answer.stderr);
}

#[test]
fn a_name_may_open_like_a_comment() {
    let rows = "# of orders,1773446370,failed\n# b,1773446371,failed\nb,1773446372,ok\n# one, two, three\n# 1,2,3,4\n";
    assert_eq!(column(&table(format!("job,started_at,status\n{rows}")).runs(), "job_name"), ["# of orders", "b"]);
}

#[test]
fn names_that_differ_only_in_a_secret_are_two_jobs() {
    let bench = table("job,started_at,status\nsync -u a:first1,1773446370,failed\nsync -u a:second2,1773446371,ok\n");
    let (masked, plain) = (bench.runs(), list(&bench.json(&["runs", "--no-redact"])["runs"]));
    assert_eq!(column(&masked, "job_id"), column(&plain, "job_id"));
    assert!(masked[0]["job_id"] != masked[1]["job_id"] && !masked[0].to_string().contains("first1"));
}

#[test]
fn western_code_pages_are_read_and_named() {
    let bench = table(b"job,started_at,status\nPr\xfcfung,1773446370,ok\n");
    assert_eq!(column(&bench.runs(), "job_name"), ["Prüfung"]);
    assert!(caveats(&bench).contains("windows-1252"));
}

#[test]
fn a_schedule_counts_only_where_the_runs_keep_to_it() {
    let edited = "job,started_at,status,schedule\na,2026-03-01T09:00Z,ok,0 9 * * *\na,2026-03-02T09:00Z,ok,0 9 * * *\n\
                  a,2026-03-03T09:00Z,ok,0 * * * *\na,2026-03-03T10:00Z,ok,0 * * * *\n";
    assert_eq!(missed_runs(&table(edited)), 0);
    let in_berlin =
        "job,started_at,status,schedule\na,2026-03-01T08:00Z,ok,0 9 * * *\na,2026-03-02T08:00Z,ok,0 9 * * *";
    let bench = table(in_berlin);
    assert_eq!((missed_runs(&bench), caveats(&bench).contains("source_timezone")), (0, true));
    let stated = bench.with_config("source_timezone = \"Europe/Berlin\"");
    assert_eq!(column(&stated.runs(), "lateness"), ["0.0", "0.0"]);
}

#[test]
fn secrets_are_masked_unless_asked_for() {
    let bench = table("job,started_at,exit_code,output\na,1773446370,1,refused password=hunter2222\n");
    assert_eq!(bench.runs()[0]["error"], "refused password=[redacted]");
    assert!(bench.text(&["runs", "--no-redact"]).contains("hunter2222"));
}

#[test]
fn a_file_that_is_no_table_says_why() {
    for (content, cause) in [
        ("", "it is empty"),
        ("[]", "it has no rows"),
        ("job,started_at,status\n", "it has no rows"),
        ("job,started_at\na,1773446370\n", "no column `status` or `exit_code`"),
        (r#"[{"started_at": 1773446370, "status": "ok"}]"#, "no column `job`"),
        (&format!("job,started_at,status\n{}", "a\n".repeat(150_001)), "over 150000 rows"),
        ("Dear diary, nothing ran.", "no header"),
        ("\x1f\x08\0\0", "binary"),
    ] {
        let answer = table(content).run(&["audit"]);
        assert!(answer.code == 3 && answer.stderr.contains(cause), "{cause}: {}", answer.stderr);
    }
}

#[test]
fn sources_of_mixed_kinds_stay_apart_in_one_report() {
    let mut benches = [Bench::sample(), sample("snowflake.csv"), sample("cron.csv"), sample("cron.jsonl")];
    benches.iter_mut().for_each(|bench| bench.now = "2030-01-01T00:00:00Z".into());
    let together = |name: &str| {
        let mut command = benches[0].command(&[name, "--since", "all", "--format", "json"]);
        benches[1..].iter().for_each(|bench| _ = command.arg("--source").arg(&bench.source));
        Answer::of(&mut command).json()
    };
    let runs = list(&together("runs")["runs"]);
    for bench in &benches {
        let own: Vec<Value> =
            runs.iter().filter(|run| run["home"].as_str() == bench.source.to_str()).cloned().collect();
        assert_eq!(column(&own, "verdict"), column(&bench.runs(), "verdict"));
    }
    assert_eq!(column(&runs, "id").into_iter().collect::<HashSet<_>>().len(), runs.len());
    let incidents = |audit: &Value| list(&audit["incidents"]).len();
    assert_eq!(incidents(&together("audit")), benches.iter().map(|bench| incidents(&bench.audit())).sum::<usize>());
}
