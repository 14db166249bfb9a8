//! Reduces an agent's messages, in whatever store they lay, to its tool outcomes and its final answer.
//!
//! Each scheduler's reader makes *messages* of its own rows, and feeds them to a `Conversation`. That pairs each *call*
//! of a tool with its *result*, and gives the call a *role* by what it is for. `curl https://tides.example` followed by
//! "exit 7" is kept as one failed call that was to fetch; the text around it is dropped.

mod call;
pub mod command;
mod conversation;
mod message;
mod result;
mod shell;
pub mod snippet;

pub use call::{CallId, CallRequest, ParsedCall, id_hash, role_by_name};
pub use conversation::Conversation;
pub use message::{FinalAnswer, MessageContent, PromptFacts, TranscriptMessage};
pub use result::{ToolResult, is_its_own_error, opens_like_an_error};
