//! What the learned score may raise and lower.

use super::*;

const UNLISTED_PLAN: &str = "Got the list. Now opening the spreadsheet to send the message.";

#[test]
fn the_score_flags_what_no_rule_knows_and_quotes_its_highest_sentence() {
    let asked = agent("Harbour notes");
    assert_eq!(asked.read(UNLISTED_PLAN), None);
    let assessment = with_the_score(&asked.answer(UNLISTED_PLAN));
    let flag = assessment.flag().unwrap();
    assert_eq!(flag.feature, HighScore);
    assert!(UNLISTED_PLAN[flag.at.clone()].starts_with("Now opening"));
}

#[test]
fn the_score_yields_to_the_config() {
    let asked = agent("Harbour notes");
    let excused = Answer { excused: &|| std::iter::once(14..25).collect(), ..asked.answer(UNLISTED_PLAN) };
    assert_eq!(with_the_score(&excused).conclusion(), Conclusion::Nothing);
    let reminder = Asked { role: Some(JobRole::Reminder), ..agent("Harbour notes") };
    assert_eq!(reminder.conclude(UNLISTED_PLAN), Doubtful);
}

#[test]
fn the_score_flags_no_data_no_script_and_no_watchers_list() {
    agent("Harbour notes").flags_none_of(&[r#"{"berths": 31, "error": null}"#, "Write `{{berth}}` in the form."]);
    script("berth-counts").flags_none_of(&[UNLISTED_PLAN]);
    agent("Gate uptime").flags_none_of(&["The gate's site is down: connection refused."]);
    agent("Gate log digest")
        .flags_none_of(&["闸机昨天报错 5 次：\n❌ 无法连接服务器 4 次\n❌ 读卡超时 1 次，导致请求失败"]);
}

#[test]
fn a_low_score_makes_a_doubt_of_a_flag_on_words_but_not_of_a_notice_or_a_failed_push() {
    let lowest = |asked: Asked, text: &str| {
        let answer = asked.answer(text);
        *score::allowed_conclusions(&by_rules(&answer), &answer, &PHRASES).start()
    };
    assert_eq!(lowest(agent("Harbour notes"), "The berth file does not exist."), Conclusion::Nothing);
    assert_eq!(lowest(agent("Harbour notes"), "You have reached your weekly limit. It resets on Monday."), Lost);
    assert_eq!(lowest(agent("Logbook backup"), "✅ Copied 412 files\n❌ Push rejected"), Lost);
}

#[test]
fn the_score_alone_calls_no_long_report_lost() {
    let asked = agent("Harbour notes");
    let highest = |text: &str| {
        let answer = asked.answer(text);
        *score::allowed_conclusions(&by_rules(&answer), &answer, &PHRASES).end()
    };
    assert_eq!(highest(&"- Pier 4: high water is 4.1 m, and rising under a west wind\n".repeat(24)), Partial);
    assert_eq!(highest(REPORT), Lost);
}
