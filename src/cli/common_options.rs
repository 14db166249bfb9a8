//! Which of the common options each command takes. One table hides the others from its help, and refuses them.

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

/// What a command does about common options that it has no use for. They are named by their flags.
enum Unused {
    /// Passing over them would mislead, for this reason.
    Refuses(&'static [&'static str], &'static str),
    /// It reads no history, and passes over all but these. So an alias that adds `--source` works with it too.
    TakesOnly(&'static [&'static str]),
}

use Unused::{Refuses, TakesOnly};

const TABLE: &[(&str, Unused)] = &[
    ("ack", Refuses(&["since", "until"], "it is about the present; use --for")),
    ("ack", Refuses(&["fail-on"], "run `cronaudit audit` after it")),
    ("alert", Refuses(&["since", "until"], "it tells what is new since its last call")),
    ("alert", Refuses(&["fail-on"], "it exits 0 so that its notices are delivered; use `audit`")),
    ("archive", Refuses(&["job", "profile"], "it keeps a whole home")),
    ("archive", Refuses(&["fail-on"], "it judges nothing")),
    ("archive", Refuses(&["no-archive"], "the archive is what it writes")),
    ("checks", TakesOnly(&["config", "lang", "format", "output"])),
    ("completions", TakesOnly(&["output"])),
    ("diary", Refuses(&["since", "until"], "it covers whole days; use --date and --days")),
    ("init", Refuses(&["format"], "it prints TOML")),
    ("init", Refuses(&["fail-on"], "it judges nothing")),
    ("man", TakesOnly(&[])),
    ("mark", Refuses(&["fail-on"], "run `cronaudit audit` after it")),
    ("mcp", Refuses(&["since", "until", "job"], "each call of a tool names its own window and job")),
    ("mcp", Refuses(&["format", "output", "fail-on"], "it answers on standard output, as MCP")),
    ("mcp", Refuses(&["no-redact"], "what a tool returns goes to a model's provider")),
    ("run", TakesOnly(&["lang"])),
];

fn rows_of(command: &str) -> impl Iterator<Item = &'static Unused> {
    TABLE.iter().filter(move |(name, _)| *name == command).map(|(_, unused)| unused)
}

/// Each flag that a command refuses, with the reason.
fn refusals(command: &str) -> Vec<(&'static str, &'static str)> {
    let mut refusals = Vec::new();
    for row in rows_of(command) {
        if let Refuses(flags, reason) = row {
            refusals.extend(flags.iter().map(|flag| (*flag, *reason)));
        }
    }
    refusals
}

fn takes(command: &str, flag: &str) -> bool {
    rows_of(command).all(|row| match row {
        Refuses(flags, _) => !flags.contains(&flag),
        TakesOnly(flags) => flags.contains(&flag),
    })
}

/// Leaves in each command's list of options only those that it takes.
pub fn hide_unused(program: Command) -> Command {
    let common: Vec<Arg> = program.get_arguments().filter(|option| option.is_global_set()).cloned().collect();
    program.mut_subcommands(|mut command| {
        for option in &common {
            if !takes(command.get_name(), option.get_long().unwrap_or_default()) {
                // clap hands a global option down only to a command that has none of that name.
                command = command.arg(option.clone().hide(true));
            }
        }
        with_refusals_in_help(command)
    })
}

/// The overview calls these options common, so a command's own help says why it is an exception.
fn with_refusals_in_help(command: Command) -> Command {
    let lines: String =
        refusals(command.get_name()).iter().map(|(flag, reason)| format!("  --{flag:<11} {reason}\n")).collect();
    if lines.is_empty() {
        return command;
    }
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    command.after_help(format!("Refused here:\n{lines}\n{examples}"))
}

pub fn refuse_unused(matches: &ArgMatches) -> Result<()> {
    let Some(command) = matches.subcommand_name() else { return Ok(()) };
    for (flag, reason) in refusals(command) {
        if matches.value_source(&flag.replace('-', "_")) == Some(ValueSource::CommandLine) {
            bail!("`{command}` takes no --{flag}: {reason}");
        }
    }
    Ok(())
}
