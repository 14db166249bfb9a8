//! A failed program, as whoever mends it needs it: the exit code, where it crashed, and its last lines.

use crate::checks::errors::{crash_site, exit_code, main_line};
use crate::history::{Kind, Origin, Run};
use crate::report::doc::{Doc, Line, Tone};
use crate::say::{Voice, Words, tell};
use crate::text::head;

const LAST_LINES: usize = 10;
const LINES_ABOVE_THE_FAULT: usize = 3;
const LINE_BYTES: usize = 400;

pub struct Failure<'a> {
    text: &'a str,
    origin: &'a Origin,
    pub exit_code: Option<i32>,
    pub crash_site: Option<String>,
}

impl<'a> Failure<'a> {
    /// The run's own error, that of the script before it, or the crash that a script printed as its result.
    pub fn of(run: &'a Run, is_lost: bool) -> Option<Failure<'a>> {
        let error = run.error().or(run.prelude().and_then(|prelude| prelude.script_error.as_ref()));
        let printed = run
            .response
            .as_ref()
            .filter(|output| is_lost && run.kind == Kind::Script && crash_site(&output.text).is_some());
        let (text, origin) = error
            .map(|error| (&*error.text, &error.origin))
            .or(printed.map(|output| (&*output.text, &output.origin)))?;
        Some(Failure { text, origin, exit_code: exit_code(text), crash_site: crash_site(text) })
    }

    /// Adds nothing for an error of one line, which the four questions have shown.
    pub fn describe(&self, in_full: bool, voice: Voice, doc: &mut Doc) {
        let is_shown_above = self.text.trim().lines().count() < 2 && (!in_full || self.text.len() < 300);
        if is_shown_above && self.exit_code.is_none() {
            return;
        }
        doc.heading(voice.pick("The error", "错误详情"));
        if let Some(code) = self.exit_code {
            let meaning = meaning(code).map(|meaning| tell!(voice, en: " ({meaning})", zh: "（{meaning}）", meaning));
            doc.item(tell!(voice, en: "exit code {code}{meaning}", zh: "退出码 {code}{meaning}", meaning));
        }
        if let Some(site) = &self.crash_site {
            doc.item(Line::from(voice.pick("crashed at ", "出错位置：")).then(Tone::Literal, site));
        }
        let shown = if in_full { self.text.to_owned() } else { self.last_lines() };
        doc.code("text", shown);
        doc.paragraph(Line::new(Tone::Faint, self.origin));
    }

    /// Its end, and the line that names the fault if that stands earlier.
    fn last_lines(&self) -> String {
        let lines: Vec<&str> = self.text.lines().filter(|line| !line.trim().is_empty()).collect();
        let main = main_line(self.text);
        let fault = lines.iter().rposition(|line| line.trim() == main).unwrap_or(0);
        let is_shown = |place: usize| {
            place + LAST_LINES >= lines.len() || (place <= fault && fault <= place + LINES_ABOVE_THE_FAULT)
        };
        let mut shown: Vec<String> = Vec::new();
        for (place, line) in lines.iter().enumerate() {
            if is_shown(place) {
                shown.push(head(line, LINE_BYTES).to_owned() + if line.len() > LINE_BYTES { "…" } else { "" });
            } else if place == 0 || is_shown(place - 1) {
                shown.push("…".to_owned());
            }
        }
        shown.join("\n")
    }
}

/// What shells and signals mean by a code.
fn meaning(code: i32) -> Option<Words> {
    let (en, zh) = match code {
        137 | -9 => ("killed, often for lack of memory", "被强制终止，常见原因是内存不足"),
        143 | -15 => ("told to stop, as at a shutdown", "收到终止信号，例如关机或重启时"),
        139 | -11 => ("a segmentation fault", "段错误"),
        127 => ("a command or file was not found", "找不到命令或文件"),
        126 => ("a file is not executable", "文件不可执行"),
        124 => ("a time limit passed", "超时"),
        _ => return None,
    };
    Some(Words { en, zh })
}
