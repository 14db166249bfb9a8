use super::prelude::*;
use crate::checks::Habit;
use crate::say::Seconds;
use crate::time::MINUTE;

declare!(Check {
    code: "slow-run",
    title: Words { en: "The run was slow", zh: "运行变慢" },
    help: Words {
        en: "The run took over 3 times the median of the job's last 20 healthy runs, and 60 seconds more. A \
             job that is always slow is healthy.",
        zh: "耗时超过该任务最近 20 次正常运行中位数的 3 倍，且多出 60 秒以上。一向很慢的任务属于正常。",
    },
    gives: &[Gives::Note],
    needs: Need::Duration,
    rule: Rule::Habit(check),
});

fn check(view: &RunView, habit: &Habit) -> Option<Hit> {
    let took = view.run.duration().filter(|took| *took > MINUTE)?;
    let usual = Habit::median_duration(habit.working()).filter(|usual| took > 3.0 * usual && took > usual + MINUTE)?;
    let evidence =
        view.run.origin.note(say!(en: "{took:.0} s from start to finish", zh: "从开始到结束共 {took:.0} 秒"));
    let (took, usual) = (Seconds(took), Seconds(usual));
    let message = say!(en: "It took {took}; its median is {usual}", zh: "耗时 {took}，而中位数是 {usual}", took, usual);
    Some(Hit::likely(Effect::Note, message, evidence))
}
