//! Lays the diary out for a phone: lists and no tables, and never more than one screen of Markdown.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};

use super::attention::{Entry, ascending};
use super::blind_spots::BlindSpot;
use super::spending::{Amount, show_dollars, show_tokens};
use super::words::{Phrasebook, Tally};
use super::work::{Work, opening};
use super::{Diary, State};
use crate::audit::{Judged, View};
use crate::checks::{Confidence, Verdict};
use crate::report::command;
use crate::report::doc::{Block, Doc, Line, Tone};
use crate::text::excerpt;
use crate::time::{DAY, HOUR, Time};

const PAGE_LINES: usize = 80;
/// The title and the headline, or a heading, with their blank lines.
const HEADING_LINES: usize = 3;
// The most of each kind that get lines of their own. Reports get whatever room is left.
const OPEN_SHOWN: usize = 5;
const SETTLED_SHOWN: usize = 5;
const QUIET_SHOWN: usize = 8;
const ABSENT_SHOWN: usize = 4;
// Characters of what a finding saw.
const FULL_DETAIL: usize = 160;
const BRIEF_DETAIL: usize = 90;

pub struct Page<'a> {
    pub diary: &'a Diary<'a>,
    pub view: &'a View<'a>,
    pub say: &'static Phrasebook,
}

impl<'a> Page<'a> {
    pub fn new(diary: &'a Diary<'a>) -> Page<'a> {
        Page { diary, view: diary.view, say: super::words::phrasebook(diary.view.voice()) }
    }

    pub fn doc(&self) -> Doc {
        let say = self.say;
        let mut sections = vec![
            (if self.diary.state() == State::NeedsYou { say.needs_you } else { say.no_action }, self.attention()),
            (say.quiet, self.quiet()),
            (say.absent, self.absent()),
            (say.spending, self.spending()),
            (say.unseen, self.diary.blind_spots.iter().map(|spot| item(self.blind_spot(spot))).collect()),
        ];
        let taken: usize =
            sections.iter().filter(|(_, items)| !items.is_empty()).map(|(_, items)| HEADING_LINES + items.len()).sum();
        sections.insert(1, (say.produced, self.produced(PAGE_LINES.saturating_sub(2 * HEADING_LINES + taken))));

        let mut doc = Doc::default();
        doc.title(self.title());
        doc.paragraph(self.headline());
        // An empty section is left out: "nothing produced" would read as a failure.
        for (heading, items) in sections.into_iter().filter(|(_, items)| !items.is_empty()) {
            doc.heading(heading);
            doc.blocks.extend(items);
        }
        doc
    }

    fn title(&self) -> String {
        let (say, period) = (self.say, self.diary.period);
        let date = |date: NaiveDate| format!("{date} {}", (say.weekday)(date.weekday()));
        let is_one_day = period.days() == 1;
        let days = if is_one_day { date(period.last) } else { (say.range)(&date(period.first), &date(period.last)) };
        let mut notes = vec![self.view.zone.to_string()];
        notes.extend(period.cut_at.map(|now| (say.until)(&self.clock(now))));
        notes.extend((is_one_day && period.day_length() != DAY).then(|| (say.day_length)(period.day_length() / HOUR)));
        (say.title)(&days) + &(say.aside)(&notes.join(say.comma))
    }

    pub fn verdict(&self) -> String {
        let (say, needy) = (self.say, self.diary.needy_jobs().len());
        match self.diary.state() {
            State::NeedsYou if needy > 0 => (say.jobs_need_you)(needy),
            State::NeedsYou => say.scheduler_needs_you.into(),
            State::NoEvidence => say.no_evidence.into(),
            State::Unverified => say.unverified.into(),
            State::Settled => say.settled.into(),
            State::Healthy => say.healthy.into(),
        }
    }

    fn headline(&self) -> Line {
        let (say, mut tallies) = (self.say, BTreeMap::<Tally, usize>::new());
        for judged in self.view.runs() {
            let tally = match judged.verdict {
                Verdict::Ok if judged.judgement.confidence == Confidence::Unverified => Tally::StatusOnly,
                Verdict::Ok => Tally::Reported,
                Verdict::Quiet => Tally::Quiet,
                Verdict::Degraded => Tally::InDoubt,
                Verdict::Failed | Verdict::Interrupted | Verdict::SilentSuccess | Verdict::Undelivered => {
                    Tally::WentWrong
                }
                Verdict::Running => Tally::Running,
                Verdict::Skipped => Tally::Skipped,
                Verdict::Unrecognised => Tally::Unrecognised,
            };
            *tallies.entry(tally).or_default() += 1;
        }
        let verdict = Line::new(Tone::Strong, self.verdict());
        if tallies.is_empty() {
            return verdict;
        }
        let parts: Vec<String> = tallies.iter().map(|(tally, runs)| (say.tally)(*tally, *runs)).collect();
        // Bold that ends in punctuation needs a space after it, in Chinese too.
        verdict.text(" ").text(self.sentence(&(say.runs_on_record)(tallies.values().sum()), &parts.join(say.comma)))
    }

    fn attention(&self) -> Vec<Block> {
        let say = self.say;
        let (open, settled): (Vec<&Entry>, Vec<&Entry>) =
            self.diary.entries.iter().partition(|entry| entry.needs_somebody());
        // However many they are, every job that was hit is named.
        let rest = |entries: &[&Entry], label: fn(usize) -> String| {
            let jobs = entries.iter().flat_map(|entry| entry.jobs.iter().chain(&entry.recovered_jobs));
            self.sentence(&label(entries.len()), &self.all_names(&ascending(jobs.copied())))
        };
        let in_full = |entry: &&Entry| {
            let next_step = Line::default().prose((say.pick)(entry.next_step())).text(say.space);
            let details = std::iter::once(Line::from(self.view.say(entry.finding.message.excerpt(FULL_DETAIL))));
            let details = details.chain([next_step.then(Tone::Literal, self.why(entry))]);
            std::iter::once(item(self.entry(entry))).chain(details.map(|line| Block::Item(1, line))).collect()
        };
        let mut items = folded(&open, OPEN_SHOWN, in_full, |more| rest(more, say.more_open));
        let briefly = |entry: &&Entry| {
            let detail = Some(self.view.say(entry.finding.message.excerpt(BRIEF_DETAIL)))
                .map(|detail| say.space.to_owned() + &detail);
            vec![item(self.entry(entry).text(detail.unwrap_or_default()))]
        };
        items.extend(folded(&settled, SETTLED_SHOWN, briefly, |more| rest(more, say.more_settled)));
        items
    }

    fn entry(&self, entry: &Entry) -> Line {
        let say = self.say;
        let mut facts = vec![match entry.to {
            Some(to) => self.stretch(entry.from, to),
            None => (say.since)(&self.clock(entry.from)),
        }];
        facts.extend((entry.runs > 0).then(|| (say.runs_hit)(entry.runs)));
        facts.extend((entry.incidents.len() > 1).then(|| (say.spells)(entry.incidents.len())));
        let title = (say.pick)(entry.finding.check.title).trim_end_matches(say.full_stop);
        let what = title.to_owned() + &(say.aside)(&facts.join(say.comma));
        let line = Line::new(Tone::Strong, (say.standing)(entry.standing))
            .text(" · ")
            .text(self.sentence(&self.all_names(&entry.jobs), &what));
        match entry.recovered_jobs.as_slice() {
            [] => line,
            jobs => line.text(say.space).text(self.sentence(say.back_to_normal, &self.all_names(jobs))),
        }
    }

    fn why(&self, entry: &Entry) -> String {
        let run = || entry.finding.run.map(|key| self.view.audit.run(key).run.short_id());
        let job = || entry.jobs.first().map(|job| &*self.view.job(*job).id);
        let id = entry.incidents.last().map(|incident| incident.id.as_str()).or_else(run).or_else(job);
        id.map_or_else(|| "cronaudit audit".to_owned(), command::why)
    }

    fn produced(&self, room: usize) -> Vec<Block> {
        let say = self.say;
        let latest = self.diary.work.iter().filter_map(|work| Some((work, work.reports().next_back()?)));
        let (mut kept, lost): (Vec<_>, Vec<_>) = latest.partition(|(_, last)| last.run.response.is_some());
        // A report that did not arrive can be read nowhere else, and a daily one is news where a frequent one is not.
        kept.sort_by_key(|(work, last)| (last.verdict != Verdict::Undelivered, work.reports().count(), last.run.at));
        let names = |jobs: &[(&Work, Judged)]| self.some_names(jobs.iter().map(|(work, _)| work.job));
        let without_text = (!lost.is_empty()).then(|| item(self.sentence(say.text_not_kept, &names(&lost))));
        let rest = |more: &[(&Work, Judged)]| {
            let reports = more.iter().map(|(work, _)| work.reports().count()).sum();
            self.sentence(&(say.more_produced)(more.len(), reports), &names(more))
        };
        let shown = room.saturating_sub(1 + usize::from(without_text.is_some()));
        let mut items = folded(&kept, shown, |(work, last)| vec![item(self.report(work, *last))], rest);
        items.extend(without_text);
        items
    }

    fn report(&self, work: &Work, Judged { run, verdict, .. }: Judged) -> Line {
        let (say, mut facts) = (self.say, vec![self.clock(run.at)]);
        facts.extend(Some(work.reports().count()).filter(|reports| *reports > 1).map(say.latest_of));
        facts.extend((verdict == Verdict::Undelivered).then(|| say.not_delivered.to_owned()));
        facts.extend((verdict == Verdict::Degraded).then(|| say.in_doubt.to_owned()));
        let record = run.response.as_ref().map_or(&run.origin, |response| &response.origin);
        Line::new(Tone::Strong, self.view.name(work.job))
            .text((say.aside)(&facts.join(say.comma)) + say.colon)
            .text((say.quoted)(&opening(run.text().unwrap_or_default())) + " ")
            .then(Tone::Literal, run.output_file.as_deref().map_or_else(|| record.to_string(), str::to_owned))
    }

    fn quiet(&self) -> Vec<Block> {
        let say = self.say;
        let alive: Vec<_> = self.diary.work.iter().filter_map(|work| Some((work, work.heartbeat()?.run.at))).collect();
        let line = |(work, last): &(&Work, Time)| {
            let mut facts = vec![(say.alive)(work.quiet_runs(), &self.clock(*last))];
            facts.extend(self.view.last_spoke(work.job).map(|spoke| (say.last_spoke)(&self.clock(spoke.run.at))));
            vec![self.about(work.job, &facts.join(say.comma))]
        };
        folded(&alive, QUIET_SHOWN, line, |more| {
            let runs = more.iter().map(|(work, _)| work.quiet_runs()).sum();
            self.sentence(&(say.more_quiet)(more.len(), runs), &self.some_names(more.iter().map(|(work, _)| work.job)))
        })
    }

    fn absent(&self) -> Vec<Block> {
        let say = self.say;
        let absent: Vec<&Work> = self.diary.work.iter().filter(|work| !work.missed.is_empty()).collect();
        let line = |work: &&Work| {
            let when = match work.missed.as_slice() {
                [first, _, _, .., last] => self.stretch(*first, *last),
                few => few.iter().map(|slot| self.clock(*slot)).collect::<Vec<_>>().join(say.list_comma),
            };
            vec![self.about(work.job, &(say.missed)(work.missed.len(), &when))]
        };
        folded(&absent, ABSENT_SHOWN, line, |more| {
            let (slots, jobs) = (more.iter().map(|work| work.missed.len()).sum(), more.iter().map(|work| work.job));
            self.sentence(&(say.more_absent)(more.len(), slots), &self.all_names(&jobs.collect::<Vec<_>>()))
        })
    }

    fn spending(&self) -> Vec<Block> {
        let (say, Some(spending)) = (self.say, &self.diary.spending) else { return Vec::new() };
        let line = |label: &str, Amount { spent, usual }, shown: fn(f64) -> String, more: Option<String>| {
            let against =
                usual.map_or(say.no_usual.into(), |usual| (say.of_usual)(100.0 * spent / usual, &shown(usual)));
            let facts: Vec<String> = [shown(spent), against].into_iter().chain(more).collect();
            item(self.sentence(label, &facts.join(say.comma)))
        };
        let top = spending.top.map(|(job, share)| (say.top_spender)(&self.view.name(job), 100.0 * share));
        let tokens = spending.tokens.map(|tokens| line(say.tokens, tokens, show_tokens, top));
        tokens.into_iter().chain(spending.cost.map(|cost| line(say.cost, cost, show_dollars, None))).collect()
    }

    pub fn blind_spot(&self, spot: &BlindSpot) -> Line {
        let say = self.say;
        let listed = |label: &str, items: &str| Line::from(self.sentence(label, items));
        match spot {
            BlindSpot::LastRecord(at) => Line::default().prose(&(say.last_record)(&self.clock(*at))),
            BlindSpot::Damaged(paths) => listed(say.damaged, &excerpt(&paths.join(say.list_comma), 200)),
            BlindSpot::Skipped(records) => (say.skipped)(*records).into(),
            BlindSpot::Unrecognised(runs) => (say.unrecognised)(*runs).into(),
            BlindSpot::Lacking(needs) => {
                let needs: Vec<String> = needs.iter().map(|(need, runs)| (say.need)(*need, *runs)).collect();
                listed(say.lacking, &needs.join(say.list_comma))
            }
            BlindSpot::Unaccounted(jobs) => listed(say.unaccounted, &self.some_names(jobs.iter().copied())),
            BlindSpot::Unproven(jobs) => listed(say.unproven, &self.some_names(jobs.iter().copied())),
            BlindSpot::Ignored(codes) => listed(say.ignored, &codes.join(say.list_comma)),
            BlindSpot::Caveats(notes) => Line::default().prose(&crate::text::excerpt(&notes.join(say.space), 400)),
        }
    }

    fn about(&self, job: usize, fact: &str) -> Block {
        item(Line::new(Tone::Strong, self.view.name(job)).text(self.sentence("", fact)))
    }
}

fn item(line: impl Into<Line>) -> Block {
    Block::Item(0, line.into())
}

/// The first `shown` things, and one line for the rest. A single one more is shown too, as folding would save little.
fn folded<T>(
    things: &[T],
    shown: usize,
    lines: impl Fn(&T) -> Vec<Block>,
    rest: impl Fn(&[T]) -> String,
) -> Vec<Block> {
    let (first, more) = things.split_at(if things.len() > shown + 1 { shown } else { things.len() });
    first.iter().flat_map(lines).chain((!more.is_empty()).then(|| item(rest(more)))).collect()
}
