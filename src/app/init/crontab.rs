//! Lines for the system's cron.

use super::commands::Commands;
use crate::app::request::Machine;
use crate::say::{Voice, tell};
use crate::source::Task;
use crate::text::{shell_word, short_id};
use crate::time::Zone;

const DIARY_HOUR: i32 = 7;

/// `send` is a command that sends its standard input to the chat. Without one, cron mails what is printed.
pub fn line(task: &Task, send: Option<&str>, commands: &Commands, voice: Voice) -> String {
    let command = match send {
        Some(send) => format!("send={}; {}", shell_word(send), sending(task, commands, voice)),
        None => task.command.clone(),
    };
    let schedule = match task.name {
        "diary" => morning_in(voice.zone, &commands.request.machine),
        _ => task.schedule.to_owned(),
    };
    format!("{schedule} {}", escaped(&command))
}

/// Cron goes by the machine's clock, which on a server is seldom its owner's.
fn morning_in(home_zone: Zone, machine: &Machine) -> String {
    let ahead = machine.zone.offset_at(machine.clock) - home_zone.offset_at(machine.clock);
    let minute = (DIARY_HOUR * 60 + ahead / 60).rem_euclid(24 * 60);
    format!("{} {} * * *", minute % 60, minute / 60)
}

/// Runs a task and sends its messages through `$send`. Many machines have no mail, so it sends word of its own failure
/// too, which cronaudit cannot do if it does not even start.
fn sending(task: &Task, commands: &Commands, voice: Voice) -> String {
    let name = task.name;
    let failure = tell!(
        voice,
        en: "The cron line for `cronaudit {name}` has failed. Run it by hand to see why.",
        zh: "`cronaudit {name}` 的 cron 行执行失败。请手动运行以查看原因。"
    );
    let failure = shell_word(&failure);
    let command = match name {
        // Once a day is seldom enough to be told each time.
        "diary" => return format!("{{ {} || echo {failure}; }} | sh -c \"$send\"", task.command),
        // A notice counts as told only if it was sent.
        "alert" => format!("{} --send \"$send\"", commands.command(name)),
        _ => task.command.clone(),
    };
    // The file is there from the word of a failure until the task works again.
    let told = format!("\"$HOME/.cronaudit-failed-{}\"", short_id(&commands.name_and_sources(name)));
    format!(
        "told={told}; if {command}; then rm -f \"$told\"; \
         else [ -e \"$told\" ] || {{ echo {failure} | sh -c \"$send\" && touch \"$told\"; }}; false; fi"
    )
}

/// A shell line that takes the lines of these tasks out of the user's crontab, and leaves all others.
pub fn removal(task_names: &[&str], commands: &Commands) -> String {
    let binary = commands.here.binary.file_name().unwrap_or_default().to_string_lossy();
    let mut patterns = String::new();
    for opening in task_names.iter().flat_map(|name| commands.openings(name)) {
        // The binary may have moved since, and its path may stand in quotes.
        for quote in ["", "'"] {
            patterns += &format!(" -e {}", shell_word(&escaped(&format!("{binary}{quote} {opening}"))));
        }
    }
    format!("lines=$(crontab -l) && printf '%s\\n' \"$lines\" | {{ grep -vF{patterns} || true; }} | crontab -")
}

/// Cron takes a bare `%` for a line end.
fn escaped(command: &str) -> String {
    command.replace('%', "\\%")
}
