use super::prelude::*;
use serde_json::Value;

use crate::config::Expect;
use crate::history::{Evidence, Run};
use crate::say::Message;

declare!(Check {
    code: "expectation-failed",
    title: Words { en: "An expectation does not hold", zh: "未满足预期" },
    help: Words {
        en: "A job's `expect` does not hold. Length and token limits only degrade. A silent run is not held \
             to what its text should contain, and a closed gate to nothing.",
        zh: "任务的 `expect` 未满足。超出长度和 token 限制只算存疑。静默的运行不检查文本内容，前置检查未\
             放行的运行不作任何要求。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    next_step: Words {
        en: "Compare the answer with `expect`, and mend whichever is wrong.",
        zh: "对照 `expect` 检查回答，修正有误的一方。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

/// A part of `expect` that a run does not meet.
pub struct Unmet {
    effect: Effect,
    evidence: Evidence,
}

fn check(view: &RunView) -> Option<Hit> {
    let mut unmet = unmet(&view.rules.expect, view.run);
    unmet.sort_by_key(|unmet| unmet.effect);
    let texts = unmet.iter().map(|unmet| unmet.evidence.text.clone()).collect();
    let mut unmet = unmet.into_iter();
    let gravest = unmet.next()?;
    let all = Message::join(texts, Words::SEMICOLON);
    let hit = Hit::certain(
        gravest.effect,
        say!(en: "Against `expect`: {all}", zh: "不符合 `expect`：{all}", all),
        gravest.evidence,
    );
    Some(hit.and(unmet.map(|unmet| unmet.evidence)).because(Fault::Own(Class::Business)))
}

/// What cannot be seen is not held against the run.
pub fn unmet(expect: &Expect, run: &Run) -> Vec<Unmet> {
    let mut unmet = Vec::new();
    if *expect == Expect::default() || run.was_gated() {
        return unmet;
    }
    let mut lacks = |effect, evidence| unmet.push(Unmet { effect, evidence });
    if let Some(response) = run.response.as_ref().filter(|_| run.silence.is_none()) {
        let text = response.as_written();
        let mut fails = |effect, what| lacks(effect, response.origin.note(what));
        for wanted in expect.contains.iter().filter(|wanted| !text.contains(*wanted)) {
            let wanted = wanted.clone();
            fails(Effect::WorkLost, say!(en: "the answer lacks “{wanted}”", zh: "回答中缺少“{wanted}”"));
        }
        let document = if expect.json_keys.is_empty() { None } else { json_in(text) };
        for key in
            expect.json_keys.iter().filter(|key| !document.as_ref().is_some_and(|document| has_key(document, key)))
        {
            let key = key.clone();
            fails(Effect::WorkLost, say!(en: "the answer has no JSON key “{key}”", zh: "回答中没有 JSON 键“{key}”"));
        }
        let length = text.chars().count();
        if let Some(least) = expect.min_length.filter(|least| length < *least) {
            let what = say!(
                en: "the answer has {length} characters, under {least}",
                zh: "回答有 {length} 个字符，少于 {least}"
            );
            fails(Effect::Degraded, what);
        }
        if let Some(most) = expect.max_length.filter(|most| length > *most) {
            let what = say!(
                en: "the answer has {length} characters, over {most}",
                zh: "回答有 {length} 个字符，多于 {most}"
            );
            fails(Effect::Degraded, what);
        }
    }
    if let Some(transcript) = &run.transcript {
        for tool in expect
            .tools
            .iter()
            .filter(|tool| !transcript.calls.iter().any(|call| *call.asked.tool == ***tool && !call.failed()))
        {
            let what = say!(en: "no call of {tool} worked", zh: "{tool} 没有一次调用成功", tool = tool.clone());
            lacks(Effect::WorkLost, transcript.origin(transcript.last_row).note(what));
        }
    }
    if let Some((used, most)) = run.usage.tokens().zip(expect.max_tokens).filter(|(used, most)| used > most) {
        let what = say!(en: "it used {used} tokens, over {most}", zh: "用了 {used} 个 token，超过 {most}");
        lacks(Effect::Degraded, run.origin.note(what));
    }
    if let Some(fault) = run.details.artifact_fault.as_deref().cloned() {
        lacks(Effect::WorkLost, fault);
    }
    unmet
}

/// The first JSON object or list of objects, also inside prose or a code fence.
fn json_in(text: &str) -> Option<Value> {
    const PLACES_TRIED: usize = 50;
    text.match_indices(['{', '[']).take(PLACES_TRIED).find_map(|(at, _)| {
        let value = serde_json::Deserializer::from_str(text.get(at..)?).into_iter::<Value>().next()?.ok()?;
        (value.is_object() || value[0].is_object()).then_some(value)
    })
}

/// `a.b` reaches into an object; a list must have the key in each of its items.
fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().all(|item| has_key(item, key)),
        _ => {
            value.get(key).is_some()
                || key
                    .split_once('.')
                    .is_some_and(|(outer, inner)| value.get(outer).is_some_and(|value| has_key(value, inner)))
        }
    }
}
