//! A success in no time, from a job that takes a while. No record says that anything is wrong, so it is only a doubt.

use super::{Doubt, RunView};
use crate::history::{Outcome, Run};
use crate::say::say;

/// The job's other runs take at least so many times as long.
const TIMES_AS_LONG: f64 = 50.0;
/// And at least so many seconds, as a clock that counts whole seconds makes short runs look instant.
const SHORTEST_USUAL: f64 = 10.0;
/// How many earlier successes are compared with it.
const COMPARED: usize = 20;
const FEWEST_SLOW: usize = 5;
/// A job with more quick runs than this among them often has nothing to do.
const MOST_QUICK: usize = 1;

pub fn doubt(view: &RunView) -> Option<Doubt> {
    let run = view.run;
    // A run that says that it had nothing to send has explained its haste.
    if run.silence.is_some() {
        return None;
    }
    let took = run.duration()?;
    let slow_from = SHORTEST_USUAL.max(TIMES_AS_LONG * took);
    let successes = view.earlier.iter().rev().filter(|earlier| earlier.outcome == Outcome::Success);
    let mut slow = 0;
    let mut quick = 0;
    for seconds in successes.filter_map(Run::duration).take(COMPARED) {
        if seconds >= slow_from {
            slow += 1;
        } else {
            quick += 1;
        }
        if quick > MOST_QUICK {
            return None;
        }
    }
    if slow < FEWEST_SLOW {
        return None;
    }
    Some(Doubt {
        reason: say!(
            en: "It succeeded in almost no time, and the job usually takes far longer",
            zh: "它几乎瞬间就成功结束了，而该任务平时耗时要长得多"
        ),
        evidence: run.origin.note(say!(en: "{took:.2} s from start to finish", zh: "从开始到结束共 {took:.2} 秒")),
    })
}
