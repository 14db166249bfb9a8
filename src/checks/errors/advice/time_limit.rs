//! A run that its scheduler stopped at a time limit: was the limit tight, or did the run hang?

use std::sync::LazyLock;

use regex::Regex;

use super::failed_run::{FailedRun, did_its_work};
use super::steps::with_command;
use crate::history::{Control, Kind, Run, TimeLimit, median, quantile};
use crate::say::{Message, Seconds, Words, say};
use crate::text::built_in;
use crate::time::MINUTE;

/// The good runs that show how long a job takes.
const RECENT_RUNS: usize = 20;
/// With no good run to go by, a run that lasted this long more likely hung than needed more time.
const AMPLE_SECONDS: f64 = 30.0 * MINUTE;

/// Seconds past an idle limit. A busy machine is late by less.
const OVERSLEPT: f64 = 4.0 * MINUTE;

/// How long the job's good runs took, in seconds.
struct GoodDurations {
    usual: f64,
    /// Nine in ten were quicker.
    slow: f64,
}

impl GoodDurations {
    /// The shares are low because runs that needed more than the limit were stopped, and are not among the good ones.
    fn come_near(&self, limit: f64) -> bool {
        self.usual >= limit / 4.0 || self.slow >= limit / 2.0
    }
}

pub fn advice(limit: TimeLimit, failed: &FailedRun) -> Option<Message> {
    if limit == TimeLimit::Run
        && let Some(advice) = stopped_short_of_the_limit(failed)
    {
        return Some(advice);
    }
    let seconds = value(limit, failed)?;
    let mut sentences = vec![what_stopped_it(limit, seconds, failed)];
    let last_good = failed.earlier.iter().rposition(did_its_work);
    let since_the_last_good = failed.earlier.get(last_good.map_or(0, |good| good + 1)..).unwrap_or_default();
    if let Some(longer) = longer_timeout(seconds, since_the_last_good, failed) {
        sentences.push(say!(
            en: "Since it last worked, a run was stopped even after {longer}, so a higher limit is unlikely to help: {cure}.",
            zh: "自上次正常运行以来，有一次运行在 {longer}后仍被终止，可见调高上限多半无用：{cure}。",
            longer = Seconds(longer),
            cure = against_a_hang(limit, failed),
        ));
        return Some(Message::join(sentences, Words::SPACE));
    }
    match good_durations(failed.earlier) {
        Some(good) if !good.come_near(seconds) => sentences.push(say!(
            en: "Runs that finish take about {usual}, so it hung, and a higher limit is unlikely to help: {cure}.",
            zh: "能跑完的运行只需约 {usual}，可见是卡住了，调高上限多半无用：{cure}。",
            usual = Seconds(good.usual),
            cure = against_a_hang(limit, failed),
        )),
        // A tight limit lets some runs through.
        Some(good) if good.slow < 0.75 * seconds && has_only_timed_out(since_the_last_good, failed) => {
            sentences.push(say!(
                en: "Runs used to finish in about {usual} and now none does, so it hangs on something new: {cure}.",
                zh: "以前约 {usual}就能跑完，如今没有一次跑完，可见是卡在了新的问题上：{cure}。",
                usual = Seconds(good.usual),
                cure = against_a_hang(limit, failed),
            ))
        }
        None if limit == TimeLimit::Idle || seconds >= AMPLE_SECONDS => sentences.push(say!(
            en: "After so long, it has most likely hung: {cure}.",
            zh: "耗时这么久，多半是卡住了：{cure}。",
            cure = against_a_hang(limit, failed),
        )),
        good => {
            sentences.extend(too_tight(limit, seconds, good, failed));
            sentences.extend(longer_timeout(seconds, failed.earlier, failed).map(Seconds).map(|longer| {
                say!(
                    en: "An earlier run was stopped even after {longer}, so that will not save every run.",
                    zh: "此前有一次运行在 {longer}后仍被终止，因此这样做未必每次都管用。",
                    longer,
                )
            }));
        }
    }
    Some(Message::join(sentences, Words::SPACE))
}

fn has_only_timed_out(since_the_last_good: &[Run], failed: &FailedRun) -> bool {
    const IN_A_ROW: usize = 5;
    since_the_last_good.iter().filter(|run| has_the_same_error(run, failed)).count() >= IN_A_ROW
}

fn has_the_same_error(run: &Run, failed: &FailedRun) -> bool {
    run.error().is_some_and(|error| error.text == failed.error)
}

/// The seconds after which an earlier run had the same error, if its limit was at least what we would advise.
fn longer_timeout(seconds: f64, earlier: &[Run], failed: &FailedRun) -> Option<f64> {
    let alike = earlier.iter().filter(|run| has_the_same_error(run, failed));
    // A machine that sleeps makes a run look endless.
    let durations = alike.filter_map(Run::duration).filter(|took| (2.0 * seconds..=AMPLE_SECONDS).contains(took));
    durations.reduce(f64::max)
}

/// The scheduler looks for an idle run every few seconds. If it saw one only minutes late, it was not running itself.
pub fn after_a_sleep(failed: &FailedRun) -> Option<Message> {
    let limit = value(TimeLimit::Idle, failed)?;
    let idle = idle_seconds(failed.error).filter(|idle| *idle >= limit + OVERSLEPT)?;
    let earlier: Vec<f64> = failed.earlier.iter().filter_map(|run| idle_seconds(&run.error()?.text)).collect();
    // Where many were seen on time, the job also hangs on a machine that is awake.
    let on_time = earlier.iter().filter(|idle| **idle < limit + OVERSLEPT).count();
    if 3 * on_time > earlier.len() {
        return None;
    }
    Some(say!(
        en: "The scheduler saw this only {late} after its limit, so the machine most likely slept during the run: keep \
             it awake, or move the job to hours when it is on.",
        zh: "调度器在超过上限 {late}后才发现，可见机器多半在运行途中休眠了：请让它保持唤醒，或把任务移到开机的时段。",
        late = Seconds(idle - limit),
    ))
}

fn idle_seconds(error: &str) -> Option<f64> {
    static IDLE_FOR: LazyLock<Regex> = LazyLock::new(|| built_in("idle for ([0-9]{1,9})s"));
    IDLE_FOR.captures(error)?.get(1)?.as_str().parse().ok()
}

/// No limit is too tight for a model that sends nothing.
pub fn of_a_stall(failed: &FailedRun) -> Option<Message> {
    let seconds = value(TimeLimit::Idle, failed)?;
    let setting = (failed.job.conventions.time_limit_setting)(TimeLimit::Idle)?;
    let usual = good_durations(failed.earlier).map(|good| {
        say!(en: ", where a whole run takes about {usual}", zh: "，而整次运行通常只需 {usual}", usual = Seconds(good.usual))
    });
    Some(say!(
        en: "The model stopped answering for all of `{setting}` ({seconds:.0} s){usual}.",
        zh: "模型在 `{setting}`（{seconds:.0} 秒）内一直没有响应{usual}。",
        usual,
    ))
}

/// In seconds: as the error states it, else the job, else as long as the run was let go on.
fn value(limit: TimeLimit, failed: &FailedRun) -> Option<f64> {
    static STATED: LazyLock<Regex> = LazyLock::new(|| built_in(r"\(limit ([0-9]{1,9})s\)|out after ([0-9]{1,9})s"));
    match limit {
        TimeLimit::Run => failed.job.time_limit.or(failed.run.duration()),
        TimeLimit::Script | TimeLimit::Idle => failed.in_error(&STATED)?.parse().ok(),
    }
}

fn good_durations(earlier: &[Run]) -> Option<GoodDurations> {
    // Among runs that answer, one that does not may have given up, early or late.
    let answers = earlier.iter().any(|run| did_its_work(run) && run.text().is_some());
    let good = earlier.iter().rev().filter(|run| did_its_work(run) && (run.text().is_some() || !answers));
    let mut durations: Vec<f64> = good.filter_map(Run::duration).take(RECENT_RUNS).collect();
    Some(GoodDurations { usual: median(&mut durations)?, slow: quantile(&mut durations, 0.9)? })
}

/// Only today's limit is on record, and owners often raise it after a timeout.
fn stopped_short_of_the_limit(failed: &FailedRun) -> Option<Message> {
    let seconds = failed.job.time_limit?;
    let took = failed.run.duration().filter(|took| *took < 0.9 * seconds)?;
    let setting = (failed.job.conventions.time_limit_setting)(TimeLimit::Run)?;
    let stopped = say!(
        en: "It was stopped after {took}, and its `{setting}` is now {seconds:.0}.",
        zh: "它在 {took}后被终止，而现在的 `{setting}` 是 {seconds:.0}。",
        took = Seconds(took),
    );
    let words = Words {
        en: "If you have raised that since, try it again", zh: "若你此后已调高该值，请再试一次"
    };
    Some(Message::join(vec![stopped, with_command(words, failed.job.command(Control::RunNow))], Words::SPACE))
}

fn what_stopped_it(limit: TimeLimit, seconds: f64, failed: &FailedRun) -> Message {
    let after = Seconds(seconds);
    // A deleted job's own settings went with it.
    let is_known = limit != TimeLimit::Run || failed.job.program.is_some();
    let setting = if is_known { (failed.job.conventions.time_limit_setting)(limit) } else { None };
    let Some(setting) = setting else {
        return say!(en: "The scheduler stopped it after {after}.", zh: "调度器在 {after}后终止了它。", after);
    };
    match limit {
        TimeLimit::Run if failed.job.time_limit.is_none() => say!(
            en: "It sets no `{setting}`, and was stopped after {after}.",
            zh: "它没有设置 `{setting}`，在 {after}后被终止。",
            after,
        ),
        TimeLimit::Idle => say!(
            en: "A tool call outlasted `{setting}` ({seconds:.0} s).",
            zh: "一次工具调用超过了 `{setting}`（{seconds:.0} 秒）。",
        ),
        _ => {
            say!(en: "It ran into `{setting}` ({seconds:.0} s).", zh: "它达到了 `{setting}` 的上限（{seconds:.0} 秒）。")
        }
    }
}

fn against_a_hang(limit: TimeLimit, failed: &FailedRun) -> Words {
    let (en, zh) = if limit == TimeLimit::Script || failed.job.kind == Kind::Script {
        ("give the script's requests and commands timeouts of their own", "请为脚本中的请求和命令分别设置超时")
    } else if limit == TimeLimit::Idle {
        (
            "tell the job to give that tool a timeout, or less to do at once",
            "请在提示词中要求为该工具设置超时，或每次少做一些",
        )
    } else {
        (
            "tell the job to give its commands a timeout, or try another model",
            "请在提示词中要求为命令设置超时，或换一个模型",
        )
    };
    Words { en, zh }
}

fn too_tight(limit: TimeLimit, seconds: f64, good: Option<GoodDurations>, failed: &FailedRun) -> [Message; 2] {
    let slow = good.as_ref().map_or(0.0, |good| good.slow);
    let enough = (2.0 * seconds.max(slow) / MINUTE).round().max(1.0) * MINUTE;
    let command = failed.job.command(Control::Raise(limit));
    let command = command.map(|command| command.replace("<seconds>", &format!("{enough:.0}")));
    let can_be_raised = (failed.job.conventions.time_limit_setting)(limit).is_some();
    let step = if can_be_raised {
        with_command(Words { en: "Split the job, or raise the limit", zh: "请拆分任务，或调高上限" }, command)
    } else {
        say!(en: "Split the job, or give it less to do.", zh: "请拆分任务，或减少它的工作量。")
    };
    [beside_the_good_runs(good), step]
}

fn beside_the_good_runs(good: Option<GoodDurations>) -> Message {
    let Some(GoodDurations { usual, slow }) = good else {
        return say!(
            en: "No record shows how long a good run takes.",
            zh: "没有记录能说明一次正常运行需要多久。",
        );
    };
    let spread = if slow < 1.2 * usual {
        None
    } else {
        Some(say!(en: " and the slower ones {slow}", zh: "，较慢时 {slow}", slow = Seconds(slow)))
    };
    say!(
        en: "Runs that finish take about {usual}{spread}, so the limit is tight.",
        zh: "能跑完的运行约需 {usual}{spread}，可见上限太紧。",
        usual = Seconds(usual),
        spread,
    )
}
