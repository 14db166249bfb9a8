use super::prelude::*;
use std::sync::LazyLock;

use regex::RegexSet;

use crate::checks::signature::gist;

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

/// Causes, by the words of an agent or a tool. A refused setting comes first, as its text may name any other.
const CAUSES: [(Words, &str); 6] = [
    (
        Words { en: "a refused call", zh: "调用被拒" },
        r"exceeds? the max|invalid (argument|parameter)|not allowed|blocked|approval|does not exist\.|上限|审批",
    ),
    (Words { en: "a timeout", zh: "超时" }, r"timed? ?out|too slow|exit 124|超时"),
    (Words { en: "a rate limit", zh: "限流" }, r"rate.?limit|too many requests|429|quota|限流|频率"),
    (
        Words { en: "a login problem", zh: "登录问题" },
        r"40[13]|unauthori[sz]ed|forbidden|expired|credential|permission denied|authenticat|登录|过期|权限",
    ),
    (
        Words { en: "a network fault", zh: "网络故障" },
        r"connect|network|proxy|dns|resolve host|unreachable|50[234]|网络|连接",
    ),
    (
        Words { en: "something missing", zh: "缺少某样东西" },
        r"no such file|not found|no module named|404|不存在|找不到",
    ),
];

fn causes(text: &str) -> Vec<usize> {
    static WORDS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(CAUSES.map(|(_, words)| words)).unwrap_or_default());
    WORDS.matches(&text.to_lowercase()).into_iter().collect()
}

fn check(view: &RunView) -> Option<Hit> {
    let (failure, transcript, response) =
        (view.tool_failure()?, view.run.transcript.as_ref()?, view.run.response.as_ref()?);
    let shown = |call: &crate::history::ToolCall| {
        let mut causes = causes(call.error.as_deref().unwrap_or_default());
        causes.truncate(if causes.first() == Some(&0) { 1 } else { CAUSES.len() });
        causes
    };
    let real = *shown(failure.call).first()?;
    let all_shown: Vec<usize> = transcript.calls.iter().filter(|call| call.failed()).flat_map(shown).collect();
    let named = causes(crate::text::head(&response.text, 800));
    let claimed = *named.first().filter(|_| !named.iter().any(|cause| all_shown.contains(cause)))?;
    let error = excerpt(gist(failure.call.error.as_deref()?), 160);
    let message = say!(
        en: "The agent blames {claimed}; the tool shows {real}: {error}",
        zh: "智能体归咎于{claimed}，而工具显示的是{real}：{error}",
        claimed = CAUSES[claimed].0,
        real = CAUSES[real].0,
    );
    Some(
        Hit::likely(Effect::Note, message, transcript.quote(failure.call))
            .and([response.origin.quote(excerpt(&response.text, 240))]),
    )
}
