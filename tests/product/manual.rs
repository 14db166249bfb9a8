//! The manual: its examples are real, and its links lead somewhere. `src/cli/reference.rs` tests the generated pages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use rusqlite::Connection;

use crate::disk::contents;
use crate::harness::{Answer, Bench, project_file};

fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap().replace("\r\n", "\n")
}

fn pages_in(folder: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(project_file(folder)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

/// The text of each code block in that language.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = read(page);
    let opening = format!("```{language}\n");
    text.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The passages of an excerpt that are not in the real text. A page may wrap lines, and leave text out at `…`.
fn stale_passages(excerpt: &str, real: &str) -> Vec<String> {
    let real = unwrapped(real);
    let is_whole = !excerpt.contains('…');
    let is_real = |passage: &String| if is_whole { real == *passage } else { real.contains(passage) };
    excerpt.split('…').map(unwrapped).filter(|passage| !is_real(passage)).collect()
}

/// Splits a command line as a shell would, if it has only double quotes.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (place, part) in line.split('"').enumerate() {
        let is_quoted = place % 2 == 1;
        words.extend(if is_quoted { vec![part] } else { part.split_whitespace().collect() });
    }
    words
}

/// A `console` block is one command and what it prints. Those of one page run in order, as one user.
#[test]
fn every_console_example_shows_real_output() {
    let mut examples = 0;
    let mut stale = Vec::new();
    for page in pages_in("docs") {
        let bench = Bench::sample();
        for block in blocks(&page, "console") {
            let block = block.replace("\\\n", "");
            let (line, shown) = block.strip_prefix("$ cronaudit ").expect(&block).split_once('\n').unwrap();
            let answer = Answer::of(bench.bare_command().current_dir(project_file("")).args(words(line)));
            for passage in stale_passages(shown, &answer.stdout) {
                stale.push(format!("{}: `cronaudit {line}` no longer prints: {passage}", page.display()));
            }
            examples += 1;
        }
    }
    assert!(stale.is_empty() && examples > 20, "{stale:#?}");
}

#[test]
fn every_toml_example_is_a_valid_config() {
    let examples: Vec<String> = pages_in("docs").iter().flat_map(|page| blocks(page, "toml")).collect();
    assert!(examples.len() > 10);
    for example in examples {
        let answer =
            Bench::at(project_file("sample_data/tables/cron.csv"), "latest").with_config(&example).run(&["runs"]);
        assert_eq!(answer.code, 0, "{example}{}", answer.stderr);
    }
}

/// A row of a database in the sample, with a `column: value` line for each cell that is not null.
fn row_as_text(database: &Path, table: &str, id: &str) -> String {
    // Opening the sample itself would leave side files beside it.
    let copy = tempfile::tempdir().unwrap();
    std::fs::copy(database, copy.path().join("copy.db")).unwrap();
    let database = Connection::open(copy.path().join("copy.db")).unwrap();
    let mut text = String::new();
    for column in database.prepare(&format!("SELECT * FROM {table}")).unwrap().column_names() {
        let query = format!("SELECT CAST(\"{column}\" AS TEXT) FROM {table} WHERE id = ?");
        let value: Option<String> = database.query_row(&query, [id], |row| row.get(0)).unwrap();
        text.extend(value.map(|value| format!("{column}: {value}\n")));
    }
    text
}

/// Each `text` block of that page opens with `# FILE` or `# FILE TABLE[ID]`.
#[test]
fn the_page_on_one_run_quotes_its_real_records() {
    let records = blocks(&project_file("docs/one-run.md"), "text");
    assert!(records.len() > 3);
    for record in records {
        let (place, shown) = record.split_once('\n').unwrap();
        let parts: Vec<&str> = place.split([' ', '[', ']']).collect();
        let file = project_file("sample_data/hermes").join(parts[1]);
        let real = if let [_, _, table, id, _] = parts[..] { row_as_text(&file, table, id) } else { read(&file) };
        assert_eq!(stale_passages(shown, &real), [""; 0], "{place}");
    }
}

#[test]
fn the_json_page_names_exactly_the_fields_of_each_command() {
    let page = read(&project_file("docs/json.md"));
    for section in page.split("\n## `").skip(1) {
        let (command, section) = section.split_once('`').unwrap();
        let arguments = match command {
            "why" | "compare" => "catalog-quality-gate",
            "query" => "status-counts",
            "review --ask" => "true --dry-run",
            _ => "",
        };
        let change = if command == "compare" { "--at 2026-10-19" } else { "" };
        if command == "stats" && !cfg!(feature = "stats") {
            continue;
        }
        let printed = Bench::sample().run(&words(&format!("{command} {arguments} {change} --format json"))).json();
        let printed: BTreeSet<&str> = printed.as_object().unwrap().keys().map(String::as_str).collect();
        let first_cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
        let mut named: BTreeSet<&str> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
        named.insert("schema");
        assert_eq!(named, printed, "{command}");
    }
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = read(page);
    let mut anchors = Vec::new();
    for (event, place) in Parser::new(&text).into_offset_iter() {
        if let Event::Start(Tag::Heading { .. }) = event {
            let heading = text[place].trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            anchors.push(heading.chars().filter(|sign| sign.is_alphanumeric() || "-_".contains(*sign)).collect());
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in [pages_in(""), pages_in("docs")].concat() {
        for event in Parser::new_ext(&read(&page), Options::ENABLE_TABLES) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
                && !leads_somewhere(&page, &dest_url)
            {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_that_the_code_names_exists() {
    let page_name = Regex::new(r"`(docs/[\w-]+\.md)`").unwrap();
    for (file, bytes) in contents(&project_file("src")) {
        for name in page_name.captures_iter(&String::from_utf8_lossy(&bytes)) {
            assert!(project_file(&name[1]).exists(), "{} names {}", file.display(), &name[1]);
        }
    }
}
