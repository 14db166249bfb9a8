//! The errors that cronaudit knows: how each is worded, its class, its remedy and its name.

use std::ops::RangeInclusive;

use super::{Class, Remedy};
use crate::say::Words;

/// The first row that fits gives the class and the remedy, so the particular stands before the general. Connection
/// failures come before all of them; their words are in `signature.rs`, since ids hang on them.
pub const ROWS: &[Row] = &[
    // Errors that are plain from their words, whatever status comes with them.
    words(r"no space left on device|disk (is )?full|disk quota exceeded|磁盘(已满|空间不足)").remedy(Remedy::FullDisk),
    words(
        r"(?x) content.?(filter|polic|management|moderation|exists\x20risk) | safety\x20(filter|system)
          | data.?inspection | inappropriate\x20content | 内容(审核|安全|违规) | 敏感(内容|词|信息)",
    )
    .class(Class::Model)
    .remedy(Remedy::ContentFilter),
    words(
        r"(?x) payment\x20required | insufficient.{0,9}(credit|balance|fund) | more\x20credits
          | out\x20of\x20credits | (balance|credit)\x20is\x20too\x20low | 余额不足 | 欠费",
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
    words(
        r"(?x) no\x20model\x20configured | unknown\x20(provider|model)
          | model.{0,40}(not\x20(found|supported)|does\x20not\x20exist)",
    )
    .class(Class::Config)
    .remedy(Remedy::NoSuchModel),
    words(r"^script timed out").class(Class::Script).remedy(Remedy::ScriptTimeout),
    words(r"^script not found.*(\.(py|sh|js|bat)\s+\S|[/\\]#!|[/\\](bash|sh|python3?|node|uv|cd|echo|curl)\s)")
        .class(Class::Config)
        .remedy(Remedy::ScriptIsACommand),
    words(r"^script not found").class(Class::Config).remedy(Remedy::ScriptMissing),
    words(r"no (delivery )?target").remedy(Remedy::NoTarget),
    words(r"no module named|command not found")
        .class(Class::Config)
        .remedy(Remedy::MissingProgram)
        .name(ErrorName::Missing),
    words(r"cannot find module|not found on path").remedy(Remedy::MissingProgram),
    // HTTP statuses. One such as 400 or 404 leaves the cause to the words.
    status(&[402..=402]).class(Class::Business),
    // Providers also refuse an empty account with these, and no retry or new key mends that.
    status(&[403..=403, 429..=429]).and(UNPAID).class(Class::Business),
    // The key is good; the model is not on offer.
    status(&[401..=401, 403..=403]).and(r"model.*not supported|not supported.*model").class(Class::Config),
    status(&[401..=401, 403..=403, 407..=407]).class(Class::Auth),
    status(&[413..=413]).class(Class::Context),
    status(&[408..=408, 429..=429, 500..=599]).class(Class::Network),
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

pub struct Row {
    /// A regular expression for the error in lower case.
    pub words: &'static str,
    /// If there are any, the error must also have an HTTP status among them.
    statuses: &'static [RangeInclusive<u16>],
    /// `None` where the class depends on what met the error: a script, an agent or a delivery.
    pub class: Option<Class>,
    pub remedy: Option<Remedy>,
    pub name: Option<ErrorName>,
}

const fn words(words: &'static str) -> Row {
    Row { words, statuses: &[], class: None, remedy: None, name: None }
}

const fn status(statuses: &'static [RangeInclusive<u16>]) -> Row {
    Row { statuses, ..words("") }
}

impl Row {
    const fn and(self, words: &'static str) -> Row {
        Row { words, ..self }
    }

    const fn class(self, class: Class) -> Row {
        Row { class: Some(class), ..self }
    }

    const fn remedy(self, remedy: Remedy) -> Row {
        Row { remedy: Some(remedy), ..self }
    }

    const fn name(self, name: ErrorName) -> Row {
        Row { name: Some(name), ..self }
    }

    /// Whether an error with these HTTP statuses can fit the row.
    pub fn allows(&self, statuses: &[u16]) -> bool {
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
