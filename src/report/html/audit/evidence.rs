//! What a card or a cell shows as proof. Every list and every text here has a fixed limit.

use serde_json::{Value, json};

use super::map::Cell;
use crate::audit::{Judged, View};
use crate::checks::Finding;
use crate::history::Quote;
use crate::report::command::{shell_word, why};
use crate::report::doc::Line;
use crate::report::html::line;
use crate::text::{count, excerpt};
use crate::time::{Span, show_duration};

const RUNS_SHOWN: usize = 3;
const FINDINGS_SHOWN: usize = 2;
const QUOTES_SHOWN: usize = 2;
pub const TEXT_CHARS: usize = 280;

pub fn of_finding(finding: &Finding) -> Value {
    json!({
        "code": line(&Line::new(finding.severity, finding.check.code)),
        "message": excerpt(&finding.message, TEXT_CHARS),
        "quotes": finding.evidence.iter().take(QUOTES_SHOWN).map(quote).collect::<Value>(),
    })
}

fn quote(quote: &Quote) -> Value {
    json!({"text": excerpt(&quote.text, TEXT_CHARS), "origin": excerpt(&quote.origin.to_string(), TEXT_CHARS)})
}

/// Its gaps, its gravest runs, and the command that lists the others.
pub fn of_cell(view: &View, jobs: &[usize], cell: &Cell, span: Span) -> Value {
    let unhealthy = cell.runs.iter().take_while(|judged| !judged.verdict.is_healthy()).count();
    let shown = unhealthy.clamp(1, RUNS_SHOWN);
    let more = (cell.runs.len() > shown).then(|| {
        let job = match jobs {
            [job] => format!(" --job {}", shell_word(&view.job(*job).id)),
            _ => String::new(),
        };
        let command = format!("cronaudit runs{job} --since {} --until {}", view.stamp(span.from), view.stamp(span.to));
        json!({"runs": count(cell.runs.len() - shown, "more run"), "command": command})
    });
    let run = |judged: &Judged| of_run(view, *judged, jobs.len() > 1);
    json!({
        "period": format!("{} to {}", view.clock(span.from), view.clock(span.to)),
        "gaps": cell.gaps.iter().take(FINDINGS_SHOWN).map(|finding| of_finding(finding)).collect::<Value>(),
        "runs": cell.runs.iter().take(shown).map(run).collect::<Value>(),
        "more": more,
    })
}

fn of_run(view: &View, Judged { key, run, judgement, verdict, .. }: Judged, name_the_job: bool) -> Value {
    let facts = [
        name_the_job.then(|| view.name(key.job)),
        Some(view.clock(run.at)),
        Some(judgement.confidence.to_string()),
        run.status.as_ref().map(|status| format!("status {status}")),
        run.duration().map(|seconds| format!("took {}", show_duration(seconds))),
        Some(format!("delivery {}", run.delivery)),
    ];
    let facts = excerpt(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "), TEXT_CHARS);
    let answer = run.response.as_ref().filter(|response| !response.text.trim().is_empty());
    let record = || answer.map_or_else(|| run.status_quote(), |answer| answer.origin.quote(&answer.text));
    json!({
        "line": line(&Line::new(verdict, verdict).text(format!(" {facts}"))),
        "findings": judgement.findings.iter().take(FINDINGS_SHOWN).map(of_finding).collect::<Value>(),
        "record": judgement.decisive().is_none().then(|| quote(&record())),
        "command": why(run.short_id()),
    })
}
