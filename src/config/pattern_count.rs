//! Caps the number of patterns in a config: each is within its own limit, but together they could fill the memory.

use regex::RegexBuilder;
use toml::{Table, Value};

use crate::limits::{FEW_PATTERNS, PATTERNS, SMALL_PATTERN_BYTES};

const EXPRESSION_KEYS: [&str; 4] = ["expected", "expected_tool_errors", "extract", "diary_line"];
const GLOB_KEYS: [&str; 3] = ["match", "jobs", "model"];

/// Counts before any pattern is kept. Text that is no TOML, or no pattern, is left to the parser to name.
pub fn vet(text: &str) -> Result<(), String> {
    let Ok(config) = text.parse::<Table>() else { return Ok(()) };
    let expressions = strings_under(&config, &EXPRESSION_KEYS);
    let count = expressions.len() + strings_under(&config, &GLOB_KEYS).len();
    if count > PATTERNS {
        return Err(format!("it has {count} patterns, over the limit of {PATTERNS}; join plain ones with `|`"));
    }
    if expressions.len() > FEW_PATTERNS && expressions.iter().any(|expression| is_large(expression)) {
        return Err(format!(
            "with over {FEW_PATTERNS} regular expressions, each has a limit of {} KiB once compiled; \
             use fewer, or `[a-z0-9]` for `\\w`",
            SMALL_PATTERN_BYTES >> 10
        ));
    }
    Ok(())
}

fn strings_under<'a>(config: &'a Table, keys: &[&str]) -> Vec<&'a str> {
    let sections = config.values().flat_map(one_or_many).filter_map(Value::as_table);
    let values = sections.flatten().filter(|(key, _)| keys.contains(&key.as_str())).map(|(_, value)| value);
    values.flat_map(one_or_many).filter_map(Value::as_str).collect()
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_large(expression: &str) -> bool {
    let compiled = RegexBuilder::new(expression).case_insensitive(true).size_limit(SMALL_PATTERN_BYTES).build();
    matches!(compiled, Err(regex::Error::CompiledTooBig(_)))
}
