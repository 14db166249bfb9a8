//! A line for each report that is news; the rest as a count.

use super::notation::{Notation, without_paths};
use super::opening;
use super::work::Work;
use crate::audit::Judged;
use crate::checks::Verdict;
use crate::config::JobRole;
use crate::history::JobId;
use crate::report::doc::Line;
use crate::say::{Count, Words, tell};

/// With the line of counts. A healthy day then takes 20.
const LINES: usize = 14;
/// A job with more reports a day than this is routine.
const FEW_A_DAY: usize = 3;

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    /// It can be read nowhere else.
    Undelivered,
    News,
    Reminder,
    Routine,
    /// It succeeded, and its text was not kept.
    Textless,
}

struct Report<'a> {
    sort: Sort,
    latest: Judged<'a>,
    count: usize,
}

fn report<'a>(page: Notation, work: &Work<'a>) -> Option<Report<'a>> {
    let audit = page.view.audit;
    let with_text = work.reports().rfind(|judged| judged.run.response.is_some());
    let (latest, count) = (with_text.or(work.reports().next_back())?, work.reports().count());
    if latest.job.is_our_own() {
        return None;
    }
    let role = audit.rules[work.job].role.unwrap_or_else(|| audit.phrases.role_of(latest.job));
    let is_frequent = count > FEW_A_DAY * page.period.days() as usize;
    let sort = match latest.verdict {
        _ if with_text.is_none() => Sort::Textless,
        Verdict::Undelivered => Sort::Undelivered,
        _ if role == JobRole::Reminder => Sort::Reminder,
        _ if is_frequent && !audit.phrases.is_an_alert(latest.run) => Sort::Routine,
        _ => Sort::News,
    };
    Some(Report { sort, latest, count })
}

pub fn lines(page: Notation, work: &[Work]) -> Vec<Line> {
    let voice = page.voice;
    let mut reports: Vec<Report> = work.iter().filter_map(|work| report(page, work)).collect();
    // What went to nobody's chat matters least.
    reports.sort_by_key(|report| (report.sort, !report.latest.job.owes_messages, report.latest.run.at));
    let news = reports.partition_point(|report| report.sort <= Sort::News);
    let shown = if reports.len() == news && news <= LINES { news } else { news.min(LINES - 1) };
    let mut lines: Vec<Line> = reports[..shown].iter().map(|report| line(page, report)).collect();

    let of = |sort: Sort| reports.iter().filter(move |report| report.sort == sort);
    let more: Vec<JobId> = reports[shown..news].iter().map(|report| report.latest.key.job).collect();
    let reminders: usize = of(Sort::Reminder).map(|report| report.count).sum();
    let (routine, textless) = (of(Sort::Routine).count(), of(Sort::Textless).count());
    let counts = [
        (reminders > 0).then(|| page.view.say(Count::of(reminders, "reminder", "条提醒"))),
        (routine > 0).then(|| page.view.say(Count::of(routine, "routine job", "个例行任务"))),
        (textless > 0).then(
            || tell!(voice, en: "{jobs} with no text kept", zh: "{jobs}未留存内容", jobs = Count::jobs(textless)),
        ),
        (!more.is_empty())
            .then(|| tell!(voice, en: "also {names}", zh: "另有 {names}", names = page.some_names(&more))),
    ];
    let counts = voice.join(counts.into_iter().flatten(), Words::COMMA);
    if !counts.is_empty() {
        lines.push(counts.into());
    }
    lines
}

fn line(page: Notation, Report { latest, count, .. }: &Report) -> Line {
    let (view, voice) = (page.view, page.voice);
    let marks = [
        (*count > 1).then(|| tell!(voice, en: "last of {count}", zh: "共 {count} 份，最新一份")),
        (latest.verdict == Verdict::Undelivered).then(|| view.say(latest.verdict)),
        (latest.verdict == Verdict::Degraded).then(|| tell!(voice, en: "in doubt", zh: "存疑")),
    ];
    let marks = voice.join(marks.into_iter().flatten(), Words::COMMA);
    let marks = (!marks.is_empty()).then(|| tell!(voice, en: " ({marks})", zh: "（{marks}）"));
    // A failure's text says nothing of which titles are usual.
    let earlier = view.audit.runs_of(latest.key.job).take(latest.key.run).rev();
    let mut earlier = earlier.filter(|judged| judged.run.silence.is_none() && judged.verdict.is_good());
    let text = without_paths(crate::text::head(latest.run.text().unwrap_or_default(), opening::READ));
    let news = opening::news(&text, latest.job, earlier.find_map(|judged| judged.run.text()), &view.audit.phrases);
    tell!(voice, en: "{name}{marks}: {news}", zh: "{name}{marks}：{news}", name = view.name(latest.key.job), marks)
        .into()
}
