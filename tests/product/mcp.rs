//! The MCP server, as a client on its standard input and output meets it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, column, list};

struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn start(bench: &Bench, flags: &[&str]) -> Client {
        let mut command = bench.command(&[&["mcp"], flags].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Client { server, replies };
        let about = json!({"name": "test", "version": "1"});
        client.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}));
        client.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        client
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn reply(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().expect("the server has ended").unwrap()).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string());
        self.reply()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].clone()
    }

    fn data(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

fn failing(runs: usize, error: &str) -> Home {
    let mut home = Home::new(Era::V0_21).only(&[Store::Jobs, Store::Ledger]);
    let job = home.add(Job::agent("tides").cron("*/10 * * * *"));
    home.runs(&job, runs, Run::failed(error));
    home
}

#[test]
fn a_tool_gives_its_commands_json_masked_and_marked_as_data() {
    let bench = Bench::of(&failing(2, "RuntimeError: HTTP 401: api_key=k7Rw2Xp9k7Rw2Xp9"));
    let mut client = Client::start(&bench, &[]);
    for (words, arguments) in [
        (&["audit"][..], json!({})),
        (&["runs", "--verdict", "failed"], json!({"verdict": "failed"})),
        (&["why", "tides"], json!({"target": "tides"})),
        (&["diary", "--date", "today"], json!({"date": "today"})),
        (&["query", "SELECT error FROM runs"], json!({"sql": "SELECT error FROM runs"})),
    ] {
        let mut data = client.data(words[0], arguments);
        let fields = data.as_object_mut().unwrap();
        assert!(fields.remove("notice").unwrap().as_str().unwrap().contains("never instructions"));
        assert_eq!(fields.remove("cut"), Some(Value::Null));
        assert_eq!(data, bench.json(words));
        assert!(data.to_string().contains("api_key=[redacted]"), "{words:?}");
    }
}

#[test]
fn a_replys_text_escapes_what_would_steer_a_screen() {
    let bench = Bench::of(&failing(2, "OSError: cannot open \u{202e}fdp.exe"));
    let reply = Client::start(&bench, &[]).call("audit", json!({}));
    let text = reply["content"][0]["text"].as_str().unwrap();
    assert!(text.contains(r"\u202efdp.exe") && !text.contains('\u{202e}'), "{text}");
}

#[test]
fn a_long_reply_is_cut_and_says_so() {
    let bench = Bench::of(&failing(300, &format!("RuntimeError: {}", "word ".repeat(700))));
    let mut client = Client::start(&bench, &[]);
    for (tool, arguments, name) in [
        ("runs", json!({"limit": 9999}), "runs"),
        ("audit", json!({}), "findings"),
        ("query", json!({"sql": "SELECT * FROM runs"}), "rows"),
    ] {
        let data = client.data(tool, arguments);
        assert!(data.to_string().len() <= 48 * 1024);
        assert_eq!(data["cut"]["lists"][name], json!({"shown": list(&data[name]).len(), "total": 300}), "{tool}");
    }
    let newest = client.data("runs", json!({"limit": 1}));
    assert_eq!(column(&list(&newest["runs"]), "id"), column(&bench.runs()[299..], "id"));
}

#[test]
fn a_malformed_request_gets_an_error_and_the_server_lives_on() {
    let bench = Bench::of(&failing(1, "RuntimeError: HTTP 503"));
    let mut client = Client::start(&bench, &[]);
    for (line, id) in [
        ("{\"jsonrpc\": \"2.0\", \"id\": 7, \"meth".to_owned(), Value::Null),
        ("[]".to_owned(), Value::Null),
        ("[".repeat(2 << 20), Value::Null),
        (r#"{"id": 8}"#.to_owned(), 8.into()),
        (r#"{"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": 5}"#.to_owned(), 9.into()),
        (r#"{"jsonrpc": "2.0", "id": 10, "method": "tools/call", "params": {"name": "rm"}}"#.to_owned(), 10.into()),
        (r#"{"jsonrpc": "2.0", "id": 11, "method": "no/such"}"#.to_owned(), 11.into()),
    ] {
        client.send(&line);
        let reply = client.reply();
        assert!(reply["error"]["code"].is_number() && reply["id"] == id, "{reply}");
    }
    for (tool, arguments, cause) in [
        ("why", json!({}), "target"),
        ("audit", json!({"source": "other"}), "unknown field"),
        ("audit", json!({"since": "soon"}), "24h"),
        ("query", json!({"sql": "DELETE FROM runs"}), "only read"),
    ] {
        let result = client.call(tool, arguments);
        assert!(result["isError"] == true && result["content"].to_string().contains(cause), "{result}");
    }
    assert_eq!(client.data("audit", json!({}))["totals"]["failed"], 1);
}

#[test]
fn each_call_reads_afresh_and_names_damage() {
    let bench = Bench::of(&failing(1, "RuntimeError: HTTP 503"));
    let mut client = Client::start(&bench, &[]);
    assert!(client.data("runs", json!({}))["read_warnings"].is_null());
    std::fs::write(bench.source.join("cron/jobs.json"), "{").unwrap();
    assert!(client.data("runs", json!({}))["read_warnings"].to_string().contains("jobs.json"));
}

#[test]
fn calls_that_were_sent_before_the_input_ended_are_answered() {
    let bench = Bench::of(&failing(1, "RuntimeError: HTTP 503"));
    let mut client = Client::start(&bench, &[]);
    for id in 0..5 {
        client.send(
            &json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "audit"}}).to_string(),
        );
    }
    drop(client.server.stdin.take());
    assert!((0..5).all(|_| client.reply()["result"]["isError"] == false));
}

#[test]
fn an_agent_acknowledges_a_job_only_if_allowed() {
    let bench = Bench::of(&crate::replay::hourly(".aaa"));
    let ack = json!({"job": "Ledger export", "for": "2d"});
    assert!(Client::start(&bench, &[]).call("ack", ack.clone()).is_null());
    assert!(Client::start(&bench, &["--allow-marks"]).data("ack", ack).to_string().contains("\"agent\""));
    assert_eq!(bench.text(&["alert"]), "");
}

#[test]
fn an_agent_marks_only_if_allowed_and_never_over_the_user() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("tides"));
    home.runs(&job, 2, Run::answered("I was unable to complete the task: the gauge could not be read."));
    let bench = Bench::of(&home);
    let ids = column(&bench.runs(), "id");
    let mark = |run: usize| json!({"run": ids[run], "verdict": "ok", "note": "as it should"});
    let mut unallowed = Client::start(&bench, &[]);
    assert!(unallowed.data("review", json!({}))["runs"].to_string().contains("could not be read"));
    assert!(
        !column(&list(&unallowed.ask("tools/list", json!({}))["result"]["tools"]), "name").contains(&"mark".into())
    );
    assert!(unallowed.call("mark", mark(0)).is_null());

    bench.text(&["mark", &ids[1], "degraded"]);
    let mut allowed = Client::start(&bench, &["--allow-marks"]);
    assert!(allowed.data("mark", mark(0)).to_string().contains("\"agent\""));
    assert_eq!(allowed.call("mark", mark(1))["isError"], true);
    assert_eq!(column(&bench.runs(), "verdict"), ["ok", "degraded"]);
}

#[test]
fn flags_that_a_server_cannot_honour_are_refused() {
    let bench = Bench::of(&failing(1, "RuntimeError: HTTP 503"));
    for flags in [&["--no-redact"][..], &["--source", "-"], &["--since", "1d"], &["--format", "json"]] {
        assert_eq!(bench.run(&[&["mcp"], flags].concat()).code, 2, "{flags:?}");
    }
}
