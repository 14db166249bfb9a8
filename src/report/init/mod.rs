//! `init`: a first config. Whatever could change a verdict stands in a comment.
//!
//! A job's *habits* are what its good runs have in common, from which the config suggests settings. A job whose reports
//! are always long gets a `min_length`, commented out.

mod habits;

use std::fmt::Write;

use self::habits::Habits;
use super::render::plain;
use crate::audit::View;
use crate::history::JobId;
use crate::say::{Count, Voice, tell};
use crate::text::excerpt;

/// Shell lines for the comments at the top. An error says why there are none of that kind.
pub struct Steps {
    pub save: Option<String>,
    pub scheduler: Result<Vec<String>, String>,
    pub crontab: Result<Vec<String>, String>,
    /// Where they send.
    pub chat: Option<String>,
}

const RULES: &str = r#"[[alert]]
name = "slow"
metric = "duration"
above = "3x median"
floor = "60s"
for = 2"#;

pub fn config(view: &View, steps: &Steps) -> String {
    let voice = view.voice();
    let rules = tell!(voice,
        en: "With no rule, `alert` tells of a job's trouble once, and of its end. A rule adds to that, and replaces it only\n\
             for what the rule watches. Try one first with `cronaudit replay`, or let `cronaudit tune` choose.",
        zh: "没有规则时，`alert` 对任务的问题通知一次，并在结束时告知。规则是对它的补充，只在规则所监视的范围内取代它。\n\
             可先用 `cronaudit replay` 试跑，或让 `cronaudit tune` 挑选。",
    );
    let jobs = tell!(voice,
        en: "What each job's history suggests. To adopt a line, take away its `#`.",
        zh: "以下是各任务的历史记录给出的建议。去掉行首的 `#` 即可采用。",
    );
    let remark = voice.pick("the language of reports: en or zh", "报告所用的语言：en 或 zh");
    let lang = format!("lang = \"{}\"  # {remark}\n", voice.lang);
    let mut parts = vec![commented(&opening(steps, voice)), lang, commented(&jobs)];
    parts.extend(view.jobs.iter().filter(|job| !view.job(**job).is_retired()).map(|job| entry(view, *job)));
    parts.extend([commented(&rules), commented(RULES)]);
    parts.join("\n")
}

fn opening(steps: &Steps, voice: Voice) -> String {
    let mut parts = vec![tell!(voice,
        en: "cronaudit.toml. It changes no verdict until you edit it.",
        zh: "cronaudit.toml。在你修改之前，它不会改变任何判定。",
    )];
    if let Some(save) = &steps.save {
        parts.push(tell!(voice, en: "Save it:\n  {save}", zh: "保存：\n  {save}"));
    }
    parts.push(match &steps.scheduler {
        Ok(lines) => tell!(voice,
            en: "Have the scheduler send a diary each morning and alerts as they arise, and keep an archive.\n\
                 They go to {chat}; --deliver names another chat, and --remove undoes it all.\n\
                 With `--lines scheduler | sh` added, this command saves this file and runs these lines:{lines}",
            zh: "让调度器每天早上发送日报、出现问题时发送告警，并保存归档。\n\
                 消息发往 {chat}；可用 --deliver 另行指定，用 --remove 撤销。\n\
                 给本命令加上 `--lines scheduler | sh`，即可保存本文件并执行以下命令：{lines}",
            chat = steps.chat,
            lines = indented(lines),
        ),
        Err(why) => tell!(voice, en: "No lines for the scheduler: {why}", zh: "未生成调度器命令：{why}"),
    });
    match &steps.crontab {
        Ok(lines) => parts.push(tell!(voice,
            en: "The system's cron (`crontab -e`) can do it instead, and can also tell you that the scheduler is down.\n\
                 `--lines cron` prints these lines:{lines}",
            zh: "也可改用系统 cron（`crontab -e`），它还能在调度器停止时通知你。\n\
                 `--lines cron` 会输出以下内容：{lines}",
            lines = indented(lines),
        )),
        Err(why) if steps.scheduler.is_ok() => {
            parts.push(tell!(voice, en: "No lines for cron: {why}", zh: "未生成 cron 行：{why}"));
        }
        // The reason is the same.
        Err(_) => {}
    }
    parts.join("\n\n")
}

fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\n  {line}")).collect()
}

fn entry(view: &View, index: JobId) -> String {
    let (job, voice) = (view.job(index), view.voice());
    // A name is easier to read, but must not be taken for a glob or fit another job.
    let is_its_alone =
        view.audit.history.jobs.iter().filter(|other| other.name.eq_ignore_ascii_case(&job.name)).count() == 1;
    let is_literal =
        !job.name.contains(['*', '?', '[', '{', '\\']) && plain(&job.name) == job.name && job.name.len() <= 120;
    let mut text = if is_its_alone && is_literal {
        format!("[[job]]\nmatch = {}\n", quoted(&job.name))
    } else {
        format!("[[job]]\nmatch = {}  # {}\n", quoted(&job.id), plain(&excerpt(&job.name, 60)))
    };
    let mut suggest = |key: &str, value: String, reason: String| _ = writeln!(text, "# {key} = {value}  # {reason}");
    let role = view.audit.phrases.role_of(job).to_string();
    suggest("role", quoted(&role), tell!(voice, en: "as it is read now", zh: "目前的推断"));
    let Some(Habits { runs, phrases, tools, opening, shortest, longest_silence }) = Habits::of(view, index) else {
        return text;
    };
    let in_all = || tell!(voice, en: "in all of {runs}", zh: "{runs}均如此", runs = Count::runs(runs));
    if !phrases.is_empty() {
        suggest("expected", list(&phrases), tell!(voice, en: "keywords in healthy runs", zh: "正常运行中出现的关键词"));
    }
    if !tools.is_empty() {
        suggest("expect.tools", list(&tools), in_all());
    }
    if let Some(opening) = opening {
        suggest("expect.contains", list(&[opening]), in_all());
    }
    if let Some(shortest) = shortest {
        let reason = tell!(voice, en: "the shortest healthy answer has {shortest} characters", zh: "正常回答最短为 {shortest} 字符");
        suggest("expect.min_length", (shortest / 20 * 10).to_string(), reason);
    }
    if let Some(hours) = longest_silence {
        let reason = tell!(voice, en: "it was never silent for over {hours}h", zh: "从未静默超过 {hours} 小时");
        suggest("max_silence", quoted(&format!("{}h", 3 * hours)), reason);
    }
    text
}

fn commented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "#\n".to_owned() } else { format!("# {}\n", plain(line)) }).collect()
}

/// A TOML string on one line, with nothing in it that a terminal obeys.
fn quoted(text: &str) -> String {
    if text.contains('\\') && !text.contains('\'') && plain(text) == text {
        return format!("'{text}'");
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || plain(&c.to_string()) != c.to_string() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn list(items: &[String]) -> String {
    format!("[{}]", items.iter().map(|item| quoted(item)).collect::<Vec<_>>().join(", "))
}
