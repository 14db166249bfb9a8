//! The shape of `src/`: who may import whom, and where a scheduler may be named. `docs/architecture.md` explains it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::disk::contents;
use crate::harness::project_file;

/// Each may import those before it, and every other folder may import them all.
const FOUNDATION: [&str; 5] = ["limits", "text", "time", "say", "history"];

/// What else each folder may import.
const TABLE: [(&str, &str); 17] = [
    ("config", ""),
    ("source", "config"),
    ("prose", "config"),
    ("checks", "config prose"),
    ("audit", "config prose checks"),
    ("ask", "config checks audit"),
    ("alert", "config checks audit"),
    ("replay", "config checks audit alert"),
    ("compare", "config checks audit"),
    ("rows", "config checks audit ask replay alert compare"),
    ("query", "checks audit rows"),
    ("stats", "checks audit rows"),
    ("app", "config source prose checks audit replay alert compare rows query stats"),
    ("report", "config prose checks audit ask replay alert compare rows query stats"),
    ("mcp", "config source checks audit replay alert compare rows query stats app report"),
    ("cli", "config source checks audit ask replay alert compare rows query stats app report mcp"),
    ("training", "config source prose checks audit"),
];

/// The folders under `source/` that read one scheduler each.
const READERS: [&str; 3] = ["hermes", "openclaw", "table"];

/// A path in the crate, such as `["audit", "view"]`.
type Path = Vec<String>;

struct Module {
    /// Without comments and unit tests.
    code: String,
    /// Every path into the crate that it spells, made absolute.
    uses: Vec<Path>,
    /// What it passes on with `pub use`, by name.
    exports: BTreeMap<String, Path>,
}

static MODULES: LazyLock<BTreeMap<Path, Module>> = LazyLock::new(|| {
    let mut code = BTreeMap::new();
    for (file, bytes) in contents(&project_file("src")) {
        let name = file.to_string_lossy().replace('\\', "/");
        let Some(name) = name.strip_suffix(".rs") else { continue };
        if !["lib", "main"].contains(&name) && !name.ends_with("/tests") {
            let path: Path = name.trim_end_matches("/mod").split('/').map(str::to_owned).collect();
            code.insert(path, product_code(&String::from_utf8(bytes).unwrap()));
        }
    }
    code.iter().map(|(path, text)| (path.clone(), Module::new(path, text, &code))).collect()
});

fn product_code(text: &str) -> String {
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines: Vec<&str> = before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    lines.join("\n")
}

impl Module {
    fn new(own: &Path, code: &str, all: &BTreeMap<Path, String>) -> Module {
        static SPELT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(pub(?:\(\w+\))? use )?\b((?:\w+::)+)(\w+|\*|\{[^;]*\})").unwrap());
        static DECLARED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"pub(\(\w+\))? use [^;]*;|mod \w+;").unwrap());
        let (mut uses, mut exports) = (Vec::new(), BTreeMap::new());
        let body = DECLARED.replace_all(code, "");
        let words: BTreeSet<&str> = body.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for spelt in SPELT.captures_iter(code) {
            for item in spelt[3].split(['{', '}', ',']).map(str::trim).filter(|item| !item.is_empty()) {
                let (item, alias) = item.split_once(" as ").unwrap_or((item, item));
                let Some(path) = absolute(own, &format!("{}{item}", &spelt[2]), all) else { continue };
                let is_passed_on = spelt.get(1).is_some();
                if is_passed_on {
                    exports.insert(alias.to_owned(), path.clone());
                }
                if !is_passed_on || words.contains(alias) {
                    uses.push(path);
                }
            }
        }
        Module { code: code.to_owned(), uses, exports }
    }
}

/// `None` for a path into another crate or a type.
fn absolute(own: &Path, spelt: &str, all: &BTreeMap<Path, String>) -> Option<Path> {
    let mut path = own.clone();
    for (place, segment) in spelt.split("::").enumerate() {
        match segment {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => {
                path.push(name.to_owned());
                if place == 0 && !all.contains_key(&path) {
                    return None;
                }
            }
        }
    }
    Some(path)
}

/// The module that defines what a path names, through any `pub use`.
fn home_of(path: &[String]) -> Option<&'static Path> {
    let (holder, module) = (1..=path.len()).rev().find_map(|length| MODULES.get_key_value(&path[..length]))?;
    match path.get(holder.len()).and_then(|name| module.exports.get(name)) {
        Some(passed_on) if passed_on != path => home_of(passed_on),
        _ => Some(holder),
    }
}

fn may_import(folder: &str, other: &str) -> bool {
    let rank = |name: &str| FOUNDATION.iter().position(|known| *known == name).unwrap_or(usize::MAX);
    let listed = TABLE.iter().find(|(name, _)| *name == folder).map_or("", |(_, listed)| listed);
    folder == other || rank(other) < rank(folder) || listed.split(' ').any(|name| name == other)
}

fn reader_of(path: &[String]) -> Option<&String> {
    path.get(1).filter(|name| path[0] == "source" && READERS.contains(&name.as_str()))
}

#[test]
fn folders_import_only_what_the_table_allows() {
    let mut faults = BTreeSet::new();
    for (own, module) in MODULES.iter() {
        for used in module.uses.iter().chain(module.exports.values()) {
            let crosses_readers = reader_of(own).zip(reader_of(used)).is_some_and(|(ours, other)| ours != other);
            if crosses_readers || !may_import(&own[0], &used[0]) {
                faults.insert(format!("{} imports {}", own.join("/"), used.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The shortest way from a module back to itself.
fn circle_through(start: &'static Path) -> Option<String> {
    let mut ways = std::collections::VecDeque::from([vec![start]]);
    let mut seen = BTreeSet::new();
    while let Some(way) = ways.pop_front() {
        let last = way[way.len() - 1];
        for next in MODULES[last].uses.iter().filter_map(|used| home_of(used)).filter(|next| *next != last) {
            if next == start {
                return Some(way.iter().map(|path| path.join("/")).collect::<Vec<_>>().join(" → "));
            }
            if seen.insert(next) {
                ways.push_back([&way[..], &[next]].concat());
            }
        }
    }
    None
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles: Vec<String> = MODULES.keys().filter_map(circle_through).collect();
    assert!(circles.is_empty(), "{circles:#?}");
    assert!(MODULES.values().map(|module| module.uses.len()).sum::<usize>() > 1000, "imports were not read");
}

#[test]
fn the_model_and_its_judges_name_no_scheduler() {
    let named = Regex::new("(?i)hermes|openclaw|snowflake|croniter").unwrap();
    let mut faults = Vec::new();
    for (own, module) in
        MODULES.iter().filter(|(own, _)| ["history", "checks", "audit", "replay", "alert"].contains(&&*own[0]))
    {
        let lines = module.code.lines().filter(|line| named.is_match(line));
        faults.extend(lines.map(|line| format!("{}: {}", own.join("/"), line.trim())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
