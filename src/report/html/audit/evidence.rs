//! What a card or a cell shows as proof. Every list and every text here has a fixed limit.

use serde_json::{Value, json};

use crate::audit::{Judged, View};
use crate::checks::Finding;
use crate::history::{Evidence, JobId};
use crate::report::command::{shell_word, why};
use crate::report::doc::Line;
use crate::report::html::line;
use crate::say::{Count, Seconds, tell};
use crate::text::excerpt;
use crate::time::Span;

const RUNS_SHOWN: usize = 3;
const FINDINGS_SHOWN: usize = 2;
const QUOTES_SHOWN: usize = 2;
pub const TEXT_CHARS: usize = 280;

/// What happened to a row's jobs in one column.
#[derive(Clone, Default)]
pub struct Cell<'a> {
    /// The gravest first, and among equals the latest.
    pub runs: Vec<Judged<'a>>,
    pub missed: usize,
    /// The missed slots, outages and silences that touch it.
    pub gaps: Vec<&'a Finding>,
}

pub fn of_finding(view: &View, finding: &Finding) -> Value {
    json!({
        "title": line(&Line::new(finding.severity, view.say(finding.check.title))),
        "message": view.say(finding.message.excerpt(TEXT_CHARS)),
        "quotes": finding.evidence.iter().take(QUOTES_SHOWN).map(|evidence| quote(view, evidence)).collect::<Value>(),
    })
}

fn quote(view: &View, Evidence { text, origin }: &Evidence) -> Value {
    json!({"text": view.say(text.excerpt(TEXT_CHARS)), "origin": excerpt(&origin.to_string(), TEXT_CHARS)})
}

/// Its gaps, its gravest runs, and the command that lists the others.
pub fn of_cell(view: &View, jobs: &[JobId], cell: &Cell, span: Span) -> Value {
    let unhealthy = cell.runs.iter().take_while(|judged| !judged.verdict.is_healthy()).count();
    let shown = unhealthy.clamp(1, RUNS_SHOWN);
    let more = (cell.runs.len() > shown).then(|| {
        let job = match jobs {
            [job] => format!(" --job {}", shell_word(&view.job(*job).id)),
            _ => String::new(),
        };
        let command = format!("cronaudit runs{job} --since {} --until {}", view.stamp(span.from), view.stamp(span.to));
        json!({"runs": view.say(Count::of(cell.runs.len() - shown, "more run", "次其他运行")), "command": command})
    });
    let (from, to) = (view.clock(span.from), view.clock(span.to));
    let run = |judged: &Judged| of_run(view, *judged, jobs.len() > 1);
    json!({
        "period": tell!(view.voice(), en: "{from} to {to}", zh: "{from} 至 {to}"),
        "gaps": cell.gaps.iter().take(FINDINGS_SHOWN).map(|finding| of_finding(view, finding)).collect::<Value>(),
        "runs": cell.runs.iter().take(shown).map(run).collect::<Value>(),
        "more": more,
    })
}

fn of_run(view: &View, Judged { key, run, judgement, verdict, .. }: Judged, name_the_job: bool) -> Value {
    let facts = [
        name_the_job.then(|| view.name(key.job)),
        Some(view.clock(run.at)),
        Some(view.say(judgement.confidence)),
        run.wording.status.as_ref().map(|_| view.say(run.status_quote().text)),
        run.duration().map(|took| tell!(view.voice(), en: "took {took}", zh: "耗时 {took}", took = Seconds(took))),
        Some(view.say(run.delivery)),
    ];
    let facts = excerpt(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "), TEXT_CHARS);
    let answer = run.response.as_ref().filter(|response| !response.text.trim().is_empty());
    let record = || answer.map_or_else(|| run.status_quote(), |answer| answer.origin.quote(&*answer.text).into());
    json!({
        "line": line(&view.verdict_line(verdict).text(format!(" {facts}"))),
        "findings": judgement.findings.iter().take(FINDINGS_SHOWN).map(|finding| of_finding(view, finding)).collect::<Value>(),
        "record": judgement.decisive().is_none().then(|| quote(view, &record())),
        "command": why(run.short_id()),
    })
}
