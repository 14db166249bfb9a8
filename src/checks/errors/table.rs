//! The errors that cronaudit knows: how each is worded, its class, its remedy and its name.

use std::ops::RangeInclusive;

use super::ErrorSource::{self, Delivery, Runtime, Script, Tool};
use super::{Class, Remedy};
use crate::say::Words;

/// The first row that fits gives the class and the remedy, so the particular stands before the general. Connection
/// failures come before all of them; their words are in `signature.rs`, since ids hang on them.
pub const ROWS: &[KnownError] = &[
    // The runtime's warning that a tool failed. It quotes the call, whose words are no part of the error.
    words(r"^⚠.{0,6} message(:.*)? failed").from(&[Runtime]).class(Class::Delivery).remedy(Remedy::AgentsSendFailed),
    words(r"^⚠.{0,6} edit(:.*)? failed$").from(&[Runtime]).class(Class::Model).remedy(Remedy::EditFailed),
    words(r"^⚠.{0,6} read(:.*)? failed$").from(&[Runtime]).class(Class::Config).remedy(Remedy::ReadFailed),
    words(r"^⚠.{0,6} write(:.*)? failed$").from(&[Runtime]).class(Class::Config).remedy(Remedy::WriteFailed),
    words(r"^⚠.{0,6} (cron|gateway)(:.*)? failed$").from(&[Runtime]).class(Class::Model).remedy(Remedy::SchedulerToolFailed),
    words(r"^⚠.{0,6} web fetch(:.*)? failed$").from(&[Runtime]).class(Class::Network).remedy(Remedy::FetchFailed),
    words(r"^⚠.{0,6} web search(:.*)? failed$").from(&[Runtime]).class(Class::Network).remedy(Remedy::SearchFailed),
    words(r"^⚠.{0,6} [a-z ]{1,24}:.* failed$").from(&[Runtime]).class(Class::Business),
    // A scheduler's own refusals and limits.
    words(r"job execution timed out|timed out before a response|^command timed out")
        .from(&[Runtime, Script])
        .class(Class::Config)
        .remedy(Remedy::RunTimeout),
    words(r"^main job requires").from(&[Runtime]).class(Class::Config).remedy(Remedy::PromptInMainSession),
    words(r"^isolated job requires").from(&[Runtime]).class(Class::Config).remedy(Remedy::EventInOwnSession),
    words(r"^schedule error|invalid cron schedule").from(&[Runtime]).class(Class::Config).remedy(Remedy::BadSchedule),
    words(r"unrecognized keys?: ").from(&[Runtime]).class(Class::Config).remedy(Remedy::UnknownSetting),
    words(r"is draining for restart|pairing required").from(&[Runtime]).class(Class::Scheduler),
    words(r"session file locked").from(&[Runtime]).class(Class::Scheduler).remedy(Remedy::SessionLocked),
    words(r"^blocked: prompt|injection scanner").from(&[Runtime]).class(Class::Config).remedy(Remedy::PromptBlocked),
    // A send can also fail the run itself, if there was no answer beside it.
    of_sending(r"no configured channels", Remedy::NoChannel),
    of_sending(
        r"(channel|recipient) is required|requires (a )?(target|recipient)|no (delivery )?target|target is missing",
        Remedy::NoTarget,
    ),
    of_sending(
        r"(?x) (unsupported|unknown)\x20(channel:|platform) | (outbound|account|platform).{0,40}\x20not\x20(configured|enabled)
          | bot\x20token\x20missing",
        Remedy::ChannelNotSetUp,
    ),
    of_sending(r"property 'tenant_access_token'", Remedy::ChannelKeyRefused),
    of_sending(r"announce delivery failed", Remedy::SendFailed),
    of_sending(r"chat not found|channel_not_found|to a numeric chat id", Remedy::WrongTarget),
    of_sending(r"blocked by the user|bot was kicked|bot is not a member|not_in_channel", Remedy::BotShutOut),
    words(r"too long|too_long|or fewer in length").from(&[Delivery]).remedy(Remedy::MessageTooLong),
    words(r"rate.?limit|too many requests|flood control|限流").from(&[Delivery]).remedy(Remedy::RateLimit),
    words(r"unauthori[sz]ed|invalid_auth|access_token|invalid token").from(&[Delivery]).remedy(Remedy::ChannelKeyRefused),
    words(r"forbidden|missing (access|permissions)|contexttoken").from(&[Delivery]).remedy(Remedy::BotShutOut),
    words(r"status code 40[04]|unknown channel").from(&[Delivery]).remedy(Remedy::WrongTarget),
    words(r"connection closed|network request for|not connected|no active .{0,20}listener").from(&[Delivery]).remedy(Remedy::SendFailed),
    // Git gives its reason above the line that says that the push failed.
    words(r"push protection|push cannot contain secrets").on_any_line().remedy(Remedy::PushHoldsASecret),
    words(r"\((fetch first|non-fast-forward)\)|rejected\].*cannot lock ref").on_any_line().remedy(Remedy::PushBehind),
    // Errors that are plain from their words, whatever status comes with them.
    words(r"no space left on device|disk (is )?full|disk quota exceeded|磁盘(已满|空间不足)").remedy(Remedy::FullDisk),
    words(
        r"(?x) content.?(filter|polic|management|moderation|exists\x20risk) | safety\x20(filter|system)
          | data.?inspection | inappropriate\x20content | new_sensitive
          | 内容(审核|安全|违规) | 敏感(内容|词|信息)",
    )
    .class(Class::Model)
    .remedy(Remedy::ContentFilter),
    words(
        r"(?x) payment\x20required | insufficient.{0,9}(credit|balance|fund) | more\x20credits
          | out\x20of\x20credits | (balance|credit)\x20is\x20too\x20low | your\x20extra\x20usage
          | billing\x20error | 余额不足 | 欠费",
    )
    .class(Class::Business)
    .remedy(Remedy::Unpaid),
    // A quota by the minute is back before anybody could act.
    words(r"(quota|limit|requests|tokens).{0,40}per.?(min|sec)|(?-u:\b)[rt]pm(?-u:\b)")
        .class(Class::Network)
        .remedy(Remedy::RateLimit),
    words(
        r"(?x) (usage|daily|weekly|monthly|spending|plan)\x20limit | limit.{0,30}per.?day
          | quota.{0,24}(exceed|exhaust|reached|used\x20up|spent)
          | (exceeded|exhausted|insufficient|out\x20of).{0,20}quota
          | (额度|配额|用量).{0,6}(用完|用尽|耗尽|不足|上限|超)",
    )
    .class(Class::Business)
    .remedy(Remedy::SpentQuota),
    words(r"rate.?limit|too many requests|限流")
        .class(Class::Network)
        .remedy(Remedy::RateLimit)
        .name(ErrorName::RateLimit),
    words(r"truncated due to output|output (length|token) limit|remained truncated")
        .class(Class::Context)
        .remedy(Remedy::OutputLimit),
    words(r"no model configured").class(Class::Config).remedy(Remedy::NoModel),
    words(r"model not allowed|models allowlist").from(&[Runtime]).class(Class::Config).remedy(Remedy::ModelNotAllowed),
    words(r"not support model|no endpoints found|not a valid model")
        .from(&[Runtime])
        .class(Class::Config)
        .remedy(Remedy::NoSuchModel),
    words(
        r"(?x) unknown\x20(provider|model)
          | model.{0,40}(not\x20(found|supported)|does\x20not\x20exist)",
    )
    .class(Class::Config)
    .remedy(Remedy::NoSuchModel),
    words(r"^script timed out").class(Class::Script).remedy(Remedy::ScriptTimeout),
    words(r"^script not found.*(\.(py|sh|js|bat)\s+\S|[/\\]#!|[/\\](bash|sh|python3?|node|uv|cd|echo|curl)\s)")
        .class(Class::Config)
        .remedy(Remedy::ScriptIsACommand),
    words(r"^script not found").class(Class::Config).remedy(Remedy::ScriptMissing),
    words(r"^blocked: script path").class(Class::Config).remedy(Remedy::ScriptMissing).name(ErrorName::RefusedCall),
    words(r"no module named|command not found")
        .class(Class::Config)
        .remedy(Remedy::MissingProgram)
        .name(ErrorName::Missing),
    words(r"cannot find module|not found on path").remedy(Remedy::MissingProgram),
    // The model and its provider.
    of_the_model(r"no (api key|[a-z ]{0,20}credentials) (found|stored)|no inference provider", Class::Auth, Remedy::NoKey),
    of_the_model(r"token refresh failed|refresh.token|re-?authenticate|not logged in", Class::Auth, Remedy::LoginExpired),
    of_the_model(r"context window.{0,40}(too small|below the minimum)", Class::Config, Remedy::ContextTooSmall),
    of_the_model(
        r"context.(overflow|length.exceeded)|maximum context length|prompt is too long|payload too large",
        Class::Context,
        Remedy::ContextOverflow,
    ),
    of_the_model(r"requires more system memory", Class::Config, Remedy::ModelTooLarge),
    of_the_model(r"invalid tool call|request schema or tool payload", Class::Model, Remedy::BadToolCalls),
    of_the_model(r"empty response|couldn't generate a response", Class::Model, Remedy::EmptyAnswer),
    of_the_model(r"(request|api call) timed out|broken pipe", Class::Network, Remedy::ProviderTimeout),
    // Its libraries print a status first and bare, where in a script's output that would be a count.
    of_the_model(r"^401 |incorrect api key", Class::Auth, Remedy::KeyRefused),
    of_the_model(r"^5[0-9][0-9] |overloaded|繁忙|负载较高|请求拥挤", Class::Network, Remedy::ServiceDown),
    of_the_model(r"request rate increased", Class::Network, Remedy::RateLimit),
    words(r"is not authorized to").from(&[Runtime]).class(Class::Auth),
    // HTTP statuses. One such as 400 or 404 leaves the cause to the words.
    status(&[402..=402]).class(Class::Business).remedy(Remedy::Unpaid),
    // Providers also refuse an empty account with these, and no retry or new key mends that.
    status(&[403..=403, 429..=429]).and(UNPAID).class(Class::Business).remedy(Remedy::Unpaid),
    // The key is good; the model is not on offer.
    status(&[401..=401, 403..=403]).and(r"model.*not supported|not supported.*model").class(Class::Config).remedy(Remedy::NoSuchModel),
    status(&[401..=401]).class(Class::Auth).remedy(Remedy::KeyRefused),
    // A web site also answers 403 to a robot that has no key at all.
    status(&[403..=403]).from(&[Runtime]).class(Class::Auth).remedy(Remedy::KeyRefused),
    status(&[403..=403, 407..=407]).class(Class::Auth),
    status(&[413..=413]).class(Class::Context),
    status(&[429..=429]).class(Class::Network).remedy(Remedy::RateLimit),
    status(&[500..=599]).class(Class::Network).remedy(Remedy::ServiceDown),
    status(&[408..=408]).class(Class::Network),
    // Words that show only a class.
    // A call that asks for too long a time limit is refused at once, and so is one that nobody approves.
    words(
        r"(?x) invalid\x20(value\x20for\x20)?timeout | timeout.{0,30}(must\x20be|too\x20(large|high)|out\x20of\x20range)
          | haven't\x20granted\x20it | permission\x20to\x20use.{0,120}denied | call\x20was\x20not\x20approved",
    )
    .class(Class::Config)
    .name(ErrorName::RefusedCall),
    words(r"does not exist\.$|exceeds the maximum of|^blocked").class(Class::Config).name(ErrorName::RefusedCall),
    words(r"config|no model|not supported|script not found|approv|module.?not.?found|未配置").class(Class::Config),
    words(r"unauthori[sz]ed|forbidden|authenticat|credential|登录").class(Class::Auth).name(ErrorName::Login),
    words(r"(token|login|session|cookie|api.?key).{0,20}(expired|revoked)|invalid.{0,5}(token|api.?key)|(令牌|密钥|凭证).{0,6}(过期|失效)")
        .class(Class::Auth)
        .remedy(Remedy::KeyRefused),
    words(
        r"(?x) api.?key | (token|login|session|cookie).{0,20}(expired|invalid|fail|revoked) | invalid.{0,12}(token|key)
          | access.?denied | signature.?does | (令牌|密钥|凭证|凭据).{0,6}(过期|无效|失效|不正确|错误) | 鉴权 | 认证 | 授权",
    )
    .class(Class::Auth),
    words(r"(took|takes|taking) too long").class(Class::Network),
    words(r"context.{0,9}(length|window|limit)|too many tokens|too (long|large)|iteration|上下文").class(Class::Context),
    words(UNPAID).class(Class::Business),
    words(r"statement.{0,40}timeout").class(Class::Script),
    words(r"quota").class(Class::Network).name(ErrorName::RateLimit),
    words(r"timed? ?out|超时").class(Class::Network).name(ErrorName::Timeout),
    words(r"overloaded|bad gateway|service unavailable").class(Class::Network),
    words(r"empty response|invalid api response|invalid tool call").class(Class::Model),
    words(r"permissionerror|eacces|\[winerror 5\]").remedy(Remedy::NoPermission),
    // How agents and tools speak of an error. These words are too loose to give a class.
    words(r"exceeds? the max|invalid (argument|parameter)|not allowed|blocked|approval|does not exist\.|上限|审批")
        .name(ErrorName::RefusedCall),
    words(r"too slow|exit 124").name(ErrorName::Timeout),
    words(r"429|频率").name(ErrorName::RateLimit),
    words(r"40[13]|expired|permission denied|过期|权限").name(ErrorName::Login),
    words(r"connect|network|proxy|dns|resolve host|unreachable|50[234]|网络|连接").name(ErrorName::Network),
    words(r"no such file|not found|404|不存在|找不到").name(ErrorName::Missing),
];

const UNPAID: &str = r"billing|payment required|insufficient.{0,9}(credit|balance|fund|quota)|余额";

pub struct KnownError {
    /// A regular expression for the error in lower case.
    pub words: &'static str,
    /// If there are any, the error must also have an HTTP status among them.
    statuses: &'static [RangeInclusive<u16>],
    /// `None` where the class depends on what met the error: a script, an agent or a delivery.
    pub class: Option<Class>,
    pub remedy: Option<Remedy>,
    pub name: Option<ErrorName>,
    sources: &'static [ErrorSource],
    /// The words count anywhere in the error, and not only in its main line.
    pub is_on_any_line: bool,
}

const fn words(words: &'static str) -> KnownError {
    KnownError {
        words,
        statuses: &[],
        class: None,
        remedy: None,
        name: None,
        sources: &[Runtime, Script, Tool],
        is_on_any_line: false,
    }
}

const fn of_sending(pattern: &'static str, remedy: Remedy) -> KnownError {
    words(pattern).from(&[Runtime, Delivery]).class(Class::Delivery).remedy(remedy)
}

const fn of_the_model(pattern: &'static str, class: Class, remedy: Remedy) -> KnownError {
    words(pattern).from(&[Runtime]).class(class).remedy(remedy)
}

const fn status(statuses: &'static [RangeInclusive<u16>]) -> KnownError {
    KnownError { statuses, ..words("") }
}

impl KnownError {
    const fn and(self, words: &'static str) -> KnownError {
        KnownError { words, ..self }
    }

    const fn from(self, sources: &'static [ErrorSource]) -> KnownError {
        KnownError { sources, ..self }
    }

    const fn on_any_line(self) -> KnownError {
        KnownError { is_on_any_line: true, ..self }
    }

    const fn class(self, class: Class) -> KnownError {
        KnownError { class: Some(class), ..self }
    }

    const fn remedy(self, remedy: Remedy) -> KnownError {
        KnownError { remedy: Some(remedy), ..self }
    }

    const fn name(self, name: ErrorName) -> KnownError {
        KnownError { name: Some(name), ..self }
    }

    /// Whether an error from this source, with these HTTP statuses, can fit the row.
    pub fn allows(&self, source: ErrorSource, statuses: &[u16]) -> bool {
        if !self.sources.contains(&source) {
            return false;
        }
        self.statuses.is_empty() || statuses.iter().any(|status| self.statuses.iter().any(|ours| ours.contains(status)))
    }
}

/// What a sentence calls an error. Where a text fits several, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorName {
    RefusedCall,
    Timeout,
    RateLimit,
    Login,
    Network,
    Missing,
}

impl ErrorName {
    pub fn words(self) -> Words {
        match self {
            ErrorName::RefusedCall => Words { en: "a refused call", zh: "调用被拒" },
            ErrorName::Timeout => Words { en: "a timeout", zh: "超时" },
            ErrorName::RateLimit => Words { en: "a rate limit", zh: "限流" },
            ErrorName::Login => Words { en: "a login problem", zh: "登录问题" },
            ErrorName::Network => Words { en: "a network fault", zh: "网络故障" },
            ErrorName::Missing => Words { en: "something missing", zh: "缺少某样东西" },
        }
    }
}
