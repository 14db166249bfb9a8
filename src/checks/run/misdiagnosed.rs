use super::prelude::*;
use std::collections::BTreeSet;

use crate::checks::errors::{ErrorName, gist, names_in};
use crate::history::ToolCall;

declare!(Check {
    code: "misdiagnosed",
    title: Words { en: "The agent names the wrong cause", zh: "智能体误判了原因" },
    help: Words {
        en: "The agent names one cause and the tool's result shows another, such as “timed out” for a call \
             that was rejected at once.",
        zh: "智能体说的原因与工具结果不符，例如调用当即被拒，它却说“超时”。",
    },
    gives: &[Gives::Note],
    next_step: Words {
        en: "Act on the tool's error, not on the agent's account of it.",
        zh: "以工具返回的错误为准，而不是智能体的说法。",
    },
    needs: Need::ToolResults,
    rule: Rule::Success(check),
});

/// What a failed call's result shows. A refusal stands alone, as its text may name any other error.
fn shown_by(call: &ToolCall) -> BTreeSet<ErrorName> {
    let names = names_in(call.error.as_deref().unwrap_or_default());
    if names.contains(&ErrorName::RefusedCall) { BTreeSet::from([ErrorName::RefusedCall]) } else { names }
}

fn check(view: &RunView) -> Option<Hit> {
    let failure = view.tool_failure()?;
    let transcript = view.run.transcript.as_ref()?;
    let response = view.run.response.as_ref()?;
    let named = names_in(crate::text::head(&response.text, 800));
    let claimed = named.first()?;
    let real = *shown_by(failure.call).first()?;
    let all_shown: BTreeSet<ErrorName> =
        transcript.calls.iter().filter(|call| call.failed()).flat_map(shown_by).collect();
    if !named.is_disjoint(&all_shown) {
        return None;
    }
    let error = excerpt(gist(failure.call.error.as_deref()?), 160);
    let message = say!(
        en: "The agent blames {claimed}; the tool shows {real}: {error}",
        zh: "智能体归咎于{claimed}，而工具显示的是{real}：{error}",
        claimed = claimed.words(),
        real = real.words(),
    );
    Some(
        Hit::likely(Effect::Note, message, transcript.quote(failure.call))
            .and([response.origin.quote(excerpt(&response.text, 240))]),
    )
}
