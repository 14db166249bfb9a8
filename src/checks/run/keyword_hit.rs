use super::prelude::*;
use crate::checks::keywords::{KeywordScan, vetoes};

declare!(Check {
    code: "keyword-hit",
    title: Words { en: "The answer holds a failure keyword", zh: "回答中含有失败关键词" },
    help: Words {
        en: "The final response holds a keyword that is neither whitelisted nor vetoed. Under the default \
             veto a run that ended well is never flagged for a word.",
        zh: "最终回答含有关键词，且既不在白名单内，也未被否决。按默认的否决策略，正常结束的运行不会因一个\
             词而被标出。",
    },
    gives: &[Gives::Degraded],
    next_step: Words {
        en: "Read the answer; if the word is harmless, add its phrase to `expected`.",
        zh: "阅读回答；若该词无害，把它加入 `expected`。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let response = view.run.response.as_ref().filter(|_| !vetoes(view.rules.veto, view.run))?;
    let (word, around) = KeywordScan::of(view.run, view.rules).quote(view.run)?;
    let (word, evidence) = (word.to_owned(), response.origin.quote(&around));
    let message = say!(en: "The answer says “{word}”: {around}", zh: "回答中出现“{word}”：{around}");
    let hit = Hit::likely(Effect::Degraded, message, evidence);
    Some(hit.because(Fault::Own(Class::Business)))
}
