use anyhow::{Context, Result, ensure};

use super::console::Console;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use super::{default_sources, environment};
use crate::app::{Host, Installation, Moment, Session, SetupLines};
use crate::audit::View;
use crate::report::Format;
use crate::report::init::{self, Steps};
use crate::say::{Voice, tell};
use crate::time::DAY;

/// Print a first config for this home, and the lines that schedule a diary, alerts and an archive
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit init
  cronaudit init --deliver telegram:1234 --lines scheduler | sh
  cronaudit init --remove | sh")]
pub struct Args {
    /// The chat for the diary and alerts, such as telegram:1234 [default: the chat of your jobs, if they have just one]
    #[arg(long, value_name = "TARGET")]
    deliver: Option<String>,

    /// Also schedule `review --ask COMMAND`, so that your own model reads each hour's runs
    #[arg(long, value_name = "COMMAND")]
    ask: Option<String>,

    /// Print the shell lines that undo the set-up: the scheduler's jobs, or with `--lines cron` the crontab's lines
    #[arg(long)]
    remove: bool,

    /// Print just these lines, ready to use
    #[arg(long, value_name = "FOR")]
    lines: Option<Runner>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Runner {
    /// Shell commands that save the config, add jobs to the home's own scheduler and send a first message
    Scheduler,
    /// Lines for `crontab -e`
    Cron,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let run_logs = if options.source.is_empty() { default_sources::run_log_places() } else { Vec::new() };
    let here = environment::installation(run_logs).context("cannot tell where this program lies")?;
    let session = options.session()?;
    let audited = session.audit(Moment::Ago(30.0 * DAY))?;
    let view = audited.view();
    let text = if args.remove { removal(args, &session, &view, &here)? } else { setup(args, &session, view, &here)? };
    output.write_with(|out| Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?))?;
    Ok(Status::of(audited, options))
}

fn setup(args: &Args, session: &Session, mut view: View, here: &Installation) -> Result<String> {
    let is_ask_blank = args.ask.as_ref().is_some_and(|command| command.trim().is_empty());
    ensure!(
        !is_ask_blank,
        view.voice().pick("--ask needs a command, such as 'llm -n'", "--ask 需要一个命令，例如 'llm -n'")
    );
    let SetupLines { lang, save, scheduler, crontab, crontab_trial, chat } =
        session.setup_lines(&view, here, args.deliver.as_deref(), args.ask.as_deref())?;
    view.lang = lang;
    Ok(match args.lines {
        Some(Runner::Scheduler) => one_a_line(save.into_iter().chain(scheduler?)),
        Some(Runner::Cron) => {
            let lines = crontab?;
            Console.warn(&what_cron_will_do(crontab_trial.as_deref(), view.voice()));
            one_a_line(lines)
        }
        None => {
            let steps = Steps {
                save,
                scheduler: scheduler.map_err(|refusal| refusal.to_string()),
                crontab: crontab.map_err(|refusal| refusal.to_string()),
                chat,
            };
            init::config(&view, &steps)
        }
    })
}

/// Nothing in a crontab runs at once, so the first message takes a command of its own.
fn what_cron_will_do(trial: Option<&str>, voice: Voice) -> String {
    match trial {
        Some(trial) => tell!(
            voice,
            en: "nothing has been sent yet. This sends a first message as these lines would:\n  {trial}",
            zh: "尚未发送任何消息。以下命令会按这些 cron 行的方式发送第一条消息：\n  {trial}"
        ),
        None => tell!(
            voice,
            en: "these lines send to no chat, so cron will mail their messages. To send, they need --deliver, and the \
                 scheduler's command on your PATH",
            zh: "这些 cron 行不会向聊天发送消息，消息将由 cron 以邮件发出。要发往聊天，需要 --deliver，\
                 且调度器的命令须在 PATH 中"
        ),
    }
}

fn removal(args: &Args, session: &Session, view: &View, here: &Installation) -> Result<String> {
    if matches!(args.lines, Some(Runner::Cron)) {
        return Ok(one_a_line([session.crontab_removal(here)]));
    }
    let lines = session.scheduler_removal(view)?;
    if lines.is_empty() {
        Console.warn(view.voice().pick(
            "the scheduler has no job of cronaudit's; for lines in a crontab, add --lines cron",
            "调度器中没有 cronaudit 的任务；如需移除 crontab 中的行，请加上 --lines cron",
        ));
    }
    Ok(one_a_line(lines))
}

fn one_a_line(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}
