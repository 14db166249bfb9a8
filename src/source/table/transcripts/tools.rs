//! What the tools of CoCo and Claude Code are for, and how their results tell of a failure.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::step::StepEvent;
use crate::history::{CallOutcome, Role};
use crate::limits;
use crate::source::json::{number, text};
use crate::source::transcript::{ToolResult, command, is_its_own_error, role_by_name};
use crate::text::head;

/// In lower case, as a runtime words a call that it did not let run.
const REFUSALS: [&str; 5] =
    ["requires approval", "require approval", "haven't granted it", "permission to use", "doesn't want to proceed"];

#[derive(Default, Deserialize)]
struct Input<'a> {
    #[serde(borrow)]
    command: Option<&'a RawValue>,
    sql: Option<&'a RawValue>,
    url: Option<&'a RawValue>,
    query: Option<&'a RawValue>,
    file_path: Option<&'a RawValue>,
    path: Option<&'a RawValue>,
    pattern: Option<&'a RawValue>,
    description: Option<&'a RawValue>,
}

/// A result that is itself a JSON object.
#[derive(Default, Deserialize)]
struct StructuredOutput<'a> {
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(alias = "exitCode")]
    exit_code: Option<&'a RawValue>,
    stderr: Option<&'a RawValue>,
}

/// What a call is aimed at, from the JSON of its arguments.
pub fn subject(input: &str) -> String {
    let Input { command, sql, url, query, file_path, path, pattern, description } =
        serde_json::from_str(input).unwrap_or_default();
    let fields = [command, sql, url, query, file_path, path, pattern, description];
    fields.into_iter().find_map(text).unwrap_or_default().into_owned()
}

/// The step for a call's output. The text of a result that plainly worked is not kept.
pub fn result(id: String, is_flagged: bool, output: &str) -> StepEvent {
    let output = output.trim().trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    let stated = stated_error(output);
    let failed = is_flagged || stated.is_some();
    let is_kept = failed || reads_like_an_error(output);
    let error = if is_kept { stated.unwrap_or_else(|| output.to_owned()) } else { String::new() };
    let opening = head(output, 400).to_lowercase();
    let refused = failed && exit_of(&error).is_none() && REFUSALS.iter().any(|words| opening.contains(words));
    StepEvent::Result { id, failed, refused, truncated: output.starts_with("<persisted-output>"), error }
}

fn stated_error(output: &str) -> Option<String> {
    if !output.starts_with('{') {
        return None;
    }
    let fields: StructuredOutput = serde_json::from_str(output).ok()?;
    match number(fields.exit_code) {
        Some(code) if code != 0.0 => Some(format!("Exit code {code}\n{}", text(fields.stderr).unwrap_or_default())),
        _ => text(fields.error).map(Into::into),
    }
}

fn reads_like_an_error(output: &str) -> bool {
    output.len() <= limits::ERROR_BYTES
        && serde_json::value::to_raw_value(output).is_ok_and(|json| is_its_own_error(&json))
}

/// The code and the output in `Exit code 2\nno such pier`.
fn exit_of(error: &str) -> Option<(i64, &str)> {
    let rest = error.strip_prefix("Exit code ")?;
    let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((code.trim().parse().ok()?, output.trim()))
}

/// What came of a call. `ran_a_command` tells whether its output is a program's own.
pub fn outcome(failed: bool, refused: bool, error: &str, ran_a_command: bool) -> ToolResult {
    if refused {
        return ToolResult::new(CallOutcome::Blocked, Some(error));
    }
    if !failed {
        if ran_a_command && !error.is_empty() {
            return ToolResult::exited(0, error);
        }
        return ToolResult::new(CallOutcome::Ok, None);
    }
    if let Some((code, output)) = exit_of(error) {
        return ToolResult::exited(code, format!("exit {code}: {output}").trim_end_matches([':', ' ']));
    }
    if error.contains("No such tool available") {
        return ToolResult::new(CallOutcome::NoSuchTool, Some(error));
    }
    ToolResult::new(CallOutcome::Failed, Some(error))
}

pub fn is_a_shell(tool: &str) -> bool {
    tool.eq_ignore_ascii_case("bash")
}

pub fn starts_a_subagent(tool: &str) -> bool {
    tool.eq_ignore_ascii_case("task") || tool.eq_ignore_ascii_case("agent")
}

pub fn role(tool: &str, subject: &str, _code: &str) -> Role {
    let tool = tool.to_lowercase();
    match tool.as_str() {
        "bash" => command::role(subject),
        "sql_execute" | "snowflake_sql_execute" => role_of_sql(subject),
        "read" | "grep" => Role::Inspect,
        "write" | "edit" | "multiedit" | "notebookedit" => Role::Write,
        "webfetch" | "websearch" => Role::Fetch,
        "glob" | "ls" | "todowrite" | "taskcreate" | "taskupdate" | "tasklist" | "toolsearch" | "skill" => {
            Role::Bookkeeping
        }
        _ => role_by_name(&tool),
    }
}

/// Looking up a table's columns makes up for no failed statement.
fn role_of_sql(statement: &str) -> Role {
    let code = statement.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with("--"));
    let verb = code.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
    match verb.to_lowercase().as_str() {
        "select" | "with" => Role::Fetch,
        "show" | "describe" | "desc" | "list" | "explain" => Role::Inspect,
        "use" | "set" => Role::Bookkeeping,
        _ => Role::Act,
    }
}
