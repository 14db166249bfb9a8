//! Words a remedy for the run that needs it.
//!
//! - A *sentence* says what is wrong and what to change. It is the same for every job, unless the run's own records
//!   allow a closer one: the host that did not answer, the time limit beside the usual duration.
//! - A *step* follows it with the scheduler's command to paste.
//!
//! `Unknown model: tern-2` gets the sentence "The provider does not offer that model to this account." and the step
//! "Choose another model (`… cron edit 3fa9 --model MODEL`)."

mod closer;
mod definition;
mod failed_run;
mod quota;
mod sentences;
mod steps;
mod time_limit;

pub use definition::{for_a_copy, for_flaw};
pub use failed_run::FailedRun;
pub use quota::after_a_reset;
pub use steps::with_command;

use super::remedy::Remedy;
use crate::history::TimeLimit;
use crate::say::Message;

/// For a finding that is about no one run.
pub fn in_general(remedy: Remedy) -> Option<Message> {
    sentences::of(remedy)
}

pub fn for_run(remedy: Remedy, failed: &FailedRun) -> Option<Message> {
    let whole = match remedy {
        Remedy::RunTimeout => time_limit::advice(TimeLimit::Run, failed),
        Remedy::ScriptTimeout => time_limit::advice(TimeLimit::Script, failed),
        Remedy::HungTool => time_limit::after_a_sleep(failed).or_else(|| time_limit::advice(TimeLimit::Idle, failed)),
        Remedy::ModelStall => time_limit::after_a_sleep(failed),
        Remedy::SpentQuota if failed.is_followed_by_a_success() => Some(quota::after_a_good_run()),
        Remedy::SpentQuota if quota::was_reset(failed) => Some(after_a_reset(failed.job)),
        Remedy::WrongTarget => closer::refused_by_a_known_chat(failed),
        _ => None,
    };
    if whole.is_some() {
        return whole;
    }
    let sentence = match remedy {
        Remedy::SpentQuota => quota::until_its_reset(failed),
        Remedy::ModelStall => time_limit::of_a_stall(failed),
        _ => closer::sentence(remedy, failed),
    };
    let rerun = steps::after_a_passing_fault(remedy, failed);
    Message::sentences([sentence.or_else(|| sentences::of(remedy)), rerun, steps::of(remedy, failed)])
}
