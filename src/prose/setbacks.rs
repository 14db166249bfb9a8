//! What an answer says went wrong, and whose setback each cue is.

use std::sync::LazyLock;

use regex::Regex;

use super::answer::Answer;
use super::grammar::{cues, has_no_subject, is_counted};
use super::phrases::{PhraseMatch, fold};
use super::repairs::Repairs;
use super::sentences::Sentence;
use crate::config::PhraseKind::{self, *};
use crate::text::{built_in, head, tail};

/// What a cue such as "failed" is about. Each is closer to the run than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CueSubject {
    /// "The winch failed."
    Unclear,
    /// A page, a file, a report or the like, and nothing says that it is somebody else's: "The page failed to load."
    Errand,
    /// The agent, or its fetching, its tools, its login or the like: "The search tool failed."
    Run,
}

/// A cue that the answer states as a fact.
pub struct StatedSetback {
    /// An index into the sentences.
    pub sentence: usize,
    pub cue: PhraseMatch,
    pub subject: CueSubject,
    pub is_mended: bool,
}

impl StatedSetback {
    /// "Failed" and "could not" say what came of it; "timeout" and "missing" do not.
    pub fn is_plain(&self) -> bool {
        matches!(self.cue.kind, Inability | Failure)
    }

    pub fn concerns_the_work(&self) -> bool {
        self.subject != CueSubject::Unclear
    }
}

pub fn setbacks(sentences: &[Sentence], answer: &Answer, speaks_of_others: bool) -> Vec<StatedSetback> {
    let mut setbacks = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        // Worked out once for all its cues: a model that loops writes hundreds in a sentence.
        let mut repairs = None;
        for cue in cues(sentence).filter(|cue| !is_somebody_elses(sentence, cue)) {
            let subject = subject_of(sentence, cue, answer, speaks_of_others);
            // The transcript shows that no call failed, so a mere "timeout" is somebody else's.
            if answer.tools_worked && cue.kind == Trouble && subject != CueSubject::Run {
                continue;
            }
            let repairs = repairs.get_or_insert_with(|| Repairs::around(sentences, index, answer.is_silent));
            setbacks.push(StatedSetback { sentence: index, cue: cue.clone(), subject, is_mended: repairs.mend(cue) });
        }
    }
    if had_nothing_to_do(sentences, &setbacks) || had_nothing_to_clean(sentences, &setbacks, answer.job_name) {
        setbacks.clear();
    }
    setbacks
}

/// "No invoice was due, so nothing was sent": all that it left undone has a reason, and the reason is no fault.
fn had_nothing_to_do(sentences: &[Sentence], setbacks: &[StatedSetback]) -> bool {
    setbacks.iter().all(|setback| setback.cue.kind == NoResult && follows_from_an_absence(sentences, setback))
}

/// To a job that cleans up, a folder that is not there is one that is clean.
fn had_nothing_to_clean(sentences: &[Sentence], setbacks: &[StatedSetback], job_name: &str) -> bool {
    static CLEANS: LazyLock<Regex> = LazyLock::new(|| built_in("clean|prune|purge|清理|清除"));
    static NO_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?:directory|folder|cache)\x20(?:does\x20not|doesn't)\x20exist|(?:目录|文件夹|缓存)\x20?不存在")
    });
    let is_about_the_folder = |setback: &StatedSetback| {
        let mut absences = NO_FOLDER.find_iter(&sentences[setback.sentence].folded);
        setback.cue.kind == NoResult || absences.any(|absence| absence.range().contains(&setback.cue.at.start))
    };
    let names_the_folder = sentences.iter().any(|sentence| NO_FOLDER.is_match(&sentence.folded));
    CLEANS.is_match(&fold(job_name)) && names_the_folder && setbacks.iter().all(is_about_the_folder)
}

/// Whether its sentence, or the one before, says that there was none of something, and is not about the job's means.
fn follows_from_an_absence(sentences: &[Sentence], setback: &StatedSetback) -> bool {
    let sentence = &sentences[setback.sentence];
    if !sentence.has(Because) {
        return false;
    }
    // A cue with a gap, such as "no … were sent", may begin at the "no" of an earlier clause.
    let own_clause = sentence.clause_start(setback.cue.at.end)..setback.cue.at.end;
    let mut denials = sentence.all(Negation).filter(|denial| !own_clause.contains(&denial.at.start));
    if denials.any(|denial| !sentence.has_near(Means, denial, 2)) {
        return true;
    }
    let previous = sentences[..setback.sentence].last();
    previous.is_some_and(|previous| previous.has(Negation) && !previous.has(Means))
}

/// The last phrase of a kind before a cue ends.
fn last_before<'a>(sentence: &'a Sentence, kind: PhraseKind, cue: &PhraseMatch) -> Option<&'a PhraseMatch> {
    sentence.all(kind).rfind(|found| found.at.start < cue.at.end && found.goes_with(cue))
}

fn is_somebody_elses(sentence: &Sentence, cue: &PhraseMatch) -> bool {
    cue.kind != Request && (has_others_for_its_subject(sentence, cue) || is_counted(sentence, cue))
}

/// "Four customers could not log in", but not "The customers wrote, and I could not log in".
fn has_others_for_its_subject(sentence: &Sentence, cue: &PhraseMatch) -> bool {
    let Some(others) = last_before(sentence, Others, cue) else { return false };
    let clause = sentence.clause_start(cue.at.start);
    let is_in_an_earlier_clause = others.at.start < clause && sentence.words(others.at.end..clause) > 0;
    if is_in_an_earlier_clause {
        return false;
    }
    last_before(sentence, Speaker, cue).is_none_or(|speaker| speaker.at.start < others.at.start)
}

fn subject_of(sentence: &Sentence, cue: &PhraseMatch, answer: &Answer, speaks_of_others: bool) -> CueSubject {
    let job_name = answer.job_name;
    let is_first_person = is_first_person(sentence, cue);
    let names_an_errand = sentence.has_near(Errand, cue, 5) || sentence.has_near(Step, cue, 5);
    let is_the_runs = if speaks_of_others {
        // What a monitor cannot reach is its news. Only what it works with is its own.
        let names_its_means = names_a_monitors_means(sentence, cue, job_name) && !watches_other_jobs(answer);
        let is_its_own = names_its_means || (is_first_person && names_an_errand);
        is_its_own && !sentence.has(Outage)
    } else {
        let is_the_speakers = is_first_person || has_no_subject(sentence, cue);
        sentence.has_near(Means, cue, 6) || (names_an_errand && is_the_speakers)
    };
    if is_the_runs {
        return CueSubject::Run;
    }
    if names_an_errand || is_first_person || stands_alone(sentence, cue) || names_the_job(sentence, cue, job_name) {
        return CueSubject::Errand;
    }
    // "Unable to go on."
    if has_no_subject(sentence, cue) && sentence.words(0..cue.at.start) <= 3 {
        return CueSubject::Errand;
    }
    CueSubject::Unclear
}

fn is_first_person(sentence: &Sentence, cue: &PhraseMatch) -> bool {
    let Some(speaker) = last_before(sentence, Speaker, cue) else { return false };
    // "I found that the build failed" has a speaker too, but far from the cue.
    let most_words_between = if cue.kind == Inability { 4 } else { 2 };
    sentence.words(speaker.at.end..cue.at.start) <= most_words_between
}

/// Their scripts, keys and timeouts are then its news.
fn watches_other_jobs(answer: &Answer) -> bool {
    const ASKING: usize = 80;
    let task = fold(head(answer.prompt, ASKING));
    answer.watches_systems && ["cron job", "scheduled job", "定时任务"].iter().any(|jobs| task.contains(jobs))
}

/// A token is a monitor's means, unless the job is called "Token check".
fn names_a_monitors_means(sentence: &Sentence, cue: &PhraseMatch, job_name: &str) -> bool {
    if !sentence.has_near(Means, cue, 3) {
        return false;
    }
    let job_name = fold(job_name);
    sentence.all(Means).any(|means| !job_name.contains(sentence.part(means.at.clone())))
}

/// "Failed.", or "Failed:" and the reason.
fn stands_alone(sentence: &Sentence, cue: &PhraseMatch) -> bool {
    let rest = sentence.part(cue.at.end..sentence.folded.len());
    if sentence.words(0..cue.at.start) == 0 && rest.starts_with([':', '：']) {
        return true;
    }
    cue.kind != Trouble && sentence.length() <= sentence.words(cue.at.clone()) + 1
}

/// "Backup failed", from a job called "Nightly backup".
fn names_the_job(sentence: &Sentence, cue: &PhraseMatch, job_name: &str) -> bool {
    let before = sentence.part(0..cue.at.start).trim_end_matches(|c: char| !c.is_alphanumeric());
    let mut last_word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    if !last_word.is_ascii() {
        // Chinese has no spaces, and its last two characters are the word.
        last_word = tail(last_word, 6);
    }
    last_word.len() > 3 && fold(job_name).contains(last_word)
}
