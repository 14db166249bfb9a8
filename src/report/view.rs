//! How a view words its window and its incidents.

use super::doc::{Line, Tone};
use crate::audit::{Incident, Outlook, View};
use crate::checks::{Cause, Class, Fault, Finding, RunKey, SCHEDULER_OUTAGE, Verdict};
use crate::history::{JobId, Schedule};
use crate::replay::MASKED_INCIDENT;
use crate::say::{Count, Lang, Seconds, Words, tell};
use crate::time::Time;

impl View<'_> {
    /// Who, what, since when.
    pub fn incident_line(&self, outlook: &Outlook, tone: Tone) -> Line {
        let (voice, from) = (self.voice(), self.clock(outlook.from));
        let runs = Count::runs(outlook.runs.len());
        let what = match outlook.runs.last() {
            Some(latest) if outlook.runs.iter().any(|judged| judged.verdict != latest.verdict) => {
                tell!(voice, en: "{runs} went wrong", zh: "{runs}出错", runs)
            }
            Some(latest) => {
                tell!(voice, en: "{runs} {verdict}", zh: "{runs}{verdict}", runs, verdict = latest.verdict)
            }
            None => self.say(outlook.finding.map(|finding| finding.check.title)),
        };
        let when = match outlook.to.map(|to| Seconds(to.since(outlook.from))) {
            Some(lasted) => tell!(voice, en: ", from {from} for {lasted}", zh: "，自 {from} 起持续 {lasted}", lasted),
            None => tell!(voice, en: ", since {from}", zh: "，自 {from} 起"),
        };
        let since = match outlook.to {
            Some(_) if outlook.open => voice.pick(", with no good run since", "，此后还没有正常运行"),
            Some(_) if outlook.gave_way => voice.pick(", until another fault followed", "，随后出现了别的故障"),
            _ => "",
        };
        let masked = self.audit.findings.iter().any(|finding| finding.open && masks(finding, outlook.incident));
        let masked = if masked { voice.pick(", masked by a noisy alert", "，被嘈杂的告警掩盖") } else { "" };
        Line::new(Tone::Strong, self.names(&outlook.jobs))
            .text(self.retirement(&outlook.jobs))
            .text(Words::COLON.of(voice))
            .then(tone, what)
            .text(when + since)
            .then(Tone::Warning, masked)
    }

    /// ` (paused)`, where that or the like holds for all of these jobs: nothing will fail again, nor mend itself.
    fn retirement(&self, jobs: &[JobId]) -> String {
        let state = jobs.first().map(|job| self.job(*job)).filter(|job| job.is_retired()).map(|job| job.state);
        let shared = state.filter(|state| jobs.iter().all(|job| self.job(*job).state == *state));
        shared.map(|state| tell!(self.voice(), en: " ({state})", zh: "（{state}）", state)).unwrap_or_default()
    }

    /// An outage, or outages that keep coming back.
    pub fn is_of_the_scheduler(&self, finding: &Finding) -> bool {
        let of_outages = |job: &JobId| Cause::of(&Fault::Shared(Class::Scheduler), &SCHEDULER_OUTAGE, self.job(*job));
        finding.jobs.first().is_some_and(|job| of_outages(job).id == finding.cause.id)
    }

    /// The word for where an incident stands.
    pub fn standing(&self, outlook: &Outlook) -> (Tone, Words) {
        match (outlook.open, outlook.incident.acknowledged) {
            (true, false) => (Tone::Bad, Words { en: "open", zh: "未解决" }),
            (true, true) => (Tone::Warning, Words { en: "acknowledged", zh: "已确认" }),
            (false, _) => (Tone::Plain, Words { en: "over", zh: "已结束" }),
        }
    }

    /// When it last worked, who is well again, and what to do.
    pub fn outlook_advice(&self, outlook: &Outlook) -> String {
        let (last_good, recovered) = (self.last_good(outlook.last_good), self.no_longer_hit(&outlook.recovered));
        let advice = outlook.finding.map(|finding| self.say(finding.advice()));
        self.voice().join([Some(last_good), recovered, advice].into_iter().flatten(), Words::SPACE)
    }

    pub fn no_longer_hit(&self, jobs: &[JobId]) -> Option<String> {
        let names = self.names(jobs);
        (!jobs.is_empty()).then(|| tell!(self.voice(), en: "No longer hit: {names}.", zh: "不再受影响：{names}。"))
    }

    /// Ends a list that was cut.
    pub fn and_more(&self, hidden: usize) -> Line {
        Line::default().prose(&tell!(
            self.voice(),
            en: "And {hidden} more: narrow with `--job`, or see all with `--format json`.",
            zh: "另有 {hidden} 项：可用 `--job` 缩小范围，或用 `--format json` 查看全部。",
        ))
    }

    pub fn last_good(&self, run: Option<RunKey>) -> String {
        match run.map(|key| self.clock(self.audit.run(key).run.at)) {
            Some(at) => tell!(self.voice(), en: "Last good run {at}.", zh: "上次正常运行在 {at}。"),
            None => tell!(self.voice(), en: "No earlier good run is on record.", zh: "此前没有正常运行的记录。"),
        }
    }

    /// `3 failed`.
    pub fn tally(&self, verdict: Verdict, runs: usize) -> String {
        tell!(self.voice(), en: "{runs} {verdict}", zh: "{runs} 次{verdict}", verdict)
    }

    pub fn verdict_line(&self, verdict: Verdict) -> Line {
        Line::new(verdict, self.say(verdict))
    }

    /// A job's schedule, or why it is no longer due.
    pub fn schedule(&self, job: JobId) -> String {
        let job = self.job(job);
        match job.schedule {
            _ if job.is_retired() => self.say(job.state),
            Schedule::Interval { seconds, .. } if self.lang == Lang::Zh => format!("每 {}", self.say(Seconds(seconds))),
            Schedule::Once(_) => self.voice().pick("once", "仅一次").to_owned(),
            _ => job.schedule.to_string(),
        }
    }

    /// The window in words.
    pub fn period(&self) -> String {
        let until = self.clock(self.window.to.min(self.audit.now));
        let (voice, zone) = (self.voice(), self.zone);
        match self.window.from {
            Time::MIN => tell!(voice, en: "all history to {until} ({zone})", zh: "截至 {until} 的全部历史（{zone}）"),
            from => tell!(
                voice,
                en: "{from} to {until} ({zone})",
                zh: "{from} 至 {until}（{zone}）",
                from = self.clock(from)
            ),
        }
    }

    /// Of any job in view, in the window or not.
    pub fn last_record(&self) -> Option<Time> {
        self.jobs.iter().filter_map(|job| self.job(*job).runs.last()).map(|run| run.last_seen()).max()
    }

    /// What to say where the window holds no run.
    pub fn emptiness(&self) -> Option<String> {
        if self.runs().next().is_some() {
            return None;
        }
        let voice = self.voice();
        let is_at_the_end = self.audit.history.latest().is_some_and(|latest| self.audit.now <= latest);
        Some(match self.last_record() {
            Some(last) if is_at_the_end => tell!(
                voice,
                en: "No run lies in this window. The last on record is from {last}; `--since all` shows it.",
                zh: "这段时间内没有运行。记录中最后一次在 {last}；加上 `--since all` 即可查看。",
                last = self.stamp(last)
            ),
            Some(last) => tell!(
                voice,
                en: "No run lies in this window. The last record is from {last}; for a copy, pass `--now latest`.",
                zh: "这段时间内没有运行。最后一条记录在 {last}；若读取的是副本，请加上 `--now latest`。",
                last = self.stamp(last),
            ),
            None if self.jobs.iter().any(|job| self.job(*job).has_later_runs) => tell!(
                voice,
                en: "Every run on record lies after the audit's present.",
                zh: "记录中的运行都晚于审计所设的当前时间。",
            ),
            None => tell!(
                voice,
                en: "No run is on record, so nothing is known to be healthy.",
                zh: "没有任何运行记录，无法判断是否正常。",
            ),
        })
    }
}

/// Such a finding is told as a mark on its incident, and not a second time.
pub fn masks(finding: &Finding, incident: &Incident) -> bool {
    *finding.check == MASKED_INCIDENT
        && finding.cause.id == incident.cause.id
        && incident.to.is_none_or(|to| finding.from <= to)
}
