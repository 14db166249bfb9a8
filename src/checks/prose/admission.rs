//! Decides whether a cue is the agent admitting that its own work failed, and how much of it.

use super::grammar::{counts_a_share, cues, has_no_subject, is_a_tally, is_asserted, is_undone, leads};
use super::phrases::PhraseKind::*;
use super::phrases::{Found, fold};
use super::sentences::{self, Prose, Sentence, Setting};
use crate::checks::RunView;
use crate::checks::keywords::matches_of;
use crate::history::{Defect, Kind, Response};
use crate::text::{excerpt, head};

/// Real admissions come first: within this many characters.
const OPENING: usize = 200;
/// So many lines of figures make a report.
const REPORT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Whole,
    Part,
}

#[derive(Debug)]
pub struct Admission {
    pub extent: Extent,
    pub sentence: String,
    /// The sentence with those that follow, which tend to give the reason.
    pub context: String,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub admission: Option<Admission>,
    /// It says that something went wrong and was then put right.
    pub recovered: bool,
}

/// How closely a cue is tied to the agent's own work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It is about a page, a file, a report or the like, and nothing says that these are somebody else's.
    AboutAnErrand,
    /// It is about fetching, a tool or the like.
    AboutTheWork,
    /// The agent is the subject.
    FirstPerson,
}

struct Reader<'a> {
    prose: Prose<'a>,
    /// The job's name, folded.
    job: String,
    is_a_watcher: bool,
    /// Nothing was sent, so all of the text is the agent's account of the run.
    is_silent: bool,
    /// Its tools were called, and none failed.
    tools_worked: bool,
}

/// Spares most answers a close reading: those with no cue, and those that only deny one, as "no errors" does.
fn states_a_cue(text: &str, view: &RunView) -> bool {
    let Some(rest) =
        view.phrases.first_cue(text).and_then(|at| text.get(head(text, at).rfind('\n').map_or(0, |end| end + 1)..))
    else {
        return false;
    };
    let states_one = |line: &str| {
        sentences::read(line, &[], view.phrases).sentences.iter().any(|sentence| cues(sentence).next().is_some())
    };
    // Code and tables may relay an error, which only their place in the whole can tell.
    text.contains(['`', '|'])
        || text.contains("Traceback")
        || rest.lines().filter(|line| view.phrases.may_hold_a_cue(line)).any(states_one)
}

impl Reading {
    pub fn of(view: &RunView) -> Reading {
        let is_its_own =
            |response: &&Response| matches!(response.defect, None | Some(Defect::CutOff | Defect::LeakedMarker));
        let text = view.run.response.as_ref().filter(is_its_own).map(|response| &response.text);
        let Some(text) = text.filter(|text| view.run.kind == Kind::Agent && states_a_cue(text, view)) else {
            return Reading::default();
        };
        // A journal or a lesson is full of other days' failures, unless it is too short to be one.
        if text.chars().count() > 2 * OPENING
            && view.run.silence.is_none()
            && view.phrases.holds(Retrospect, &view.job.name)
        {
            return Reading::of_opening(text, view);
        }
        Reading::of_text(text, view)
    }

    fn of_opening(text: &str, view: &RunView) -> Reading {
        let lines = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((*end, line))
        });
        let mut prose = lines.filter(|(_, line)| !line.starts_with(['#', '\n']));
        Reading::of_text(prose.next().map_or(text, |(end, _)| crate::text::head(text, end)), view)
    }

    fn of_text(text: &str, view: &RunView) -> Reading {
        let prose = sentences::read(text, &matches_of(&view.rules.expected, text), view.phrases);
        // A monitor of anything at all speaks of others when it raises an alarm.
        let raises_an_alarm = view.phrases.holds(Monitor, &view.job.name) && view.phrases.is_an_alert(view.run);
        let is_a_watcher = raises_an_alarm || view.phrases.is_a_watcher(view.job);
        let tools_worked = !view.run.calls().is_empty() && view.run.calls().iter().all(|call| call.worked());
        Reader { prose, job: fold(&view.job.name), is_a_watcher, is_silent: view.run.silence.is_some(), tools_worked }
            .read()
    }
}

impl Reader<'_> {
    fn read(&self) -> Reading {
        let sentences = &self.prose.sentences;
        let (mut admitted, mut recovered) = (Vec::new(), false);
        for (index, sentence) in sentences.iter().enumerate() {
            for cue in cues(sentence) {
                let Some(claim) = self.claim(index, cue) else { continue };
                if self.is_made_good(index, cue) {
                    recovered = true;
                } else {
                    admitted.extend(self.extent(index, cue, claim).map(|extent| (extent, index)));
                }
            }
        }
        let stale =
            (0..sentences.len()).find(|index| self.falls_back_on_old_data(*index)).map(|index| (Extent::Part, index));
        // Having old data to show is having something to show.
        let first = stale.filter(|_| self.prose.substance > 0).or(admitted.into_iter().min());
        let first = first.or_else(|| self.tale_of_setbacks().map(|index| (Extent::Whole, index))).or(stale);
        let admission = first.map(|(extent, index)| {
            let context = sentences.iter().skip(index).take(3).map(|sentence| sentence.text).collect::<Vec<_>>();
            Admission::new(extent, sentences[index].text, &context.join(" "))
        });
        let relayed = self.prose.relayed_error.filter(|_| !recovered && !self.is_a_watcher && self.has_nothing_else());
        Reading { admission: admission.or(relayed.map(|error| Admission::new(Extent::Whole, error, error))), recovered }
    }

    fn has_a_report(&self) -> bool {
        self.prose.substance >= REPORT
    }

    /// No report, and no word of a repair.
    fn has_nothing_else(&self) -> bool {
        let prose = &self.prose.sentences;
        !self.has_a_report()
            && prose.last().is_none_or(|last| last.position < 3 * OPENING)
            && !prose.iter().any(|sentence| sentence.has(Recovery))
    }

    fn falls_back_on_old_data(&self, index: usize) -> bool {
        let sentence = &self.prose.sentences[index];
        let mut around = self.prose.sentences.iter().take(index + 1).skip(index.saturating_sub(1));
        !self.is_a_watcher
            && sentence.all(Stale).any(|stale| is_asserted(sentence, stale))
            && around.any(|near| cues(near).next().is_some())
    }

    /// `None` where the cue is about something else than the agent's work.
    fn claim(&self, index: usize, cue: &Found) -> Option<Claim> {
        let sentence = &self.prose.sentences[index];
        let clause = sentence.clause_start(cue.at.start);
        let before =
            |kind| sentence.all(kind).filter(|found| found.at.start < cue.at.end && found.goes_with(cue)).last();
        let speaker = before(Speaker);
        let other =
            before(Others).filter(|other| other.at.start >= clause || sentence.part(other.at.end..clause).len() < 8);
        if other.is_some_and(|other| speaker.is_none_or(|speaker| speaker.at.start < other.at.start))
            || is_a_tally(sentence, cue)
        {
            return None;
        }
        // "I found that the build failed" has a speaker too, but far from the cue.
        let reach = if cue.kind == Inability { 30 } else { 12 };
        let is_first_person =
            speaker.is_some_and(|speaker| sentence.part(speaker.at.end..cue.at.start).chars().count() <= reach);
        let is_an_errand = sentence.has_beside(Errand, cue) || self.names_the_job(sentence, cue);
        let is_bare = sentence.folded.chars().filter(|c| c.is_alphabetic()).count()
            <= sentence.part(cue.at.clone()).chars().count() + 4;
        let gives_a_reason = |next: &Sentence| {
            cues(next).any(|cue| {
                next.has(Means) || cue.kind == NoResult || (cue.kind == Trouble && next.has_beside(Errand, cue))
            })
        };
        let is_explained =
            cue.kind != Trouble && self.prose.sentences.iter().skip(index + 1).take(2).any(gives_a_reason);
        match cue.kind {
            Trouble | Request if self.tools_worked && !sentence.has(Means) => None,
            _ if self.is_a_watcher && sentence.has(Outage) && !sentence.has(Means) => None,
            _ if is_first_person && (sentence.has(Means) || is_an_errand) => Some(Claim::FirstPerson),
            Inability if is_first_person && (is_explained || index < 2 && self.prose.substance == 0) => {
                Some(Claim::AboutAnErrand)
            }
            NoResult => Some(if self.is_a_watcher && !is_bare && !sentence.has(Errand) {
                Claim::AboutAnErrand
            } else {
                Claim::AboutTheWork
            }),
            _ if sentence.has(Means) => Some(Claim::AboutTheWork),
            Request => Some(Claim::AboutAnErrand),
            _ if self.is_a_watcher => None,
            Inability | Failure if sentence.all(Remainder).any(|rest| rest.at.start > cue.at.start) => {
                Some(Claim::AboutTheWork)
            }
            _ if is_an_errand && has_no_subject(sentence, cue) => Some(Claim::AboutTheWork),
            Inability if leads(sentence, cue) => Some(Claim::AboutAnErrand),
            // What could not do it must be the errand itself: "the report", not "thousands of apps".
            Inability if !is_explained && before(Errand).is_none() && !self.names_the_job(sentence, cue) => None,
            _ if is_an_errand || is_explained || (is_bare && cue.kind != Trouble) => Some(Claim::AboutAnErrand),
            _ => None,
        }
    }

    /// "Backup failed", from a job called "Nightly backup".
    fn names_the_job(&self, sentence: &Sentence, cue: &Found) -> bool {
        let subject = sentence.part(0..cue.at.start).trim_end_matches(|c: char| !c.is_alphanumeric());
        let last_word = match subject.rsplit(|c: char| !c.is_alphanumeric()).next() {
            Some(word) if !word.is_ascii() => crate::text::tail(word, 6),
            word => word.unwrap_or_default(),
        };
        last_word.len() > 3 && self.job.contains(last_word)
    }

    /// Whether the same or the next sentences say that it was put right, or done another way.
    fn is_made_good(&self, index: usize, cue: &Found) -> bool {
        let sentence = &self.prose.sentences[index];
        let mends = |sentence: &Sentence, found: &Found| is_asserted(sentence, found) && !is_undone(sentence, found);
        let clause = sentence.clause_start(cue.at.start);
        if sentence.all(Recovery).any(|found| found.at.start >= clause && mends(sentence, found)) {
            return true;
        }
        // A sentence of further trouble ends the search, unless it ends well itself.
        let later =
            self.prose.sentences.iter().skip(index + 1).take(2).take_while(|next| next.setting != Setting::Heading);
        let mut decided = later.filter_map(|next| {
            let is_mended = next.all(Recovery).any(|found| mends(next, found));
            (is_mended || cues(next).next().is_some()).then_some(is_mended)
        });
        cue.kind != NoResult && decided.next() == Some(true)
    }

    /// `None` where the cue stands too late, or too weakly, to be about this run.
    fn extent(&self, index: usize, cue: &Found, claim: Claim) -> Option<Extent> {
        let (sentence, next) = (&self.prose.sentences[index], self.prose.sentences.get(index + 1));
        let position = sentence.position + sentence.part(0..cue.at.start).chars().count();
        let has_a_report = self.has_a_report();
        let names_a_part = sentence.has(Partial)
            || sentence.has(Remainder)
            || (has_a_report && next.is_some_and(|next| next.has(Partial)));
        let follows_figures = sentence.substance_before > usize::from(sentence.setting == Setting::Item);
        let is_an_entry = sentence.setting == Setting::Item && (has_a_report || claim == Claim::AboutAnErrand);
        let opens = position < OPENING && !is_an_entry;
        let is_bare_account = !has_a_report && !follows_figures;
        let is_its_own_part = names_a_part && !self.is_a_watcher && (claim > Claim::AboutAnErrand || !is_an_entry);
        let is_a_headline = sentence.setting == Setting::Heading || index == 0;
        let counts = match (cue.kind, claim) {
            (Inability | Failure, Claim::FirstPerson) => {
                opens || sentence.has(Means) || names_a_part || (is_bare_account && self.setbacks() > 1)
            }
            (Inability | Failure, Claim::AboutTheWork) => {
                opens
                    || is_its_own_part
                    || (!self.is_a_watcher && (has_no_subject(sentence, cue) || (!has_a_report && self.setbacks() > 1)))
            }
            (Inability | Failure, Claim::AboutAnErrand) => {
                (opens && !follows_figures) || (is_its_own_part && sentence.has(Errand))
            }
            (NoResult, Claim::AboutAnErrand) => false,
            // Doing nothing is often right, so it counts only beside a setback, or as a headline.
            (NoResult, _) => {
                is_bare_account && (self.setbacks() > 0 || (opens && is_a_headline && !self.explains_a_silence()))
            }
            (Request, _) => {
                is_bare_account
                    && (claim > Claim::AboutAnErrand || self.asks_twice())
                    && (self.setbacks() > 0 || self.prose.substance == 0)
            }
            (Trouble, _) if sentence.setting == Setting::Item && !names_a_part => false,
            // A weak cue needs an answer that holds nothing else.
            (_, Claim::AboutAnErrand) => {
                (is_bare_account && opens && self.prose.substance == 0 && (self.is_silent || self.setbacks() > 1))
                    || (has_a_report && is_its_own_part)
            }
            _ => {
                (is_bare_account && (opens || self.setbacks() > 1 || (self.prose.substance == 0 && !self.is_a_watcher)))
                    || is_its_own_part
            }
        };
        let is_whole = !names_a_part && !follows_figures && (opens || !has_a_report) && !counts_a_share(sentence, cue);
        counts.then_some(if is_whole { Extent::Whole } else { Extent::Part })
    }

    fn explains_a_silence(&self) -> bool {
        self.prose.sentences.iter().any(|sentence| sentence.has(Calm))
    }

    fn asks_twice(&self) -> bool {
        self.prose.sentences.iter().filter(|sentence| sentence.has(Request)).nth(1).is_some()
    }

    /// An account of one setback after another, with no report and no repair. Returns the first that is about the work.
    fn tale_of_setbacks(&self) -> Option<usize> {
        let sentences = &self.prose.sentences;
        let is_own = |(index, sentence): &(usize, &Sentence)| {
            let least = if self.is_a_watcher { Claim::AboutTheWork } else { Claim::AboutAnErrand };
            cues(sentence).any(|cue| self.claim(*index, cue) >= Some(least) && !self.is_made_good(*index, cue))
        };
        let own: Vec<(usize, &Sentence)> = sentences.iter().enumerate().filter(is_own).collect();
        let speaks_of_itself = own.iter().any(|(_, sentence)| sentence.has(Means) || sentence.has(Speaker));
        let is_enough = own.len() + usize::from(self.is_silent) + usize::from(self.prose.relayed_error.is_some()) >= 2;
        let is_mended = sentences.iter().any(|sentence| {
            sentence.all(Recovery).any(|found| is_asserted(sentence, found) && !is_undone(sentence, found))
        });
        own.first()
            .map(|(index, _)| *index)
            .filter(|_| is_enough && speaks_of_itself && !is_mended && !self.has_a_report())
    }

    /// The sentences that state a setback.
    fn setbacks(&self) -> usize {
        let states_one =
            |sentence: &&Sentence| cues(sentence).any(|cue| matches!(cue.kind, Inability | Failure | Trouble));
        self.prose.sentences.iter().filter(states_one).take(2).count() + usize::from(self.prose.relayed_error.is_some())
    }
}

impl Admission {
    fn new(extent: Extent, sentence: &str, context: &str) -> Admission {
        Admission { extent, sentence: excerpt(&sentence.replace("**", ""), 240), context: excerpt(context, 600) }
    }
}
