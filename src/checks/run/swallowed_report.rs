use super::prelude::*;
use crate::checks::PhraseKind;
use crate::history::Silence;

declare!(Check {
    code: "swallowed-report",
    title: Words { en: "A silence marker swallowed a report", zh: "静默标记吞掉了报告" },
    help: "A marker suppressed a real report of over 200 characters: one that only quotes the marker, or that does \
           not just explain why there is nothing to say.",
    weight: "undelivered",
    next_step: Words {
        en: "Read the report in the output file; tell the job never to put the marker beside a report.",
        zh: "在输出文件中阅读该报告；要求任务不要把标记和报告写在一起。",
    },
    needs: Need::Response,
    rule: Rule::Success(check),
});

const SHORTEST_REPORT: usize = 200;

fn check(view: &RunView) -> Option<Hit> {
    let (response, silence) = view.run.response.as_ref().zip(view.run.silence).filter(|_| view.job.owes_messages)?;
    let length = Some(response.text.chars().count()).filter(|length| *length > SHORTEST_REPORT)?;
    let evidence = response.origin.quote(excerpt(&response.text, 300));
    let hit = match silence {
        Silence::QuotedMarker => Hit::certain(
            Effect::MessageLost,
            format!("A report of {length} characters quotes the marker, and was not sent"),
            evidence,
        ),
        Silence::Marker if is_a_report(view, &response.text) => Hit::likely(
            Effect::MessageLost,
            format!("A report of {length} characters stands beside the marker, and was not sent"),
            evidence,
        ),
        _ => return None,
    };
    Some(hit.because(Fault::Own(Class::Model)))
}

/// An explanation of silence says so as it opens or as it closes, or is about the agent's own trouble.
fn is_a_report(view: &RunView, text: &str) -> bool {
    let ends = [crate::text::head(text, 300), crate::text::tail(text, 400)];
    let explains = ends.iter().any(|end| view.phrases.holds(PhraseKind::Calm, end));
    let has_findings = crate::checks::figures::numbers(text).nth(2).is_some()
        || text.lines().filter(|line| line.starts_with(['-', '#', '|'])).count() >= 2;
    !explains && has_findings && view.prose().admission.is_none()
}
