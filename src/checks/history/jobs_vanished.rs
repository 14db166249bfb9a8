use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{Condition, Evidence, JobState, Profile, StoreKind, Trigger};
use crate::time::DAY;

declare!(Check {
    code: "jobs-vanished",
    title: Words { en: "Jobs disappeared together", zh: "多个任务同时消失" },
    help: Words {
        en: "Recurring jobs that were active stopped at the same time and are no longer defined, with no sign \
             of an orderly deletion, or the list of jobs that the archive knew is gone. Finished one-shots, and jobs \
             removed one at a time, do not count. It is over once a job is added, or after a week if other jobs \
             go on.",
        zh: "多个启用中的周期任务同时停止且不再有定义，也没有正常删除的迹象；或者归档中记有的任务列表已不存在。\
             已完成的一次性任务和逐个删除\
             的任务不算。添加新任务后即告结束；若其他任务仍在运行，则一周后结束。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "Restore the list of jobs from a snapshot or a backup.",
        zh: "从快照或备份中恢复任务列表。"
    },
    needs: Need::JobList,
    rule: Rule::History(find),
});

/// Where other jobs go on, the owner may have meant it, and is not asked for longer than this.
const OPEN_BESIDE_OTHER_JOBS: f64 = 7.0 * DAY;

/// A job that is gone, and the time in which it must have gone: after its last run, before its next was due.
struct GoneJob<'a> {
    index: JobId,
    job: &'a Job,
    after: Time,
    before: Time,
}

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (place, profile) in view.history.profiles.iter().enumerate() {
        let is_list_lost = has_lost_its_list(view, profile);
        let jobs = view.jobs().filter(|(_, job)| job.profile == place && is_gone(job, is_list_lost));
        let mut gone: Vec<GoneJob> = jobs.filter_map(|(index, job)| GoneJob::new(view, index, job)).collect();
        // The latest first: each pass takes the jobs that can have gone at one moment.
        while let Some(moment) = gone.iter().map(|gone| gone.after).max() {
            let together: Vec<GoneJob> = gone.extract_if(.., |gone| moment <= gone.before).collect();
            if is_list_lost {
                // Any others had been deleted before the list was lost.
                gone.clear();
            }
            findings.extend(report(view, &together, moment, is_list_lost));
        }
    }
    findings
}

/// Whether no list of jobs lies where the profile keeps it. Databases that were given by themselves never had one.
fn has_lost_its_list(view: &HistoryView, profile: &Profile) -> bool {
    let mut of_the_home = view.history.stores().filter(|(other, _)| other.home == profile.home);
    let mut own_lists = profile.stores.iter().filter(|store| store.kind == StoreKind::Jobs && !store.is_snapshot);
    of_the_home.any(|(_, store)| store.kind == StoreKind::Jobs)
        && own_lists.all(|store| store.condition == Condition::Absent)
}

fn is_gone(job: &Job, is_list_lost: bool) -> bool {
    let is_archived = job.definition.as_ref().is_some_and(|origin| origin.archived_from().is_some());
    if is_list_lost && is_archived && job.state == JobState::Unknown {
        return true;
    }
    // `init --remove` takes our own jobs away together.
    job.state == JobState::Gone && !job.is_our_own()
}

impl<'a> GoneJob<'a> {
    /// `None` for a job that is not known to have been due again.
    fn new(view: &HistoryView, index: JobId, job: &'a Job) -> Option<GoneJob<'a>> {
        let recent = job.runs.iter().rev().filter(|run| run.trigger != Trigger::Manual).take(8);
        let times: Vec<Time> = recent.map(|run| run.at).collect();
        let after = *times.first()?;
        let by_schedule = job.schedule.next_after(after, view.history.profile_of(job).zone);
        let before = by_schedule.or_else(|| Some(after.plus(longest_gap(&times)?)))?;
        Some(GoneJob { index, job, after, before: before.max(after) })
    }

    fn evidence(&self) -> Option<Evidence> {
        let note = say!(
            en: "the last run of {name}, which is no longer defined",
            zh: "{name} 的最后一次运行，该任务已没有定义",
            name = self.job.name.clone(),
        );
        Some(self.job.runs.last()?.origin.note(note))
    }
}

/// `times` are newest first. Two of them show no habit.
fn longest_gap(times: &[Time]) -> Option<f64> {
    if times.len() < 3 {
        return None;
    }
    times.windows(2).map(|pair| pair[0].since(pair[1])).reduce(f64::max)
}

/// `None` if so few jobs may well have been deleted on purpose.
fn report(view: &HistoryView, together: &[GoneJob], moment: Time, is_list_lost: bool) -> Option<Finding> {
    let first = together.first()?;
    if together.len() == 1 && !is_list_lost {
        return None;
    }
    let neighbours = view.jobs().map(|(_, job)| job).filter(|job| job.profile == first.job.profile);
    let (added, older): (Vec<&Job>, Vec<&Job>) = neighbours.partition(|job| job.created_at > Some(moment));
    // People do delete two jobs in one sitting.
    if together.len() == 2 && !is_list_lost && older.iter().any(|job| !job.is_retired()) {
        return None;
    }
    // Whoever has added a job since has seen the list.
    let seen_at = added.iter().filter_map(|job| job.created_at).min();
    let to = seen_at.or_else(|| lapsed_at(view, first.job, moment));
    let jobs = Count::of(together.len(), "active job", "个启用中的任务");
    let message = if is_list_lost {
        say!(
            en: "The list of jobs is empty or gone. It held {jobs}, and none has run since {moment}",
            zh: "任务列表已被清空或不存在。其中原有 {jobs}，自 {moment} 起都没有再运行",
            jobs,
            moment,
        )
    } else {
        say!(
            en: "{jobs} left the job list together, after {moment}",
            zh: "{moment} 之后，{jobs}同时从任务列表中消失",
            jobs,
            moment,
        )
    };
    let finding = Finding::on_history(&CHECK, Severity::Warning, (first.index, first.job), moment, to);
    Some(Finding {
        jobs: together.iter().map(|gone| gone.index).collect(),
        cause: Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, first.job),
        confidence: Confidence::Likely,
        ..finding.saying(message, together.iter().take(5).filter_map(GoneJob::evidence))
    })
}

/// When the warning ran out, if it has: only in a home that still has an active job.
fn lapsed_at(view: &HistoryView, gone: &Job, moment: Time) -> Option<Time> {
    let end = moment.plus(OPEN_BESIDE_OTHER_JOBS);
    let home = &view.history.profile_of(gone).home;
    let mut active = view.jobs().filter(|(_, job)| job.state == JobState::Active);
    let goes_on = active.any(|(_, job)| view.history.profile_of(job).home == *home);
    (goes_on && end <= view.now).then_some(end)
}
