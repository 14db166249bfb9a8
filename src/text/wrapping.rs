//! The lines that runtimes put around every error. Cause ids hang on this list, so it must not change.

pub fn is_wrapping(line: &str) -> bool {
    let code = ["Script exited with code ", "exit code ", "exit "].iter().find_map(|start| line.strip_prefix(start));
    matches!(line, "" | "stderr:" | "stdout:" | "…" | "```") || code.is_some_and(|code| code.parse::<i64>().is_ok())
}
