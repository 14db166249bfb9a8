//! The kinds of cause.

use serde::Serialize;

use crate::say::Words;

/// What kind of remedy a cause calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Class {
    Network,
    Model,
    Context,
    Business,
    Config,
    Auth,
    Script,
    Delivery,
    Scheduler,
}

impl Class {
    pub fn remedy(self) -> Words {
        let (en, zh) = match self {
            Class::Network => {
                ("Check the network, the proxy and the service, then retry.", "检查网络、代理和对方服务，然后重试。")
            }
            Class::Model => ("Change the prompt or the model.", "调整提示词或更换模型。"),
            Class::Context => {
                ("Shorten what the job reads or writes, or split the job.", "缩短输入或输出，或拆分任务。")
            }
            Class::Business => ("A person must look at the error and the job's data.", "需要有人查看错误和任务数据。"),
            Class::Config => ("Correct the job's or the scheduler's settings.", "修正任务或调度器的配置。"),
            Class::Auth => ("Renew the key or sign in again.", "更新密钥或重新登录。"),
            Class::Script => ("Run the script by hand and mend it.", "手动运行脚本并修复。"),
            Class::Delivery => ("Check the chat target and the bot's access to it.", "检查消息目标和机器人的权限。"),
            Class::Scheduler => {
                ("Check that the scheduler is running, and why it stopped.", "确认调度器在运行，并查明停止原因。")
            }
        };
        Words { en, zh }
    }
}
