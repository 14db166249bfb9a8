//! `review --ask`: gives each question to the user's command, and keeps the replies as marks.

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::console::{self, warn_if_empty};
use super::options::Options;
use super::output::Output;
use super::status::Status;
use super::{environment, shell};
use crate::app::{Audited, LAST_WEEK};
use crate::ask::{AskOutcome, AskedCase, Case, Cases, Reply};
use crate::audit::{Author, Correction, View};
use crate::checks::RunKey;
use crate::config::Duration;
use crate::limits::{ASK_FAILURES_IN_A_ROW, ASK_TIME};
use crate::report::Format;
use crate::report::ask::AskReport;
use crate::say::{Message, Seconds, Voice, tell};
use crate::text::{excerpt, masked};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Let your own model read the runs: this shell command gets one question at a time on standard input, with a job's
    /// name, prompt and answer, and prints the model's reply
    #[arg(long = "ask", id = "ask", value_name = "COMMAND")]
    pub command: Option<String>,

    /// Ask at most this many questions
    #[arg(long, value_name = "N", default_value_t = 50, requires = "ask")]
    limit: usize,

    /// Stop a call of the command that takes longer
    #[arg(long, value_name = "DURATION", default_value = ASK_TIME, requires = "ask")]
    timeout: Duration,

    /// Show the questions; run nothing and save nothing
    #[arg(long, requires = "ask")]
    dry_run: bool,
}

pub fn run(command: &str, args: &Args, options: &Options) -> Result<Status> {
    ensure!(!command.trim().is_empty(), "--ask needs a command, such as --ask 'llm -n'");
    ensure!(args.timeout.0 > 0.0, "--timeout must be more than 0");
    ensure!(!options.no_redact, "--ask takes no --no-redact: a question never holds keys, tokens or passwords");
    let output = Output::new(options, Format::TEXT)?;
    let session = options.session()?;
    let audited = session.audit(LAST_WEEK)?;
    let view = &audited.view();
    warn_if_empty(view);

    let Cases { mut to_ask, repeated } = Cases::of(view);
    let open_cases = to_ask.len();
    to_ask.truncate(args.limit);
    let mut report = AskReport { view, is_dry_run: args.dry_run, asked: Vec::new(), left: 0, repeats_marked: 0 };
    if args.dry_run {
        report.asked = to_ask.into_iter().map(|case| AskedCase { case, outcome: AskOutcome::NotSent }).collect();
    } else {
        // A reply may cost money, so find out first whether it can be saved.
        audited.ensure_can_mark(to_ask.iter().map(|case| case.latest.key))?;
        for (case, reply) in &repeated {
            report.repeats_marked += save(&audited, &case.runs_changed_by(reply), reply)?;
        }
        report.asked = ask_each(to_ask, command, Seconds(args.timeout.0), &audited)?;
    }
    report.left = open_cases - report.asked.len();
    output.write(&report)?;

    let any_failed = report.asked.iter().any(|asked| asked.outcome.error().is_some());
    // `--fail-on` must see the new marks.
    let audited = if options.fail_on.is_some() { session.audit(LAST_WEEK)? } else { audited };
    Ok(match Status::of(audited, options) {
        Status::Done if any_failed => Status::Damaged,
        status => status,
    })
}

/// Each reply is saved at once, so an interruption loses none.
fn ask_each<'a>(cases: Vec<Case<'a>>, command: &str, limit: Seconds, audited: &Audited) -> Result<Vec<AskedCase<'a>>> {
    let view = &audited.view();
    let bar = progress_bar(cases.len(), view.voice());
    let mut asked = Vec::new();
    let mut failures_in_a_row = 0;
    for case in cases {
        let question = case.question(view);
        let printed = shell::run(command, &question.text, limit);
        failures_in_a_row = if printed.is_err() { failures_in_a_row + 1 } else { 0 };
        let outcome = match printed.and_then(|printed| Reply::read(&printed, &question)) {
            Ok(reply) => {
                save(audited, &case.runs_to_mark(&reply), &reply)?;
                AskOutcome::Replied(reply)
            }
            Err(error) => {
                bar.suspend(|| warn_of_failure(view, command, &case, &error));
                AskOutcome::Failed(error)
            }
        };
        asked.push(AskedCase { case, outcome });
        bar.inc(1);
        if failures_in_a_row == ASK_FAILURES_IN_A_ROW {
            bar.suspend(|| warn_of_giving_up(view.voice()));
            break;
        }
    }
    Ok(asked)
}

/// Returns how many runs were marked.
fn save(audited: &Audited, runs: &[RunKey], reply: &Reply) -> Result<usize> {
    let now = environment::machine().clock;
    let correction = Correction::checked(reply.verdict, reply.quote.as_deref(), Author::Model, now)?;
    Ok(audited.mark(runs, &correction)?.len())
}

/// It is drawn only on a terminal.
fn progress_bar(questions: usize, voice: Voice) -> ProgressBar {
    let template = voice.pick("asking {pos}/{len} {wide_bar} {elapsed}", "正在询问 {pos}/{len} {wide_bar} {elapsed}");
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(questions as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(std::time::Duration::from_millis(500));
    bar
}

fn warn_of_failure(view: &View, command: &str, case: &Case, error: &Message) {
    let command = excerpt(&masked(command), 60);
    let job = view.name(case.latest.key.job);
    let run = case.latest.run.short_id();
    let warning = tell!(
        view.voice(),
        en: "`{command}` gave no verdict on {job}, run {run}: {error}",
        zh: "`{command}` 未能判定 {job} 的运行 {run}：{error}",
        error,
    );
    console::tell("warning", &warning);
}

fn warn_of_giving_up(voice: Voice) {
    let warning = tell!(
        voice,
        en: "the command failed {ASK_FAILURES_IN_A_ROW} times in a row, so no more was asked",
        zh: "该命令已连续失败 {ASK_FAILURES_IN_A_ROW} 次，不再继续询问",
    );
    console::tell("warning", &warning);
}
