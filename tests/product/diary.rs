//! `diary`: one day on one screen, in two languages.

use chrono::{Datelike, Timelike};
use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, column, list};

const DAY: &str = "2026-10-05";

fn diary(bench: &Bench, date: &str, lang: &str) -> String {
    bench.text(&["diary", "--date", date, "--lang", lang])
}

fn facts(bench: &Bench, date: &str) -> Value {
    bench.json(&["diary", "--date", date])
}

/// On `DAY`, something for every section.
fn eventful() -> Home {
    let mut home = Home::new(Era::V0_21);
    home.outage("2026-10-05 01:30", "2026-10-05 05:10");
    let mut add = |job: Job, script: fn(u32, u32) -> Run| {
        let job = home.add(job);
        home.run_until(&job, "2026-10-08", |slot| script(slot.day(), slot.hour()));
    };
    add(Job::agent("Briefing").cron("0 8 * * *"), |day, _| {
        Run::answered(format!("# News of day {day}\n- **Tea** is up"))
            .tokens(4000 * day, 500)
            .cost(0.02 * f64::from(day))
    });
    add(Job::script("Backup").cron("0 9 * * *"), |day, _| match day {
        4..=5 => Run::failed("Script exited with code 1\nstderr:\nno space left on device"),
        _ => Run::answered(format!("saved {day} files")),
    });
    add(Job::script("Invoices").cron("0 10 * * *"), |day, _| match day {
        5 => Run::answered("2 are overdue").delivery_failed("chat not found"),
        _ => Run::answered(format!("{day} are paid")),
    });
    add(Job::script("Watchdog").cron("0 * * * *"), |day, hour| match (day, hour) {
        (2, 12) => Run::answered("restarted the queue"),
        _ => Run::silent(),
    });
    home
}

#[test]
fn an_eventful_day_in_both_languages() {
    let mut bench = Bench::of(&eventful());
    bench.now = "2026-10-06T07:30:00Z".into();
    insta::assert_snapshot!("english", diary(&bench, DAY, "en"));
    insta::assert_snapshot!("chinese", diary(&bench, DAY, "zh"));
}

#[test]
fn an_incident_is_new_then_ongoing_then_recovered() {
    let bench = Bench::of(&eventful());
    let standing = |date| {
        let found = bench.json(&["diary", "--date", date, "--job", "Backup"]);
        let failures: Vec<Value> =
            list(&found["attention"]).into_iter().filter(|it| it["code"] == "run-failed").collect();
        (found["state"].as_str().unwrap().to_owned(), column(&failures, "standing").join(" "))
    };
    let expected = [("healthy", ""), ("needs_you", "new"), ("needs_you", "ongoing"), ("settled", "recovered")];
    let found = ["2026-10-03", "2026-10-04", DAY, "2026-10-06"].map(standing);
    assert_eq!(found, expected.map(|(state, standing)| (state.to_owned(), standing.to_owned())));
}

#[test]
fn what_came_later_is_an_aside_that_changes_no_fact() {
    let mut bench = Bench::of(&eventful());
    let later = facts(&bench, DAY);
    bench.now = "2026-10-06T00:00:00Z".into();
    assert_eq!(facts(&bench, "yesterday"), later);
    assert!(bench.text(&["diary"]).starts_with("**Mon Oct 5 · 2 jobs need you**"));

    bench.now = "2026-10-06T09:30:00Z".into();
    let text = bench.text(&["diary"]);
    assert!(text.starts_with("**Mon Oct 5 · 1 job needs you**"), "{text}");
    assert!(text.contains("Fine again today at 09:00. `cronaudit why Backup`"), "{text}");
    assert_eq!(bench.run(&["diary", "--job", "Backup", "--fail-on", "error"]).code, 1);
}

#[test]
fn a_failure_after_midnight_is_not_called_all_well() {
    let mut bench = Bench::of(&eventful());
    bench.now = "2026-10-04T09:30:00Z".into();
    let text = bench.text(&["diary"]);
    assert!(text.starts_with("**Sat Oct 3 · new trouble since midnight**"), "{text}");
    assert!(text.contains("- Backup failed today at 09:00: `no space left on device`."), "{text}");
    assert_eq!(facts(&bench, "yesterday")["state"], "healthy");
}

#[test]
fn a_job_that_flaps_is_told_once() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::script("Mirror sync").cron("0 */2 * * *"));
    home.run_until(&job, "2026-10-06", |slot| match slot.hour() % 4 {
        0 if slot.day() >= 3 => Run::failed("Script timed out after 120s: /srv/scripts/copy_tree.py"),
        _ => Run::silent(),
    });
    let text = diary(&Bench::of(&home), DAY, "en");
    let told = "keeps failing (6 of 12 on this day, 18 of 59 within a week), lately: `Script timed out after 120s: copy_tree.py`.";
    assert!(text.contains(told) && text.matches("Mirror sync").count() == 2, "{text}");
}

#[test]
fn a_healthy_day_of_15_reports_fits_20_lines() {
    let mut home = Home::new(Era::V0_21).starting("2026-10-04");
    for number in 0..15 {
        let job = home.add(Job::script(&format!("Count {number}")).cron("0 8 * * *"));
        let cargo = |day: u32| if day == 5 { "5 crates" } else { "4 barrels" };
        home.run_until(&job, "2026-10-06 07:00", |slot| Run::answered(cargo(slot.day())));
    }
    let text = diary(&Bench::of(&home), DAY, "en");
    assert!(text.lines().count() <= 20 && (0..15).all(|n| text.contains(&format!("Count {n}"))), "{text}");
    assert_eq!(text.matches("5 crates").count(), 1, "jobs that say the same share a line");
}

#[test]
fn every_why_that_is_offered_works() {
    let mut home = Home::new(Era::V0_21).starting("2026-10-04");
    for (name, table) in [("Twin", "a"), ("Twin", "b"), ("--all", "c"), ("it's `here`", "d"), ("Tide table", "e")] {
        let job = home.add(Job::script(name).cron("0 8 * * *"));
        home.run_until(&job, "2026-10-06 07:00", |_| Run::failed(format!("no table {table}")));
    }
    let bench = Bench::of(&home);
    let text = diary(&bench, DAY, "en");
    let offered: Vec<&str> = text.lines().filter_map(|line| line.split("`cronaudit why ").nth(1)).collect();
    assert!(offered.len() == 5 && offered.contains(&"'Tide table'`"), "{text}");
    for name in offered {
        assert_eq!(bench.run(&["why", name.trim_matches(['`', '\''])]).code, 0, "{name}");
    }
}

#[test]
fn an_incident_keeps_answering_to_the_id_that_a_diary_gave_it() {
    let mut home = Home::new(Era::V0_21);
    home.outage("2026-10-05 21:00", "2026-10-06 08:00");
    for (name, schedule) in [("Evening digest", "0 22 * * *"), ("Night export", "0 3 * * *")] {
        let job = home.add(Job::script(name).cron(schedule));
        home.run_until(&job, "2026-10-08", |slot| Run::answered(format!("day {}", slot.day())));
    }
    let bench = Bench::of(&home);
    let entry = &facts(&bench, DAY)["attention"][0];
    let id = entry["incident_ids"][0].as_str().unwrap();
    assert!(entry["code"] == "missed-run" && !bench.audit().to_string().contains(id), "{entry}");
    assert!(bench.text(&["why", id]).contains("Night export"));
}

#[test]
fn a_past_day_is_judged_by_its_own_schedule() {
    let missed = |moves: bool| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::script("Orders").cron("0 17 * * *"));
        home.run_until(&job, if moves { "2026-10-05 18:00" } else { "2026-10-05" }, |_| Run::silent());
        if moves {
            home.edit(&job, "2026-10-06 09:00", |job| job.cron("30 20 * * *"));
        }
        home.run(&job, Run::silent().at(if moves { "2026-10-06 20:30" } else { "2026-10-06 17:00" }));
        list(&facts(&Bench::of(&home), DAY)["jobs"][0]["missed_at"]).len()
    };
    assert_eq!([missed(true), missed(false)], [0, 1]);
}

#[test]
fn an_open_rule_is_told_and_a_quotation_cannot_attach_a_file() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("Chart").cron("0 8 * * *"));
    home.run_until(&job, "2026-10-06 07:00", |slot| Run::answered(format!("day {} media:chart.png", slot.day())));
    let bench = Bench::of(&home).with_config(
        "[[alert]]\nname = 'terse'\nmetric = 'length'\nbelow = 50\n[[job]]\nmatch = 'Chart'\ndiary_line = '.*'",
    );
    let text = diary(&bench, DAY, "en");
    assert!(text.contains("`terse` is open") && text.contains("chart.png") && !text.contains("media:"), "{text}");
}

#[test]
fn today_and_a_week_say_what_they_cover() {
    let mut bench = Bench::of(&eventful());
    bench.now = "2026-10-05T08:30:00Z".into();
    assert!(
        diary(&bench, "today", "en")
            .starts_with("**Mon Oct 5 · 1 job needs you**  \n7 runs, 3 never came, until 08:30")
    );
    let week = bench.json(&["diary", "--days", "3", "--job", "Briefing"]);
    assert_eq!((&week["since"], &week["totals"]["ok"]), (&json!("2026-10-02T00:00:00+00:00"), &json!(3)));
    assert_eq!(bench.run(&["diary", "--date", "2026-10-06"]).code, 2);
}

#[test]
fn a_day_of_360_quiet_runs_is_short_and_healthy() {
    let mut home = Home::new(Era::V0_21).starting("2026-10-04 23:00").keep_everything();
    let job = home.add(Job::script("Watchdog").cron("*/4 * * * *"));
    home.run_until(&job, "2026-10-06 00:10", |_| Run::silent());
    let expected = "**Mon Oct 5 · all went well**  \n360 runs\n\n1 job quiet and alive.\n";
    assert_eq!(diary(&Bench::of(&home), DAY, "en"), expected);
}

#[test]
fn a_crowded_day_fits_and_names_every_job_that_was_hit() {
    let mut home = Home::new(Era::V0_21).starting("2026-10-05");
    let mut hit = Vec::new();
    for (number, letter) in (0..120).zip(('a'..='z').cycle()) {
        let name = format!("job-{number:03}");
        let job = home.add(Job::script(&name).cron("0 6,12,18 * * *"));
        let failure = Run::failed(format!("Script exited with code 1\nstderr:\nno table {letter}"));
        home.run_until(&job, "2026-10-06 07:00", |slot| match number % 4 {
            0 => failure.clone(),
            1 if slot.hour() == 12 => failure.clone(),
            2 => Run::silent(),
            _ => Run::answered(format!("done at {}", slot.hour())),
        });
        hit.extend((number % 4 < 2).then_some(name));
    }
    let bench = Bench::of(&home);
    for text in ["en", "zh"].map(|lang| diary(&bench, DAY, lang)) {
        assert!(text.lines().count() <= 80 && hit.iter().all(|name| text.contains(name)), "{text}");
    }
}

#[test]
fn the_days_on_which_clocks_change_hold_every_run_once() {
    for (start, date, end, hours) in
        [("2026-03-28", "2026-03-29", "2026-03-31", 23), ("2026-10-24", "2026-10-25", "2026-10-27", 25)]
    {
        let mut home = Home::new(Era::V0_21).zone(chrono_tz::Europe::Berlin).starting(start).keep_everything();
        let job = home.add(Job::script("Watchdog").every(crate::builder::hours(1)));
        home.run_until(&job, end, |_| Run::silent());
        let text = diary(&Bench::of(&home), date, "en");
        assert!(text.contains(&format!("{hours} hours, as the clocks changed")), "{text}");
        assert!(text.contains(&format!("all went well**  \n{hours} runs")), "{text}");
    }
}

#[test]
fn a_day_without_evidence_is_never_healthy() {
    let mut home = Home::new(Era::V0_21).only(&[Store::Ledger]);
    let job = home.add(Job::agent("Briefing").cron("0 8 * * *"));
    home.runs(&job, 7, Run::answered("news"));
    let bench = Bench::of(&home);
    assert_eq!(facts(&bench, "2026-09-20")["state"], "no_evidence");
    assert_eq!(facts(&bench, DAY)["state"], "unverified");
    assert!(diary(&bench, DAY, "en").contains("too little on record to be sure"));
}

#[test]
fn an_absence_that_cannot_be_proven_is_neither_an_alarm_nor_health() {
    let mut home = Home::new(Era::V0_21);
    let watchdog = home.add(Job::script("Watchdog").cron("0 * * * *"));
    home.run_until(&watchdog, "2026-10-08", |_| Run::silent());
    let backup = home.add(Job::script("Backup").cron("0 9 * * *"));
    home.run(&backup, Run::answered("saved").at("2026-10-04 14:23").manual());
    home.run(&backup, Run::answered("saved").at("2026-10-07 09:00"));
    let found = facts(&Bench::of(&home), DAY);
    assert_eq!(found["state"], "unverified", "{found}");
    assert!(column(&list(&found["unseen"]), "kind").contains(&"unaccounted".to_owned()), "{found}");
}

#[test]
fn a_usual_title_is_known_across_a_failure_and_an_error_ends_in_one_stop() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Tides"));
    home.run(&job, Run::answered("# From the harbour office\nHigh water 3.9 m"));
    home.run(&job, Run::failed("the gauge said:"));
    home.run(&job, Run::answered("# From the harbour office\nSpring tide 4.1 m"));
    let page = diary(&Bench::of(&home), "2026-10-03", "en");
    assert!(page.contains("- Tides: `Spring tide 4.1 m`"), "{page}");
    assert!(diary(&Bench::of(&home), "2026-10-02", "en").contains("`the gauge said`. "));
}
