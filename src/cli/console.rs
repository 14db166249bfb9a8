//! Standard input and standard error, as the command line lends them to a request.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::app::Host;
use crate::audit::View;
use crate::report;
use crate::source::{Progress, files};

/// A message for the person at the terminal. It may quote a source, so it is made inert too.
pub fn tell(level: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(report::plain).collect();
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "cronaudit: {level}: {}", lines.join("\n"));
}

/// Says that the window is empty, for a command whose answer would not.
pub fn warn_if_empty(view: &View) {
    if let Some(emptiness) = view.emptiness() {
        tell("warning", &emptiness);
    }
}

pub struct Console;

impl Host for Console {
    fn warn(&self, warning: &str) {
        tell("warning", warning);
    }

    fn stdin(&self) -> std::io::Result<Vec<u8>> {
        files::read_all(std::io::stdin(), crate::limits::TABLE_BYTES)
    }

    /// A bar that appears only on a terminal, and only if reading takes a while.
    fn progress(&self) -> Box<Progress<'static>> {
        let style = ProgressStyle::with_template("reading {pos}/{len} runs {wide_bar}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden())
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Box::new(move |done, more| {
            bar.inc_length(more as u64);
            bar.inc(done as u64);
            let is_due = bar.is_hidden() && bar.elapsed() > Duration::from_millis(400);
            // The lines of `--verbose` would tear it.
            if is_due && !log::log_enabled!(log::Level::Debug) && std::io::stderr().is_terminal() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        })
    }
}
