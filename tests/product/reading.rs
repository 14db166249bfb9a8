//! The join of stores into runs, in every era and from every kind of source.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use chrono_tz::{America, Asia, Tz};
use serde_json::Value;

use crate::builder::{Era, Home, Job, Run, RunHandle, Store, backup, minutes, seconds, tools};
use crate::disk::{LEDGER, STATE, contents, coverage};
use crate::harness::{Answer, Bench, column, list};

const VERDICTS: [&str; 6] = ["ok", "failed", "quiet", "ok", "failed", "quiet"];

/// Three days of an agent job, then three of a script job.
fn six_days(mut home: Home, profile: &str) -> (Home, Vec<RunHandle>) {
    let agent = home.add(Job::agent("tides").profile(profile));
    let script = home.add(Job::script("disk").profile(profile).created("2026-10-04"));
    let runs = vec![
        home.run(&agent, Run::answered("High water at 14:10.").call(tools::terminal("tides --today", "14:10"))),
        home.run(&agent, Run::failed("RuntimeError: HTTP 429")),
        home.run(&agent, Run::silent().call(tools::terminal("tides --today", "no change"))),
        home.run(&script, Run::answered("41% used")),
        home.run(&script, Run::failed("Script exited with code 2")),
        home.run(&script, Run::silent()),
    ];
    (home, runs)
}

fn ids(runs: &[RunHandle], id: fn(&RunHandle) -> &String) -> Vec<&str> {
    runs.iter().map(id).map(|id| if id.is_empty() { "null" } else { id }).collect()
}

#[track_caller]
fn assert_joined(runs: &[Value], written: &[RunHandle]) {
    assert_eq!(column(runs, "execution_id"), ids(written, |run| &run.execution_id));
    assert_eq!(column(runs, "session_id"), ids(written, |run| &run.session_id));
    assert_eq!(column(runs, "output_file"), ids(written, |run| &run.output_path));
}

#[test]
fn each_era_joins_its_stores_into_one_run_each() {
    for era in Era::ALL {
        let (home, written) = six_days(Home::new(era).zone(Asia::Shanghai), "default");
        let runs = Bench::of(&home).runs();
        assert_joined(&runs, &written);
        assert_eq!(column(&runs, "verdict"), VERDICTS, "{era:?}");
        assert_eq!(runs[0]["tool_calls"], 1, "{era:?}");
        assert_eq!(runs[0]["delivery"], "delivered", "{era:?}");
    }
}

#[test]
fn any_subset_of_the_main_stores_counts_each_run_once() {
    for era in Era::ALL {
        for subset in 1..8 {
            let main = [Store::Ledger, Store::Sessions, Store::Outputs].into_iter().enumerate();
            let stores: Vec<Store> = main.filter(|(bit, _)| subset >> bit & 1 == 1).map(|(_, store)| store).collect();
            if !stores.iter().all(|store| era.has(*store)) {
                continue;
            }
            let runs = Bench::of(&six_days(Home::new(era).only(&stores), "default").0).runs();
            let verdicts = column(&runs, "verdict");
            if stores == [Store::Sessions] {
                assert_eq!(runs.len(), 3, "{era:?}: script jobs have no session");
                assert!(verdicts[1] != "ok" && verdicts[1] != "quiet", "{era:?}: {verdicts:?}");
            } else {
                let failed: Vec<bool> = verdicts.iter().map(|verdict| verdict == "failed").collect();
                assert_eq!(failed, VERDICTS.map(|verdict| verdict == "failed"), "{era:?} {stores:?}");
            }
        }
    }
}

#[test]
fn logs_or_usage_alone_show_the_agent_runs() {
    for store in [Store::Logs, Store::Usage] {
        let runs = Bench::of(&six_days(Home::new(Era::V0_21).only(&[store]), "default").0).runs();
        assert_eq!(column(&runs, "verdict"), VERDICTS[..3], "{store:?}");
        assert_eq!(runs[0]["confidence"], "unverified", "{store:?}");
    }
}

#[test]
fn the_job_list_alone_shows_each_last_run() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs]);
    let (broken, fine) = (home.add(Job::agent("broken")), home.add(Job::agent("fine").cron("0 10 * * *")));
    home.runs(&broken, 2, Run::failed("RuntimeError: HTTP 401"));
    home.runs(&fine, 2, Run::answered("Done."));
    let runs = Bench::of(&home).runs();
    assert_eq!(column(&runs, "verdict"), ["failed", "ok"]);
    assert_eq!(column(&runs, "status"), ["error", "ok"]);
    assert_eq!(runs[1]["confidence"], "unverified");
}

#[test]
fn a_profiles_records_are_found_in_the_root() {
    for store in [Store::Ledger, Store::Sessions] {
        let (mut home, written) = six_days(Home::new(Era::V0_19).in_root(store), "harbour");
        let of_the_root = home.add(Job::script("rotate").created("2026-10-07"));
        home.run(&of_the_root, Run::silent());
        let whole = Bench::of(&home);
        let runs = whole.runs();
        assert_joined(&runs[..6], &written);
        assert_eq!(column(&runs[5..], "profile"), ["harbour", "default"]);

        let alone = Bench::at(whole.source.join("profiles/harbour"), &whole.now).runs();
        for field in ["id", "profile", "session_id", "verdict"] {
            assert_eq!(column(&alone, field), column(&runs[..6], field), "{store:?}");
        }
    }
}

#[test]
fn cloned_profiles_keep_their_runs_apart() {
    let mut home = Home::new(Era::V0_13);
    let (first, clone) = (home.add(Job::agent("a").id("same")), home.add(Job::agent("a").id("same").profile("clone")));
    home.run(&first, Run::answered("Done."));
    home.run(&clone, Run::failed("RuntimeError: HTTP 500").late(seconds(5)));
    let runs = Bench::of(&home).runs();
    assert_eq!(column(&runs, "profile"), ["default", "clone"]);
    assert_eq!(column(&runs, "verdict"), ["ok", "failed"]);
}

#[test]
fn a_session_in_the_root_goes_to_the_clone_that_it_names() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Sessions]).in_root(Store::Sessions);
    let (first, clone) = (home.add(Job::agent("a").id("same")), home.add(Job::agent("a").id("same").profile("clone")));
    home.run(&first, Run::answered("Done."));
    home.run(&clone, Run::answered("Done.").late(seconds(5)));
    let bench = Bench::of(&home);
    crate::disk::execute(bench.source.join(STATE), "UPDATE sessions SET profile_name = 'clone' WHERE rowid = 2");
    assert_eq!(column(&bench.runs(), "profile"), ["default", "clone"]);
}

#[test]
fn a_job_known_only_by_its_files_has_the_instructions_of_its_latest_prompt() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Outputs]);
    let job = home.add(Job::agent("Ferry").prompt("Write the report."));
    home.run(&job, Run::answered("It sails."));
    home.run(&job, Run::answered("It sails.").prompt("Remind me to book the ferry."));
    home.run(&job, Run::gated());
    assert!(Bench::of(&home).text(&["init"]).contains("role = \"reminder\""));
}

#[test]
fn a_run_spans_its_children_and_ends_before_later_chat() {
    const ANSWER: &str = "Both feeds are read.";
    let fetch = |feed: &str| tools::terminal(&format!("fetch {feed}"), "3 items");
    let answered = || Run::answered(ANSWER).call(fetch("north"));
    for era in Era::ALL {
        let mut home = Home::new(era).only(&[Store::Sessions]);
        let job = home.add(Job::agent("feeds"));
        let mut written = vec![
            home.run(&job, answered().compress().call(fetch("south")).compress()),
            home.run(&job, Run::answered(ANSWER).call(tools::delegate("read", [fetch("south")], "A summary."))),
            home.run(&job, answered().call(fetch("south")).later_chat("And now?", "I could not do that.")),
        ];
        if era >= Era::V0_19 {
            written.push(home.run(&job, answered().compact().call(fetch("south"))));
        }
        home.set_now("2026-10-04 12:00");
        let runs = Bench::of(&home).runs();
        assert_eq!(column(&runs, "session_id"), ids(&written, |run| &run.session_id), "{era:?}");
        for run in runs {
            assert_eq!((&run["length"], &run["tool_calls"]), (&ANSWER.len().into(), &2.into()), "{era:?} {run}");
        }
    }
}

/// Hourly runs through the night on which New York's clocks go back. In 0.19 only the log tells of the failed send.
fn autumn_night(home: &mut Home, failing: &str) -> Vec<RunHandle> {
    let job = home.add(Job::agent("watch").cron("30 * * * *"));
    let (first, failing) = (home.time("2026-10-31T22:30:00Z"), home.time(failing));
    let run = |hour: i64| {
        let slot = first + minutes(60 * hour);
        // Ticks drift, which is what tells one hour's run from the next.
        let run = Run::answered(format!("Level at {slot}.")).at(slot).late(seconds((hour * 7).rem_euclid(11)));
        if slot == failing { run.took(seconds(20)).delivery_failed("chat not found") } else { run }
    };
    (-100..14).map(|hour| home.run(&job, run(hour))).collect()
}

#[test]
fn log_lines_find_their_runs_in_any_zone_and_in_the_repeated_hour() {
    // In New York, 05:30 and 06:30 UTC are both 01:30.
    let zones = [(Asia::Shanghai, Asia::Kolkata), (Tz::UTC, America::New_York), (America::New_York, America::New_York)];
    for (zone, of_logs) in zones {
        for failing in ["2026-11-01T05:30:00Z", "2026-11-01T06:30:00Z"] {
            // Both passes would get the same session id.
            let mut home =
                Home::new(Era::V0_19).zone(zone).system_zone(of_logs).keep_everything().without(Store::Sessions);
            let written = autumn_night(&mut home, failing);
            let runs = Bench::of(&home).runs();
            let expected =
                written.iter().map(|run| if run.slot == home.time(failing) { "failed" } else { "delivered" });
            assert_eq!(column(&runs, "delivery"), expected.collect::<Vec<_>>(), "{zone} {of_logs} {failing}");
            assert_eq!(column(&runs, "output_file"), ids(&written, |run| &run.output_path), "{zone} {failing}");
        }
    }
}

#[test]
fn a_snapshot_adds_history_and_no_profile() {
    let (mut home, written) = six_days(Home::new(Era::V0_19).only(&[Store::Ledger, Store::Jobs]), "default");
    let bench = Bench::of(&home);
    home.set_now("2026-10-03 09:00:10");
    home.write_to(&bench.source.join("state-snapshots/20261003-090010")).unwrap();
    crate::disk::execute(bench.source.join(LEDGER), "DELETE FROM executions WHERE claimed_at < '2026-10-02'");
    let runs = bench.runs();
    assert_eq!(column(&runs, "id"), ids(&written, |run| &run.execution_id));
    assert_eq!(runs[2]["status"], "completed", "the snapshot caught it in flight");
    assert_eq!(column(&runs, "profile"), ["default"; 6]);
}

#[test]
fn a_backup_reads_like_its_home() {
    let (home, written) = six_days(Home::new(Era::Unified), "harbour");
    let bench = Bench::of(&home);
    let zip = bench.user.path().join("named-anything");
    backup(&bench.source, &zip).unwrap();
    let runs = Bench::at(zip, &bench.now).runs();
    assert_joined(&runs, &written);
    assert_eq!(column(&runs, "verdict"), VERDICTS);
}

#[test]
fn loose_databases_make_one_home() {
    let (home, written) = six_days(Home::new(Era::V0_21), "default");
    let bench = Bench::of(&home);
    let (ledger, state) = (bench.user.path().join("a b?#%41.bin"), bench.user.path().join("数据"));
    fs::copy(bench.source.join(LEDGER), &ledger).unwrap();
    fs::copy(bench.source.join(STATE), &state).unwrap();
    let answer = Bench::at(ledger, &bench.now).json(&["runs", "--source", state.to_str().unwrap()]);
    let runs = list(&answer["runs"]);
    assert_eq!(column(&runs, "id"), ids(&written, |run| &run.execution_id));
    assert_eq!(column(&runs, "session_id"), ids(&written, |run| &run.session_id));
    assert_eq!(contents(bench.user.path()).len(), 2, "no side file appears");
}

#[test]
fn a_window_changes_no_verdict_and_reads_less() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::agent("gauge").cron("0 * * * *"));
    let written: Vec<RunHandle> = (0..400)
        .map(|hour| {
            let read = |level: usize| Run::answered(format!("Level {level} cm.")).call(tools::terminal("gauge", "ok"));
            let run = match hour {
                370..380 => Run::failed("RuntimeError: HTTP 503"),
                385 => Run::answered("Level 12 cm."),
                390..395 => read(7),
                397 => read(hour).took(minutes(20)),
                _ => read(hour),
            };
            home.run(&job, run)
        })
        .collect();
    let bench = Bench::of(&home);
    let (all, day) = (bench.runs(), list(&bench.json(&["runs", "--since", "24h"])["runs"]));
    assert_eq!((day.len(), &day[..]), (24, &all[376..]));
    assert_eq!(bench.json(&["audit", "--since", "24h"])["incidents"], bench.audit()["incidents"]);

    fs::write(bench.source.join(&written[3].output_path), "no document").unwrap();
    assert_eq!(bench.run(&["audit", "--since", "all"]).code, 4);
    assert_eq!(coverage(&bench.json(&["audit", "--since", "24h"]), "outputs")["skipped"], 0, "it was never opened");
}

#[test]
#[cfg(unix)]
fn the_default_source_is_hermes_home_else_the_users() {
    let bench = Bench::of(&six_days(Home::new(Era::V0_19), "default").0);
    let mut command = bench.bare_command();
    command.args(["runs", "--now", "latest", "--format", "json"]);
    let answer = Answer::of(&mut command);
    assert!(answer.code == 3 && answer.stderr.contains(".hermes"), "{}", answer.stderr);

    six_days(Home::new(Era::V0_13).only(&[Store::Sessions]), "default")
        .0
        .write_to(&bench.user.path().join(".hermes"))
        .unwrap();
    assert_eq!(list(&Answer::of(&mut command).json()["runs"]).len(), 3);
    assert_eq!(list(&Answer::of(command.env("HERMES_HOME", &bench.source)).json()["runs"]).len(), 6);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let bench = Bench::sample();
    for format in ["table", "json", "csv", "markdown"] {
        let mut command = bench.command(&["runs", "--since", "all", "--format", format]);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = command.stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = String::new();
        child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        assert_eq!((child.wait().unwrap().code(), stderr.as_str()), (Some(0), ""), "{format}");
    }
}

/// A long history with few chats is read in one sweep, and a narrow window of it session by session.
#[test]
fn a_sweep_reads_what_seeks_read() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Sessions]);
    for name in ["North", "South", "East"] {
        let job = home.add(Job::agent(name).cron("*/10 * * * *"));
        for turn in 0..400 {
            let fetch = tools::terminal_exit("./gauge", i32::from(turn % 7 == 0), "reading");
            let run = Run::answered(format!("Level {turn}.")).call(fetch);
            let run = match turn % 11 {
                0 => run.compress().call(tools::read_file("notes.md", "calm")),
                1 => run.later_chat("Anything else?", "I could not fetch it."),
                2 => run.call(tools::delegate("Check", [tools::terminal_exit("./check", 2, "gone")], "Done.")),
                _ => run,
            };
            home.run(&job, run);
        }
    }
    let bench = Bench::of(&home);
    let dense = format!("'[{}{{}}]'", "{},".repeat(200_000));
    let in_a_plain_session = "(SELECT min(id) FROM messages WHERE tool_calls IS NOT NULL
        AND session_id = (SELECT min(session_id) FROM messages WHERE content = 'Level 3.'))";
    let spoil = format!("UPDATE messages SET tool_calls = {dense} WHERE id = {in_a_plain_session}");
    crate::disk::execute(bench.source.join(STATE), &spoil);
    // These answers come after those of a few other runs, and after those of a hundred.
    for answer in ["Level 394.", "Level 356."] {
        let delay = format!(
            "UPDATE messages SET id = (SELECT max(id) + 1 FROM messages)
            WHERE id = (SELECT max(id) FROM messages WHERE content = '{answer}')"
        );
        crate::disk::execute(bench.source.join(STATE), &delay);
    }
    let warnings = bench.run(&["audit", "--since", "all"]).stderr;
    assert!(warnings.contains("state.db") && warnings.matches("JSON values").count() == 1, "{warnings}");
    let since = |when| list(&bench.run(&["runs", "--since", when, "--format", "json"]).json()["runs"]);
    let (all, recent) = (since("all"), since("12h"));
    assert_eq!(all.len(), 1_200);
    assert!(recent.len() > 200 && all.ends_with(&recent));
    assert!(all.iter().all(|run| run["tool_calls"].as_u64() > Some(0) && run["length"].as_u64() > Some(0)));
}
