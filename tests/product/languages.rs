//! `--lang`, the config key `lang`, and `--tz` inside messages.

use regex::Regex;

use crate::builder::{Era, Home, Job, Run, minutes, tools};
use crate::harness::{Bench, column, list};

/// Trouble of several kinds, with no English in any record that a page quotes.
fn chinese_home() -> Home {
    let mut home = Home::new(Era::V0_21).zone(chrono_tz::Asia::Shanghai);
    let report = |count: u32| Run::answered(format!("今天到港 {count} 艘。")).call(tools::terminal("./boats", "4"));
    let (boats, tides) = (home.add(Job::agent("到港日报")), home.add(Job::script("潮位").cron("0 */6 * * *")));
    for count in 1..=6 {
        home.run(&boats, report(count));
    }
    home.run(&boats, report(7).late(minutes(20)).delivery_failed("会话不存在"));
    home.run(&boats, Run::silent().call(tools::terminal_exit("./boats", 1, "连接失败")).after_skipping(1));
    home.runs(&tides, 20, Run::answered("潮位 4.1 米，接口失败 0 次"));
    home.runs(&tides, 15, Run::failed("读数错误"));
    home
}

#[test]
fn every_page_is_chinese() {
    let bench = Bench::of(&chinese_home()).with_config("lang = \"zh\"\n[[job]]\nmatch = \"无此任务\"");
    let not_prose =
        Regex::new(r"(?s)`[^`]*`|<style>.*</style>|<code>.*?</code>|<[^>]*>|delivered to telegram").unwrap();
    let english = Regex::new(r"[A-Za-z]+(?:,? [A-Za-z]+){2,}").unwrap();
    let is_a_command = Regex::new(r"(?s)```toml.*?```").unwrap();
    for line in [
        "audit --since all --format markdown",
        "audit --since all --format html",
        "runs --format markdown",
        "reconcile --format markdown",
        "why 到港日报 --format markdown",
        "why 潮位 --format markdown",
        "replay --format markdown",
        "replay --metric failed --above 0 --format html",
        "tune --metric failed --above 0 --format markdown",
        "compare 到港日报 --at 2026-10-05 --format markdown",
        "checks --format markdown",
    ] {
        let page = bench.run(&line.split(' ').collect::<Vec<_>>());
        let prose = is_a_command.replace_all(&page.stdout, "");
        let prose = not_prose.replace_all(&prose, "\n") + page.stderr.as_str();
        let found: Vec<&str> = english.find_iter(&prose).map(|found| found.as_str()).collect();
        assert!(found.is_empty() && !page.stdout.is_ascii(), "{line}: {found:?}");
    }
}

#[test]
fn the_language_changes_no_code_id_or_quotation() {
    let bench = Bench::of(&chinese_home()).with_config("lang = \"zh_CN\"");
    let [english, chinese] = ["en", "zh-cn"].map(|lang| bench.json(&["audit", "--since", "all", "--lang", lang]));
    let both = |name: &str, field: &str| [&english, &chinese].map(|audit| column(&list(&audit[name]), field));
    for (name, field) in [("findings", "code"), ("findings", "cause_id"), ("incidents", "id"), ("incidents", "class")] {
        let [english, chinese] = both(name, field);
        assert!(english == chinese && !english.is_empty(), "{name}.{field}");
    }
    assert_eq!(english["totals"], chinese["totals"]);
    let [english, chinese] = both("incidents", "message");
    assert!(english.contains(&"The send failed: 会话不存在".to_owned()), "{english:?}");
    assert!(chinese.contains(&"发送失败：会话不存在".to_owned()), "{chinese:?}");
}

#[test]
fn a_damaged_store_is_named_in_chinese() {
    let bench = Bench::of(&chinese_home());
    std::fs::write(bench.source.join("state.db"), "这不是数据库，只是一段足够长的文字。").unwrap();
    let answer = bench.run(&["audit", "--lang", "zh"]);
    assert!(answer.stdout.contains("已损坏：不是 SQLite 数据库"), "{}", answer.stdout);
    assert!(answer.code == 4 && answer.stderr.contains("无法读取"), "{}", answer.stderr);
}

#[test]
fn a_time_in_a_message_follows_tz() {
    let audit = Bench::of(&chinese_home()).json(&["audit", "--since", "all", "--tz", "Asia/Tokyo"]);
    let late = list(&audit["findings"]).into_iter().find(|finding| finding["code"] == "late-run").unwrap();
    assert!(late["message"].as_str().unwrap().ends_with("10:00 +09:00"), "{late}");
}

#[test]
fn a_name_that_is_not_found_is_answered_in_chinese() {
    let answer = Bench::of(&chinese_home()).run(&["why", "到港日抱", "--lang", "zh"]);
    assert!(answer.code == 2 && answer.stderr.contains("是不是指 `到港日报`"), "{}", answer.stderr);
}
