use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault};
use crate::history::{Flaw, FlawKind, JobState, Schedule};

declare!(Check {
    code: "bad-job",
    title: Words { en: "A job cannot work as defined", zh: "任务按现有定义无法工作" },
    help: Words {
        en: "An enabled job's script is not there or its name holds arguments, its schedule never comes due, its \
             target resolves to nothing, or the scheduler disabled it with no failed run. It is found before the first run. A paused job is not checked, nor a \
             missing script in a copy that has no folder of scripts.",
        zh: "已启用任务的脚本不存在或脚本名中带有参数、计划永远不会到期、投递目标无法解析，或调度器在没有失败运行的情况下将其停用。\
             首次运行之前即可发现。\
             已暂停的任务不检查；副本中没有脚本目录时，也不检查脚本是否存在。",
    },
    gives: &[Gives::Warning],
    next_step: Words { en: "Edit the job, or pause it.", zh: "修改任务定义，或暂停该任务。" },
    needs: Need::JobList,
    rule: Rule::History(find),
});

fn find(view: &HistoryView) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, job) in view.jobs().filter(|(_, job)| is_meant_to_run(job)) {
        // A definition shows the job as it is today, which says nothing of an earlier present.
        if job.has_later_runs {
            continue;
        }
        let from = job.runs.last().map(|run| run.at).or(job.created_at).unwrap_or(view.now);
        for Flaw { kind, quote } in job.flaws.iter().cloned().chain(never_due(view, job)) {
            let finding = Finding {
                cause: Cause::of(&Fault::Own(Class::Config), &CHECK, job),
                confidence: if kind == FlawKind::NoTarget { Confidence::Likely } else { Confidence::Certain },
                ..Finding::on_history(&CHECK, Severity::Warning, (index, job), from, None)
            };
            findings.push(finding.saying(in_words(kind).into(), [quote]));
        }
    }
    findings
}

fn is_meant_to_run(job: &Job) -> bool {
    job.state == JobState::Active || job.flaws.iter().any(|flaw| flaw.kind == FlawKind::Disabled)
}

fn never_due(view: &HistoryView, job: &Job) -> Option<Flaw> {
    let zone = job.schedule.zone(view.history.profile_of(job).zone);
    let is_never_due = matches!(job.schedule, Schedule::Cron { .. })
        && job.next_run_at.is_none()
        && job.schedule.next_after(view.now, zone).is_none();
    let definition = job.definition.as_ref().filter(|_| is_never_due)?;
    Some(Flaw { kind: FlawKind::NeverDue, quote: definition.quote(job.schedule.to_string()) })
}

fn in_words(kind: FlawKind) -> Words {
    let (en, zh) = match kind {
        FlawKind::NoScript => ("Its script is not there", "脚本不存在"),
        FlawKind::ScriptWithArguments => (
            "Its script's name holds arguments, which are taken for a part of the file's name",
            "脚本名中带有参数，会被当成文件名的一部分",
        ),
        FlawKind::ScriptOutOfReach => ("Its script lies outside the folder of scripts", "脚本位于脚本目录之外"),
        FlawKind::NeverDue => ("Its schedule never comes due", "计划永远不会到期"),
        FlawKind::Disabled => ("The scheduler has disabled it", "调度器已将其停用"),
        FlawKind::NoTarget => {
            ("Its target resolves to nothing, so its messages reach nobody", "投递目标无法解析，消息无人收到")
        }
    };
    Words { en, zh }
}
