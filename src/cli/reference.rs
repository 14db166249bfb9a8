//! Holds the manual's reference pages to the code. Two of them are generated.

use std::path::{Path, PathBuf};

use clap::{Arg, Command};

use crate::config::Config;

const OPENING: &str = "# Flags

<!-- Generated from the doc comments in src/cli/. -->

Every command with its flags, as `--help` lists them. [Commands](commands.md) explains the rules that they share.
";

fn flags_page(program: &Command) -> String {
    let mut page = format!("{OPENING}\n## Common options\n{}", table(program));
    for command in program.get_subcommands() {
        let about = command.get_about().unwrap().to_string();
        let stop = if about.ends_with('?') { "" } else { "." };
        page += &format!("\n## `{}`\n\n{about}{stop}\n{}", command.get_name(), table(command));
        let unused = command.get_arguments().filter(|flag| flag.is_hide_set() && flag.is_global_set());
        let unused: Vec<String> = unused.map(|flag| format!("`--{}`", flag.get_long().unwrap())).collect();
        if !unused.is_empty() {
            page += &format!("\nCommon options that do not apply: {}.\n", unused.join(", "));
        }
    }
    page
}

fn table(command: &Command) -> String {
    let shown = command.get_arguments().filter(|flag| !flag.is_hide_set());
    let rows: String = shown.map(|flag| format!("| `{}` | {} |\n", spelling(flag), meaning(flag))).collect();
    if rows.is_empty() { rows } else { format!("\n| Flag | Meaning |\n|---|---|\n{rows}") }
}

fn spelling(flag: &Arg) -> String {
    let mut words = Vec::new();
    words.extend(flag.get_short().map(|short| format!("-{short},")));
    words.extend(flag.get_long().map(|long| format!("--{long}")));
    if flag.get_action().takes_values() {
        words.extend(flag.get_value_names().into_iter().flatten().map(ToString::to_string));
    }
    words.join(" ").replace('|', "\\|")
}

fn meaning(flag: &Arg) -> String {
    let mut text = flag.get_help().unwrap_or_else(|| panic!("`{}` needs a doc comment", flag.get_id())).to_string();
    let values: Vec<String> = flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    if flag.get_action().takes_values() && !values.is_empty() {
        text += &format!(" [values: {}]", values.join(", "));
    }
    for default in flag.get_default_values() {
        text += &format!(" [default: {}]", default.display());
    }
    text.replace('\n', " ").replace('|', "\\|")
}

fn page_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)
}

#[test]
fn the_generated_pages_are_current() {
    for (name, current) in [("flags.md", flags_page(&super::program())), ("fields.md", crate::rows::reference::page())]
    {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(page_path(name), &current).unwrap();
        }
        let page = std::fs::read_to_string(page_path(name)).unwrap();
        assert!(page == current, "docs/{name} is stale. Run: UPDATE_DOCS=1 cargo test --lib reference");
    }
}

#[test]
fn the_config_page_shows_every_key() {
    let page = std::fs::read_to_string(page_path("config.md")).unwrap();
    let sections = ["[keywords]", "[[job]]", "[[job]]\n[job.expect]", "[[ack]]", "[[price]]", "[compare]", "[[alert]]"];
    for section in std::iter::once("").chain(sections) {
        // serde answers an unknown key with the list of known ones.
        let error = toml::from_str::<Config>(&format!("{section}\nunknown = 1")).unwrap_err();
        let (_, known) = error.message().split_once("expected").unwrap();
        for key in known.split('`').skip(1).step_by(2) {
            assert!(page.contains(&format!("{key} = ")) || page.contains(&format!("{key}]")), "{section} {key}");
        }
    }
}
