//! The diary tells what its reader does not know yet: alarms, changes, and the lines that are news.

use chrono::{Datelike, Timelike};

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, column, list};

const DAY: &str = "2026-10-05";

fn daily(job: Job, script: fn(u32) -> Run) -> Home {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(job.cron("0 8 * * *"));
    home.run_until(&job, "2026-10-06 07:00", |slot| script(slot.day()));
    home
}

fn diary(home: &Home, config: &str) -> String {
    Bench::of(home).with_config(config).text(&["diary", "--date", DAY])
}

fn disk_watch(script: fn(u32) -> Run) -> Home {
    daily(Job::agent("Disk watch").prompt("Check the disks and warn me."), script)
}

fn calm(day: u32) -> Run {
    Run::answered(format!("No warnings: the disks are 4{day}% free."))
}

fn full(day: u32) -> Run {
    Run::answered(format!("## Disks\n- Root: fine\n- ⚠️ Data: 9{day}% full, and it fills by noon"))
}

#[test]
fn a_monitors_alarm_leads_and_a_standing_remark_is_only_named() {
    let home = disk_watch(|day| if day == 5 { full(day) } else { calm(day) });
    let text = diary(&home, "");
    assert!(text.starts_with("**Mon Oct 5 · 1 monitor raised an alarm**") && text.contains("95% full"), "{text}");
    assert_eq!(column(&list(&Bench::of(&home).json(&["diary", "--date", DAY])["alarms"]), "job_name"), ["Disk watch"]);
    let again = diary(&disk_watch(|day| if day >= 4 { full(day) } else { calm(day) }), "");
    assert!(again.contains("it warned of this before") && again.contains("95% full"), "{again}");
    let same = diary(&disk_watch(|_| full(1)), "");
    assert!(same.contains("no new trouble") && same.contains("The same warning as before: Disk watch."), "{same}");
    assert!(diary(&disk_watch(calm), "").starts_with("**Mon Oct 5 · all went well**"));
}

#[test]
fn trouble_that_has_not_changed_takes_one_line() {
    let lines_about_it = |script| diary(&daily(Job::script("Backup"), script), "").lines().skip(3).count();
    assert_eq!(lines_about_it(|day| if day < 5 { Run::silent() } else { Run::failed("no space left on device") }), 3);
    let text = diary(&daily(Job::script("Backup"), |_| Run::failed("no space left on device")), "");
    let line = "**Still open**\n- **Backup** · 5 runs failed since Oct 1 08:00: `no space left on device`. `cronaudit why Backup`";
    assert!(text.contains(line), "{text}");
}

#[test]
fn a_warning_gets_its_paragraph_on_the_day_that_it_opens() {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::script("Mirror").cron("0 2,14 * * *"));
    home.run_until(
        &job,
        "2026-10-05 20:00",
        |slot| if slot.hour() == 2 { Run::failed("no gauge") } else { Run::silent() },
    );
    let days = ["2026-10-03", "2026-10-04"].map(|day| Bench::of(&home).text(&["diary", "--date", day]));
    assert!(days[0].contains("\n**Mirror** keeps failing") && days[0].contains("at 02:00"), "{}", days[0]);
    assert!(days[1].contains("**Still open**\n- **Mirror** keeps failing"), "{}", days[1]);
}

#[test]
fn a_new_job_and_another_model_are_told_on_their_day_only() {
    let mut home = daily(Job::agent("Tides").model("heron-1"), |day| {
        let run = Run::answered(format!("High water 4.{day} m"));
        if day == 5 { run.model("heron-2") } else { run }
    });
    home.add(Job::script("Survey").cron("0 7 1 1 *").created("2026-10-05 11:00"));
    let text = diary(&home, "");
    assert!(text.contains("- New: Survey\n- Another model for Tides: `heron-1` → `heron-2`"), "{text}");
    assert!(!Bench::of(&home).text(&["diary", "--date", "2026-10-04"]).contains("Changed"));
}

#[test]
fn a_job_can_leave_the_diary_or_pick_its_line() {
    let home = daily(Job::script("Tides"), |day| Run::answered(format!("High water 4.{day} m\nWind {day} knots")));
    assert!(!diary(&home, "").contains("Tides"), "the same words with other figures are routine");
    assert!(diary(&home, "[[job]]\nmatch = 'Tides'\ndiary_line = 'wind .*'").contains("- Tides: `Wind 5 knots`"));
    let left = "[[job]]\nmatch = 'Tides'\ndiary = false";
    let news = daily(Job::script("Tides"), |day| Run::answered(if day == 5 { "Spring tide 5 m" } else { "Neap 3 m" }));
    assert!(diary(&news, "").contains("Spring tide") && !diary(&news, left).contains("Tides"));
    assert!(diary(&daily(Job::script("Tides"), |_| Run::failed("no gauge")), left).contains("Tides"));
}

#[test]
fn prices_give_a_cost_where_none_is_recorded() {
    let cost = |script, config| {
        let home = daily(Job::agent("Tides").model("acme/heron-1"), script);
        Bench::of(&home).with_config(config).json(&["diary", "--date", DAY])["usage"]["cost"].as_f64()
    };
    let prices = "[[price]]\nmodel = '*/Heron-*'\ninput = 2\noutput = 10.0";
    let unpriced: fn(u32) -> Run = |day| calm(day).tokens(100_000, 5_000).cost(0.0);
    assert_eq!([cost(unpriced, prices), cost(unpriced, "")], [Some(0.25), None]);
    assert_eq!(cost(|day| calm(day).tokens(100_000, 5_000).cost(0.07), prices), Some(0.07));
    let negative = Bench::sample().with_config("[[price]]\nmodel = '*'\ninput = -1\noutput = 1").run(&["diary"]);
    assert!(negative.code == 2 && negative.stderr.contains("line 3"), "{}", negative.stderr);
}

#[test]
fn a_gap_in_the_records_is_told_only_when_it_is_new() {
    let always = diary(&daily(Job::agent("Tides"), |day| calm(day).absent_from(Store::Sessions)), "");
    assert!(!always.contains("record"), "{always}");
    let new = diary(
        &daily(Job::agent("Tides"), |day| if day < 5 { calm(day) } else { calm(day).absent_from(Store::Sessions) }),
        "",
    );
    assert!(new.contains("no record of tool calls"), "{new}");
}
