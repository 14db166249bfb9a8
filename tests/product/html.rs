//! `audit --format html`. How the page behaves in a browser is checked by `.ci/browser`.

use crate::builder::{Era, Home, Job, Run, Store, hours};
use crate::harness::Bench;

fn page(home: &Home) -> String {
    Bench::of(home).text(&["audit", "--since", "all", "--format", "html"])
}

/// The part between the map's heading and its legend.
fn map(page: &str) -> &str {
    page.split_once("Runs by job and time").unwrap().1.split_once("id=\"legend\"").unwrap().0
}

/// The sum of the tallies at the end of each row: bad runs, and all runs.
fn tallies(page: &str) -> (usize, usize) {
    let tally = regex::Regex::new(r">(\d+)</span> / (\d+)<").unwrap();
    let rows = tally.captures_iter(map(page)).map(|row| row.extract().1.map(|number| number.parse::<usize>().unwrap()));
    rows.fold((0, 0), |sum, [bad, runs]| (sum.0 + bad, sum.1 + runs))
}

#[test]
fn incidents_come_before_the_map_and_a_cell_cites_its_record() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("backup").cron("0 9 * * *"));
    home.runs(&job, 3, Run::answered("Saved 12 files"));
    let broken = home.run(&job, Run::failed("disk is full"));
    let page = page(&home);
    let places = ["1 job needs attention", "Needs attention", "Runs by job and time", "Coverage"]
        .map(|part| page.find(part).unwrap());
    assert!(places.is_sorted());
    assert_eq!(tallies(&page), (1, 4));
    let panels: Vec<&str> = map(&page).split(" popover>").skip(1).collect();
    assert_eq!(panels.len(), 4);
    assert!(panels[0].contains("Saved 12 files"));
    assert!(panels[3].contains("disk is full") && panels[3].contains(&format!("executions[{}]", broken.execution_id)));
}

#[test]
fn one_failure_shows_among_many_good_runs_in_its_cell() {
    let mut home = Home::new(Era::V0_21).only(&[Store::Ledger]);
    let job = home.add(Job::script("ping").cron("*/5 * * * *"));
    home.runs(&job, 100, Run::answered("up"));
    home.run(&job, Run::failed("no route"));
    home.runs(&job, 200, Run::answered("up"));
    let page = page(&home);
    assert_eq!(map(&page).matches(r#"<i class="fault hollow">F</i>"#).count(), 1);
    assert!(!map(&page).contains(r#"<i class="ok">"#), "a bare status is drawn hollow");
    assert_eq!(tallies(&page), (1, 301));
}

#[test]
fn missed_slots_and_an_outage_are_drawn_in() {
    let mut home = Home::new(Era::V0_21);
    let jobs = ["0 * * * *", "30 * * * *"].map(|cron| home.add(Job::script(cron).cron(cron)));
    for job in &jobs {
        home.runs(job, 8, Run::answered("done"));
    }
    let calm = page(&home);
    assert!(!map(&calm).contains("outage") && !map(&calm).contains("missed"));
    let stop = home.next_slot(&jobs[0]).unwrap();
    home.gateway_stops(stop - hours(1) / 6);
    home.set_now(stop + hours(6));
    let page = page(&home);
    assert!(map(&page).contains(r#"outage"><i class="missed">"#) && map(&page).contains("The scheduler was down"));
}

#[test]
fn markup_in_names_answers_and_errors_stays_text() {
    let markup = r#""><script>alert(1)</script><img src=x>"#;
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent(markup).cron("0 9 * * *"));
    home.run(&job, Run::answered(markup));
    home.run(&job, Run::failed(markup));
    let page = page(&home);
    assert!(page.contains("&lt;script&gt;") && page.contains("default-src 'none'"));
    assert!(!page.contains("<script") && !page.contains("<img"));
}

#[test]
fn an_empty_window_is_not_called_healthy() {
    let page = Bench::sample().text(&["audit", "--until", "2020-01-01", "--format", "html"]);
    assert!(page.contains("No run lies in this window") && !page.contains("Nothing needs attention"));
}

#[test]
fn a_thousand_failing_jobs_fit_in_5_mb_with_every_run_on_the_map() {
    // Each of these characters takes six bytes once escaped.
    let costly = "\"".repeat(300);
    let mut home = Home::new(Era::V0_21).only(&[Store::Ledger]).keep_everything();
    for number in 0..1_000 {
        let job = home.add(Job::script(&format!("{number} {costly}")).cron("0 * * * *"));
        home.runs(&job, 6, Run::failed(format!("x {costly}")));
    }
    let page = page(&home);
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
    assert_eq!(tallies(&page), (6_000, 6_000));
    assert!(page.contains("The last rows hold several jobs each"));
}
