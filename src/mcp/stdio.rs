//! One JSON message a line. rmcp's own transport drops a malformed request unanswered, and its client waits for ever.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorData, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

use crate::limits::MCP_REQUEST_BYTES;

#[derive(Clone)]
pub struct Stdio(Arc<Mutex<mpsc::Receiver<ClientJsonRpcMessage>>>);

impl Stdio {
    pub fn open() -> Stdio {
        let (sender, receiver) = mpsc::channel(1);
        // An error ends the input as its end does.
        std::thread::spawn(move || pass_on(&sender));
        Stdio(Arc::new(Mutex::new(receiver)))
    }
}

fn pass_on(server: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if (&mut input).take(MCP_REQUEST_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() == MCP_REQUEST_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let limit = format!("the request is over the limit of {} MiB", MCP_REQUEST_BYTES >> 20);
            refuse(&Value::Null, &ErrorData::invalid_request(limit, None))?;
        } else if let Some(message) = parse(&line)? {
            server.blocking_send(message).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
    }
}

/// `None` for a line that is no message. If it may have been a request, it has been answered.
fn parse(line: &[u8]) -> io::Result<Option<ClientJsonRpcMessage>> {
    let line = crate::text::decode(line);
    if line.trim().is_empty() {
        return Ok(None);
    }
    let value: Value = match serde_json::from_str(&line) {
        Ok(value) => value,
        Err(error) => return refuse(&Value::Null, &ErrorData::parse_error(error.to_string(), None)).map(|()| None),
    };
    let message = serde_json::from_str(&line).ok();
    let is_a_notification = value["method"].is_string() && value.get("id").is_none();
    let is_a_response = value.get("result").or(value.get("error")).is_some();
    if matches!(message, Some(ClientJsonRpcMessage::Request(_))) || is_a_notification || is_a_response {
        return Ok(message);
    }
    let id = Some(&value["id"]).filter(|id| id.is_string() || id.is_number()).unwrap_or(&Value::Null);
    refuse(id, &ErrorData::invalid_request("this is no JSON-RPC 2.0 request", None)).map(|()| None)
}

fn refuse(id: &Value, error: &ErrorData) -> io::Result<()> {
    print(&json!({"jsonrpc": "2.0", "id": id, "error": error}))
}

fn print(message: &impl serde::Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)?;
    let mut output = io::stdout().lock();
    writeln!(output, "{line}")?;
    output.flush()
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(print(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        // A call that was received gets its turn before the next is taken, or the end of the input is seen.
        tokio::task::yield_now().await;
        self.0.lock().await.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
