use super::prelude::*;
use std::sync::LazyLock;

use regex::Regex;

use crate::checks::Remedy;
use crate::checks::errors::{gist, main_line};
use crate::config::{JobRole, PhraseKind};
use crate::history::{Kind, Quote, Role};

declare!(Check {
    code: "script-error",
    title: Words { en: "Its script failed", zh: "脚本出错" },
    help: Words {
        en: "The script that gathers an agent's input failed, or its output opens with a traceback (degraded \
             if the agent got the data all the same); or a script job exited 0 over its own Python or Node \
             stack trace or (degraded) the fatal error of a command in it. A script that reports on the \
             tracebacks in a log is healthy.",
        zh: "为智能体准备输入的脚本失败，或其输出以堆栈跟踪开头（智能体仍取得数据的算存疑）；或脚本任务打\
             印了自己的 Python 或 Node 堆栈跟踪，或其中某条命令的致命错误（算存疑），却以 0 退出。汇报日\
             志中堆栈跟踪的脚本属于正常。",
    },
    gives: &[Gives::SilentSuccess, Gives::Degraded],
    needs: Need::Response,
    rule: Rule::Success(check),
});

fn check(view: &RunView) -> Option<Hit> {
    match view.run.kind {
        Kind::Agent => before_the_agent(view, view.run.prelude()?.script_error.as_ref()?),
        Kind::Script => {
            let hit = under_exit_zero(view).or_else(|| command_died(view))?;
            Some(hit.or_else_advise(Remedy::HiddenExitCode))
        }
    }
}

fn before_the_agent(view: &RunView, error: &Quote) -> Option<Hit> {
    let exited_zero = view.run.prelude()?.fed && error.text.starts_with("Traceback");
    let watches_logs = || view.is_a_watcher || view.prompt_suggests(&[PhraseKind::Watcher]);
    if exited_zero && (is_expected(view, gist(&error.text)) || watches_logs()) {
        return None;
    }
    let prose = view.prose();
    let fetched = view.run.calls().iter().any(|call| {
        call.worked()
            && !matches!(call.role, Role::SetUp | Role::Report)
            && matches!(call.role.broadly(), Role::Fetch | Role::Act)
    });
    let found_another_way = if view.run.transcript.is_some() {
        fetched && view.tool_failure().is_none()
    } else {
        prose.recovered || tells_of_its_own_work(view)
    };
    let gave_up = prose.is_lost();
    let effect = if (found_another_way || (exited_zero && goes_on(&error.text))) && !gave_up {
        Effect::Degraded
    } else {
        Effect::WorkLost
    };
    let line = excerpt(main_line(&error.text), 200);
    let message = say!(en: "The pre-run script failed: {line}", zh: "前置脚本失败：{line}");
    Some(Hit::certain(effect, message, error.clone()).because(Fault::Error(error.text.clone(), Class::Script)))
}

/// A long answer that says what it wrote or ran did not rest on the script alone.
fn tells_of_its_own_work(view: &RunView) -> bool {
    const SHORTEST: usize = 600;
    static WORK: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r"(?i)(?-u:\b)(?:written|verified|regenerated|I ran|I fetched)(?-u:\b)|已写入|已手动|已验证",
        )
    });
    view.run.text().is_some_and(|text| text.len() >= SHORTEST && WORK.is_match(text))
}

fn under_exit_zero(view: &RunView) -> Option<Hit> {
    static CRASH: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r"(?m)^(?:Traceback \(most recent call last\):|[A-Za-z]*Error(?: \[[A-Z_]+\])?: .*\n +at .*:[0-9]+:[0-9]+|[!-~]+: line [0-9]+: .*(?:command not found|No such file or directory)$)",
        )
    });
    let printed = view.run.response.iter().map(|response| (&*response.text, &response.origin));
    // A table of runs may hold what it wrote to standard error.
    let mut written = printed.chain(view.run.error().into_iter().map(|error| (&*error.text, &error.origin)));
    let (text, origin, start) = written.find_map(|(text, origin)| Some((text, origin, CRASH.find(text)?.start())))?;
    let (before, crash) = text.split_at_checked(start)?;
    // After a heading that says so, or any heading in a job that watches logs, it is somebody else's.
    let is_quoted = |heading| view.is_a_watcher || before.contains("```") || announces_crashes(heading);
    if is_expected(view, gist(crash)) || before.lines().rfind(|line| !line.trim().is_empty()).is_some_and(is_quoted) {
        return None;
    }
    let effect = if goes_on(crash) && !before.trim().is_empty() { Effect::Degraded } else { Effect::WorkLost };
    let line = excerpt(gist(crash), 200);
    let message = say!(en: "The script crashed, yet exited 0: {line}", zh: "脚本已崩溃，退出码却是 0：{line}");
    Some(
        Hit::certain(effect, message, origin.quote(excerpt(gist(crash), 400)))
            .because(Fault::Error(crash.to_owned(), Class::Script)),
    )
}

fn is_expected(view: &RunView, error: &str) -> bool {
    view.rules.expected.iter().any(|pattern| pattern.0.is_match(error))
}

/// Whether more was printed after the stack trace that a text opens with.
fn goes_on(crash: &str) -> bool {
    crash.lines().skip(1).filter(|line| !line.trim().is_empty() && !line.starts_with([' ', '\t'])).count() > 1
}

/// "New errors in web.log:", but not "Error reading web.log:" or "Scanning for tracebacks...".
fn announces_crashes(heading: &str) -> bool {
    static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r"(?x) (?:tracebacks|stack\x20traces).*: | 日志.*(?:异常|错误|报错|堆栈).*[:：]
              | (?:errors|exceptions|crashes|traceback|(?:new|last|latest|found)\x20(?:error|exception|crash))
                .*\x20(?:in|from)\x20.*(?-u:\b)logs?(?-u:\b)",
        )
    });
    !heading.trim_end().ends_with("...") && ANNOUNCEMENT.is_match(&heading.to_lowercase())
}

/// A shell script goes on after a command has died, and exits with the code of its last.
fn command_died(view: &RunView) -> Option<Hit> {
    static DIED: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::built_in(
            r#"(?mx)^(?: [Ff]atal:\x20 | curl:\x20\([0-9]+\) | ssh:\x20(?:connect|Could) | [a-z_]+:?\x20error(?:\([0-9]+\))?:\x20
              | .{0,40}HTTPS?ConnectionPool\( | \{"(?:ok|success)":\x20?false,.*"error":\x20?" ).*"#,
        )
    });
    let response = view.run.response.as_ref()?;
    let died = DIED.find(&response.text)?;
    let reports_on_others = view.role == JobRole::Monitor;
    let after = response.text.get(died.end()..).unwrap_or_default();
    if is_expected(view, died.as_str())
        || reports_on_others
        || view.phrases.holds(PhraseKind::Recovery, after)
        || after.to_lowercase().contains("retry")
    {
        return None;
    }
    let line = excerpt(died.as_str(), 200);
    let message = say!(
        en: "A command in the script died, yet it exited 0: {line}",
        zh: "脚本中有一条命令失败，退出码却是 0：{line}",
    );
    Some(
        Hit::likely(Effect::Degraded, message, response.origin.quote(excerpt(died.as_str(), 400)))
            .because(Fault::Error(died.as_str().to_owned(), Class::Script)),
    )
}
