use super::prelude::*;
use crate::checks::timetable::queue::job_ahead;
use crate::time::MINUTE;

declare!(Check {
    code: "late-run",
    title: Words { en: "A run started late", zh: "运行延迟" },
    help: Words {
        en: "A run started over 5 minutes after its slot, outside any outage; under 15 minutes it is a note. \
             One finding for each stretch of late runs, and none for the run that ends a stretch of missed slots. The one-hour slip after a clock change is one such finding, and says so. So are runs \
             that left the configured zone for another.",
        zh: "运行比计划时点晚 5 分钟以上开始，且不在停摆期间；不到 15 分钟的只作提示。连续的延迟只报一次，\
             漏跑之后的补跑不另行报告。时钟调整后晚一小时的情\
             况也算一次，并会注明。\
             运行从配置的时区改到另一个时区的，也算一次。",
    },
    gives: &[Gives::Note, Gives::Warning],
    needs: Need::Schedule,
    rule: Rule::History(find),
});

/// A shorter delay needs nobody.
const HARMLESS: f64 = 15.0 * MINUTE;

fn find(view: &HistoryView) -> Vec<Finding> {
    let profiles = 0..view.history.profiles.len();
    let mut findings: Vec<Finding> = profiles.filter_map(|profile| in_another_zone(view, profile)).collect();
    for (index, job) in view.jobs() {
        let is_told_as_missed = |slot: &Time| !view.timetable.absorbs(job.profile, *slot);
        let gaps = view.timetable.jobs[index].gaps.iter().filter(|gap| !gap.missed.iter().any(is_told_as_missed));
        let late = gaps.filter_map(|gap| {
            Some((gap.after?, gap.late.filter(|slot| !view.timetable.absorbs(job.profile, *slot))?, gap.clock_slip))
        });
        for stretch in late.collect::<Vec<_>>().chunk_by(|a, b| a.0 + 1 == b.0) {
            let delay = |(run, slot, _): &(usize, Time, bool)| {
                job.runs[*run].began_at().unwrap_or(job.runs[*run].at).since(*slot)
            };
            let (Some(first), Some(last)) = (stretch.first(), stretch.last()) else { continue };
            let (worst, runs) = (Seconds(stretch.iter().map(delay).fold(0.0, f64::max)), stretch.len());
            let message = match stretch {
                [(_, _, true)] => say!(
                    en: "It ran an hour late after the clocks changed, a known slip of the scheduler",
                    zh: "时钟调整后晚了一小时运行，这是调度器的已知问题",
                ),
                [_] => say!(
                    en: "It started {worst} after its slot at {slot}",
                    zh: "原定 {slot}，晚了 {worst}才开始",
                    worst,
                    slot = first.1,
                ),
                _ => say!(
                    en: "{runs} runs in a row started late, by up to {worst}",
                    zh: "连续 {runs} 次运行延迟，最多晚了 {worst}",
                    worst,
                ),
            };
            let evidence = stretch.iter().take(3).map(|late| {
                let (slot, delay) = (late.1, Seconds(delay(late)));
                let note =
                    say!(en: "due at {slot}, started {delay} later", zh: "原定 {slot}，晚了 {delay}", slot, delay);
                job.runs[late.0].origin.note(note)
            });
            let to = Some(job.runs[last.0].last_seen());
            let severity = if worst.0 < HARMLESS { Severity::Note } else { Severity::Warning };
            let finding = Finding::on_history(&CHECK, severity, (index, job), first.1, to).saying(message, evidence);
            findings.push(blame_the_job_ahead(finding, view, job, last.1, job.runs[last.0].at));
        }
    }
    findings
}

/// Where the scheduler was busy with other jobs from a slot until the job's next run, says so.
pub fn blame_the_job_ahead(finding: Finding, view: &HistoryView, job: &Job, slot: Time, next_run: Time) -> Finding {
    let Some(other) = job_ahead(view.history, job, slot, next_run) else { return finding };
    let message = say!(
        en: "{message}; the scheduler was busy with {name}",
        zh: "{message}；当时调度器正在运行 {name}",
        message = finding.message.clone(),
        name = other.name.clone(),
    );
    let step = Words {
        en: "The scheduler runs one job at a time, so give this one a minute of its own",
        zh: "调度器一次只运行一个任务，请把它的时间与其他任务错开",
    };
    Finding { message, ..finding }.advising(with_command(step, job.command(Control::SetSchedule)))
}

/// The runs keep to their schedule, but on another clock than the settings name.
fn in_another_zone(view: &HistoryView, index: usize) -> Option<Finding> {
    let profile = &view.history.profiles[index];
    let (configured, since) = profile.left_zone?;
    let is_shifted = |job: &Job| {
        let slot = |zone| job.schedule.next_after(since, zone);
        !job.is_retired()
            && slot(configured) != slot(profile.zone)
            && job.runs.last().is_some_and(|run| run.at >= since)
    };
    let shifted: Vec<(JobId, &Job)> = view.jobs().filter(|(_, job)| job.profile == index && is_shifted(job)).collect();
    let (place, job) = *shifted.first()?;
    let run = job.runs.iter().find(|run| run.at >= since)?;
    let actual = profile.zone;
    let message = say!(
        en: "Runs keep to {actual}, although the scheduler's settings name {configured}",
        zh: "任务按 {actual} 的时间运行，而调度器配置的是 {configured}",
    );
    let evidence = run.origin.note(say!(en: "the first such run, at {at}", zh: "首次如此的运行，{at}", at = run.at));
    let step = Words {
        en: "Restart the scheduler, so that it reads its zone again",
        zh: "请重启调度器，让它重新读取时区",
    };
    let advice = with_command(step, job.command(Control::Restart));
    let finding = Finding::on_history(&CHECK, Severity::Warning, (place, job), run.at, None).advising(advice);
    Some(Finding { jobs: shifted.iter().map(|(place, _)| *place).collect(), ..finding }.saying(message, [evidence]))
}
