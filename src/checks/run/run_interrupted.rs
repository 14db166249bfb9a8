use super::prelude::*;
use crate::checks::Verdict;
use crate::history::Outcome;

declare!(Check {
    code: "run-interrupted",
    title: Words { en: "The run was interrupted", zh: "运行被中断" },
    help: "Its owner died or shut down, or it has been in flight for over 2 hours and 3 times the job's median. \
           A run whose report provably arrived is judged as a success instead.",
    gives: &[Gives::Interrupted],
    next_step: Words {
        en: "See what it had already done before you run it again; it is not retried.",
        zh: "它不会自动重试；重新运行前先确认已完成了哪些操作。",
    },
    needs: Need::Status,
    rule: Rule::AnyRun(check),
});

fn check(view: &RunView) -> Option<Hit> {
    let run = Some(view.run).filter(|_| view.recorded == Verdict::Interrupted)?;
    let evidence = run.error.as_deref().cloned().unwrap_or_else(|| run.status_quote());
    let hit = match run.outcome {
        Outcome::InFlight => Hit::likely(Effect::Recorded, "It started and never recorded an end", evidence),
        _ => Hit::certain(Effect::Recorded, "Its process stopped before it finished", evidence),
    };
    Some(hit.because(Fault::Shared(Class::Scheduler)))
}
