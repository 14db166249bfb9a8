//! A backup zip is unpacked in part, inside a private folder that is always removed.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::disk::{after, contents};
use crate::harness::{Answer, Bench, list};

const OUTPUTS: [&str; 2] = ["cron/output/a/2026-10-01_09-00-30.md", "cron/output/a/2026-10-02_09-00-30.md"];
const DOCUMENT: &str = "# Cron Job: disk\n\n**Job ID:** a\n**Mode:** no_agent (script)\n\n---\n\n41% used\n";

/// Each name holds the same document. There is a link too, where a job's folder could be.
fn zip_of(names: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(DOCUMENT.as_bytes()).unwrap();
    }
    zip.add_symlink("cron/jobs.json", "../../outside", SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap().into_inner()
}

/// The zip, and a temporary folder for the audit, inside one that would catch an escape.
struct Yard {
    bench: Bench,
    outer: TempDir,
}

impl Yard {
    fn with(zip: &[u8]) -> Yard {
        let (mut bench, outer) = (Bench::at("", "latest"), TempDir::new().unwrap());
        bench.source = bench.user_file("backup.zip", zip).into();
        fs::create_dir(outer.path().join("tmp")).unwrap();
        Yard { bench, outer }
    }

    fn command(&self, words: &[&str]) -> Command {
        after("ulimit -v 1000000", self.bench.command(words).env("TMPDIR", self.outer.path().join("tmp")))
    }

    fn files(&self) -> Vec<String> {
        contents(self.outer.path()).keys().map(|name| name.display().to_string()).collect()
    }

    #[track_caller]
    fn run(&self, words: &[&str]) -> Answer {
        let answer = Answer::of(&mut self.command(words));
        assert_eq!(self.files(), ["tmp"]);
        answer
    }
}

#[test]
fn only_stores_are_unpacked_and_a_signal_removes_them() {
    let elsewhere = TempDir::new().unwrap();
    let absolute = elsewhere.path().join("state.db").display().to_string();
    let climbing =
        ["../state.db", "profiles/../../state.db", "cron/output/../../../2026-10-01_09-00-30.md", "..\\state.db"];
    let names = [&climbing[..], &[&absolute, ".env", "auth.json", "profiles/a/.env", OUTPUTS[0]]].concat();
    let yard = Yard::with(&zip_of(&names));
    assert_eq!(list(&yard.run(&["runs", "--format", "json"]).json()["runs"]).len(), 1);

    for signal in ["INT", "TERM"] {
        // The second source keeps it waiting, with the first unpacked.
        let mut child = yard.command(&["audit"]).args(["--source", "-"]).stdin(Stdio::piped()).spawn().unwrap();
        let _open = child.stdin.take();
        while !yard.files().iter().any(|name| name.ends_with(OUTPUTS[0])) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        let files = yard.files();
        assert_eq!(files.len(), ["tmp", "its own", "cron", "output", "a", "the file"].len(), "{files:?}");
        assert_eq!(yard.outer.path().join(&files[1]).metadata().unwrap().permissions().mode() & 0o777, 0o700);
        Command::new("/bin/sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(yard.files(), ["tmp"]);
    }
    assert_eq!(contents(elsewhere.path()).len(), 0);
}

#[test]
fn the_folder_is_removed_after_an_error_too() {
    assert_eq!(Yard::with(&zip_of(&OUTPUTS)).run(&["audit", "--job", "nobody"]).code, 2);
    assert_eq!(Yard::with(&zip_of(&["state.db"])).run(&["audit"]).code, 3);
}

#[test]
fn a_wrapper_folder_is_seen_through() {
    let yard = Yard::with(&zip_of(&[&format!(".hermes/{}", OUTPUTS[0])]));
    assert_eq!(yard.run(&["runs", "--format", "json"]).json()["runs"][0]["output_file"], OUTPUTS[0]);
}

#[test]
fn a_lie_about_a_size_costs_its_entry_or_is_refused() {
    let declaring = |size: u32| {
        let mut zip = zip_of(&OUTPUTS);
        let listed = memchr::memmem::find(&zip, b"PK\x01\x02").unwrap();
        for place in [22, listed + 24] {
            zip[place..place + 4].copy_from_slice(&size.to_le_bytes());
        }
        Yard::with(&zip).run(&["runs", "--format", "json"])
    };
    for answer in [declaring(3), declaring(5_000)] {
        assert!(answer.code == 4 && answer.stderr.contains(OUTPUTS[0]), "{}", answer.stderr);
        assert_eq!(list(&answer.json()["runs"]).len(), 1);
    }
    let bomb = declaring(4_000_000_000);
    assert!(bomb.code == 3 && bomb.stderr.contains("limit of 256 MiB"), "{}", bomb.stderr);
}
