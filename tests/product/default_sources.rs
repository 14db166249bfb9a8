//! With no `--source`, every home on the machine is audited, each with its own archive and state file.

use std::os::unix::fs::symlink;

use crate::harness::{Answer, Bench, column, list, project_file};

/// Puts one of the samples at a place in the user's folder.
fn install(bench: &Bench, sample: &str, place: &str) {
    let link = bench.user.path().join(place);
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(project_file("sample_data").join(sample), link).unwrap();
}

#[track_caller]
fn ask(bench: &Bench, variables: &[(&str, &str)], words: &[&str]) -> serde_json::Value {
    let mut command = bench.bare_command();
    command.envs(variables.iter().copied()).args(words).args(["--now", "latest", "--format", "json"]);
    let answer = Answer::of(&mut command);
    assert_eq!(answer.code, 0, "{words:?}: {}", answer.stderr);
    answer.json()
}

fn count_runs(bench: &Bench, variables: &[(&str, &str)]) -> usize {
    list(&ask(bench, variables, &["runs", "--since", "all"])["runs"]).len()
}

const OPENCLAW_RUNS: usize = 28;

#[test]
fn openclaws_folder_is_found_as_openclaw_finds_it() {
    let places: [(&str, &[(&str, &str)]); 4] = [
        (".clawdbot", &[]),
        ("srv/.openclaw", &[("OPENCLAW_HOME", "~/srv")]),
        ("srv/state", &[("OPENCLAW_HOME", "~/srv"), ("OPENCLAW_STATE_DIR", "~/state")]),
        (".openclaw-work", &[("OPENCLAW_PROFILE", "work")]),
    ];
    for (place, variables) in places {
        let bench = Bench::sample();
        install(&bench, "openclaw", place);
        assert_eq!(count_runs(&bench, variables), OPENCLAW_RUNS, "{place}");
    }
}

#[test]
fn a_home_keeps_its_archive_and_its_marks_when_a_second_appears() {
    for names_its_files in [false, true] {
        let bench = Bench::sample();
        let archive = bench.user.path().join("archive.db").display().to_string();
        let state = bench.user.path().join("state.db").display().to_string();
        let files: &[&str] = if names_its_files { &["--archive", &archive, "--state", &state] } else { &[] };
        install(&bench, "hermes", ".hermes");
        let healthy = list(&ask(&bench, &[], &["runs", "--verdict", "ok"])["runs"]);
        let id = column(&healthy, "id").remove(0);
        ask(&bench, &[], &[&["mark", &id, "degraded"], files].concat());
        let first_pass = ask(&bench, &[], &[&["archive"], files].concat());
        let hermes_runs = count_runs(&bench, &[]);

        install(&bench, "openclaw", ".openclaw");
        assert_eq!(count_runs(&bench, &[]), hermes_runs + OPENCLAW_RUNS);
        let runs = list(&ask(&bench, &[], &[&["runs", "--since", "all"], files].concat())["runs"]);
        assert_eq!(runs.iter().find(|run| run["id"] == id.as_str()).unwrap()["marked"], true);
        let passes = list(&ask(&bench, &[], &[&["archive"], files].concat())["archives"]);
        assert_eq!(passes.len(), 2);
        assert_eq!(passes[0]["path"], first_pass["archives"][0]["path"]);
        assert_eq!(passes[0]["added"], 0);
    }
}
