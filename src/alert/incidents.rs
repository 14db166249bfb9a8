//! The default rule: tell of each incident once it has outlasted a blip, remind daily, and tell of its end.

use std::collections::BTreeMap;

use super::notice::{About, News};
use super::spell::{End, Spell, first_good};
use super::told::{DEFAULT_RULE, JobKey, Told, Trouble, TroubleKind, Watch};
use crate::audit::View;
use crate::audit::alert_rule::machine::{Memory, NoticeKind};
use crate::history::{Condition, JobId};
use crate::time::Time;

pub fn news(view: &View, tolerance: f64, told: &mut Told) -> Vec<News> {
    let (now, last_call) = (view.audit.now, told.last_call(DEFAULT_RULE));
    if last_call.is_some_and(|last_call| last_call > now) {
        return Vec::new();
    }
    let asked_at = |job: &JobId| Some((*job, told.watch(view, DEFAULT_RULE, *job)?.asked_at));
    let asked = view.jobs.iter().filter_map(asked_at).collect();
    let mut round = Round { view, tolerance, last_call, asked, cases: Vec::new(), news: Vec::new() };
    let mut spells = Spell::all(view);
    let places: BTreeMap<JobKey, JobId> = view.jobs.iter().map(|job| (JobKey::of(view, *job), *job)).collect();
    for trouble in told.take(TroubleKind::Incident) {
        let jobs: Vec<JobId> = trouble.jobs.iter().filter_map(|key| places.get(key)).copied().collect();
        if jobs.is_empty() && is_out_of_view(view, &trouble) {
            told.troubles.push(trouble);
        } else {
            round.take_up(trouble, jobs, &mut spells);
        }
    }
    spells.into_iter().for_each(|spell| round.consider(spell));
    told.troubles.extend(round.follow_up());
    for key in places.into_keys() {
        told.watches.insert((DEFAULT_RULE.to_owned(), key), Watch { asked_at: now, memory: Memory::default() });
    }
    round.news
}

/// Whether its jobs were left out by `--job`, or may lie in a store that cannot be read.
fn is_out_of_view(view: &View, trouble: &Trouble) -> bool {
    let history = &view.audit.history;
    let is_left_out = history.job_ids().any(|job| trouble.jobs.contains(&JobKey::of(view, job)));
    let is_damaged = history.stores().any(|(_, store)| store.condition == Condition::Damaged);
    is_left_out || (is_damaged && !trouble.jobs.is_empty())
}

/// One call's work.
struct Round<'a> {
    view: &'a View<'a>,
    tolerance: f64,
    last_call: Option<Time>,
    /// By job: the last call that had it in view.
    asked: BTreeMap<JobId, Time>,
    cases: Vec<Case<'a>>,
    news: Vec<News>,
}

/// A trouble that has been told of, with what the records show of it now.
struct Case<'a> {
    trouble: Trouble,
    jobs: Vec<JobId>,
    /// `None` once it has been pruned, marked as good or absorbed by an outage.
    spell: Option<Spell<'a>>,
    end: Option<End>,
    is_new: bool,
}

impl Case<'_> {
    fn is_current(&self) -> bool {
        self.end.is_none() && self.spell.as_ref().is_some_and(|spell| spell.incident.open)
    }

    fn shares_a_job(&self, jobs: &[JobId]) -> bool {
        self.jobs.iter().any(|job| jobs.contains(job))
    }

    fn news(&self, kind: NoticeKind, at: Time) -> News {
        let run = match kind {
            NoticeKind::Recover => self.end.and_then(|end| end.run),
            _ => self.spell.as_ref().and_then(|spell| spell.run_by(at)),
        };
        News {
            kind,
            at,
            since: self.trouble.since,
            jobs: self.jobs.clone(),
            cause_id: Some(self.trouble.key.clone()),
            run,
            quoted: run,
            about: About::Incident(self.spell.as_ref().map(|spell| spell.index)),
        }
    }
}

impl<'a> Round<'a> {
    /// `None` at the first call.
    fn asked_at(&self, jobs: &[JobId]) -> Option<Time> {
        jobs.iter().filter_map(|job| self.asked.get(job)).max().copied().or(self.last_call)
    }

    /// Takes out of `spells` what continues a trouble. Pruning may have moved its start, or cut it in two.
    fn take_up(&mut self, mut trouble: Trouble, mut jobs: Vec<JobId>, spells: &mut Vec<Spell<'a>>) {
        let (audit, asked_at) = (self.view.audit, self.asked_at(&jobs).unwrap_or(trouble.since));
        let continues = |spell: &mut Spell| {
            let from = spell.incident.from;
            let was_well = |job: &JobId| first_good(audit, *job, asked_at).is_some_and(|good| good.run.at < from);
            let mut shared = spell.jobs.iter().filter(|job| jobs.contains(job)).peekable();
            spell.incident.cause.id == trouble.key
                && spell.end.is_none_or(|end| end.at > trouble.since)
                && (shared.peek().is_some() || trouble.jobs.is_empty())
                && !shared.any(was_well)
        };
        let parts: Vec<Spell> = spells.extract_if(.., continues).collect();
        jobs.extend(parts.iter().flat_map(|part| &part.jobs));
        jobs.sort_unstable();
        jobs.dedup();
        let joined = jobs.iter().map(|job| JobKey::of(self.view, *job));
        trouble.jobs.extend(joined.filter(|key| !trouble.jobs.contains(key)).collect::<Vec<_>>());
        let spell = parts.into_iter().max_by_key(|part| part.end.map_or(Time::MAX, |end| end.at));
        let end = match &spell {
            Some(spell) => spell.end,
            None if jobs.is_empty() => Some(End { at: audit.now, run: None }),
            None => End::of_all(audit, &jobs, |_| trouble.since),
        };
        self.cases.push(Case { trouble, jobs, spell, end, is_new: false });
    }

    /// Tells of an incident that no call has told of, if it is due.
    fn consider(&mut self, spell: Spell<'a>) {
        let (incident, asked_at) = (spell.incident, self.asked_at(&spell.jobs));
        let is_news = match (asked_at, spell.end) {
            (None, end) => incident.open && end.is_none(),
            (Some(asked_at), Some(end)) => end.at > asked_at,
            (Some(asked_at), None) => incident.open || incident.to.is_none_or(|to| to > asked_at),
        };
        if !is_news || incident.acknowledged {
            return;
        }
        let lasts = |case: &&Case| case.end.is_none_or(|end| end.at > incident.from);
        let is_known_to_fail = self.cases.iter().filter(lasts).any(|case| case.shares_a_job(&spell.jobs));
        let start = if is_known_to_fail { incident.from } else { spell.streak_start() };
        let Some(due) = spell.due(start, self.tolerance) else { return };
        let trouble = Trouble {
            kind: TroubleKind::Incident,
            key: incident.cause.id.clone(),
            jobs: spell.jobs.iter().map(|job| JobKey::of(self.view, *job)).collect(),
            since: incident.from,
            // What was due before the last call is told only now, so its reminders count from now.
            last_notice: if asked_at.is_some_and(|asked_at| due > asked_at) { due } else { self.view.audit.now },
        };
        let case = Case { trouble, jobs: spell.jobs.clone(), end: spell.end, spell: Some(spell), is_new: true };
        self.news.push(case.news(NoticeKind::Open, due));
        self.cases.push(case);
    }

    /// Reminds, tells of ends, and returns the troubles that last.
    fn follow_up(&mut self) -> Vec<Trouble> {
        let current = self.cases.iter().filter(|case| case.is_current());
        let failing: Vec<JobId> = current.flat_map(|case| case.jobs.iter().copied()).collect();
        let mut lasting = Vec::new();
        for mut case in std::mem::take(&mut self.cases) {
            let has_a_successor = !case.is_current() && case.end.is_none() && case.shares_a_job(&failing);
            if has_a_successor && case.spell.is_none() {
                continue;
            }
            let is_acknowledged = case.spell.as_ref().is_some_and(|spell| spell.incident.acknowledged);
            let reminders = case.trouble.reminders(case.end.map_or(self.view.audit.now, |end| end.at));
            if !has_a_successor && !is_acknowledged {
                self.news.extend(reminders.into_iter().map(|at| case.news(NoticeKind::Repeat, at)));
            }
            match case.end {
                None => lasting.push(case.trouble),
                // A job that was to run once has nothing to recover from.
                Some(End { run: None, .. }) if case.is_new => {}
                Some(End { run: None, .. }) => self.news.push(case.news(NoticeKind::Recover, self.view.audit.now)),
                Some(end) => self.news.push(case.news(NoticeKind::Recover, end.at)),
            }
        }
        lasting
    }
}
