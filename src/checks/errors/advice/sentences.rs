//! What each remedy says of any job.

use crate::checks::errors::Remedy;
use crate::say::{Message, Words, say};

/// `None` where only the run's own records, or the step, would say anything.
pub fn of(remedy: Remedy) -> Option<Message> {
    let (en, zh) = match remedy {
        Remedy::Unpaid => ("The account has no credit left: top it up.", "账户余额不足：请充值。"),
        Remedy::SpentQuota => (
            "The quota is used up, and retrying will not help: wait for its reset, or buy more.",
            "额度已用完，重试无济于事：请等待额度重置，或购买更多额度。",
        ),
        Remedy::QuotaHold(until) => {
            return Some(say!(
                en: "The scheduler holds the job until {until}, for its quota. You can wait for that.",
                zh: "因额度用尽，调度器将该任务暂缓到 {until}。可以等到那时。",
                until,
            ));
        }
        Remedy::RateLimit => (
            "It met a rate limit: run it less often, or at another minute than your other jobs.",
            "触发了限流：请降低运行频率，或与其他任务错开时间。",
        ),
        Remedy::NoKey => ("No key is stored for the model's provider.", "没有为该模型的服务商保存密钥。"),
        Remedy::KeyRefused => (
            "The key was refused: it is wrong, has expired or lacks a permission.",
            "密钥被拒绝：它有误、已过期或缺少权限。",
        ),
        Remedy::LoginExpired => (
            "The login to the model's provider has lapsed, and cannot renew itself.",
            "模型服务商的登录已失效，且无法自动续期。",
        ),
        Remedy::ServiceDown => {
            ("The fault is the service's own, so the job needs no change.", "故障出在对方服务，任务本身无需修改。")
        }
        Remedy::ProviderTimeout => {
            ("The model's provider broke off, or did not answer in time.", "模型服务商中断了连接，或没有及时响应。")
        }
        Remedy::NoModel => ("Neither the job nor the scheduler names a model.", "任务和调度器都没有指定模型。"),
        Remedy::NoSuchModel => {
            ("That model or provider is not on offer to this account.", "该账户无法使用这个模型或服务商。")
        }
        Remedy::ModelNotAllowed => (
            "Your own config does not allow that model: add it to the list of models there.",
            "你自己的配置不允许使用这个模型：请把它加入配置中的模型列表。",
        ),
        Remedy::ModelDrift => (
            "The default model has changed since the job was made: ask the agent to pin a provider and a model on it.",
            "默认模型在任务创建后变过：请让智能体为该任务固定服务商和模型。",
        ),
        Remedy::ModelTooLarge => {
            ("The model does not fit in this machine's free memory.", "本机的可用内存装不下这个模型。")
        }
        Remedy::ContextTooSmall => (
            "The model's context window is below the agent's minimum. If the figure in the error is too low, correct it \
             in the model's settings.",
            "模型的上下文窗口低于智能体的最低要求。若错误中的数值偏小，请在模型配置中改正。",
        ),
        Remedy::ContextOverflow => (
            "It read more than the model can hold: have it read less at a time, or split the job.",
            "读入的内容超出了模型的容量：请让它每次少读一些，或拆分任务。",
        ),
        Remedy::OutputLimit => (
            "The answer outgrew the model's output limit: ask for a shorter one, or have it write a file in parts.",
            "回答超出了模型的输出上限：请要求更短的回答，或让它分段写入文件。",
        ),
        Remedy::ContentFilter => (
            "A content filter refused it: reword the prompt, or narrow what it reads.",
            "被内容审核拦截：请改写提示词，或缩小读取范围。",
        ),
        Remedy::BadToolCalls => (
            "The model and its provider do not agree on the form of a tool call.",
            "模型与其服务商的工具调用格式不兼容。",
        ),
        Remedy::CallsAsText => (
            "The model wrote its calls out as text, so nothing ran. See that the job has those tools; if it has, this \
             model handles them badly, and the job needs another.",
            "模型把调用写成了文字，因此什么都没有执行。请确认任务可以使用这些工具；若可以，则是该模型不善于调用工具，请换一个。",
        ),
        Remedy::Interrupted => ("It is not retried.", "它不会自动重试。"),
        Remedy::ModelStall => ("The model stopped answering.", "模型中途不再响应。"),
        Remedy::EditFailed => (
            "An edit fails unless the file holds the exact old text, once. Tell the job to read the file first, or to \
             append to it.",
            "只有文件中恰好有一处与旧文本完全一致，编辑才会成功。请让任务先读取文件，或改为追加内容。",
        ),
        Remedy::ReadFailed => (
            "A failed read fails the run, even if the agent copes. Create the file, or tell the job to test with a shell \
             command whether it exists before reading it.",
            "读取失败会使整次运行记为失败，即使智能体已妥善处理。请创建该文件，或在提示词中要求先用 shell 命令确认它存在再读取。",
        ),
        Remedy::WriteFailed => (
            "See that the file lies in the workspace of the agent that runs this job, and that the scheduler's user may \
             write it.",
            "请确认该文件位于运行此任务的那个智能体的工作区内，且调度器的用户有权写入。",
        ),
        Remedy::SchedulerToolFailed => (
            "The agent tried to manage its own scheduler. Tell it not to, or move that step into a script.",
            "智能体试图操作调度器本身。请在提示词中禁止这样做，或把这一步移到脚本里。",
        ),
        Remedy::NoPermission => (
            "The scheduler's user may not open the file that the error names: correct its owner or its mode.",
            "调度器的用户无权访问错误中提到的文件：请改正它的属主或权限。",
        ),
        Remedy::UnknownSetting => (
            "The scheduler's config has a key that this release does not know: remove the one that the error names.",
            "调度器的配置中有当前版本不认识的键：请删去错误中提到的那个。",
        ),
        Remedy::FetchFailed => (
            "That page could not be fetched: name another source in the prompt, such as a feed or an API.",
            "该网页无法抓取：请在提示词中换一个来源，例如订阅源或 API。",
        ),
        Remedy::SearchFailed => (
            "Check the search provider's key and quota, or name the pages to read in the prompt.",
            "请检查搜索服务的密钥和额度，或在提示词中直接指定要读取的网页。",
        ),
        Remedy::PromptInMainSession => (
            "It can never run: it has a prompt for an agent, and the main session takes only events.",
            "它永远无法运行：任务内容是给智能体的提示词，而主会话只接受事件。",
        ),
        Remedy::EventInOwnSession => (
            "It can never run: it has an event, and a session of its own takes only a prompt.",
            "它永远无法运行：任务内容是事件，而独立会话只接受提示词。",
        ),
        Remedy::PromptBlocked => (
            "The scheduler took the prompt for an injection: remove what the error names from it, or from the job's \
             skills.",
            "调度器把提示词当成了注入攻击：请从提示词或任务的技能中删去错误所指的内容。",
        ),
        Remedy::ScriptMissing => {
            ("Put the script in the scheduler's `scripts` folder.", "请把脚本放进调度器的 `scripts` 目录。")
        }
        Remedy::ScriptIsACommand => (
            "A job's script is one file name, with no arguments or code: put the command in a file of its own.",
            "任务的脚本只能是一个文件名，不能带参数或代码：请把这条命令写进单独的文件。",
        ),
        Remedy::HiddenExitCode => (
            "Make the script exit non-zero when a step fails (in a shell, `set -e`), so that the scheduler can tell.",
            "请让脚本在某一步失败时返回非零退出码（shell 中用 `set -e`），调度器才能发现。",
        ),
        Remedy::MissingProgram => (
            "Install the missing program, or call it by its full path: a scheduler's `PATH` is shorter than a shell's.",
            "请安装缺少的程序，或用完整路径调用它：调度器的 `PATH` 比登录 shell 的短。",
        ),
        Remedy::NotExecutable => (
            "A file that it runs is not executable: `chmod +x` it.",
            "它要运行的文件不可执行：请对该文件执行 `chmod +x`。",
        ),
        Remedy::Terminated => (
            "It was told to stop, as happens at a restart or a shutdown. That is no bug in the script.",
            "它收到了终止信号，常见于重启或关机。这不是脚本本身的错误。",
        ),
        Remedy::Killed => (
            "It was killed from outside, most often for lack of memory: look for `Out of memory` in the system's log.",
            "它被外部强制终止，最常见的原因是内存不足：请在系统日志中查找 `Out of memory`。",
        ),
        Remedy::FullDisk => {
            ("Free some disk space; `df -h` shows where.", "请清理磁盘空间；可用 `df -h` 查看是哪块磁盘。")
        }
        Remedy::PushBehind => (
            "Something else pushed to that branch first: have the job run `git pull --rebase` before it pushes.",
            "该分支已被别处先行推送：请让任务在推送前先执行 `git pull --rebase`。",
        ),
        Remedy::PushHoldsASecret => (
            "A commit holds a secret, and every push fails until it is gone: drop that commit, and add the file to \
             `.gitignore`.",
            "某次提交含有密钥，不去掉它每次推送都会失败：请撤销该提交，并把该文件加入 `.gitignore`。",
        ),
        Remedy::NoTarget => ("The job has nowhere to send to.", "任务没有可用的发送目标。"),
        Remedy::WrongTarget => (
            "The chat service refused the message: check the job's chat id, and that the bot is in that chat.",
            "聊天服务拒收了消息：请核对任务的会话 ID，并确认机器人在该会话中。",
        ),
        Remedy::NoChannel => ("No chat service is connected to the scheduler.", "调度器没有连接任何聊天服务。"),
        Remedy::ChannelNotSetUp => (
            "The job sends through a channel that is not set up, or that does not exist.",
            "任务使用的渠道尚未配置，或并不存在。",
        ),
        Remedy::ChannelKeyRefused => ("The chat service refused the bot's token.", "聊天服务拒绝了机器人的令牌。"),
        Remedy::BotShutOut => (
            "The bot may not write to that chat: unblock it or add it again, and send it a message.",
            "机器人无权向该会话发消息：请解除屏蔽或重新添加它，再给它发一条消息。",
        ),
        Remedy::MessageTooLong => (
            "The report is longer than the chat allows: set a length in the prompt.",
            "报告超过了聊天服务允许的长度：请在提示词中限定篇幅。",
        ),
        Remedy::AgentsSendFailed => (
            "The agent's own send failed. Tell it only to answer, and let the scheduler send that.",
            "智能体自己发消息失败了。请让它只给出回答，由调度器负责发送。",
        ),
        Remedy::SessionLocked => (
            "Another run, or one that died, holds the lock on its session.",
            "它的会话被另一次运行（或已中止的运行）锁住了。",
        ),
        Remedy::TickError => (
            "The scheduler runs, but cannot start jobs: mend the error that it names, then restart it.",
            "调度器仍在运行，却无法启动任务：请修复它报告的错误，然后重启。",
        ),
        Remedy::OutageOver => (
            "The scheduler is back. Run by hand what it missed and you still need.",
            "调度器已恢复。错过的任务若仍有需要，请手动补跑。",
        ),
        Remedy::KeepsStopping => (
            "If the machine sleeps or is switched off, keep it awake or move the jobs to hours when it is on.",
            "若是机器休眠或关机，请让它保持运行，或把任务改到开机的时段。",
        ),
        Remedy::Resume(command) => {
            return Some(say!(
                en: "If the pause has served its purpose, lift it with `{command}`.",
                zh: "若已无需暂停，请用 `{command}` 恢复。",
            ));
        }
        Remedy::OfItsScheduler(advice) => (advice.en, advice.zh),
        Remedy::NoConnection
        | Remedy::EmptyAnswer
        | Remedy::RunTimeout
        | Remedy::ScriptTimeout
        | Remedy::HungTool
        | Remedy::BadSchedule
        | Remedy::Crash
        | Remedy::SendFailed => return None,
    };
    Some(Words { en, zh }.into())
}
