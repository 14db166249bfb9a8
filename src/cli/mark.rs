use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::app::{Moment, find};
use crate::audit::{Author, Correction, Mark};
use crate::checks::Verdict;
use crate::report::Format;
use crate::report::marks::{MarkAction, Marks};

/// Give a run your own verdict, which then counts in every command; with no run, list the marks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cronaudit mark 758e18ff28 ok --note \"the error it names is another system's\"
  cronaudit mark 758e18ff28 --clear")]
pub struct Args {
    /// An execution id, a session id, an output path, or a prefix of one
    #[arg(requires = "what")]
    run: Option<String>,

    /// What really happened
    #[arg(group = "what", value_parser = verdicts())]
    verdict: Option<Verdict>,

    /// Why; `why` shows it
    #[arg(long, value_name = "TEXT", requires = "verdict", conflicts_with = "clear", allow_hyphen_values = true)]
    note: Option<String>,

    /// Take the run's mark back
    #[arg(long, group = "what", requires = "run")]
    clear: bool,
}

fn verdicts() -> impl TypedValueParser<Value = Verdict> {
    PossibleValuesParser::new(Mark::VERDICTS.map(<&str>::from)).try_map(|name| name.parse::<Verdict>())
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let output = Output::new(options, Format::TEXT)?;
    let session = options.session()?;
    let audited = session.audit(Moment::All)?;
    let view = &audited.view();
    let report = match (&args.run, args.verdict) {
        (None, _) => Marks::listed(view),
        (Some(name), None) => Marks { view, action: MarkAction::Cleared, marks: vec![audited.clear_mark(name)?] },
        (Some(name), Some(verdict)) => {
            let at = session.request.machine.clock;
            let correction = Correction::checked(verdict, args.note.as_deref(), Author::User, at)?;
            Marks { view, action: MarkAction::Marked, marks: audited.mark(&[find::run(view, name)?], &correction)? }
        }
    };
    output.write(&report)?;
    Ok(Status::of(audited, options))
}
