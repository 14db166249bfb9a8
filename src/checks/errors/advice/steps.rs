//! The step that follows a remedy's sentence, with the scheduler's command for it.

use std::sync::LazyLock;

use regex::Regex;

use super::failed_run::{FailedRun, did_its_work};
use crate::checks::errors::{ErrorSource, Remedy};
use crate::history::Control;
use crate::say::{Message, Words, say};
use crate::text::built_in;
use crate::time::HOUR;

pub fn of(remedy: Remedy, failed: &FailedRun) -> Option<Message> {
    // Another model, or a login to its provider, does nothing for a script or a tool.
    let of_the_model = if failed.source == ErrorSource::Runtime { on_the_model(remedy) } else { None };
    let (control, en, zh) = of_the_model.or_else(|| on_the_job(remedy, failed))?;
    let command = failed.job.command(control).map(|command| filled_in(command, remedy, failed));
    Some(with_command(Words { en, zh }, command))
}

/// A job that runs once a day or less, and met one outage, has lost that day's work unless it is run again.
pub fn after_a_passing_fault(remedy: Remedy, failed: &FailedRun) -> Option<Message> {
    let before = failed.earlier.last().filter(|before| did_its_work(before))?;
    let is_rare = failed.run.at.since(before.at) > 20.0 * HOUR;
    if remedy != Remedy::ServiceDown || !is_rare || failed.is_followed_by_a_success() {
        return None;
    }
    let command = failed.job.command(Control::RunNow)?;
    Some(with_command(
        Words { en: "To make up for the lost run, start it now", zh: "如需补上这一次，可立即运行" },
        Some(command),
    ))
}

/// A sentence from words that have no full stop. The brackets set a command off where there is no colour.
pub fn with_command(words: Words, command: Option<String>) -> Message {
    match command.as_deref().map(with_blanks_in_capitals) {
        Some(command) => say!(en: "{words} (`{command}`).", zh: "{words}（`{command}`）。", words),
        None => say!(en: "{words}.", zh: "{words}。", words),
    }
}

/// `<model>` becomes `MODEL`, since a chat would take the brackets for a tag.
fn with_blanks_in_capitals(command: &str) -> String {
    let pieces = command.split(['<', '>']).enumerate();
    pieces.map(|(place, piece)| if place % 2 == 1 { piece.to_uppercase() } else { piece.to_owned() }).collect()
}

/// A control, and the words for it in English and in Chinese.
type ControlInWords = (Control, &'static str, &'static str);

fn on_the_model(remedy: Remedy) -> Option<ControlInWords> {
    Some(match remedy {
        Remedy::Unpaid
        | Remedy::SpentQuota
        | Remedy::QuotaHold(_)
        | Remedy::ContentFilter
        | Remedy::ModelNotAllowed
        | Remedy::ContextTooSmall => (Control::SetModel, "Or choose another model", "也可以换一个模型"),
        Remedy::NoModel => (Control::SetDefaultModel, "Choose one", "请指定一个"),
        Remedy::NoSuchModel | Remedy::ModelTooLarge | Remedy::BadToolCalls => {
            (Control::SetModel, "Choose another model", "请换一个模型")
        }
        Remedy::EmptyAnswer => (
            Control::SetModel,
            "If the model keeps returning nothing, choose another",
            "若模型总是不返回内容，请换一个",
        ),
        Remedy::RateLimit
        | Remedy::NoConnection
        | Remedy::ServiceDown
        | Remedy::ProviderTimeout
        | Remedy::ModelStall => (
            Control::AddFallback,
            "A fallback model from another provider would cover for it",
            "配置其他服务商的备用模型可以顶替",
        ),
        Remedy::NoKey => (Control::SetKey, "Add one", "请添加密钥"),
        Remedy::KeyRefused => (Control::SetKey, "Give the model's provider a new one", "请为模型服务商更换密钥"),
        Remedy::LoginExpired => (Control::SignIn, "Sign in again", "请重新登录"),
        _ => return None,
    })
}

fn on_the_job(remedy: Remedy, failed: &FailedRun) -> Option<ControlInWords> {
    Some(match remedy {
        Remedy::PromptInMainSession => (Control::UseOwnSession, "Give it a session of its own", "请让它使用独立会话"),
        Remedy::EventInOwnSession => (Control::SetPrompt, "Give it the text as a prompt", "请把内容改为提示词"),
        Remedy::BadSchedule => (Control::SetSchedule, "Give it a valid schedule", "请为它设置有效的计划"),
        Remedy::ScriptMissing => (Control::SetScript, "Or correct its name in the job", "也可以改正任务中的脚本名"),
        Remedy::ScriptIsACommand => (Control::SetScript, "Then name that file", "然后指定该文件"),
        Remedy::Terminated => (Control::RunNow, "Run it again", "请重新运行"),
        Remedy::Interrupted => (
            Control::RunNow,
            "See what it had already done, and run it again if need be",
            "请先确认它已完成了哪些操作，必要时再重新运行",
        ),
        Remedy::SessionLocked => (Control::Restart, "If that lasts, restart the scheduler", "若持续如此，请重启调度器"),
        Remedy::NoTarget => (Control::SetTarget, "Name a chat", "请指定一个会话"),
        Remedy::WrongTarget => (Control::SetTarget, "If the id is wrong, correct it", "若 ID 有误，请改正"),
        Remedy::ChannelNotSetUp => (Control::SetTarget, "Set it up, or name another", "请完成配置，或改用其他渠道"),
        Remedy::AgentsSendFailed if failed.job.targets.is_empty() => {
            (Control::SetTarget, "Name the chat for it", "请为此指定会话")
        }
        Remedy::NoChannel => (Control::AddChannel, "Connect one", "请先连接一个"),
        Remedy::ChannelKeyRefused => (Control::AddChannel, "Enter a new one", "请更换令牌"),
        Remedy::SendFailed if failed.job.names_no_chat() => (
            Control::SetTarget,
            "The job names no chat, so the scheduler has to guess one. Name it",
            "任务没有指定会话，调度器只能猜测。请明确指定",
        ),
        Remedy::NoConnection if failed.source != ErrorSource::Delivery => return None,
        Remedy::SendFailed | Remedy::NoConnection => {
            (Control::CheckChannels, "See whether its channel is connected", "请查看其渠道是否已连接")
        }
        _ => return None,
    })
}

/// Puts in what the error itself names.
fn filled_in(mut command: String, remedy: Remedy, failed: &FailedRun) -> String {
    static PROVIDER: LazyLock<Regex> =
        LazyLock::new(|| built_in(r#"for provider ["']([!#-&(-~]+)["']|token refresh failed for ([a-z0-9_-]+)"#));
    static CHANNEL: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r#"Delivering to ([A-Za-z]+) requires|([A-Za-z]+) recipient|for channel "([a-z]+)""#)
    });
    if command.contains("<provider>")
        && let Some(provider) = failed.name_in_error(&PROVIDER)
    {
        command = command.replace("<provider>", &provider);
    }
    if matches!(remedy, Remedy::NoTarget | Remedy::WrongTarget)
        && let Some(channel) = failed.name_in_error(&CHANNEL).filter(|name| name != "a")
    {
        command = command.replace("<channel>", &channel.to_lowercase());
    }
    command
}
