use super::prelude::*;
use std::collections::HashMap;

use crate::checks::errors::{gist, masked_line};

declare!(Check {
    code: "retry-storm",
    title: Words { en: "The same call kept failing", zh: "同一调用反复失败" },
    help: Words {
        en: "The same call was made four times or more, unchanged, and met the same error each time. Polling \
             that succeeds, and a retry or two, are healthy.",
        zh: "同一调用原样发出四次以上，每次都遇到同样的错误。成功的轮询和一两次重试属于正常。",
    },
    gives: &[Gives::Note],
    next_step: Words {
        en: "Tell the job to stop or change course after a repeated error.",
        zh: "要求任务在同一错误重复后停止或换一种做法。",
    },
    needs: Need::ToolResults,
    rule: Rule::AnyRun(check),
});

const STORM: usize = 4;

fn check(view: &RunView) -> Option<Hit> {
    let transcript = view.run.transcript.as_ref()?;
    let faults = || transcript.calls.iter().filter(|call| view.is_a_fault(call));
    faults().nth(STORM - 1)?;
    let mut repeats = HashMap::new();
    for call in faults() {
        let error = masked_line(gist(call.error.as_deref().unwrap_or_default()));
        repeats.entry((&call.asked.tool, call.asked.digest, error)).or_insert((0, call)).0 += 1;
    }
    let (times, call) =
        repeats.into_values().max_by_key(|(times, call)| (*times, call.row)).filter(|(times, _)| *times >= STORM)?;
    let label = call.label();
    let message =
        say!(en: "{label} failed {times} times with the same error", zh: "{label} 因同一错误失败了 {times} 次");
    Some(Hit::certain(Effect::Note, message, transcript.quote(call)))
}
