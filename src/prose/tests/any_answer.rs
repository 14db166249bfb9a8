//! What holds for every answer.

use proptest::prelude::*;

use super::*;

#[test]
fn no_answer_that_is_passed_over_would_be_flagged_on_a_close_reading() {
    let mut passed_over = 0;
    for line in include_str!("../../../tests/data/answers.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let (name, text) = (case["job"].as_str().unwrap(), case["answer"].as_str().unwrap());
        let asked = if case["kind"] == "script" { script(name) } else { agent(name) };
        let answer = asked.answer(text);
        if !features::words_may_hold_a_sign(answer.text, &PHRASES) && !features::context_may_give_a_sign(&answer) {
            passed_over += 1;
            assert!(read_closely(&answer, &PHRASES).flag().is_none(), "{text}");
        }
    }
    assert!(passed_over > 50, "{passed_over}");
}

proptest! {
    #![proptest_config(crate::text::seeded_cases(400))]

    #[test]
    fn any_answer_is_read_and_quoted_from_its_own_text(
        text in "(\\PC{0,5}|İ|[`*#|“”,。.:\n<>-]{1,3}|```sh\n|\n\\|-\\|\n|failed|无法|no |fixed|push |❌|let me |0/3 |3 ){0,24}",
        is_a_script in any::<bool>(),
    ) {
        let asked = if is_a_script { script("backup") } else { agent("notes") };
        let answer = Answer {
            text: &text,
            author: asked.job.kind,
            is_silent: false,
            tools_worked: false,
            excused: &|| std::iter::once(text.floor_char_boundary(3)..text.floor_char_boundary(9)).collect(),
            job_name: &asked.job.name,
            prompt: "",
            role: PHRASES.role_of(&asked.job),
            is_role_configured: false,
            watches_systems: false,
usual_length: None,
is_usually_calm: &|| false,
        };
        let parsed = ParsedAnswer::of(&answer, &PHRASES);
        prop_assert_eq!(parsed.outline.own.len(), text.len());
        for sign in features::signs(&parsed) {
            prop_assert!(text.get(sign.at).is_some());
        }
    }
}
