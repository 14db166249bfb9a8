//! The sample home, as the docs show it.

use crate::harness::{Answer, Bench, project_file};

#[test]
fn every_run_of_the_sample_is_read() {
    assert_eq!(Bench::sample().runs().len(), 295);
}

#[test]
fn the_readme_shows_real_output() {
    let readme = std::fs::read_to_string(project_file("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let printed = Bench::sample().text(&["audit"]);
    let stale: Vec<&str> =
        shown.lines().filter(|line| *line != "…" && !printed.lines().any(|real| real == *line)).collect();
    assert!(stale.is_empty() && shown.lines().count() > 10, "{stale:#?}");
}

/// Each example is run as written. Lines are wrapped to the page, and left out at `…`.
#[test]
fn the_pages_on_call_and_on_alerting_show_real_output() {
    let read = |name: &str| std::fs::read_to_string(project_file(name)).unwrap();
    let page = read("docs/on-call.md") + &read("docs/alerting.md") + &read("docs/any-job.md");
    let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let examples: Vec<&str> = page.split("```console\n$ cronaudit ").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
        let mut command = Bench::sample().bare_command();
        for (place, part) in line.split('"').enumerate() {
            let is_quoted = place % 2 == 1;
            command.args(if is_quoted { vec![part] } else { part.split_whitespace().collect() });
        }
        let printed = unwrapped(&Answer::of(command.current_dir(project_file(""))).stdout);
        for passage in shown.split('…').map(unwrapped) {
            assert!(printed.contains(&passage), "`cronaudit {line}` no longer prints: {passage}");
        }
    }
}
