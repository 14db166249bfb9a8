//! Refuses a config whose patterns, each within its own limit, would together fill the memory.

use regex_automata::nfa::thompson::NFA;
use regex_automata::util::syntax;
use toml::{Table, Value};

use crate::limits::{ALL_PATTERNS_BYTES, PATTERN_BYTES};

/// What a pattern costs beyond its states, with the caches of every thread.
const OVERHEAD_BYTES: usize = 16 * 1024;
/// A matcher holds its states forwards and backwards, and each thread keeps a table of them.
const COPIES: usize = 4;

/// Weighs the patterns before any is kept. Text that is no TOML, or no pattern, is left to the parser to name.
pub fn vet(text: &str) -> Result<(), String> {
    let Ok(table) = text.parse::<Table>() else { return Ok(()) };
    let entries = table.values().flat_map(one_or_many).filter_map(Value::as_table);
    let mut bytes = 0;
    for (key, value) in entries.flatten() {
        for pattern in one_or_many(value).iter().filter_map(Value::as_str) {
            bytes += match key.as_str() {
                "expected" | "expected_tool_errors" | "extract" => OVERHEAD_BYTES + COPIES * states_bytes(pattern),
                "match" => OVERHEAD_BYTES,
                _ => 0,
            };
            if bytes > ALL_PATTERNS_BYTES {
                return Err(format!(
                    "its patterns together are over the limit of {} MiB once compiled; use fewer, or `[a-z0-9]` for `\\w`",
                    ALL_PATTERNS_BYTES >> 20
                ));
            }
        }
    }
    Ok(())
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn states_bytes(pattern: &str) -> usize {
    let mut compiler = NFA::compiler();
    compiler.syntax(syntax::Config::new().case_insensitive(true));
    compiler.configure(NFA::config().nfa_size_limit(Some(PATTERN_BYTES)));
    match compiler.build(pattern) {
        Ok(states) => states.memory_usage(),
        Err(error) => error.size_limit().unwrap_or(0),
    }
}
