//! What an agent asked a tool to do.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::history::{Invocation, Role};
use crate::source::json::unquoted;
use crate::source::reading::Reading;
use crate::text::head;

const SUBJECT_BYTES: usize = 160;

/// Tells what a call is for from its tool, its subject and its code.
pub type Roles = fn(&str, &str, &str) -> Role;

pub fn id_hash(id: &[u8]) -> u64 {
    FxBuildHasher.hash_one(id)
}

pub struct CallRequest {
    pub id: CallId,
    pub call: Rc<ParsedCall>,
}

/// Enough of a call's id to pair it with its result.
#[derive(Clone, Copy, PartialEq)]
pub struct CallId {
    hash: u64,
    length: usize,
}

impl CallId {
    pub fn of(id: &[u8]) -> CallId {
        CallId { hash: id_hash(id), length: id.len() }
    }

    pub fn is_absent(self) -> bool {
        self.length == 0
    }

    /// Some providers number their calls anew in each turn; a long id is random.
    pub fn is_unique(self) -> bool {
        self.length > 12
    }
}

/// A tool with its arguments.
pub struct ParsedCall {
    /// As the model keeps it, without secrets.
    pub kept: Arc<Invocation>,
    pub role: Role,
    /// The whole command, path, address or query.
    pub subject: String,
    /// The Python that it runs, if any.
    pub code: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Option<&'a RawValue>,
    path: Option<&'a RawValue>,
    url: Option<&'a RawValue>,
    urls: Option<&'a RawValue>,
    query: Option<&'a RawValue>,
    goal: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    file_path: Option<&'a RawValue>,
    code: Option<&'a RawValue>,
}

impl ParsedCall {
    /// `arguments` is a JSON object.
    pub fn new(tool: &str, arguments: &str, roles: Roles, reading: Reading) -> ParsedCall {
        let Arguments { command, path, url, urls, query, goal, name, file_path, code } =
            arguments.starts_with('{').then(|| serde_json::from_str(arguments).ok()).flatten().unwrap_or_default();
        let subject = command.or(path).or(url).or(urls).or(query).or(goal).or(name).or(file_path);
        let [subject, code] = [subject, code].map(|field| field.map(unquoted).unwrap_or_default().into_owned());
        // Masked before it is cut, or the start of a secret could stay.
        let masked = reading.keep(head(&subject, 8 * SUBJECT_BYTES), usize::MAX);
        let kept = Invocation {
            tool: reading.keep(tool, SUBJECT_BYTES).into(),
            subject: head(&masked, SUBJECT_BYTES).into(),
            digest: crate::text::digest(arguments.as_bytes()),
        };
        ParsedCall { kept: Arc::new(kept), role: roles(tool, &subject, &code), subject, code }
    }
}

/// The role of a tool that the reader does not know.
pub fn role_by_name(tool: &str) -> Role {
    const READING_VERBS: [&str; 7] = ["get", "list", "search", "read", "fetch", "query", "find"];
    let is_of_the_web = tool.starts_with("web_") || tool.starts_with("browser_");
    if is_of_the_web || tool.split('_').any(|word| READING_VERBS.contains(&word)) { Role::Fetch } else { Role::Act }
}
