//! Keywords, the veto, the whitelist, and the config that bears on a verdict.

use serde_json::json;

use crate::builder::{EndReason, Era, Home, Job, Run, tools};
use crate::harness::{Bench, column, list};

fn steps(count: usize) -> impl Iterator<Item = crate::builder::Call> {
    (0..count).map(|step| tools::terminal(&format!("./upkeep {step}"), "ok"))
}

/// A long repair, a short run with a 404, a clean run, and a failure.
fn upkeep() -> Home {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("Upkeep"));
    home.run(&job, Run::answered("Index: ❌→✅ rebuilt.").calls(steps(6)));
    home.run(&job, Run::answered("One old page gives Error 404.").calls(steps(5)));
    home.run(&job, Run::answered("All tidy.").calls(steps(1)));
    home.run(&job, Run::failed("RuntimeError: HTTP 500").end_reason(EndReason::CronComplete));
    home
}

#[test]
fn each_policy_vetoes_its_own_share() {
    for (config, keywords, verdicts) in [
        ("", ["vetoed", "vetoed", "clean"], ["ok", "ok", "ok", "failed"]),
        ("keywords.veto = 'long'", ["vetoed", "hit", "clean"], ["ok", "degraded", "ok", "failed"]),
        ("keywords.veto = 'never'", ["hit", "hit", "clean"], ["degraded", "degraded", "ok", "failed"]),
        (
            "keywords = { veto = 'never', expected = ['error 4..'] }",
            ["hit", "expected", "clean"],
            ["degraded", "ok", "ok", "failed"],
        ),
        (
            "keywords = { veto = 'never', words = ['TIDY'] }",
            ["clean", "clean", "hit"],
            ["ok", "ok", "degraded", "failed"],
        ),
        (
            "[[job]]\nmatch = 'up*'\nveto = 'long'\nexpected = ['❌→✅']\n[[job]]\nmatch = 'Upkeep'\nveto = 'never'",
            ["expected", "hit", "clean"],
            ["ok", "degraded", "ok", "failed"],
        ),
    ] {
        let runs = Bench::of(&upkeep()).with_config(config).runs();
        assert_eq!(column(&runs, "keywords")[..3], keywords, "{config}");
        assert_eq!(column(&runs, "verdict"), verdicts, "{config}");
    }
}

#[test]
fn reconcile_shows_vetoed_hits_until_they_are_whitelisted() {
    let answer = Bench::of(&upkeep()).json(&["reconcile"]);
    assert_eq!(answer["statuses"], json!({"completed": 3, "failed": 1}));
    assert_eq!(answer["end_reasons"], json!({"cron_complete": 4}));
    assert_eq!(answer["flagged"], json!({"always": 0, "long": 1, "never": 2}));
    assert_eq!(column(&list(&answer["disagreements"]), "word"), ["❌", "Error"]);
    let answer = Bench::of(&upkeep()).with_config("keywords.expected = ['Error 404']").json(&["reconcile"]);
    assert_eq!(column(&list(&answer["disagreements"]), "word"), ["❌"]);
}

#[test]
fn the_config_can_excuse_ignore_and_teach() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Shelf"));
    home.run(&job, Run::answered("Sold out.").call(tools::terminal_exit("./shelf", 1, "HTTP 404")));
    home.run(&job, Run::answered("Unable to load the shelf page.").call(tools::terminal("./shelf", "")));
    home.run(&job, Run::answered("Haku epäonnistui.").call(tools::terminal("./shelf", "")));
    let verdicts = |config| column(&Bench::of(&home).with_config(config).runs(), "verdict");
    assert_eq!(verdicts(""), ["silent_success", "silent_success", "ok"]);
    let excusing = "[[job]]\nmatch = 'Shelf'\nexpected_tool_errors = ['404']\nexpected = ['unable to load']";
    assert_eq!(verdicts(excusing), ["ok", "ok", "ok"]);
    assert_eq!(verdicts("[phrases]\nfailure = ['epäonnistui']\nmeans = ['haku']")[2], "silent_success");
    let audit = Bench::of(&home).with_config("[[job]]\nmatch = '*'\nignore = ['tools-failed']").audit();
    assert_eq!((&audit["ignored"], &audit["totals"]["silent_success"]), (&json!({"tools-failed": 1}), &json!(1)));
}

#[test]
fn an_artifact_is_judged_on_the_latest_run_for_its_path() {
    let mut home = Home::new(Era::V0_21).starting("2020-03-01 00:00");
    let job = home.add(Job::script("Export"));
    home.runs(&job, 3, Run::answered("done"));
    let expecting =
        |path: &str| Bench::of(&home).with_config(&format!("[[job]]\nmatch = '*'\nexpect.artifact = '{path}'"));
    assert_eq!(column(&expecting("~/all.csv").runs(), "verdict"), ["ok", "ok", "silent_success"]);

    let bench = expecting("~/{date}.csv");
    bench.user_file("2020-03-01.csv", "rows");
    bench.user_file("2020-03-02.csv", "");
    let old = std::fs::File::options().write(true).open(bench.user_file("2020-03-03.csv", "rows")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000)).unwrap();
    let reasons = column(&bench.runs(), "reason");
    assert!(
        reasons[0] == "null" && reasons[1].ends_with("is empty") && reasons[2].ends_with("older than the run"),
        "{reasons:?}"
    );
}

#[test]
fn a_healthy_agent_is_likely_and_a_failed_optional_call_is_a_doubt() {
    let mut home = Home::new(Era::V0_21);
    let backup = home.add(Job::agent("Shelf"));
    let pushed = Run::answered("Saved.").call(tools::terminal("git push", "main -> main"));
    home.run(&backup, pushed.clone());
    home.run(&backup, pushed.call(tools::terminal_exit("gh repo view", 127, "gh: command not found")));
    let runs = Bench::of(&home).runs();
    assert_eq!(column(&runs, "verdict"), ["ok", "ok"]);
    assert_eq!(column(&runs, "confidence"), ["likely", "likely"]);
    assert_eq!(column(&runs, "doubtful"), ["false", "true"]);
}

#[test]
fn a_bare_status_is_never_called_verified() {
    let mut home = Home::new(Era::V0_19).only(&[crate::builder::Store::Ledger]);
    let job = home.add(Job::agent("Shelf"));
    home.run(&job, Run::answered("Fine."));
    let bench = Bench::of(&home);
    assert_eq!(column(&bench.runs(), "confidence"), ["unverified"]);
    assert!(column(&list(&bench.audit()["not_checked"]), "code").contains(&"tools-failed".to_owned()));
}

#[test]
fn a_repeated_answer_is_judged_in_its_own_circumstances() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Evening chores").cron("0 * * * *"));
    home.runs(&job, 4, Run::answered("Done."));
    for day in 0..14 {
        home.run(&job, Run::answered(format!("Pier {day}: high water is 4.2 m, and the wind is calm. ").repeat(6)));
    }
    home.run(&job, Run::answered("Done."));
    let verdicts = column(&Bench::of(&home).runs(), "verdict");
    assert_eq!((verdicts[3].as_str(), verdicts[18].as_str()), ("ok", "silent_success"));
}
