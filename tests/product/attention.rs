//! "Needs attention" lists a job once, every page counts alike, and advice comes from the job's own history.

use chrono::{Datelike, Timelike};

use crate::builder::{Era, Home, Job, Run, Store, tools};
use crate::harness::{Bench, column, list};

const BUSY: &str = "RuntimeError: HTTP 503: the gauge is busy";
const NO_KEY: &str = "RuntimeError: HTTP 401: the key was revoked";

fn one_line(text: String) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first line of each entry.
fn entries(bench: &Bench) -> Vec<String> {
    let page = bench.text(&["audit"]);
    let section = page.split("\n\n").find(|section| section.starts_with("Needs attention")).unwrap_or_default();
    section.lines().filter_map(|line| line.strip_prefix("- ")).map(str::to_owned).collect()
}

fn next_step(home: &Home, code: &str) -> String {
    let findings = list(&Bench::of(home).audit()["findings"]);
    let finding = findings.iter().rfind(|finding| finding["code"] == code).expect(code);
    finding["next_step"].as_str().unwrap_or_default().to_owned()
}

fn good(day: u32) -> Run {
    Run::answered(format!("High water is 4.{day} m."))
}

#[test]
fn every_page_counts_from_the_last_good_run() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("Gauge").cron("0 9 * * *"));
    home.run(&job, good(1));
    home.runs(&job, 3, Run::failed(BUSY));
    home.runs(&job, 2, Run::failed(NO_KEY));
    let bench = Bench::of(&home);
    for words in [&["audit"][..], &["diary", "--date", "today"], &["why", "Gauge"]] {
        let page = one_line(bench.text(words)).replace("Oct 02", "Oct 2").replace("failed,", "failed");
        assert!(page.contains("5 runs failed since Oct 2 09:00") && page.contains("revoked"), "{page}");
    }
}

#[test]
fn a_job_has_one_entry_whatever_is_wrong_with_it() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::script("Gauge").cron("0 */2 * * *"));
    home.run_until(&job, "2026-10-03", |slot| if slot.hour() % 6 == 0 { good(1) } else { Run::failed(BUSY) });
    home.runs(&job, 14, Run::failed(BUSY));
    let bench = Bench::of(&home);
    assert!(column(&list(&bench.audit()["findings"]), "code").contains(&"recurring".to_owned()));
    assert_eq!(entries(&bench).len(), 1);
    assert!(one_line(bench.text(&["audit"])).contains("runs went wrong within a week."));
}

#[test]
fn a_job_that_its_owner_paused_needs_nobody_from_then_on() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("Gauge").cron("0 9 * * *"));
    home.run(&job, good(1));
    home.runs(&job, 2, Run::failed(BUSY));
    home.pause(&job, "2026-10-04 08:00");
    home.set_now("2026-10-04 12:00");
    let mut bench = Bench::of(&home);
    assert_eq!((entries(&bench).len(), bench.run(&["audit", "--fail-on", "warning"]).code), (0, 0));
    bench.now = "2026-10-03T12:00:00Z".into();
    assert_eq!(entries(&bench).len(), 1);
    assert!(bench.audit()["incidents"][0]["to"].is_null());
}

#[test]
fn an_entry_quotes_the_other_faults_that_it_counts() {
    let page_after = |first: &str| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::script("Gauge").cron("0 9 * * *"));
        home.runs(&job, 3, Run::failed(first));
        home.runs(&job, 2, Run::failed(NO_KEY));
        one_line(Bench::of(&home).text(&["audit"]))
    };
    let page = page_after(BUSY);
    assert!(page.contains("began Oct 04 09:00. Before it, 3 runs had another: RuntimeError: HTTP 503"), "{page}");
    assert!(!page.contains("Over:"), "nothing is over for a job that still fails: {page}");
    assert!(!page_after("RuntimeError: HTTP 401: no such key").contains("had another"));
}

#[test]
fn a_shared_entry_says_of_each_job_since_when() {
    let mut home = Home::new(Era::V0_21);
    let gauge = home.add(Job::script("Gauge").cron("0 9 * * *"));
    let pier = home.add(Job::script("Pier").cron("0 10 * * *"));
    home.runs(&gauge, 3, Run::failed(BUSY));
    home.runs(&pier, 2, good(1));
    home.run(&pier, Run::failed(BUSY));
    let page = one_line(Bench::of(&home).text(&["audit"]));
    assert!(page.contains("Pier: 1 run since Oct 03 10:00. Last good run Oct 02 10:00."), "{page}");
    assert!(page.contains("Gauge: 3 runs since Oct 01 09:00. No earlier good run is on record."), "{page}");
}

#[test]
fn what_a_job_said_as_an_agent_is_no_habit_of_its_script() {
    let entries_of = |at_first: Job| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(at_first.cron("0 9 * * *"));
        (1..6).for_each(|day| drop(home.run(&job, good(day))));
        home.edit(&job, "2026-10-05 12:00", Job::without_its_agent);
        home.runs(&job, 10, Run::silent());
        entries(&Bench::of(&home)).len()
    };
    assert_eq!((entries_of(Job::script("Gauge")), entries_of(Job::agent("Gauge"))), (1, 0));
}

#[test]
fn with_no_list_of_jobs_one_that_fell_still_may_be_paused() {
    let page_with = |stores: &[Store]| {
        let mut home = Home::new(Era::V0_21).only(stores);
        let job = home.add(Job::script("Gauge").cron("0 * * * *"));
        home.runs(&job, 3, Run::failed(BUSY));
        home.set_now("2026-10-04 12:00");
        one_line(Bench::of(&home).text(&["audit"]))
    };
    assert!(page_with(&[Store::Outputs]).contains("so it may be paused"));
    assert!(!page_with(&[Store::Outputs, Store::Jobs]).contains("so it may be paused"));
}

#[test]
fn the_diary_names_a_job_that_an_open_fault_hit_and_left() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    for (name, minute, fails_until) in [("Gauge", 0, 24), ("Pier", 5, 6)] {
        let job = home.add(Job::script(name).cron(&format!("{minute} * * * *")));
        let run_of = |hour: u32| if (3..fails_until).contains(&hour) { Run::failed(BUSY) } else { Run::silent() };
        home.run_until(&job, "2026-10-01 12:30", |slot| run_of(slot.hour()));
    }
    let page = Bench::of(&home).text(&["diary", "--date", "today"]);
    assert!(page.contains("1 job needs you") && page.contains("- Pier · 3 runs failed, 03:05 to 05:05"), "{page}");
}

#[test]
fn a_job_that_stands_before_the_damage_in_its_list_is_still_known_to_be_paused() {
    let mut home = Home::new(Era::V0_21);
    for name in ["Gauge", "Pier"] {
        let job = home.add(Job::script(name).cron("0 9 * * *"));
        home.runs(&job, 2, Run::failed(format!("no table {name}")));
        home.pause(&job, "2026-10-03 08:00");
    }
    home.set_now("2026-10-03 12:00");
    let bench = Bench::of(&home);
    let file = bench.source.join("cron/jobs.json");
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, &text[..text.find("Pier").unwrap()]).unwrap();
    let answer = bench.run(&["audit"]);
    assert!(answer.code == 4 && answer.stdout.contains("1 job needs attention"), "{}", answer.stdout);
    assert!(answer.stdout.contains("- Pier: 2 runs failed"), "{}", answer.stdout);
}

#[test]
fn one_shots_that_went_wrong_alike_share_an_entry() {
    let bench_with = |last_error: &str| {
        let mut home = Home::new(Era::V0_21);
        for (day, error) in [(2, BUSY), (3, BUSY), (4, last_error)] {
            let job = home.add(Job::agent(&format!("Call {day}")).once(format!("2026-10-0{day} 10:00").as_str()));
            home.run(&job, Run::failed(error));
        }
        Bench::of(&home)
    };
    let alike = bench_with(BUSY);
    assert_eq!(entries(&alike).len(), 1);
    for words in [&["audit"][..], &["diary", "--date", "today", "--days", "3"]] {
        let page = one_line(alike.text(words));
        assert!(page.contains("3 jobs need") && page.contains("earlier one-shots: Call 3, Call 2."), "{page}");
    }
    assert_eq!(entries(&bench_with(NO_KEY)).len(), 2);
}

#[test]
fn a_job_that_has_stopped_running_is_headed_by_that() {
    let entry_at = |now: &str| {
        let mut home = Home::new(Era::V0_21).keep_everything();
        let pulse = home.add(Job::script("Pulse").cron("30 * * * *"));
        let job = home.add(Job::script("Gauge").cron("0 9 * * *"));
        home.run(&job, good(1));
        home.run(&job, Run::failed(BUSY));
        home.run_until(&pulse, now, |_| Run::silent());
        entries(&Bench::of(&home)).concat()
    };
    assert!(entry_at("2026-10-03 12:00").contains("1 run failed"));
    assert!(entry_at("2026-10-06 12:00").contains("A due run never came"));
}

#[test]
fn a_busy_job_that_flaps_all_week_needs_attention_at_a_smaller_share() {
    let entries_at = |one_in: u32| {
        let mut home = Home::new(Era::V0_21).keep_everything();
        let job = home.add(Job::script("Gauge").cron("0 * * * *"));
        home.run_until(&job, "2026-10-08", |slot| if slot.hour() % one_in == 2 { Run::failed(BUSY) } else { good(1) });
        entries(&Bench::of(&home)).len()
    };
    assert_eq!((entries_at(6), entries_at(12)), (1, 0));
}

#[test]
fn the_diary_calls_nothing_over_for_a_job_that_still_fails_and_only_counts_a_brief_miss() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let gauge = home.add(Job::script("Gauge").cron("0 * * * *"));
    let pier = home.add(Job::script("Pier").cron("5 * * * *"));
    let pulse = home.add(Job::script("Pulse").cron("*/10 * * * *"));
    let run_of = |hour: u32, from: u32| if hour == 3 || hour >= from { Run::failed(BUSY) } else { Run::silent() };
    home.run_until(&gauge, "2026-10-01 12:30", |slot| run_of(slot.hour(), 10));
    home.run_until(&pier, "2026-10-01 12:30", |slot| run_of(slot.hour(), 24));
    home.run_until(&pulse, "2026-10-01 06:15", |_| Run::silent());
    home.run(&pulse, Run::silent().after_skipping(1));
    home.run_until(&pulse, "2026-10-01 12:30", |_| Run::silent());
    let page = Bench::of(&home).text(&["diary", "--date", "today"]);
    let over = page.split("\n\n").find(|section| section.starts_with("**Over**")).expect(&page);
    assert!(over.contains("- Pier failed at 03:05") && !over.contains("- Gauge") && !over.contains("Pulse"), "{page}");
    assert!(page.contains("1 never came"), "{page}");
}

#[test]
fn a_one_shot_that_failed_is_listed_last() {
    let mut home = Home::new(Era::V0_21);
    let daily = home.add(Job::script("Gauge").cron("0 9 * * *"));
    let once = home.add(Job::script("Survey").once("2026-10-01 15:00"));
    home.run(&daily, Run::failed(BUSY));
    home.run(&once, Run::failed(NO_KEY));
    let entries = entries(&Bench::of(&home));
    assert!(entries.len() == 2 && entries[1].starts_with("Survey"), "{entries:?}");
}

#[test]
fn lost_work_and_a_lost_message_are_both_shown() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Tides"));
    home.run(&job, Run::answered("Unable to fetch the tides.").delivery_failed("chat not found"));
    let page = one_line(Bench::of(&home).text(&["audit"]));
    assert!(page.contains("Unable to fetch the tides") && page.contains("chat not found"), "{page}");
}

#[test]
fn advice_names_the_model_or_prompt_that_came_with_the_trouble() {
    let advice = |before_the_failure: Run, failure: Run| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::agent("Tides").model("heron-1"));
        (1..=4).for_each(|day| drop(home.run(&job, good(day))));
        home.run(&job, before_the_failure);
        home.runs(&job, 2, failure);
        next_step(&home, "run-failed")
    };
    let failure = || Run::failed("RuntimeError: HTTP 400: bad request");
    assert!(advice(good(5), failure().model("heron-2")).contains("from `heron-1` to `heron-2`"));
    assert!(advice(good(5), failure().prompt("Say it shorter.")).contains("edited prompt"));
    assert!(!advice(good(5), failure()).contains("began"));
    assert!(!advice(good(5).model("heron-2"), failure().model("heron-2")).contains("began"));
}

#[test]
fn advice_says_what_the_bad_spells_share() {
    let advice = |script: fn(u32, u32) -> Run| {
        let mut home = Home::new(Era::V0_21).keep_everything();
        let job = home.add(Job::agent("Tides").model("heron-1").cron("0 2,10,18 * * *"));
        home.run_until(&job, "2026-10-06 20:00", |slot| script(slot.day(), slot.hour()));
        next_step(&home, "recurring")
    };
    // One run of each day, at another hour than the day before.
    fn wanders(day: u32, hour: u32) -> bool {
        hour == [2, 10, 18][day as usize % 3]
    }
    let at_night = advice(|day, hour| if hour == 2 { Run::failed(BUSY) } else { good(day + hour) });
    assert!(at_night.contains("goes wrong at 02:00") && at_night.contains("had that error"), "{at_night}");
    let by_model =
        advice(|day, hour| if wanders(day, hour) { Run::failed(BUSY).model("wren") } else { good(day + hour) });
    assert!(by_model.contains("on the model `wren` and works on `heron-1`"), "{by_model}");
    let by_tool = advice(|day, hour| {
        let refused = tools::terminal_exit("curl https://tides.example.com", 7, "Connection refused");
        if wanders(day, hour) { Run::failed(BUSY).call(refused) } else { good(day + hour) }
    });
    assert!(by_tool.contains("the tool `terminal`"), "{by_tool}");
    let by_chance = advice(|day, hour| if wanders(day, hour) { Run::failed(BUSY) } else { good(day + hour) });
    assert!(!by_chance.contains("goes wrong"), "{by_chance}");
}

#[test]
fn a_one_shot_needs_nobody_after_three_days_and_is_still_shown() {
    let on = |now: &str| {
        let mut home = Home::new(Era::V0_21);
        let once = home.add(Job::script("Survey").once("2026-10-01 15:00"));
        home.run(&once, Run::failed(NO_KEY));
        home.set_now(now);
        Bench::of(&home)
    };
    assert_eq!(entries(&on("2026-10-04 14:00")).len(), 1);
    let later = on("2026-10-04 16:00");
    let page = later.text(&["audit"]);
    assert!(entries(&later).is_empty() && page.contains("the key was revoked"), "{page}");
    assert!(later.text(&["alert"]).contains("Survey"), "whoever was never told still is");
}

#[test]
fn a_one_shots_task_is_quoted_without_its_secret() {
    let mut home = Home::new(Era::V0_21);
    let task = "Book berth 4 with password=hunter2hunter2 today.";
    let once = home.add(Job::agent("Berth").prompt(task).once("2026-10-01 15:00"));
    home.run(&once, Run::failed(BUSY));
    let page = one_line(Bench::of(&home).text(&["audit"]));
    assert!(page.contains("It will not run again") && !page.contains("hunter2"), "{page}");
}

#[test]
fn a_job_that_keeps_failing_gets_advice_on_its_commonest_fault() {
    let advice = |last: &'static str| {
        let mut home = Home::new(Era::V0_21).keep_everything();
        let job = home.add(Job::agent("Tides").cron("0 2,14 * * *"));
        home.run_until(&job, "2026-10-05 20:00", |slot| match (slot.day(), slot.hour()) {
            (5, 2) => Run::failed(last),
            (_, 2) => Run::failed(NO_KEY),
            (day, _) => good(day),
        });
        next_step(&home, "recurring")
    };
    let mixed = advice(BUSY);
    assert!(mixed.contains("1 of the 5 bad runs had that error. More often, in 4 runs and last on Oct 4"), "{mixed}");
    assert!(mixed.contains("hermes auth add") && !mixed.contains("fallback"), "{mixed}");
    assert!(advice(NO_KEY).contains("All 5 bad runs had that error"));
}

#[test]
fn a_job_whose_first_runs_are_absent_is_not_said_never_to_have_worked() {
    let page_of_one_made = |created: &str| {
        let mut home = Home::new(Era::V0_21).starting("2026-10-05");
        let job = home.add(Job::script("Gauge").cron("0 9 * * *").created(created));
        home.run(&job, Run::failed(BUSY).at("2026-10-05 09:00"));
        one_line(Bench::of(&home).text(&["audit"]))
    };
    assert!(page_of_one_made("2026-09-20 08:00").contains("No record here shows how it ran before."));
    assert!(page_of_one_made("2026-10-05 08:00").contains("No earlier good run is on record."));
}

#[test]
fn the_latest_error_of_a_job_that_keeps_failing_stands_in_a_code_span() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::script("Gauge").cron("0 2,14 * * *"));
    let run_of = |hour: u32| if hour == 2 { Run::failed("no *gauge*") } else { Run::silent() };
    home.run_until(&job, "2026-10-05 20:00", |slot| run_of(slot.hour()));
    let page = Bench::of(&home).text(&["audit", "--format", "markdown"]);
    assert!(page.contains("The latest: `no *gauge*`"), "{page}");
}

#[test]
fn an_agent_that_tells_of_its_own_work_got_round_its_script() {
    let verdict_on = |opening: &str| {
        let mut home = Home::new(Era::V0_21).without(Store::Sessions);
        let job = home.add(Job::agent("Tides").script_file("tides.py"));
        let answer =
            format!("{opening}\n{}", "- Pier 4: high water is 4.1 m, and rising under a west wind\n".repeat(12));
        home.run(&job, Run::answered(answer).script_error("Script not found: /srv/tides.py"));
        column(&Bench::of(&home).runs(), "verdict")
    };
    assert_eq!(verdict_on("I fetched the gauges myself, and the table is written."), ["degraded"]);
    assert_eq!(verdict_on("Tide table"), ["silent_success"]);
}
