//! The queries that come with the program.

use anyhow::{Result, anyhow};

use crate::say::Words;
use crate::text::did_you_mean;

pub struct Named {
    pub name: &'static str,
    pub sql: &'static str,
    /// What it answers, in Chinese. The English opens its file.
    zh: &'static str,
}

macro_rules! named {
    ($($name:literal $zh:literal),*) => {
        &[$(Named { name: $name, sql: include_str!(concat!("../../queries/named/", $name, ".sql")), zh: $zh }),*]
    };
}

impl Named {
    pub const ALL: &[Named] = named!(
        "status-counts" "各状态的运行有多少，各得到什么判定。",
        "end-reasons" "智能体的会话如何结束，对应的运行得到什么判定。",
        "delivery-outcomes" "调度器记录的发送结果，与综合所有记录得出的结果对照。",
        "silent-streaks" "每个任务连续成功却不发消息的最长记录。",
        "failing-tools" "失败最多的工具及各自最近的错误。",
        "costliest-jobs" "花费最多的任务，以美元和 token 计。"
    );

    pub fn purpose(&self) -> Words {
        Words { en: self.sql.lines().next().unwrap_or_default().trim_start_matches("-- "), zh: self.zh }
    }
}

/// The SQL that the user means: a single word is a name, as no query is that short.
pub fn sql_of(request: &str) -> Result<&str> {
    let word = request.trim();
    if word.is_empty() || !word.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')) {
        return Ok(request);
    }
    let name = word.to_lowercase().replace('_', "-");
    Named::ALL.iter().find(|named| named.name == name).map(|named| named.sql).ok_or_else(|| {
        let hint = did_you_mean(&name, Named::ALL.iter().map(|named| named.name));
        anyhow!("there is no query named `{word}`{hint}\n`cronaudit query --list` lists them; anything else must be a SELECT.")
    })
}
