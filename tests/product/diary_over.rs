//! What the diary says of trouble that is over, and of how it ended.

use chrono::{Datelike, Timelike};
use serde_json::json;

use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{Era, Home, Job, Run, hours};
use crate::harness::Bench;

const BUSY: &str = "RuntimeError: HTTP 503: the gauge is busy";

/// A job that runs at 02:00, 10:00 and 18:00 until the morning of October 6.
fn thrice_daily(script: impl Fn(u32, u32) -> Run) -> Home {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::script("Gauge").cron("0 2,10,18 * * *"));
    home.run_until(&job, "2026-10-06 11:00", |slot| script(slot.day(), slot.hour()));
    home
}

fn failing_at(slots: &[(u32, u32)]) -> Home {
    thrice_daily(|day, hour| if slots.contains(&(day, hour)) { Run::failed(BUSY) } else { Run::silent() })
}

fn diary(home: &Home, day: &str) -> String {
    Bench::of(home).text(&["diary", "--date", day])
}

#[track_caller]
fn assert_tells(home: &Home, part: &str) {
    let page = diary(home, "2026-10-05");
    assert!(page.contains(part), "{page}");
}

#[test]
fn a_job_is_fine_again_only_if_it_stayed_so() {
    assert_tells(&failing_at(&[(5, 2)]), "Fine again at 10:00.");
    assert_tells(
        &failing_at(&[(5, 2), (6, 2)]),
        "It worked at 10:00, and went wrong again today at 02:00 for a while.",
    );
    assert_tells(&failing_at(&[(5, 2), (6, 10)]), "went wrong again today at 10:00.");
}

#[test]
fn the_end_of_yesterdays_trouble_takes_a_few_words() {
    assert_tells(&failing_at(&[(4, 18)]), "- Working again: Gauge at 02:00 (in trouble since Oct 4 18:00).");
    assert!(!diary(&failing_at(&[(4, 18), (6, 10)]), "2026-10-05").contains("Working again"));
}

#[test]
fn today_is_named_so_only_in_yesterdays_diary() {
    let home = failing_at(&[(4, 18), (5, 2), (5, 10), (5, 18)]);
    assert_tells(&home, "Fine again today at 02:00.");
    assert!(diary(&home, "2026-10-04").contains("Fine again Oct 6 at 02:00."));
}

#[test]
fn one_error_stands_only_for_the_runs_that_had_it() {
    let home_with = |last: &'static str| {
        thrice_daily(move |day, hour| match (day, hour) {
            (5, 2) => Run::failed("Script not found: /srv/tides.py"),
            (5, 10) => Run::failed(last),
            _ => Run::silent(),
        })
    };
    assert_tells(&home_with("Script not found: /srv/tides.py"), "02:00 to 10:00: `Script not found: tides.py`");
    assert_tells(&home_with("Script not found: /srv/winds.py"), "10:00, for example: `Script not found: winds.py`");
}

#[test]
fn a_job_that_was_paused_since_needs_nobody() {
    let page_if = |is_paused: bool| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::script("Gauge").cron("0 9 * * *"));
        home.runs(&job, 5, Run::failed(BUSY));
        if is_paused {
            home.pause(&job, "2026-10-06 06:00");
        }
        home.set_now("2026-10-06 07:00");
        diary(&home, "2026-10-05")
    };
    let page = page_if(true);
    assert!(page.contains("nothing needs you now") && page.contains("Stopped or deleted since."), "{page}");
    assert!(page_if(false).contains("1 job needs you"));
}

#[test]
fn a_job_that_failed_is_not_counted_as_quiet_and_alive() {
    assert_tells(&failing_at(&[]), "1 job quiet and alive.");
    assert!(!diary(&failing_at(&[(5, 2)]), "2026-10-05").contains("alive"));
}

#[test]
fn a_miss_that_gets_no_line_is_named_at_the_end() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let gauge = home.add(Job::script("Gauge").cron("0 * * * *"));
    let pier = home.add(Job::script("Pier").cron("5 * * * *"));
    home.run_until(&pier, "2026-10-01 12:30", |_| Run::silent());
    home.runs(&gauge, 6, Run::silent());
    home.run(&gauge, Run::silent().after_skipping(1));
    home.run_until(&gauge, "2026-10-01 12:30", |_| Run::silent());
    let page = diary(&home, "today");
    assert!(page.contains("1 never came") && page.contains("Never came: Gauge, at "), "{page}");
}

#[test]
fn an_older_days_diary_gives_no_advice_that_is_out_of_date() {
    let page_if_it_ends_with = |last: &'static str| {
        let home = thrice_daily(move |day, _| match day {
            ..3 => Run::silent(),
            3..5 => Run::failed("Script not found: /srv/tides.py"),
            _ => Run::failed(last),
        });
        diary(&home, "2026-10-03")
    };
    let changed = page_if_it_ends_with(BUSY);
    assert!(changed.contains("is another: `HTTP 503") && !changed.contains("Put the script"), "{changed}");
    assert!(page_if_it_ends_with("Script not found: /srv/tides.py").contains("Put the script"));
}

#[test]
fn only_a_recent_diary_says_that_nothing_needs_you_now() {
    assert_tells(&failing_at(&[(5, 2)]), "nothing needs you now");
    assert!(diary(&failing_at(&[(3, 2)]), "2026-10-03").contains("nothing of this day is open"));
}

/// An OpenClaw job that has two runs on October 1, and is in the list of jobs or not.
fn openclaw_diary(is_listed: bool, turns: [Turn; 2]) -> String {
    let mut folder = StateFolder::default();
    folder.jobs.push(job(if is_listed { "tides" } else { "winds" }, cron("0 9,21 * * *", "UTC"), json!({})));
    folder.runs("tides", at("2026-10-01T09:00:00Z"), hours(12), turns);
    let mut bench = Bench::at("", "2026-10-02T07:00:00Z");
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, Generation::ALL[0]).unwrap();
    bench.text(&["diary"])
}

#[test]
fn a_deleted_job_with_no_name_is_only_counted() {
    let turns = || [Turn::failed(BUSY), Turn::answered("High water is 4 m.")];
    let deleted = openclaw_diary(false, turns());
    assert!(
        deleted.contains("1 run went wrong in jobs that are now deleted.") && !deleted.contains("503"),
        "{deleted}"
    );
    assert!(openclaw_diary(true, turns()).contains("503"));
}

#[test]
fn lost_messages_are_over_only_when_one_is_sent() {
    let page_after = |delivered: bool| {
        let lost = Turn::failed("cron announce delivery failed").with(json!({"summary": "High water is 3 m."}));
        let status = if delivered { "delivered" } else { "not-delivered" };
        let next = Turn::answered("NO_REPLY").with(json!({"delivered": delivered, "deliveryStatus": status}));
        let next = if delivered { next.with(json!({"summary": "High water is 4 m."})) } else { next };
        openclaw_diary(true, [lost, next])
    };
    let unsent = page_after(false);
    assert!(unsent.contains("no message is on record as sent"), "{unsent}");
    assert!(page_after(true).contains("Fine again at 21:00."));
}
