//! What could not be seen.

use super::by_cause::ascending;
use super::notation::Notation;
use crate::audit::View;
use crate::checks::{Need, Verdict};
use crate::history::{Condition, JobId, Outcome};
use crate::report::doc::Line;
use crate::say::{Count, Words, tell};
use crate::text::excerpt;
use crate::time::{HOUR, Span, Time};

/// How long after its slot a run is still awaited.
const PATIENCE: f64 = HOUR;
/// Fewer runs than this do not show what a job usually records.
const FEWEST_RUNS: usize = 3;

/// In the order in which they are told.
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BlindSpot<'a> {
    /// No run lies in the period, and this is the last one before it.
    LastRecord(Time),
    /// The paths of stores.
    Damaged(Vec<&'a str>),
    /// Rows, lines or files that could not be read.
    Skipped(usize),
    /// Runs with a status that we do not know.
    Unrecognised(usize),
    /// Jobs that look overdue by their present schedule, which may not have been in force.
    Unaccounted(Vec<JobId>),
    /// Each kind of evidence, with the number of runs that lack it.
    Lacking(Vec<(Need, usize)>),
    /// Jobs of which a run could be absent and nobody could prove it.
    Unproven(Vec<JobId>),
    /// Checks that fired, and that the config ignores.
    Ignored(Vec<&'static str>),
    /// What the sources want said.
    Caveats(Vec<String>),
}

impl BlindSpot<'_> {
    pub fn may_hide_a_failure(&self) -> bool {
        matches!(self, BlindSpot::Damaged(_) | BlindSpot::Unrecognised(_) | BlindSpot::Unaccounted(_))
    }
}

pub fn find<'a>(view: &View<'a>) -> Vec<BlindSpot<'a>> {
    let damaged = view.stores().filter(|(_, store)| store.condition == Condition::Damaged);
    let skipped: usize = view.stores().map(|(_, store)| store.skipped).sum();
    let unrecognised = view.runs().filter(|judged| judged.verdict == Verdict::Unrecognised).count();
    let lacking = view.unchecked().into_iter().filter(|unchecked| unchecked.runs > 0);
    let unproven = view.jobs.iter().copied().filter(|job| is_unproven(view, *job));
    let (overdue, unproven): (Vec<JobId>, Vec<JobId>) = unproven.partition(|job| looks_overdue(view, *job));
    let spots = [
        view.last_record().filter(|_| view.runs().next().is_none()).map(BlindSpot::LastRecord),
        any(damaged.map(|(_, store)| store.path.as_str())).map(BlindSpot::Damaged),
        (skipped > 0).then_some(BlindSpot::Skipped(skipped)),
        (unrecognised > 0).then_some(BlindSpot::Unrecognised(unrecognised)),
        any(overdue.into_iter()).map(BlindSpot::Unaccounted),
        any(lacking.map(|unchecked| (unchecked.need, unchecked.runs))).map(BlindSpot::Lacking),
        any(unproven.into_iter()).map(BlindSpot::Unproven),
        any(view.ignored().into_keys()).map(BlindSpot::Ignored),
        any(view.caveats().into_iter()).map(BlindSpot::Caveats),
    ];
    spots.into_iter().flatten().collect()
}

fn any<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

/// Its schedule is unknown, or its complete records begin after the period does.
fn is_unproven(view: &View, index: JobId) -> bool {
    let job = view.job(index);
    let owed_from = job.created_at.map_or(view.window.from, |created| created.max(view.window.from));
    let is_pruned = !job.is_retired() && job.complete_from.is_some_and(|complete| complete > owed_from);
    is_pruned || Need::Schedule.is_lacking_for(index, &view.audit.history_view())
}

/// A slot of the period passed after the job's last run, and the audit could not prove it missed.
fn looks_overdue(view: &View, index: JobId) -> bool {
    let (job, window) = (view.job(index), view.window);
    // A job that ran in the period, and has run since, most likely had another schedule then.
    if job.has_later_runs && view.runs_of(index).next().is_some() {
        return false;
    }
    let last = job.runs.last();
    let known_since = last.map(|run| run.last_seen()).or(job.created_at);
    let zone = view.audit.history.profile_of(job).zone;
    let slot = known_since.and_then(|since| job.schedule.next_after(since.max(window.from), zone));
    slot.is_some_and(|slot| slot.plus(PATIENCE) < window.to && !job.excused.iter().any(|pause| pause.contains(slot)))
        && last.is_none_or(|run| run.outcome != Outcome::InFlight)
        && !view.audit.timetable.missed(index).any(|slot| window.contains(slot))
}

/// For the JSON.
pub fn in_full(page: Notation, spot: &BlindSpot) -> String {
    let voice = page.voice;
    match spot {
        BlindSpot::LastRecord(at) => tell!(
            voice,
            en: "The last run before this was {at}. For a copy, pass `--now latest`.",
            zh: "此前最后一次运行在 {at}。若读取的是副本，请加上 `--now latest`。",
            at = page.at(*at),
        ),
        BlindSpot::Damaged(paths) => tell!(
            voice,
            en: "Damaged, so runs may be missing: {paths}.",
            zh: "文件损坏，可能遗漏运行：{paths}。",
            paths = excerpt(&voice.join(paths, Words::LIST), 200),
        ),
        BlindSpot::Skipped(records) => tell!(
            voice,
            en: "{records} could not be read.",
            zh: "{records}无法读取。",
            records = Count::of(*records, "record", "条记录"),
        ),
        BlindSpot::Unrecognised(runs) => tell!(
            voice,
            en: "{runs} had a status that is not recognised.",
            zh: "{runs}的状态无法识别。",
            runs = Count::runs(*runs),
        ),
        BlindSpot::Unaccounted(jobs) => tell!(
            voice,
            en: "No run on record, though due by the present schedule: {names}.",
            zh: "按当前计划应已运行却没有记录：{names}。",
            names = page.some_names(jobs),
        ),
        BlindSpot::Lacking(needs) => {
            let one = |(need, runs): &(Need, usize)| tell!(voice, en: "{need} ({runs})", zh: "{need}（{runs}）", need, runs = Count::runs(*runs));
            let needs = voice.join(needs.iter().map(one), Words::LIST);
            tell!(voice, en: "Not checked, for lack of: {needs}.", zh: "缺少以下记录，相关检查未做：{needs}。")
        }
        BlindSpot::Unproven(jobs) => tell!(
            voice,
            en: "An absent run could go unnoticed in: {names}.",
            zh: "无法确认是否漏跑：{names}。",
            names = page.some_names(jobs),
        ),
        BlindSpot::Ignored(codes) => tell!(
            voice,
            en: "Ignored by the config: {codes}.",
            zh: "按配置忽略：{codes}。",
            codes = voice.join(codes, Words::LIST),
        ),
        BlindSpot::Caveats(notes) => excerpt(&voice.join(notes, Words::SPACE), 400),
    }
}

/// For the page's last line. A gap that the home always has is the audit's to tell, and gets `None`.
/// `is_unsure` is whether the day's state rests on its blind spots, which must then be named.
pub fn briefly(page: Notation, spot: &BlindSpot, is_unsure: bool) -> Option<Line> {
    let voice = page.voice;
    let ours = match spot {
        BlindSpot::Unaccounted(jobs) => return unaccounted(page, jobs, is_unsure).map(Line::from),
        // With later runs on record, the present is not what is wrong.
        BlindSpot::LastRecord(at) if page.view.jobs.iter().any(|job| page.view.job(*job).has_later_runs) => {
            tell!(voice, en: "The last run before this was {at}.", zh: "此前最后一次运行在 {at}。", at = page.at(*at))
        }
        BlindSpot::Damaged(paths) => tell!(
            voice,
            en: "Runs may be missing: {stores} damaged, see `cronaudit audit`.",
            zh: "有 {stores}损坏，可能遗漏运行，见 `cronaudit audit`。",
            stores = Count::of(paths.len(), "store", "处记录"),
        ),
        BlindSpot::Lacking(needs) => return new_gaps(page, needs).map(Line::from),
        BlindSpot::LastRecord(_) | BlindSpot::Unrecognised(_) => in_full(page, spot),
        BlindSpot::Skipped(_) | BlindSpot::Unproven(_) | BlindSpot::Ignored(_) | BlindSpot::Caveats(_) => return None,
    };
    Some(Line::default().prose(&ours))
}

/// A job whose records begin after the period has most likely had them pruned.
fn unaccounted(page: Notation, jobs: &[JobId], is_unsure: bool) -> Option<String> {
    let is_pruned = |job: &JobId| page.view.job(*job).has_later_runs && page.view.job(*job).runs.is_empty();
    let (pruned, overdue): (Vec<JobId>, Vec<JobId>) = jobs.iter().partition(|job| is_pruned(job));
    if !overdue.is_empty() {
        return Some(in_full(page, &BlindSpot::Unaccounted(overdue)));
    }
    if !is_unsure {
        return None;
    }
    let names = page.some_names(&pruned);
    Some(
        tell!(page.voice, en: "The records of {names} do not go back this far.", zh: "{names} 的记录没有保留到这么早。"),
    )
}

fn new_gaps(page: Notation, needs: &[(Need, usize)]) -> Option<String> {
    let mut words = Vec::new();
    let mut jobs = Vec::new();
    for (need, word) in needs.iter().filter_map(|(need, _)| Some((*need, in_a_word(*need)?))) {
        let lacking = newly_lacking(page, need);
        let runs: usize = lacking.iter().map(|job| page.view.runs_of(*job).len()).sum();
        // One run among others may end in any odd way.
        if runs > 1 || (runs == 1 && page.view.runs().count() == 1) {
            words.push(word);
            jobs.extend(lacking);
        }
    }
    if words.is_empty() {
        return None;
    }
    Some(tell!(
        page.voice,
        en: "Unlike before, {names} left no record of {what}.",
        zh: "与此前不同，{names} 没有留下{what}的记录。",
        names = page.some_names(&ascending(jobs.into_iter())),
        what = page.voice.join(words, Words::LIST),
    ))
}

/// The jobs whose runs all lack some evidence that all their runs of the week before had.
fn newly_lacking(page: Notation, need: Need) -> Vec<JobId> {
    let view = page.view;
    let week_before = View { window: Span::new(page.period.read_from(), view.window.from), ..view.clone() };
    let jobs_lacking_before = jobs_lacking(&week_before, need);
    let mut jobs = jobs_lacking(view, need);
    jobs.retain(|job| !jobs_lacking_before.contains(job));
    jobs.retain(|job| good_runs(&week_before, *job) >= FEWEST_RUNS && all_runs_lack(view, *job, need));
    jobs
}

/// A run that failed lacks nothing, and so shows no habit of recording.
fn good_runs(view: &View, job: JobId) -> usize {
    view.runs_of(job).filter(|judged| judged.verdict.is_good()).count()
}

/// One run among others that ends without a word is common, and is no change in what is recorded.
fn all_runs_lack(view: &View, job: JobId, need: Need) -> bool {
    view.runs_of(job).all(|judged| need.is_lacking_in(judged.run))
}

fn jobs_lacking(view: &View, need: Need) -> Vec<JobId> {
    view.unchecked()
        .into_iter()
        .filter(|unchecked| unchecked.need == need)
        .flat_map(|unchecked| unchecked.jobs)
        .collect()
}

/// The evidence without which a lost run can look healthy.
fn in_a_word(need: Need) -> Option<Words> {
    match need {
        Need::Response => Some(Words { en: "answers", zh: "回答" }),
        Need::ToolResults => Some(Words { en: "tool calls", zh: "工具调用" }),
        Need::Delivery => Some(Words { en: "sends", zh: "是否送达" }),
        _ => None,
    }
}
