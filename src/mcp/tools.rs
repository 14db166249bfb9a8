//! The tools: each makes a request of its arguments, and answers with its command's report.

use std::cell::RefCell;
use std::io;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use rmcp::model::{CallToolResult, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::arguments::{
    AckArguments, AuditArguments, DiaryArguments, MarkArguments, QueryArguments, RunsArguments, WhyArguments, tidied,
};
use super::reply::{Keep, MOST_ITEMS, ToolReply, failure};
use crate::app::{Day, Host, LAST_WEEK, Machine, Moment, Request, Session, USUAL_ACK};
use crate::audit::{Author, Correction, PastIncidents};
use crate::config::Parsed;
use crate::limits::{DIARY_DAYS, QUERY_TIME};
use crate::query::{self, Tables, TimeUp};
use crate::report::acks::{AckAction, AckReport};
use crate::report::audit::AuditReport;
use crate::report::diary::Diary;
use crate::report::marks::{MarkAction, Marks};
use crate::report::query::{QueryList, QueryResult};
use crate::report::review::Review;
use crate::report::runs::Runs;
use crate::report::why::Why;
use crate::time::parse_duration;

const USUAL_RUNS: usize = 25;
/// Few, so that each answer stays whole.
const REVIEWED_RUNS: usize = 8;

pub struct Toolbox {
    /// The sources, the config and the present, as the server was started with them.
    pub request: Request,
    /// Asked anew for each call.
    pub machine: fn() -> Machine,
    pub allows_marks: bool,
}

impl Toolbox {
    pub(super) fn list(&self) -> Vec<Tool> {
        let mut tools = vec![
            reading::<AuditArguments>(
                "audit",
                "What needs attention among the scheduled jobs: open incidents, findings, a row for each job, and \
                 how far the records reach. Finds runs that were recorded as a success and did not do their work.",
            ),
            reading::<RunsArguments>("runs", "One row for each run, oldest first, with its verdict and the reason."),
            reading::<WhyArguments>(
                "why",
                "Did a job or a run fire, finish, do the work and get delivered? Gives the evidence and the next step.",
            ),
            reading::<DiaryArguments>(
                "diary",
                "One day as a short Markdown page: what needs the user, what is over, and each report's news.",
            ),
            reading::<QueryArguments>("query", "Asks the judged history in read-only SQL."),
            reading::<AuditArguments>(
                "review",
                "The runs whose verdict rests on a reading of their words, least sure first, each with its answer \
                 and the reason for the doubt.",
            ),
        ];
        if self.allows_marks {
            let description = "Gives one run your own verdict, which then counts in every report and alert. The mark \
                               says that an agent made it. A run that the user has marked is left as it is.";
            let annotations = ToolAnnotations::new().read_only(false).destructive(false).idempotent(true);
            let annotations = annotations.open_world(false);
            tools.push(reading::<MarkArguments>("mark", description).with_annotations(annotations.clone()));
            let description = "Quiets the alerts for the trouble that a job has now, for a while. Use it only when the \
                               user says that they know of that trouble.";
            tools.push(reading::<AckArguments>("ack", description).with_annotations(annotations));
        }
        tools
    }

    /// `None` if there is no such tool.
    pub(super) fn call(&self, name: &str, arguments: JsonObject) -> Option<CallToolResult> {
        let call = ToolInvocation { toolbox: self, warnings: RefCell::default() };
        let reply = match name {
            "audit" => parse(arguments).and_then(|arguments| call.audit(arguments)),
            "runs" => parse(arguments).and_then(|arguments| call.runs(arguments)),
            "why" => parse(arguments).and_then(|arguments| call.why(arguments)),
            "diary" => parse(arguments).and_then(|arguments| call.diary(arguments)),
            "query" => parse(arguments).and_then(|arguments| call.query(arguments)),
            "review" => parse(arguments).and_then(|arguments| call.review(arguments)),
            "mark" if self.allows_marks => parse(arguments).and_then(|arguments| call.mark(arguments)),
            "ack" if self.allows_marks => parse(arguments).and_then(|arguments| call.ack(arguments)),
            _ => return None,
        };
        let warnings = call.warnings.into_inner();
        Some(match reply {
            Ok(reply) => reply.finish(warnings),
            Err(error) => failure(&[vec![format!("{error:#}")], warnings].concat().join("\n")),
        })
    }
}

fn reading<Arguments: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
    let tool = Tool::new(name, description, Arc::new(JsonObject::new())).with_input_schema::<Arguments>();
    tool.with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}

fn parse<Arguments: DeserializeOwned>(arguments: JsonObject) -> Result<Arguments> {
    serde_json::from_value(tidied(arguments).into()).context("bad arguments")
}

/// One call of a tool. It gathers what the command would print on standard error.
struct ToolInvocation<'a> {
    toolbox: &'a Toolbox,
    warnings: RefCell<Vec<String>>,
}

impl Host for ToolInvocation<'_> {
    fn warn(&self, warning: &str) {
        self.warnings.borrow_mut().push(warning.to_owned());
    }

    fn stdin(&self) -> io::Result<Vec<u8>> {
        Err(io::Error::other("standard input carries the protocol"))
    }
}

type Bound = Option<Parsed<Moment>>;

impl ToolInvocation<'_> {
    fn session(&self, since: Bound, until: Bound, job: Option<String>) -> Result<Session<'_>> {
        let request = Request {
            since: since.map(|since| since.0),
            until: until.map(|until| until.0),
            jobs: job.into_iter().collect(),
            machine: (self.toolbox.machine)(),
            ..self.toolbox.request.clone()
        };
        Ok(Session::open(request, self)?)
    }

    fn audit(&self, AuditArguments { since, until, job }: AuditArguments) -> Result<ToolReply> {
        let audited = self.session(since, until, job)?.audit(LAST_WEEK)?;
        let view = audited.view();
        view.emptiness().inspect(|emptiness| self.warn(emptiness));
        Ok(ToolReply::of(&AuditReport::new(&view), Keep::Newest, MOST_ITEMS))
    }

    fn runs(&self, RunsArguments { since, until, job, verdict, limit }: RunsArguments) -> Result<ToolReply> {
        let audited = self.session(since, until, job)?.audit(LAST_WEEK)?;
        let (view, verdicts) = (audited.view(), Vec::from_iter(verdict.map(|verdict| verdict.0)));
        view.emptiness().inspect(|emptiness| self.warn(emptiness));
        Ok(ToolReply::of(&Runs::new(&view, &verdicts), Keep::Newest, limit.unwrap_or(USUAL_RUNS).min(MOST_ITEMS)))
    }

    fn why(&self, WhyArguments { target }: WhyArguments) -> Result<ToolReply> {
        let (audited, subject) = self.session(None, None, None)?.audit_of_subject(&target, PastIncidents::All)?;
        Ok(ToolReply::of(&Why::new(&audited.view(), subject, false), Keep::Newest, MOST_ITEMS))
    }

    fn diary(&self, DiaryArguments { date, days, job }: DiaryArguments) -> Result<ToolReply> {
        let days = days.unwrap_or(1);
        ensure!((1..=DIARY_DAYS).contains(&days.into()), "`days` must be from 1 to {DIARY_DAYS}");
        let session = self.session(None, None, job)?;
        let audits = session.audit_period(date.map_or(Day::Yesterday, |date| date.0), days)?;
        let views = audits.views();
        let diary = Diary::new(&views);
        ToolReply::of(&diary, Keep::Newest, MOST_ITEMS).with_page(&diary)
    }

    fn review(&self, AuditArguments { since, until, job }: AuditArguments) -> Result<ToolReply> {
        let audited = self.session(since, until, job)?.audit(LAST_WEEK)?;
        let view = audited.view();
        view.emptiness().inspect(|emptiness| self.warn(emptiness));
        Ok(ToolReply::of(&Review::new(&view), Keep::First, REVIEWED_RUNS))
    }

    fn mark(&self, MarkArguments { run, verdict, note }: MarkArguments) -> Result<ToolReply> {
        let session = self.session(None, None, None)?;
        let correction = Correction::checked(verdict.0, note.as_deref(), Author::Agent, session.request.machine.clock)?;
        let (audited, key) = session.audit_of_run(&run)?;
        let view = &audited.view();
        let earlier = audited.audit.run(key).marked().map(|marked| &marked.mark.correction.author);
        ensure!(
            !matches!(earlier, Some(Author::User)),
            "the user has marked this run, and only the user can change that"
        );
        let marks = audited.mark(&[key], &correction)?;
        Ok(ToolReply::of(&Marks { view, action: MarkAction::Marked, marks }, Keep::First, MOST_ITEMS))
    }

    fn ack(&self, AckArguments { job, duration, clear }: AckArguments) -> Result<ToolReply> {
        let audited = self.session(None, None, None)?.audit(LAST_WEEK)?;
        let view = &audited.view();
        let report = if clear == Some(true) {
            AckReport { view, action: AckAction::Cleared, acks: audited.clear_ack(&job)? }
        } else {
            let seconds = duration.map_or(USUAL_ACK, |duration| duration.0);
            AckReport { view, action: AckAction::Acknowledged, acks: audited.ack(&job, seconds, Author::Agent)? }
        };
        Ok(ToolReply::of(&report, Keep::First, MOST_ITEMS))
    }

    fn query(&self, QueryArguments { sql, since, job }: QueryArguments) -> Result<ToolReply> {
        let Some(sql) = sql else {
            let list = QueryList { tables: query::schema()?, voice: self.toolbox.request.voice(self) };
            return Ok(ToolReply::of(&list, Keep::First, MOST_ITEMS));
        };
        let sql = query::sql_of(&sql)?;
        Tables::vet(sql)?;
        let audited = self.session(since, None, job)?.audit(Moment::All)?;
        let view = audited.view();
        let answer = Tables::of(&view)?.ask(sql, parse_duration(QUERY_TIME).unwrap_or_default()).map_err(|error| {
            if error.is::<TimeUp>() { anyhow!("the query was stopped at the limit of {QUERY_TIME}") } else { error }
        })?;
        Ok(ToolReply::of(&QueryResult { view: &view, answer }, Keep::First, MOST_ITEMS))
    }
}
