//! Reduces an agent's messages, in whatever store they lay, to its tool outcomes and its final answer.

mod call;
pub mod command;
mod conversation;
mod message;
mod result;
mod shell;
pub mod snippet;

pub use call::{Call, CallId, Request, id_hash, role_by_name};
pub use conversation::Conversation;
pub use message::{Answer, Message, PromptFacts, Said};
pub use result::{ToolResult, is_its_own_error, opens_like_an_error};
