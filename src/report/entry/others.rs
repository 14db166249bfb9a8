//! What else is open in an entry's jobs.

use crate::audit::{AttentionEntry, MASKED_INCIDENT, NOISY_ALERT, Problem, ProblemKind, ProblemView, View};
use crate::checks::{BAD_JOB, Finding, RECURRING_WITHIN, Remedy};
use crate::history::JobId;
use crate::report::doc::Line;
use crate::say::{Words, tell};

const OTHERS_SHOWN: usize = 3;
pub(super) const OTHER_CHARS: usize = 160;

impl View<'_> {
    /// A sentence for each, which opens with "Also".
    pub(super) fn other_problems(&self, entry: &AttentionEntry) -> Vec<Line> {
        let main = &entry.main;
        let mut lines = Vec::new();
        for other in others_worth_telling(entry).into_iter().take(OTHERS_SHOWN) {
            let opening = if other.jobs() == main.jobs() || main.kind().is_of_the_scheduler() {
                tell!(self.voice(), en: "Also: ", zh: "另外：")
            } else {
                tell!(self.voice(), en: "Also, in {names}: ", zh: "另外，{names}：", names = self.names(&other.jobs()))
            };
            lines.push(Line::from(opening).and(self.other_problem(other)));
        }
        lines
    }

    /// Some warnings only quote the error that the entry has shown, so they get a few words.
    fn other_problem(&self, other: &ProblemView) -> Line {
        let finding = other.finding();
        if other.is_of_a_job_that_keeps_failing()
            && let [job] = &finding.jobs[..]
        {
            return self.bad_runs_of_the_week(*job).into();
        }
        if *finding.check == NOISY_ALERT {
            return self
                .voice()
                .pick("Its notice has repeated until it is noise.", "它的通知已重复到无人再看。")
                .into();
        }
        let message = self.message_of(finding, OTHER_CHARS);
        if other.kind() == ProblemKind::BadRuns {
            return Line::from(self.what_happened(other)).text(self.say(Words::COLON)).and(message);
        }
        message
    }

    /// How many of a job's runs went wrong in the week that `recurring` judges, and how many it had.
    pub fn week_of(&self, job: JobId) -> (usize, usize) {
        let since = self.audit.now.minus(RECURRING_WITHIN);
        let recent = self.audit.runs_of(job).filter(|judged| judged.run.at >= since);
        let runs = recent.clone().filter(|judged| judged.verdict.is_good() || judged.verdict.is_bad()).count();
        (recent.filter(|judged| judged.verdict.is_bad()).count(), runs)
    }

    pub fn bad_runs_of_the_week(&self, job: JobId) -> String {
        let (bad, runs) = self.week_of(job);
        tell!(self.voice(), en: "{bad} of its {runs} runs went wrong within a week.", zh: "一周内的 {runs} 次运行中有 {bad} 次出错。")
    }
}

/// The other problems of an entry that tell the reader something new: one for each check.
pub fn others_worth_telling<'e, 'a>(entry: &'e AttentionEntry<'a>) -> Vec<&'e ProblemView<'a>> {
    let main = &entry.main;
    let mut others: Vec<&ProblemView> = Vec::new();
    for other in &entry.also {
        let finding = other.finding();
        let is_told =
            std::iter::once(main).chain(others.iter().copied()).any(|told| told.finding().check == finding.check);
        // Beside runs that are lost, an earlier one that was only degraded hardly matters.
        let is_outweighed = finding.check.is_on_a_run() && main.kind() == ProblemKind::BadRuns;
        // The job's runs show that flaw in its definition already.
        let is_borne_out = *finding.check == BAD_JOB && main.finding().cause.remedy == Some(Remedy::NoTarget);
        if !is_told && !is_outweighed && !is_borne_out && !masks(finding, main.problem) {
            others.push(other);
        }
    }
    others
}

/// Such a finding is told as a mark on its incident, and not a second time.
pub fn masks(finding: &Finding, incident: &Problem) -> bool {
    *finding.check == MASKED_INCIDENT
        && incident.kind == ProblemKind::BadRuns
        && finding.cause == incident.cause
        && incident.to.is_none_or(|to| finding.from <= to)
}
