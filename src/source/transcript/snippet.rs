//! Tells from a piece of Python what it is for, where that is plain.

use crate::history::Role;

const CLOCK: &[&str] =
    &["now", "utcnow", "today", "date", "time", "strftime", "isoformat", "astimezone", "weekday", "ZoneInfo"];
const WRITING: &[&str] = &["write", "writelines", "write_text", "write_file", "dump"];
#[rustfmt::skip]
const INCIDENTAL: &[&str] = &[
    "print", "str", "len", "format", "join", "open", "close", "Path", "expanduser", "makedirs", "mkdir", "dumps",
    "timezone", "timedelta",
];

/// Code that calls anything unknown acts.
pub fn role(code: &str) -> Role {
    let (mut tells_the_time, mut writes, mut opens) = (false, false, false);
    for name in functions(code) {
        if ![CLOCK, WRITING, INCIDENTAL].iter().any(|known| known.contains(&name)) {
            return Role::Act;
        }
        tells_the_time |= CLOCK.contains(&name);
        writes |= WRITING.contains(&name);
        opens |= name == "open";
    }
    match (writes, tells_the_time && !opens) {
        (true, _) => Role::Write,
        (_, true) => Role::Bookkeeping,
        _ => Role::Act,
    }
}

/// Whether it reads a log, and prints no traceback of its own.
pub fn reads_a_log(code: &str) -> bool {
    let holds = |signs: &[&str]| signs.iter().any(|sign| code.contains(sign));
    holds(&[".log'", ".log\"", "/log/", "/logs/", " logs ", "'logs'", "\"logs\"", "journalctl"])
        && holds(&["read", "tail", "grep", " in open(", "journalctl", "docker", "kubectl"])
        && !holds(&["print_exc", "format_exc"])
}

fn functions(code: &str) -> impl Iterator<Item = &str> {
    let calls = code.split_inclusive('(').filter_map(|part| part.strip_suffix('('));
    let names = calls.filter_map(|before| before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next());
    names.filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_code_is_less_than_work() {
        assert_eq!(role("from datetime import datetime\nprint(datetime.now().isoformat())"), Role::Bookkeeping);
        assert_eq!(role("Path('tides.md').write_text('calm')"), Role::Write);
        assert_eq!(role("open('tides.md', 'w').write(urlopen(GAUGE).read())"), Role::Act);
        assert_eq!(role("import gauge"), Role::Act);
    }

    #[test]
    fn keeping_a_log_is_not_reading_one() {
        assert!(reads_a_log("print(Path('pump.log').read_text())"));
        assert!(!reads_a_log("logging.basicConfig(filename='pump.log')\npump()"));
    }
}
