//! Which column holds what, by the names that schedulers and people give them.

use strum::{EnumCount, VariantArray};

use crate::say::Words;
use crate::source::delimited::{Header, Row};
use crate::time::{HOUR, MINUTE};

#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum Field {
    Job,
    Database,
    Schema,
    /// The day, where the times are only clocks.
    Date,
    Scheduled,
    Started,
    Finished,
    Duration,
    Status,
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
}

impl Field {
    pub const TIMES: [Field; 3] = [Field::Scheduled, Field::Started, Field::Finished];
    pub const OUTCOMES: [Field; 4] = [Field::Status, Field::ExitCode, Field::Succeeded, Field::Result];

    /// As `header_key` reduces them, best first.
    fn names(self) -> &'static str {
        match self {
            Field::Job => {
                "job jobname task taskname name jobid taskid workflow workflowname pipeline script command \
                 任务 任务名 任务名称 作业 作业名称 名称"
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
    pub is_snowflake: bool,
    /// The seconds in one unit of the duration, if its name tells.
    pub duration_unit: Option<f64>,
    /// A time's name ends in `UTC`.
    pub in_utc: bool,
}

impl Columns {
    pub fn of(header: &Header) -> Columns {
        let has = |key: &str| header.find(&[key]).is_some();
        let is_snowflake = has("name") && has("state") && (has("scheduledtime") || has("querystarttime"));
        let mut columns = Columns { places: [None; Field::COUNT], is_snowflake, duration_unit: None, in_utc: false };
        for field in Field::VARIANTS.iter().copied() {
            let with = |suffix: &str| field.names().split(' ').find_map(|name| header.find_joined(name, suffix));
            let with_a_unit =
                || UNITS.iter().find_map(|(suffixes, unit)| Some((suffixes.split(' ').find_map(with)?, *unit))).unzip();
            let mut place = with("");
            match field {
                // Snowflake's RUN_ID is a time, and shared by many rows.
                Field::ExecutionId if is_snowflake => place = header.find(&["queryid"]),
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
