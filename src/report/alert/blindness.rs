//! The notices that `alert` cannot see, or cannot remember.

use super::{Notices, QUOTED_CHARS};
use crate::alert::{Blindness, News, Sighting};
use crate::replay::NoticeKind;
use crate::report::doc::{Line, Tone};
use crate::say::{Words, tell};
use crate::text::excerpt;

impl Notices<'_> {
    pub(super) fn of_blindness(&self, news: &News, home: &str, sighting: &Sighting) -> Vec<Line> {
        if news.kind == NoticeKind::Recover {
            return vec![self.label(news.kind).and(self.what_is_mended(home, &sighting.what))];
        }
        let mut lines = vec![self.label(news.kind).and(self.what_is_amiss(home, sighting))];
        if let Some(finding) = sighting.finding.map(|finding| self.view.audit.finding(finding)) {
            lines.push(self.finding_line(finding));
            if news.kind == NoticeKind::Open {
                lines.extend(self.advice_line(finding));
            }
            lines.push(match sighting.jobs[..] {
                [job] => self.why_command(job),
                _ => self.audit_command(),
            });
            return lines;
        }
        if !matches!(sighting.what, Blindness::SlowClock | Blindness::ClockWentBack) {
            lines.push(Line::default().quote(excerpt(&sighting.detail, 2 * QUOTED_CHARS)));
        }
        lines.push(Line::default().prose(&self.view.say(what_follows(sighting))));
        lines
    }

    pub(super) fn what_is_amiss(&self, home: &str, sighting: &Sighting) -> Line {
        let voice = self.view.voice();
        let words = |en, zh| Line::from(voice.pick::<&str>(en, zh));
        let detail = &sighting.detail;
        match &sighting.what {
            Blindness::CannotAudit => words("cronaudit cannot watch your jobs", "cronaudit 无法监视你的任务"),
            Blindness::BadConfig => words("cronaudit's config has a mistake", "cronaudit 的配置有误"),
            Blindness::DamagedStore { path } => words("cannot read ", "无法读取 ").and(self.place(home, path)),
            Blindness::EmptiedStore { path } => self.place(home, path).and(words(" is empty or gone", " 已被清空或不存在")),
            Blindness::VanishedJobs => words("jobs have disappeared", "有任务消失了"),
            Blindness::NotRunning { .. } => Line::new(Tone::Strong, self.view.names(&sighting.jobs)),
            Blindness::UnknownStatus { status } => Line::new(Tone::Strong, self.view.names(&sighting.jobs))
                .and(words(": a status that cronaudit does not know: ", "：出现了 cronaudit 不认识的状态："))
                .quote(if status.is_empty() { "\"\"" } else { status }),
            Blindness::IdleRule { rule, pattern } => {
                let text = tell!(voice, en: "in the rule “{rule}”, no job matches ", zh: "规则“{rule}”中的这一项没有匹配的任务：");
                Line::from(text).quote(pattern)
            }
            Blindness::SlowClock => {
                tell!(voice, en: "a run is dated {detail}, which has not come yet", zh: "有运行的时间是 {detail}，晚于当前时间").into()
            }
            Blindness::ClockWentBack => {
                tell!(voice, en: "the clock has gone back from {detail}", zh: "时钟从 {detail} 往回跳了").into()
            }
            Blindness::StateUnusable => words("cronaudit cannot remember what it has told", "cronaudit 无法记住已发出的通知"),
            Blindness::StateReplaced => words(
                "cronaudit's state file was damaged, and has been moved to",
                "cronaudit 的状态文件已损坏，已被移至",
            ),
        }
    }

    fn what_is_mended(&self, home: &str, what: &Blindness) -> Line {
        let voice = self.view.voice();
        match what {
            Blindness::DamagedStore { path } => {
                self.place(home, path).text(voice.pick(" can be read again", " 已可读取"))
            }
            Blindness::BadConfig => {
                voice.pick("cronaudit's config is in use again", "cronaudit 的配置已恢复生效").into()
            }
            _ => voice.pick("cronaudit is watching your jobs again", "cronaudit 已恢复监视你的任务").into(),
        }
    }

    fn place(&self, home: &str, path: &str) -> Line {
        let is_alone = self.view.audit.history.profiles.iter().all(|profile| profile.home == home);
        let place = if is_alone || home.contains(path) { path.to_owned() } else { format!("{path} ({home})") };
        Line::new(Tone::Quoted, excerpt(&place, QUOTED_CHARS))
    }
}

/// What it means for the reader, and what to do.
fn what_follows(sighting: &Sighting) -> Words {
    let (en, zh) = match sighting.what {
        Blindness::CannotAudit => ("Until that is mended, no failure is told.", "在修复之前，任何故障都不会通知。"),
        Blindness::BadConfig => {
            ("Until that is mended, the default settings are used.", "在修复之前，将使用默认设置。")
        }
        Blindness::DamagedStore { .. } => (
            "Failures may go unseen until it is restored or made readable.",
            "在它被恢复或可以读取之前，故障可能不会被发现。",
        ),
        Blindness::EmptiedStore { .. } | Blindness::VanishedJobs | Blindness::NotRunning { .. } => {
            ("If you did not mean that, restore it from a backup.", "若非有意为之，请从备份恢复。")
        }
        Blindness::UnknownStatus { .. } => (
            "Such runs may have failed. `cronaudit runs --verdict unrecognised` lists them.",
            "这些运行可能已经失败，可用 `cronaudit runs --verdict unrecognised` 查看。",
        ),
        Blindness::IdleRule { .. } => {
            ("If the job was renamed, change the rule's `jobs`.", "若任务已改名，请修改该规则的 `jobs`。")
        }
        Blindness::SlowClock => (
            "Later runs are not judged. Check this machine's clock and time zone.",
            "晚于当前时间的运行不会被判定。请检查本机的时钟和时区。",
        ),
        Blindness::ClockWentBack => (
            "If it ran ahead, runs that were called missed may not have been due.",
            "若此前时钟偏快，曾报告为漏跑的运行可能其实尚未到期。",
        ),
        Blindness::StateUnusable if sighting.detail.is_empty() => (
            "This source has no state file, so each call tells all that is open. Pass `--state FILE`.",
            "此来源没有状态文件，因此每次调用都会报告所有未解决的问题。请加上 `--state FILE`。",
        ),
        Blindness::StateUnusable => {
            ("Until that is mended, each call repeats its notices.", "在修复之前，每次调用都会重复这些通知。")
        }
        Blindness::StateReplaced => (
            "What is open is told once more. Acknowledgements are lost, and so are marks that could not be read.",
            "未解决的问题会再通知一次。确认记录和无法读取的标记已丢失。",
        ),
    };
    Words { en, zh }
}
