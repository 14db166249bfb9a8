//! What in a job's entry keeps Hermes from running it, or from sending its answer.

use std::path::{Component, Path};

use super::records::JobEntry;
use crate::history::{Flaw, FlawKind, Job};
use crate::source::files;

/// Plugins add more, so only a near miss is taken for a slip.
const PLATFORMS: &str = "telegram discord slack whatsapp signal matrix mattermost homeassistant dingtalk feishu wecom \
                         wecom_callback weixin sms email webhook bluebubbles qqbot yuanbao origin local";

pub fn of(entry: &JobEntry, job: &Job) -> Vec<Flaw> {
    let Some(definition) = &job.definition else { return Vec::new() };
    let script = entry.script_flaw.zip(entry.script.as_ref());
    let script = script.map(|(kind, name)| Flaw { kind, quote: definition.quote(format!("script: {name}")) });
    let dead_end = entry.targets.iter().find(|target| leads_nowhere(target));
    let target =
        dead_end.map(|target| Flaw { kind: FlawKind::NoTarget, quote: definition.quote(format!("deliver: {target}")) });
    script.into_iter().chain(target).collect()
}

/// `scripts` is the profile's folder of them. Copies often lack it, and then only the name can tell.
pub fn of_script(script: &str, scripts: &Path) -> Option<FlawKind> {
    // In a copy, an absolute path is of another machine.
    let is_absolute = script.starts_with(['/', '~']) || script.contains(":\\");
    let name = if is_absolute { script.rsplit_once("/scripts/").map_or(script, |(_, name)| name) } else { script };
    let holds_arguments = holds_arguments(name);
    if !scripts.is_dir() || (is_absolute && name == script) {
        return holds_arguments.then_some(FlawKind::ScriptWithArguments);
    }
    match scripts.join(name).canonicalize() {
        Ok(real) if !real.starts_with(scripts.canonicalize().ok()?) => Some(FlawKind::ScriptOutOfReach),
        Ok(real) => (!real.is_file()).then_some(FlawKind::NoScript),
        Err(_) if holds_arguments => Some(FlawKind::ScriptWithArguments),
        Err(_) if Path::new(name).starts_with(Component::ParentDir) => Some(FlawKind::ScriptOutOfReach),
        Err(error) => files::is_missing(&error).then_some(FlawKind::NoScript),
    }
}

/// `count.py --all` or `python3 count.py`, but not `daily count.py`.
fn holds_arguments(name: &str) -> bool {
    let Some((first, rest)) = name.split_once(char::is_whitespace) else { return false };
    let is_an_interpreter = matches!(first.rsplit('/').next(), Some("python" | "python3" | "bash" | "sh" | "node"));
    is_an_interpreter || rest.starts_with('-') || [".py", ".sh", ".bash"].iter().any(|ending| first.ends_with(ending))
}

/// A chat with no platform, a platform with an empty chat, or a misspelt platform.
fn leads_nowhere(target: &str) -> bool {
    let (platform, chat) = target.split_once(':').map_or((target, None), |(platform, chat)| (platform, Some(chat)));
    let platform = platform.to_lowercase();
    let slips = PLATFORMS.split_whitespace().map(|known| strsim::osa_distance(known, &platform)).min();
    chat == Some("") || !platform.starts_with(char::is_alphabetic) || (platform.len() > 4 && slips == Some(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_a_file_in_the_folder() {
        let home = tempfile::TempDir::new().unwrap();
        let scripts = home.path().join("scripts");
        assert_eq!(of_script("lost.py", &scripts), None);
        assert_eq!(of_script("count.py --all", &scripts), Some(FlawKind::ScriptWithArguments));
        std::fs::create_dir(&scripts).unwrap();
        std::fs::write(scripts.join("daily count.py"), "").unwrap();
        for (script, flaw) in [
            ("daily count.py", None),
            ("/srv/other/scripts/daily count.py", None),
            ("lost.py", Some(FlawKind::NoScript)),
            ("python3 lost.py", Some(FlawKind::ScriptWithArguments)),
            ("../count.py", Some(FlawKind::ScriptOutOfReach)),
        ] {
            assert_eq!(of_script(script, &scripts), flaw, "{script}");
        }
    }

    #[test]
    fn a_target_needs_a_platform() {
        assert!(["-1001234", "#ops", "telegram:", "telegarm:12", "discrod"].into_iter().all(leads_nowhere));
        assert!(!["telegram", "Slack:#ops", "origin", "all", "ntfy:news", "bot-chat"].into_iter().any(leads_nowhere));
    }
}
