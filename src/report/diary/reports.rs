//! What the day's reports held: alarms, reports that never arrived, and news. The rest are only counted.

use super::excerpt::{self, AlarmLine};
use super::notation::without_paths;
use super::work::Work;
use crate::audit::{Judged, View};
use crate::checks::Verdict;
use crate::config::{JobRole, Pattern, PhraseKind};
use crate::history::{JobId, Schedule};
use crate::text::head;
use crate::time::Period;

/// A job with more reports a day than this is routine, and only its alarms are quoted.
const FEW_A_DAY: usize = 3;
/// The earlier reports that show what a job usually says.
const EARLIER_REPORTS: usize = 3;
/// Of a job's reports in the period, the latest so many are searched for an alarm.
const SEARCHED_FOR_ALARMS: usize = 50;
/// Bytes of a report that are read.
const READ: usize = 6_000;
/// Characters of a line that the user's pattern picked.
const PICKED_CHARS: usize = 200;

#[derive(Default)]
pub struct Reports<'a> {
    pub alarms: Vec<Alarm<'a>>,
    pub undelivered: Vec<LostReports<'a>>,
    pub news: Vec<Quotation<'a>>,
    /// How many reports got no line.
    pub others: usize,
}

/// Some words of a run's report.
pub struct Quotation<'a> {
    pub run: Judged<'a>,
    pub text: String,
}

/// A job's reports of the period that were written and did not arrive.
pub struct LostReports<'a> {
    pub latest: Judged<'a>,
    pub count: usize,
    /// All of the latest, if it is short.
    pub whole: Option<String>,
}

/// A job's latest alarm of the period.
pub struct Alarm<'a> {
    pub quotation: Quotation<'a>,
    /// How many of its reports in the period were alarms.
    pub times: usize,
    /// Its last report before the period raised the same alarm.
    pub is_repeated: bool,
    /// It is a remark inside the report, word for word as before. The page only names its job.
    pub is_standing: bool,
    /// A later healthy run of the period raised none.
    pub has_passed: bool,
}

impl<'a> Reports<'a> {
    pub fn of(view: &View<'a>, period: Period, all_work: &[Work<'a>]) -> Reports<'a> {
        let mut reports = Reports::default();
        for work in all_work {
            if view.job(work.job).is_our_own() || !view.audit.rules[work.job].in_diary {
                continue;
            }
            let count = work.reports().filter(has_text).count();
            let has_a_line = reports.add_a_line(view, work, period.days() as usize);
            if !has_a_line {
                reports.others += count;
            }
        }
        reports.alarms.sort_by_key(|alarm| (alarm.has_passed, alarm.is_repeated));
        // What went to nobody's chat matters least.
        reports.news.sort_by_key(|news| (!news.run.job.owes_messages, news.run.run.at));
        reports
    }

    /// Those that get a line.
    pub fn quoted_alarms(&self) -> impl Iterator<Item = &Alarm<'a>> {
        self.alarms.iter().filter(|alarm| !alarm.is_standing)
    }

    /// Returns whether the job got one.
    fn add_a_line(&mut self, view: &View<'a>, work: &Work<'a>, days: usize) -> bool {
        if let Some(alarm) = latest_alarm(view, work) {
            self.alarms.push(alarm);
            return true;
        }
        let lost = work.reports().filter(|judged| judged.verdict == Verdict::Undelivered && has_text(judged));
        let lost: Vec<Judged> = lost.collect();
        if let Some(&latest) = lost.last() {
            // A job that runs every hour or so has said it all again by now.
            let is_frequent =
                work.runs.len() > FEW_A_DAY * days && work.runs.last().is_some_and(|last| last.key > latest.key);
            if !is_frequent {
                self.undelivered.extend(lost_reports(view, latest, lost.len()));
            }
            return true;
        }
        let Some(run) = work.reports().rfind(has_text) else { return false };
        let is_routine = work.reports().filter(has_text).count() > FEW_A_DAY * days;
        let text = match &view.audit.rules[work.job].diary_line {
            Some(pattern) => picked_line(pattern, run),
            None if is_routine || run.verdict != Verdict::Ok || is_a_reminder(view, work.job) => None,
            None => news_of(view, run),
        };
        let Some(text) = text else { return false };
        self.news.push(Quotation { run, text });
        true
    }
}

/// `None` if nobody would want to read them. That they were lost is told with the job's trouble.
fn lost_reports<'a>(view: &View, latest: Judged<'a>, count: usize) -> Option<LostReports<'a>> {
    let job = latest.job;
    // Its reader has not had it, so all of it is new.
    let whole = excerpt::whole(&text_of(latest), job, &view.audit.phrases);
    let is_an_all_clear = whole.as_ref().is_some_and(|text| view.audit.phrases.holds(PhraseKind::Calm, text));
    // Whoever deleted a recurring job wants no more of it.
    let is_unwanted = job.is_forgotten() && (job.runs.len() > 1 || job.has_later_runs);
    let is_a_receipt = role_of(view, latest.key.job) == JobRole::Action;
    if is_an_all_clear || is_unwanted || is_a_receipt {
        return None;
    }
    Some(LostReports { latest, count, whole })
}

fn has_text(judged: &Judged) -> bool {
    judged.run.text().is_some()
}

fn text_of(judged: Judged) -> String {
    without_paths(head(judged.run.text().unwrap_or_default(), READ))
}

fn role_of(view: &View, job: JobId) -> JobRole {
    view.audit.rules[job].role.unwrap_or_else(|| view.audit.phrases.role_of(view.job(job)))
}

/// A one-shot, or a job that deleted itself and left no name, is nearly always one.
fn is_a_reminder(view: &View, id: JobId) -> bool {
    let job = view.job(id);
    let is_a_one_shot = matches!(job.schedule, Schedule::Once(_)) || job.is_forgotten();
    is_a_one_shot || role_of(view, id) == JobRole::Reminder
}

/// The reports before one, the latest first. A failure's text says nothing of what is usual.
fn reports_before<'a>(view: &View<'a>, run: Judged) -> impl Iterator<Item = Judged<'a>> + use<'a> {
    let earlier = view.audit.runs_of(run.key.job).take(run.key.run).rev();
    earlier.filter(|judged| judged.verdict.is_good() && judged.run.silence.is_none() && has_text(judged))
}

fn news_of(view: &View, run: Judged) -> Option<String> {
    let earlier: Vec<String> = reports_before(view, run).take(EARLIER_REPORTS).map(text_of).collect();
    let earlier: Vec<&str> = earlier.iter().map(String::as_str).collect();
    excerpt::news(&text_of(run), &earlier, run.job, &view.audit.phrases)
}

/// The pattern's first group, or all that it matches.
fn picked_line(pattern: &Pattern, run: Judged) -> Option<String> {
    let groups = pattern.0.captures(run.run.text()?)?;
    let found = groups.iter().skip(1).flatten().next().or(groups.get(0))?;
    Some(crate::text::excerpt(found.as_str(), PICKED_CHARS)).filter(|text| !text.is_empty())
}

fn latest_alarm<'a>(view: &View<'a>, work: &Work<'a>) -> Option<Alarm<'a>> {
    let role = role_of(view, work.job);
    let job = view.job(work.job);
    if role == JobRole::Reminder || (job.is_forgotten() && job.runs.len() > 1) {
        return None;
    }
    let recent = work.reports().rev().take(SEARCHED_FOR_ALARMS);
    let mut alarms = recent.filter_map(|run| Some((run, alarm_of(view, run, role)?)));
    let (run, line) = alarms.next()?;
    let has_passed = work.runs.iter().any(|later| later.key > run.key && later.verdict.is_healthy());
    if has_passed && !line.is_prominent {
        return None;
    }
    let quotation = Quotation { run, text: line.text };
    let times = 1 + alarms.count();
    let last_before = work
        .runs
        .first()
        .and_then(|first| view.audit.runs_of(work.job).take(first.key.run).rfind(|judged| judged.verdict.is_good()));
    let alarm_before = last_before.and_then(|run| alarm_of(view, run, role));
    let is_repeated = alarm_before.as_ref().is_some_and(|before| excerpt::are_alike(&before.text, &quotation.text));
    let is_standing = !line.is_prominent && alarm_before.is_some_and(|before| before.text == quotation.text);
    Some(Alarm { quotation, times, is_repeated, is_standing, has_passed })
}

/// A warning in a degraded run is about the run itself, and the diary tells of that elsewhere.
fn alarm_of(view: &View, run: Judged, role: JobRole) -> Option<AlarmLine> {
    if run.verdict == Verdict::Degraded || run.run.silence.is_some() {
        return None;
    }
    excerpt::alarm(&text_of(run), run.job, role == JobRole::Monitor, &view.audit.phrases)
}
