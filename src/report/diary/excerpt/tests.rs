use super::*;
use crate::config::Config;
use crate::history::Kind;

fn alarm(report: &str, job: &Job, is_a_monitor: bool, phrases: &Phrases) -> Option<String> {
    super::alarm(report, job, is_a_monitor, phrases).map(|line| line.text)
}

fn tides() -> (Job, Phrases) {
    (Job { name: "Tide table".into(), ..Job::new(0, "j".into(), Kind::Agent) }, Phrases::new(&Config::default()))
}

#[test]
fn an_opening_is_the_report_without_markup_or_preamble() {
    let (job, phrases) = tides();
    for (report, expected) in [
        ("# **Prices**\n\n---\n- tea: `3`\n- rice is up.\nNo more", "Prices · tea: 3 · rice is up. No more"),
        ("| Tea | Price |\n|--|--:|\n| green | 3 |", "Tea, Price · green, 3"),
        ("✅", "✅"),
        ("The gauges agree.\nLet me write it up.\n\n---\n\nHigh water 14:32", "High water 14:32"),
        ("Alle Pegel gelesen.\n\n## Tide table\nFlut 14:32", "Tide table · Flut 14:32"),
        ("以下是今天的报告：\n\n高潮 14:32", "高潮 14:32"),
        ("The pier is closed.\n\n---\n\n# Sources", "The pier is closed. Sources"),
        ("Let me know of any change.", "Let me know of any change."),
    ] {
        assert_eq!(opening(report, &job, &phrases), expected);
    }
    assert_eq!(opening(&"好".repeat(100), &job, &phrases).chars().count(), 40);
}

#[test]
fn news_starts_below_titles_and_greetings() {
    let (job, phrases) = tides();
    let earlier =
        ["# Tide table, Monday, October 5, 2026\n## Harbour\nGood morning, all. It is Monday.\nHigh water 3.9 m"];
    for first in [
        "# Tide table, Tuesday, October 6, 2026\n## Harbour",
        "☀️ GOOD MORNING",
        "Hello, Ana!",
        "早上好！",
        "Good morning, all. It is Tuesday.",
        "🌊 TIDES — Saturday, October 3rd, 2026 — table",
        "📋 Tide table · 第41周",
        "(made 2026-10-06 06:00 in Brest)",
    ] {
        let found = news(&format!("{first}\nSpring tide 4.1 m"), &earlier, &job, &phrases);
        assert_eq!(found.as_deref(), Some("Spring tide 4.1 m"), "{first}");
    }
    for first in ["Storm surge tonight", "Tide table failed", "(the north gauge is new)"] {
        let found = news(&format!("{first}\nSpring tide 4.1 m"), &earlier, &job, &phrases);
        assert!(found.is_some_and(|news| news.starts_with(first)), "{first}");
    }
}

#[test]
fn news_starts_below_a_scripts_steps() {
    let (job, phrases) = tides();
    let script = Job { kind: Kind::Script, ..job };
    let found = news("Reading gauges...\n→ north...\nHigh water 4.1 m", &[], &script, &phrases);
    assert_eq!(found.as_deref(), Some("High water 4.1 m"));
}

#[test]
fn a_long_report_gives_its_summary_or_its_lead_and_is_never_cut_off() {
    let (job, phrases) = tides();
    let rows = "- Pier, 4.1 m, rising slowly under a west wind\n".repeat(6);
    let news_of = |report: String| news(&report, &["The ferry ran on time all day.\n- Pier, 3 m"], &job, &phrases);
    let summary = "Summary: 2 piers are under water.";
    assert_eq!(news_of(format!("{rows}\n{summary} More follows.")).as_deref(), Some(summary));
    let lead = "The north pier closes for 3 days of repairs.";
    assert_eq!(news_of(format!("# Tide table\n{lead} Plan for it.\n{rows}")).as_deref(), Some(lead));
    assert_eq!(news_of(format!("The ferry ran on time all week.\n{rows}")), None);
    assert_eq!(news_of(rows), None);
}

#[test]
fn a_courtesy_or_the_same_text_again_is_no_news() {
    let (job, phrases) = tides();
    let earlier = ["# Tide table, 2026-10-05\nHigh water 3.9 m"];
    for report in [
        "DONE",
        "Le rapport est terminé avec succès.",
        "The table was sent to 3 chats.",
        "Any plans for the weekend?",
        "# Tide table, 2026-10-06\nHigh water 3.9 m",
        "# Tide table, 2026-10-06\nHigh water 4.1 m",
        "gauges.py ran in 0.8s",
        "Survey 12 has been queued",
    ] {
        assert_eq!(news(report, &earlier, &job, &phrases), None, "{report}");
    }
}

#[test]
fn a_monitor_may_warn_in_any_line() {
    let (job, phrases) = tides();
    let report = "# Gauges\n- North: 3.1 m\n- ⚠️ South: the battery is at 4%, and lasts until noon";
    let warning = "⚠️ South: the battery is at 4%, and lasts until noon";
    assert_eq!(alarm(report, &job, true, &phrases).as_deref(), Some(warning));
    assert_eq!(alarm(report, &job, false, &phrases), None);
    assert_eq!(
        alarm("🚨 Alert\n\nThe quay is flooded", &job, false, &phrases).unwrap(),
        "🚨 Alert · The quay is flooded"
    );
}

#[test]
fn an_alarm_runs_on_to_its_first_fact() {
    let (job, phrases) = tides();
    let found = alarm("⚠️ Flood alert!\nTwo quays are over their mark:\n- North, 4.4 m", &job, true, &phrases);
    assert_eq!(found.unwrap(), "⚠️ Flood alert! Two quays are over their mark: North, 4.4 m");
}

#[test]
fn an_all_clear_is_no_alarm() {
    let (job, phrases) = tides();
    for report in [
        "No warnings: 41% free.",
        "Warnings: 0",
        "## ⚠️ Warnings\nNone",
        "告警：无",
        "🔴 Tea: 3.1 (+2.4%)",
        "🔴 World news, 7 April\n## Background",
        "Disk warning resolved at noon.",
        "# 油价\n- 柴油：7.1 元\n- ⚠️ 声明：以上 3 项数据不构成任何建议，请自行判断",
        "# Tanks\n- Fore: 61%\n- ⚠️ Thresholds: warn at 20%, stop at 5%",
        "# Tanks\n- Fore: 61%\n- ⚠️ < 20% is low, 🚨 < 5% is empty",
        "# Tanks\n- Fore: 61%\n- ⚠️ Note: the figures are 2 hours old",
    ] {
        assert_eq!(alarm(report, &job, true, &phrases), None, "{report}");
    }
}

#[test]
fn a_receipt_or_an_all_clear_is_no_news_and_a_count_of_zero_no_alarm() {
    let (job, phrases) = tides();
    for routine in ["Backed up 412 charts.", "✅ Disk: 32% used", "1.", "All 12 gauges are healthy."] {
        assert_eq!(news(routine, &[], &job, &phrases), None, "{routine}");
    }
    let table = |faults: u32| format!("| State | Gauges |\n|--|--|\n| ⚠️ Faulty | {faults} |");
    assert_eq!(alarm(&table(0), &job, true, &phrases), None);
    assert!(alarm(&table(2), &job, true, &phrases).is_some());
    assert_eq!(alarm("Try this:\n```sh\necho \"🚨 Tank low at ${now}\"\n```", &job, true, &phrases), None);
    let limits = "🚨 Fuel alert\n\n| Tank | Level | State |\n|--|--|--|\n| Fore | 90% | ✅ |\n| Aft | 2% | critical |";
    assert!(alarm(limits, &job, true, &phrases).is_some_and(|line| line.ends_with("Aft, 2%, critical")));
}

#[test]
fn a_watcher_of_systems_warns_by_what_is_down() {
    let (job, phrases) = tides();
    let watchdog = Job { name: "Gauge watchdog".into(), ..job };
    let alarm_in = |report: &str| alarm(report, &watchdog, true, &phrases);
    let state = "Overall status: degraded\n- Logs: no errors in 24 hours, of 3 gauges\n- North gauge: 4 reads failed since noon";
    assert_eq!(alarm_in(state).unwrap(), "Overall status: degraded · North gauge: 4 reads failed since noon");
    assert_eq!(alarm_in("Overall status: healthy\n- Logs: no errors in 24 hours"), None);
    assert!(alarm_in("⚠️ Note: the gauge's disk is 98% full").is_some());
    assert!(alarm_in("🚨 CRITICAL: the copy completed, but the mirror is 9 hours behind").is_some());
    assert!(alarm_in("- Radio: ✅ running\n- Radar: ❌ not running since 04:00").is_some());
}
