use super::prelude::*;
use crate::checks::Habit;
use crate::time::{MINUTE, show_duration};

declare!(Check {
    code: "slow-run",
    title: Words { en: "The run was slow", zh: "运行变慢" },
    help: "The run took over 3 times the median of the job's last 20 healthy runs, and 60 seconds more. A job that \
           is always slow is healthy.",
    gives: &[Gives::Note],
    next_step: Words {
        en: "If it recurs, see which call takes the time.", zh: "若反复出现，查看是哪个调用耗时。"
    },
    needs: Need::Duration,
    rule: Rule::Habit(check),
});

fn check(view: &RunView, habit: &Habit) -> Option<Hit> {
    let took = view.run.duration().filter(|took| *took > MINUTE)?;
    let usual = Habit::median_duration(habit.working()).filter(|usual| took > 3.0 * usual && took > usual + MINUTE)?;
    let message = format!("It took {}; its median is {}", show_duration(took), show_duration(usual));
    Some(Hit::likely(Effect::Note, message, view.run.origin.quote(format!("{took:.0} s from start to finish"))))
}
