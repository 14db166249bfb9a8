//! Sentences that name what a run's own error holds: a host, a module, a line of a script.

use std::sync::LazyLock;

use regex::Regex;

use super::failed_run::FailedRun;
use crate::checks::errors::{ErrorSource, Remedy, crash_site};
use crate::history::Delivery;
use crate::say::{Message, say};
use crate::text::{built_in, is_a_plain_name};

pub fn sentence(remedy: Remedy, failed: &FailedRun) -> Option<Message> {
    match remedy {
        Remedy::NoConnection => no_connection(failed),
        Remedy::MissingProgram => missing_program(failed),
        Remedy::Crash => crash(failed),
        Remedy::KeyRefused => refused_by_a_service(failed),
        Remedy::ScriptMissing => misplaced_script(failed.error),
        Remedy::RateLimit if failed.source == ErrorSource::Delivery => Some(say!(
            en: "The chat service refused messages that came too fast. Move the job a few minutes away from your \
                 others, or shorten a report that goes in several parts. `why --full` shows the text that was lost.",
            zh: "消息发得太密，被聊天服务拒绝。请让该任务与其他任务错开几分钟；若报告要分多条发送，请缩短它。\
                 `why --full` 可查看丢失的内容。",
        )),
        Remedy::AgentsSendFailed if failed.run.delivery == Delivery::Delivered => Some(say!(
            en: "The scheduler did deliver its answer, and only the agent's own send failed. Tell it only to answer.",
            zh: "调度器已送达它的回答，失败的只是智能体自己的发送。请让它只给出回答。",
        )),
        _ => None,
    }
}

/// A bare 400 may be about the chat or about the message.
pub fn refused_by_a_known_chat(failed: &FailedRun) -> Option<Message> {
    let has_arrived_before = failed.earlier.iter().any(|run| run.delivery == Delivery::Delivered);
    if !has_arrived_before || !failed.error.contains("400") {
        return None;
    }
    Some(say!(
        en: "Its messages have arrived before. Unless you have changed its chat since, this message itself was refused: \
             ask for a shorter and plainer report.",
        zh: "它的消息此前送达过。若此后没有改过会话，被拒收的就是这条消息本身：请要求更简短、格式更简单的报告。",
    ))
}

fn misplaced_script(error: &str) -> Option<Message> {
    if error.contains("resolves outside") {
        return Some(say!(
            en: "Copy the script into the scheduler's `scripts` folder: a link to another folder does not count.",
            zh: "请把脚本复制到调度器的 `scripts` 目录：指向其他目录的链接不算。",
        ));
    }
    if error.replace('\\', "/").contains("/scripts/scripts/") {
        return Some(say!(
            en: "A script's name counts from the `scripts` folder, so this one is sought in `scripts/scripts`: move it there.",
            zh: "脚本名是相对于 `scripts` 目录的，因此调度器在 `scripts/scripts` 中查找它：可以把它移到那里。",
        ));
    }
    None
}

fn no_connection(failed: &FailedRun) -> Option<Message> {
    static LOCAL_PORT: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"(?:127\.0\.0\.1|localhost|::1\]?)(?::|', port=|', | port )([0-9]{2,5})(?-u:\b)"));
    if let Some(port) = failed.name_in_error(&LOCAL_PORT) {
        return Some(say!(
            en: "Nothing answers on port {port} of its own machine: start the proxy or service that belongs there.",
            zh: "本机的 {port} 端口没有响应：请启动应在该端口运行的代理或服务。",
        ));
    }
    if failed.error.to_lowercase().contains("proxy") {
        return Some(say!(
            en: "Its proxy did not connect: start it, or correct `HTTPS_PROXY` where the scheduler runs.",
            zh: "代理没有连通：请启动代理，或改正调度器环境中的 `HTTPS_PROXY`。",
        ));
    }
    if let Some(host) = host(failed) {
        return Some(say!(
            en: "`{host}` could not be reached: try it from the scheduler's machine.",
            zh: "连不上 `{host}`：请在调度器所在的机器上试着访问。",
        ));
    }
    if failed.source != ErrorSource::Runtime {
        return None;
    }
    Some(say!(
        en: "The model's provider could not be reached. If your other jobs got through, check this one's base URL.",
        zh: "连不上模型服务商。若其他任务正常，请检查该任务所用的接口地址。",
    ))
}

fn host(failed: &FailedRun) -> Option<String> {
    static HOST: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?:host='|host:? |connect to |ENOTFOUND |EAI_AGAIN |lookup |https?://)([a-z0-9-]+(?:\.[a-z0-9-]+)+)(?:$|[ ':/,)\n])",
        )
    });
    failed.name_in_error(&HOST)
}

fn refused_by_a_service(failed: &FailedRun) -> Option<Message> {
    if failed.source == ErrorSource::Runtime {
        return None;
    }
    Some(say!(
        en: "Renew the job's key or login for the service that refused it.",
        zh: "请更新任务在拒绝它的那个服务上使用的密钥或登录。",
    ))
}

fn missing_program(failed: &FailedRun) -> Option<Message> {
    static MODULE: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"No module named '?([A-Za-z0-9_]+)|Cannot find (?:module|package) '([^']+)'"));
    static PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?m)command not found: ([!-~]+)|(?:^|: )([!-~]+)(?:: (?:command )?not found| not found on PATH)")
    });
    if let Some(module) = failed.name_in_error(&MODULE) {
        return Some(say!(
            en: "Install the module `{module}` for the interpreter that the job uses, which may not be your shell's.",
            zh: "请为任务所用的解释器安装模块 `{module}`；它未必是你在 shell 中用的那个。",
        ));
    }
    let program = failed.name_in_error(&PROGRAM)?;
    Some(say!(
        en: "Install `{program}`, or call it by its full path: a scheduler's `PATH` is shorter than a shell's.",
        zh: "请安装 `{program}`，或用完整路径调用它：调度器的 `PATH` 比登录 shell 的短。",
    ))
}

fn crash(failed: &FailedRun) -> Option<Message> {
    let site = crash_site(failed.error)?;
    let (path, line) = site.rsplit_once(':')?;
    let file = path.rsplit(['/', '\\']).next()?;
    if !is_a_plain_name(file) {
        return None;
    }
    let file = file.to_owned();
    let line = line.to_owned();
    Some(
        say!(en: "Start at line {line} of `{file}`, where it fails.", zh: "请从 `{file}` 的第 {line} 行查起，错误出在那里。"),
    )
}
