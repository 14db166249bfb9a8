//! Reads what an agent asked its tools to do.

use std::rc::Rc;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::history::Role;
use crate::source::json::unquoted;
use crate::source::reading::Reading;
use crate::source::transcript::{CallId, CallRequest, ParsedCall, command, role_by_name, snippet};

/// A longer call holds a document, and will hardly come again.
const LONGEST_REMEMBERED: usize = 2_000;

#[derive(Deserialize)]
struct CallJson<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    function: Option<Function<'a>>,
    name: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    /// JSON, as a rule inside a string.
    arguments: Option<&'a RawValue>,
}

/// A scheduled job makes the same calls run after run, and only their ids differ. So the lists of one call that have
/// been parsed are kept, by their text from `"function":` on.
#[derive(Default)]
pub struct ParsedCalls(FxHashMap<Box<[u8]>, Rc<ParsedCall>>);

impl ParsedCalls {
    pub fn recall(&self, column: &[u8]) -> Option<CallRequest> {
        let (id, rest) = id_and_function(column)?;
        Some(CallRequest { id: CallId::of(id), call: self.0.get(rest)?.clone() })
    }

    /// `None` if the column is not a list of calls.
    pub fn parse(&mut self, column: &str, reading: Reading) -> Option<Vec<CallRequest>> {
        let request = |CallJson { id, function, name, arguments }| CallRequest {
            id: CallId::of(id.map(unquoted).unwrap_or_default().as_bytes()),
            call: Rc::new(call(function.unwrap_or(Function { name, arguments }), reading)),
        };
        let requests: Vec<CallRequest> =
            serde_json::from_str::<Vec<CallJson>>(column).ok()?.into_iter().map(request).collect();
        if let ([only], Some((_, rest))) = (&requests[..], id_and_function(column.as_bytes())) {
            self.0.insert(rest.into(), only.call.clone());
        }
        Some(requests)
    }
}

/// Splits a list as Hermes writes it: the id first, then only plain fields, then the function.
fn id_and_function(column: &[u8]) -> Option<(&[u8], &[u8])> {
    static FUNCTION: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"function\":"));
    let fields = column.strip_prefix(b"[{\"id\":").filter(|_| column.len() <= LONGEST_REMEMBERED)?;
    let (before, rest) = fields.split_at(FUNCTION.find(fields)?);
    let id =
        before.trim_ascii_start().strip_prefix(b"\"").filter(|_| memchr::memchr2(b'{', b'\\', before).is_none())?;
    Some((&id[..memchr::memchr(b'"', id)?], rest))
}

fn call(Function { name, arguments }: Function, reading: Reading) -> ParsedCall {
    let [tool, arguments] = [name, arguments].map(|field| field.map(unquoted).unwrap_or_default());
    ParsedCall::new(&tool, &arguments, role, reading)
}

pub const DELEGATE: &str = "delegate_task";

pub fn role(tool: &str, subject: &str, code: &str) -> Role {
    match tool {
        "terminal" => command::role(subject),
        "execute_code" => snippet::role(code),
        "send_message" => Role::Report,
        "browser_snapshot" | "browser_scroll" | "browser_console" | "browser_vision" | "browser_get_images" => {
            Role::Browse
        }
        "todo" | "memory" | "clarify" | "skill_view" | "skills_list" | "tool_search" | "tool_describe"
        | "browser_close" => Role::Bookkeeping,
        "read_file" | "search_files" | "session_search" => Role::Inspect,
        "write_file" | "patch" | "skill_manage" => Role::Write,
        _ => role_by_name(tool),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(id: &str, command: &str) -> String {
        let arguments = format!(r#""{{\"command\": \"{command}\"}}""#);
        format!(r#"{{"id": "{id}", "type": "function", "function": {{"name": "terminal", "arguments": {arguments}}}}}"#)
    }

    #[test]
    fn only_the_same_call_is_recalled_and_under_its_own_id() {
        let mut known = ParsedCalls::default();
        let (curl, date) = (entry("a", "curl x"), entry("b", "date"));
        for column in [format!("[{curl}]"), format!("[{date}, {curl}]")] {
            known.parse(&column, Reading::for_tests()).unwrap();
        }
        let recall = |column: String| known.recall(column.as_bytes());
        let again = recall(format!("[{}]", entry("c", "curl x"))).unwrap();
        assert!(again.id == CallId::of(b"c") && again.call.subject == "curl x" && again.call.role == Role::Fetch);
        assert!(recall(format!("[{}]", entry("c", "curl y"))).is_none());
        assert!(recall(format!("[{date}, {curl}]")).is_none());
        assert!(recall(format!(r#"[{{"id": "z", "name": "todo"}}, {curl}]"#)).is_none());
        assert!(recall(format!("[{}]", entry(r"\u0063", "curl x"))).is_none());
    }
}
