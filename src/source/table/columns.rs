//! Which column holds what, by the names that schedulers and people give them.

use strum::{EnumCount, VariantArray};

use super::export::Export;
use crate::say::Words;
use crate::source::delimited::{Header, Row};
use crate::time::{HOUR, MINUTE};

#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum Field {
    Job,
    /// What tells jobs apart, where their names do not.
    JobId,
    Database,
    Schema,
    /// The day, where the times are only clocks.
    Date,
    Scheduled,
    /// When the first attempt was asked for, in a row that tells of a later one.
    Created,
    Started,
    Finished,
    Duration,
    Status,
    /// How far it has got, while `Status` is empty.
    Phase,
    ExitCode,
    /// A second status, or anything else that a run came to.
    Result,
    /// Yes or no.
    Succeeded,
    Output,
    Error,
    ErrorCode,
    Schedule,
    Trigger,
    Attempt,
    ExecutionId,
    GraphRun,
    /// `agent` or `script`.
    Kind,
    Model,
    InputTokens,
    OutputTokens,
    /// Input and output together.
    Tokens,
    Cost,
    /// A wrapped agent's calls and answer, as JSON.
    Steps,
}

impl Field {
    pub const TIMES: [Field; 3] = [Field::Scheduled, Field::Started, Field::Finished];
    pub const OUTCOMES: [Field; 4] = [Field::Status, Field::ExitCode, Field::Succeeded, Field::Result];

    /// As `header_key` reduces them, best first.
    fn names(self) -> &'static str {
        match self {
            Field::Job => {
                "job jobname task taskname name jobid taskid workflow workflowname pipeline script command \
                 任务 任务名 任务名称 作业 作业名称 名称 dagid workflowid"
            }
            Field::Database => "databasename",
            Field::Schema => "schemaname",
            Field::Date => "startdate rundate date day 日期",
            Field::Scheduled => "scheduledat scheduledtime scheduledfor scheduled dueat plannedat 计划时间",
            Field::Started => {
                "startedat querystarttime starttime started start startat startedon starttimestamp begin begintime \
                 runat ranat executedat timestamp datetime time 开始时间 开始 执行时间 运行时间 时间"
            }
            Field::Finished => {
                "finishedat completedtime endtime finished finish finishtime endedat endat ended end enddate \
                 completedat completiontime endtimestamp stoppedat stoptime 结束时间 完成时间 结束"
            }
            Field::Duration => "duration elapsed elapsedtime runtime took 耗时 时长",
            Field::Status => "conclusion status state runstatus jobstatus 状态 执行状态",
            Field::Result => "result outcome 结果 执行结果",
            Field::ExitCode => "exitcode exitstatus exit returncode retcode rc 退出码 返回码",
            Field::Succeeded => "success succeeded successful ok 是否成功",
            Field::Output => "output returnvalue stdout response message log 输出",
            Field::Error => "error errormessage errormsg errortext stderr 错误 错误信息",
            Field::ErrorCode => "errorcode",
            Field::Schedule => "schedule cron cronexpression cronschedule crontab 计划 调度",
            Field::Trigger => "scheduledfrom trigger triggertype triggeredby runtype 触发方式",
            Field::Attempt => "attemptnumber attempt trynumber",
            Field::ExecutionId => "queryid executionid runid",
            Field::GraphRun => "graphrungroupid",
            Field::Kind => "kind jobkind",
            Field::Model => "model 模型",
            Field::InputTokens => "inputtokens prompttokens tokensin",
            Field::OutputTokens => "outputtokens completiontokens tokensout",
            Field::Tokens => "tokens totaltokens",
            Field::Cost => "cost costusd totalcostusd totalcost",
            Field::JobId | Field::Created | Field::Phase | Field::Steps => "",
        }
    }

    /// The names that one tool gives it, which come before the usual ones.
    fn names_in(self, export: Export) -> &'static [&'static str] {
        match (export, self) {
            (Export::RunLog, Field::Steps) => &["steps"],
            // A run's `name` may be its own, and differ each time.
            (Export::GitHub, Field::Job) => &["job", "workflowname"],
            (Export::GitHub, Field::JobId) => &["path"],
            (Export::GitHub, Field::Created) => &["createdat"],
            (Export::GitHub, Field::Started) => &["startedat", "runstartedat", "createdat"],
            (Export::GitHub, Field::Finished) => &["finishedat", "completedat", "updatedat"],
            (Export::GitHub, Field::Phase) => &["status"],
            (Export::GitHub, Field::Trigger) => &["event"],
            (Export::GitHub, Field::Attempt) => &["runattempt"],
            (Export::GitHub, Field::ExecutionId) => &["databaseid", "id"],
            // Its `finished` is true or false.
            (Export::N8n, Field::Finished) => &["stoppedat"],
            (Export::N8n, Field::Status) => &["status", "finished"],
            (Export::N8n, Field::Trigger) => &["mode"],
            (Export::N8n, Field::ExecutionId) => &["id"],
            // Its logical date is the start of the data's interval, and the run is due at the end.
            (Export::Airflow, Field::Scheduled) => &["runafter", "dataintervalend"],
            (Export::Airflow, Field::Started) => &["startdate"],
            (Export::Airflow, Field::Trigger) => &["runtype", "dagrunid", "runid"],
            (Export::Airflow, Field::ExecutionId) => &["dagrunid"],
            (Export::Kubernetes, Field::Database) => &["namespace"],
            (Export::Kubernetes, Field::ExecutionId) => &["kubernetesname"],
            _ => &[],
        }
    }
}

/// What may follow the name of a duration, and its seconds.
const UNITS: [(&str, f64); 4] = [
    ("s sec secs seconds inseconds 秒", 1.0),
    ("ms millis milliseconds 毫秒", 0.001),
    ("min mins minutes 分钟", MINUTE),
    ("h hours 小时", HOUR),
];

#[derive(Clone, Copy, Debug)]
pub struct Columns {
    places: [Option<usize>; Field::COUNT],
    pub export: Export,
    /// The seconds in one unit of the duration, if its name tells.
    pub duration_unit: Option<f64>,
    /// A time's name ends in `UTC`.
    pub in_utc: bool,
}

impl Columns {
    pub fn of(header: &Header) -> Columns {
        let export = Export::of(header);
        let mut columns = Columns { places: [None; Field::COUNT], export, duration_unit: None, in_utc: false };
        for field in Field::VARIANTS.iter().copied() {
            let with =
                |suffix: &str| field.names().split_whitespace().find_map(|name| header.find_joined(name, suffix));
            let with_a_unit =
                || UNITS.iter().find_map(|(suffixes, unit)| Some((suffixes.split(' ').find_map(with)?, *unit))).unzip();
            let mut place = header.find(field.names_in(export)).or_else(|| with(""));
            match field {
                // Snowflake's RUN_ID is a time, and shared by many rows.
                Field::ExecutionId if export == Export::Snowflake => place = header.find(&["queryid"]),
                Field::Duration if place.is_none() => (place, columns.duration_unit) = with_a_unit(),
                _ if place.is_none() && Field::TIMES.contains(&field) => {
                    place = with("utc");
                    columns.in_utc |= place.is_some();
                }
                _ => {}
            }
            columns.places[field as usize] = place;
        }
        if !columns.has(Field::Started) {
            columns.places.swap(Field::Started as usize, Field::Date as usize);
        }
        columns
    }

    pub fn place(&self, field: Field) -> Option<usize> {
        self.places[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        self.place(field).is_some()
    }

    /// The columns that a table of runs needs and this one lacks.
    pub fn missing(&self) -> Vec<Words> {
        let needs: [(&[Field], _); 3] = [
            (&[Field::Job], Words { en: "`job`", zh: "`job`" }),
            (&Field::TIMES, Words { en: "`started_at`", zh: "`started_at`" }),
            (&Field::OUTCOMES, Words { en: "`status` or `exit_code`", zh: "`status` 或 `exit_code`" }),
        ];
        let unmet = needs.into_iter().filter(|(fields, _)| !fields.iter().any(|field| self.has(*field)));
        unmet.map(|(_, name)| name).collect()
    }
}

impl Row<Columns> {
    /// A cell as it stands; empty without that column.
    pub fn text(&self, field: Field) -> &str {
        self.columns.place(field).map_or("", |place| self.cell(place))
    }

    /// A cell, unless it is one of the ways to write "nothing".
    pub fn value(&self, field: Field) -> Option<&str> {
        const NULLS: [&str; 10] = ["", "null", "\\N", "none", "nan", "nat", "n/a", "#n/a", "-", "—"];
        Some(self.text(field)).filter(|text| !NULLS.iter().any(|null| null.eq_ignore_ascii_case(text)))
    }
}
