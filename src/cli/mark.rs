use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::Options;
use super::output::Output;
use super::status::Status;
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
    if let (Some(name), Some(verdict)) = (&args.run, args.verdict) {
        let correction =
            Correction::checked(verdict, args.note.as_deref(), Author::User, session.request.machine.clock)?;
        let (audited, run) = session.audit_of_run(name)?;
        let marks = audited.mark(&[run], &correction)?;
        output.write(&Marks { view: &audited.view(), action: MarkAction::Marked, marks })?;
        return Ok(Status::of(audited, options));
    }
    let audited = session.audit_of_marks()?;
    let view = &audited.view();
    let report = match &args.run {
        Some(name) => Marks { view, action: MarkAction::Cleared, marks: vec![audited.clear_mark(name)?] },
        None => Marks::listed(view),
    };
    output.write(&report)?;
    Ok(Status::of(audited, options))
}
