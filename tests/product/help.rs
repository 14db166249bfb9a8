//! `--help`, and the examples in it.

use crate::harness::{Answer, Bench};

fn help(bench: &Bench, words: &[&str]) -> String {
    Answer::of(bench.bare_command().args(words).arg("--help")).stdout
}

#[test]
fn every_command_has_an_example_of_itself() {
    let bench = Bench::sample();
    let overview = help(&bench, &[]);
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(overview.contains("Examples:") && commands.contains(&"audit"));
    for command in commands.into_iter().filter(|command| !matches!(*command, "" | "help")) {
        let text = help(&bench, &[command]);
        let examples = text.rsplit_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("\n  cronaudit {command}")), "{command}");
    }
}
