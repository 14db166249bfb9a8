//! The default policy of `alert`: few messages, each of them news.

use serde_json::Value;

use crate::alert::{call, calls, told};
use crate::builder::{Era, Home, Job, Run};
use crate::harness::{Bench, column, list};
use crate::replay::hourly;

const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;

/// Calls at ten past each of these hours, counted from the midnight that begins 1 October.
fn at_hours(bench: &mut Bench, hours: impl IntoIterator<Item = i64>) -> Vec<Value> {
    calls(bench, hours.into_iter().map(|hour| hour * HOUR + 10))
}

/// Hourly scripts from 01:00 on 1 October. `.` is a good run, and a letter fails for its own cause.
fn scripts(stories: &[(&str, &str)]) -> Home {
    let mut home = Home::new(Era::V0_21).keep_everything();
    for (name, story) in stories {
        let job = home.add(Job::script(name).cron("0 * * * *").created("2026-10-01 00:30"));
        for mark in story.chars() {
            let error = format!("KeyError: no field {}", mark.to_string().repeat(3));
            home.run(&job, if mark == '.' { Run::answered("Done.") } else { Run::failed(error) });
        }
    }
    home
}

#[test]
fn a_blip_is_passed_over_and_reminders_back_off_as_replay_shows() {
    let story = format!("..c..{}..", "a".repeat(12 * 24));
    let mut bench = Bench::of(&scripts(&[("Export", &story)]));
    let printed = at_hours(&mut bench, [1, 4, 7, 30, 31, 102, 103, 270, 271, 294]);
    let expected = ["open 01T07:00", "repeat 02T07:00", "repeat 05T07:00", "repeat 12T07:00", "recover 13T06:00"];
    assert_eq!(told(&printed), expected);
    let first = &bench.json(&["replay"])["rules"][0];
    assert_eq!(first["name"], "default");
    assert_eq!(told(&list(&first["notices"])), expected);
}

#[test]
fn a_job_has_one_start_and_one_end_however_many_causes() {
    let printed = at_hours(&mut Bench::of(&hourly("..caaaabbbb..")), 1..14);
    assert_eq!(told(&printed), ["open 01T04:01", "recover 01T12:01"]);
}

#[test]
fn a_reminder_needs_a_new_failure() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("Invoices").cron("0 9 * * 4").created("2026-10-01 00:30"));
    home.runs(&job, 2, Run::failed("the printer is on fire"));
    let printed = calls(&mut Bench::of(&home), [0, 2, 5, 7].map(|day| day * DAY + 10 * HOUR));
    assert_eq!(told(&printed), ["open 01T09:00", "repeat 08T09:00"]);
}

#[test]
fn a_relapse_is_told_once_and_its_end_after_five_good_days() {
    let story = "..aaa...".repeat(5) + &".".repeat(5 * 24);
    let printed = at_hours(&mut Bench::of(&scripts(&[("Export", &story)])), (1..41).step_by(3).chain([150, 159]));
    assert_eq!(told(&printed), ["open 01T04:00", "recover 01T06:00", "open 01T12:00", "recover 07T14:00"]);
    assert!(column(&printed, "message")[2].starts_with("Keeps failing: Export"));
}

#[test]
fn blips_are_told_only_if_they_are_many() {
    let often = at_hours(&mut Bench::of(&scripts(&[("Export", &"..a".repeat(8))])), [1, 12, 24]);
    assert_eq!(column(&often, "keeps_failing"), ["true"]);
    let seldom = at_hours(&mut Bench::of(&scripts(&[("Export", &".......a".repeat(3))])), [1, 12, 24]);
    assert!(seldom.is_empty(), "{seldom:?}");
}

#[test]
fn jobs_that_begin_together_share_a_notice_and_a_later_one_is_news() {
    let home = scripts(&[("One", ".aaaaaa"), ("Two", ".aaaaaa"), ("Late", "....aaa")]);
    let printed = at_hours(&mut Bench::of(&home), [1, 4, 7]);
    assert_eq!(printed.iter().map(|notice| list(&notice["job_ids"]).len()).collect::<Vec<_>>(), [2, 1]);
    assert_eq!(printed[1]["job_name"], "Late");
}

#[test]
fn on_a_busy_day_only_new_trouble_interrupts() {
    let rest = ".".repeat(20);
    let stories = [".aaaaa......", "...bbbbbbb..", ".......ccc.."].map(|story| format!("{story}{rest}"));
    let mut bench = Bench::of(&scripts(&[("One", &stories[0]), ("Two", &stories[1]), ("Three", &stories[2])]));
    let kinds = [1, 3, 5, 7, 9, 11, 28, 29].map(|hour| column(&call(&mut bench, hour * HOUR + 10), "kind").join(" "));
    assert_eq!(kinds, ["", "open", "open", "", "recover open", "", "", "recover"]);
}

#[test]
fn everything_waits_for_the_end_of_quiet_hours() {
    for rule in ["", "[[alert]]\nmetric = 'failed'\nabove = 0"] {
        let config = format!("quiet_hours = '23:00-07:00'\n{rule}");
        let mut bench = Bench::of(&hourly(".aaaaaaa")).with_config(&config);
        assert_eq!([1, 4, 6, 7, 8].map(|hour| call(&mut bench, hour * HOUR + 10).len()), [0, 0, 0, 1, 0], "{rule}");
    }
}

#[test]
fn an_ack_covers_present_trouble_until_its_time_is_up() {
    let mut bench = Bench::of(&scripts(&[("Export", &format!(".{}", "a".repeat(60)))]));
    assert_eq!(at_hours(&mut bench, [1, 4]).len(), 1);
    let fails = |bench: &Bench| bench.run(&["audit", "--fail-on", "error"]).code == 1;
    bench.text(&["ack", "Export"]);
    assert!(!fails(&bench) && bench.text(&["ack"]).contains("Export"));
    bench.text(&["ack", "Export", "--clear"]);
    assert!(fails(&bench));
    bench.text(&["ack", "Export", "--for", "2d"]);
    assert!(at_hours(&mut bench, [30, 51]).is_empty() && !fails(&bench));
    assert_eq!(column(&at_hours(&mut bench, [53]), "kind"), ["repeat"]);
    assert!(fails(&bench));
}

#[test]
fn an_ack_does_not_cover_trouble_that_comes_after_a_recovery() {
    let mut bench = Bench::of(&scripts(&[("Export", ".aaa..bbb")]));
    at_hours(&mut bench, [1]);
    assert!(list(&bench.json(&["ack", "Export"])["acks"]).is_empty(), "a job that is well");
    bench.now = "2026-10-01T02:30:00Z".into();
    bench.text(&["ack", "Export"]);
    assert_eq!(told(&at_hours(&mut bench, [4, 6, 9])), ["open 01T08:00"]);
    assert_eq!(bench.run(&["audit", "--fail-on", "error"]).code, 1);
}

#[test]
fn a_rule_replaces_the_default_only_for_what_it_watches() {
    let home = scripts(&[("Own", ".aaaa"), ("Other", ".bbbb")]);
    for (rule, named) in [
        ("metric = 'failed'\nabove = 0\nfor = 9", 1),
        ("metric = 'trouble'\nabove = '9h'", 1),
        ("metric = 'duration'\nabove = '9h'", 2),
        ("metric = 'missed'\nabove = 0", 2),
    ] {
        let mut bench = Bench::of(&home).with_config(&format!("[[alert]]\njobs = ['Own']\n{rule}"));
        let names = column(&at_hours(&mut bench, [5]), "job_name");
        assert!(names.len() == named && names.contains(&"Other".into()), "{rule}: {names:?}");
    }
}

#[test]
fn a_bare_tune_tunes_the_default_and_keeps_to_its_job() {
    let story = "......aaa...".repeat(4);
    let bench = Bench::of(&scripts(&[("Own", &story), ("Other", &story)]));
    let toml = bench.json(&["tune", "--job", "Own"])["toml"].as_str().unwrap().to_owned();
    assert!(toml.contains("jobs = [\"Own\"]") && toml.contains("metric = \"trouble\""), "{toml}");
    assert_eq!(bench.with_config(&toml).json(&["replay"])["rules"][0]["name"], "default-Own");
}

#[test]
fn any_number_of_failures_fits_one_message() {
    let names: Vec<String> = (0..26).map(|number| format!("Supplier {number} {}", "of widgets ".repeat(5))).collect();
    let stories: Vec<String> = ('a'..='z').map(|letter| format!(".{letter}{letter}")).collect();
    let jobs: Vec<(&str, &str)> = names.iter().zip(&stories).map(|(name, story)| (&**name, &**story)).collect();
    let bench = Bench::of(&scripts(&jobs));
    let text = bench.text(&["alert", "--dry-run", "--format", "markdown"]);
    assert!(text.chars().count() <= 2_000 && text.contains("(26)") && text.contains("Supplier"), "{text}");
    assert_eq!(list(&bench.json(&["alert"])["notices"]).len(), 26);
}
