//! What the machine tells: the clock, the zone, the usual folders, the terminal.

use std::io::IsTerminal;
use std::path::PathBuf;

use crate::app::{Installation, Machine};
use crate::report::Terminal;
use crate::time::Zone;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn machine() -> Machine {
    let ours = |folder: PathBuf| folder.join("cronaudit");
    Machine {
        clock: chrono::Utc::now().into(),
        zone: zone(),
        user_folder: dirs::home_dir(),
        config_folder: dirs::config_dir().map(ours),
        data_folder: dirs::data_dir().map(ours),
    }
}

/// A scheduler may run its scripts with another `HOME`, and cron passes on little else.
pub fn installation(run_logs: Vec<PathBuf>) -> std::io::Result<Installation> {
    let set = |name| Some((name, variable(name)?));
    Ok(Installation {
        binary: std::env::current_exe()?,
        variables: ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].into_iter().filter_map(set).collect(),
        search_path: std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect(),
        run_logs,
    })
}

fn zone() -> Zone {
    let named = |name: String| name.trim_start_matches(':').parse().ok();
    let by_name = variable("TZ").map_or_else(|| iana_time_zone::get_timezone().ok().and_then(named), named);
    by_name.unwrap_or_else(|| Zone::fixed(chrono::Local::now().offset().local_minus_utc()))
}

/// Standard output, as far as it is a terminal. `COLUMNS` sets a width for a pipe too.
pub fn terminal() -> Terminal {
    let stdout = std::io::stdout();
    let measured = || terminal_size::terminal_size_of(&stdout).map(|(width, _)| usize::from(width.0));
    Terminal {
        width: variable("COLUMNS")
            .and_then(|columns| columns.parse().ok())
            .or_else(measured)
            .filter(|width| *width > 0),
        colour: stdout.is_terminal() && variable("NO_COLOR").is_none() && variable("TERM").as_deref() != Some("dumb"),
    }
}
