//! `stats` and Parquet, and what a build without them says.

use crate::harness::Bench;

#[cfg(not(feature = "stats"))]
#[test]
fn a_build_without_the_feature_says_how_to_get_it() {
    for words in [&["stats"][..], &["runs", "--format", "parquet"]] {
        let answer = Bench::sample().run(words);
        assert_eq!((answer.code, answer.stdout.as_str()), (2, ""));
        assert!(answer.stderr.contains("cargo feature `stats`"), "{}", answer.stderr);
    }
}

#[cfg(feature = "stats")]
mod with_polars {
    use polars::prelude::{DataFrame, DataType, ParquetReader, SerReader, TimeUnit, TimeZone};
    use serde_json::{Value, json};

    use super::Bench;
    use crate::builder::{Era, Home, Job, Run, Store, hours, seconds};
    use crate::harness::{column, list};

    fn stats(bench: &Bench, words: &[&str]) -> Value {
        bench.json(&[&["stats", "--since", "all"], words].concat())
    }

    fn picked(row: &Value, names: &str) -> Value {
        names.split(' ').map(|name| row.get(name).unwrap().clone()).collect()
    }

    fn parquet(bench: &Bench, words: &[&str]) -> DataFrame {
        let file = bench.user_file("out.parquet", "");
        bench.text(&[words, &["--format", "parquet", "--output", &file]].concat());
        ParquetReader::new(std::fs::File::open(file).unwrap()).finish().unwrap()
    }

    #[test]
    fn counts_verdicts_classes_time_and_tokens() {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::agent("digest").cron("0 9 * * *"));
        let runs = [
            Run::answered("3 posts"),
            Run::silent(),
            Run::failed("HTTP 401: invalid API key"),
            Run::answered("5 posts").manual(),
        ];
        for (run, size) in runs.into_iter().zip([1, 2, 3, 10]) {
            home.run(&job, run.took(seconds(10 * i64::from(size))).tokens(900 * size, 100 * size).cost(0.25));
        }
        let bench = Bench::of(&home).with_config("[[job]]\nmatch = 'digest'\nexpect = { max_tokens = 5000 }");
        let job = &stats(&bench, &[])["jobs"][0];
        assert_eq!(
            picked(job, "runs quiet failed failures_auth pass_rate manual_rate"),
            json!([4, 1, 1, 1, 0.75, 0.25])
        );
        assert_eq!(picked(job, "duration_median duration_p95"), json!([25.0, 89.5]));
        assert_eq!(
            picked(job, "tokens token_budget budget_used runs_over_budget cost"),
            json!([16_000, 5000, 0.8, 1, 1.0])
        );
    }

    #[test]
    fn the_trend_spans_calendar_days_of_one_job_whatever_the_window() {
        let mut home = Home::new(Era::V0_21);
        let (sparse, broken) =
            (home.add(Job::script("sparse").every(hours(72))), home.add(Job::script("broken").every(hours(72))));
        for run in [Run::failed("no disk"), Run::answered("1"), Run::answered("2"), Run::answered("3")] {
            home.run(&sparse, run);
            home.run(&broken, Run::failed("no route"));
        }
        let bench = Bench::of(&home);
        let days = list(&stats(&bench, &[])["job_days"]);
        assert_eq!(days.len(), 8);
        let of_sparse: Vec<Value> = days.into_iter().filter(|row| row["job_name"] == "sparse").collect();
        assert_eq!(column(&of_sparse, "pass_rate_7d"), ["0.0", "0.5", "0.666667", "1.0"]);
        assert_eq!(column(&of_sparse, "previous_pass_rate_7d"), ["null", "null", "null", "0.0"]);
        assert_eq!(column(&of_sparse, "meets_target"), ["false", "false", "false", "true"]);
        assert_eq!(bench.json(&["stats", "--since", "24h", "--job", "sparse"])["job_days"], json!([of_sparse[3]]));
        assert_eq!(
            column(&list(&stats(&bench, &["--target", "50%"])["days"]), "meets_target"),
            ["false", "false", "false", "true"]
        );
    }

    #[test]
    fn what_no_run_records_is_null_and_not_zero() {
        let mut home = Home::new(Era::V0_21).only(&[Store::Ledger]);
        let job = home.add(Job::script("ping").cron("0 9 * * *"));
        home.run(&job, Run::in_flight());
        let total = &stats(&Bench::of(&home), &[])["total"];
        assert_eq!(total["runs"], 1);
        assert_eq!(
            picked(total, "pass_rate meets_target duration_p95 tokens budget_used cost"),
            json!(vec![Value::Null; 6])
        );
    }

    #[test]
    fn every_grouping_adds_up_to_the_audit_in_any_zone() {
        let bench = Bench::sample();
        let (audit, stats) = (bench.audit(), stats(&bench, &["--tz", "America/Los_Angeles"]));
        assert_eq!(stats["days"][0]["day"], "2026-10-11");
        for (verdict, runs) in audit["totals"].as_object().unwrap() {
            for rows in ["jobs", "days", "job_days"] {
                let sum: u64 = list(&stats[rows]).iter().map(|row| row[verdict].as_u64().unwrap()).sum();
                assert_eq!(sum, runs.as_u64().unwrap(), "{verdict} in {rows}");
            }
        }
        let table = bench.text(&["stats"]);
        assert!(table.contains("under the target of 96%") && table.contains("Health by day"), "{table}");
    }

    #[test]
    fn parquet_has_the_values_of_the_json_in_typed_columns() {
        let bench = Bench::sample();
        for (command, rows) in [("runs", "runs"), ("stats", "job_days")] {
            let (frame, rows) = (parquet(&bench, &[command]), list(&bench.json(&[command])[rows]));
            assert_eq!(frame.height(), rows.len());
            for (name, _) in rows[0].as_object().unwrap() {
                let (column, values) = (frame.column(name).unwrap(), || rows.iter().map(|row| &row[name]));
                assert_eq!(column.null_count(), values().filter(|value| value.is_null()).count(), "{name}");
                assert!(
                    column.dtype() != &DataType::String || values().all(|value| value.is_string() || value.is_null()),
                    "{name}"
                );
            }
        }
        let (frame, first) = (parquet(&bench, &["runs"]), &bench.json(&["runs"])["runs"][0]);
        let started = frame.column("started_at").unwrap();
        assert_eq!(started.dtype(), &DataType::Datetime(TimeUnit::Microseconds, Some(TimeZone::UTC)));
        let expected = chrono::DateTime::parse_from_rfc3339(first["started_at"].as_str().unwrap()).unwrap();
        assert_eq!(started.datetime().unwrap().physical().get(0), Some(expected.timestamp_micros()));
    }

    #[test]
    fn a_removed_job_counts_only_where_it_ran() {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::script("old").cron("0 9 * * *"));
        home.run(&job, Run::answered("done"));
        home.remove(&job, home.now());
        let bench = Bench::of(&home);
        assert_eq!(list(&stats(&bench, &[])["jobs"]).len(), 1);
        let before = stats(&bench, &["--until", "2020-01-01"]);
        assert_eq!((&before["jobs"], &before["total"]["runs"]), (&json!([]), &json!(0)));
    }

    #[test]
    fn an_empty_window_has_the_same_schema() {
        let bench = Bench::sample();
        for command in ["runs", "stats"] {
            let empty = parquet(&bench, &[command, "--until", "2020-01-01"]);
            assert_eq!((empty.height(), empty.schema()), (0, parquet(&bench, &[command]).schema()));
        }
    }
}
