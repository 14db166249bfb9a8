//! The words that a scheduler recorded with a run, unchanged.

use std::sync::Arc;

use arcstr::ArcStr;

use super::Run;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wording {
    pub status: Option<ArcStr>,
    /// On how the session ended.
    pub end_reason: Option<ArcStr>,
    pub delivery_outcome: Option<ArcStr>,
    pub model: Option<ArcStr>,
    /// The job's schedule at the time.
    pub schedule: Option<ArcStr>,
}

impl Wording {
    /// Run after run has the same words, and need not hold a copy of them.
    pub fn share_among(runs: &mut [Run]) {
        let mut latest: Option<&Arc<Wording>> = None;
        for run in runs {
            match latest {
                Some(same) if *same == run.wording => run.wording = same.clone(),
                _ => latest = Some(&run.wording),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::{Kind, Origin, Outcome};
    use crate::time::Time;

    #[test]
    fn a_change_to_one_run_leaves_those_that_shared_its_words() {
        let mut runs = ["ok", "ok", "ok", "error"].map(|status| {
            let mut run = Run::new("r".into(), Origin::file(&"f".into()), Kind::Script, Time::MIN, Outcome::Success);
            run.wording_mut().status = Some(status.into());
            run
        });
        Wording::share_among(&mut runs);
        assert!(Arc::ptr_eq(&runs[0].wording, &runs[2].wording));
        runs[1].wording_mut().status = None;
        let statuses = runs.each_ref().map(|run| run.wording.status.as_deref());
        assert_eq!(statuses, [Some("ok"), None, Some("ok"), Some("error")]);
    }
}
