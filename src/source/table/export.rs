//! Which tool wrote a table, told from its columns, and what that tool means by its names and words.

use super::words::{self, RowStatus};
use crate::history::{Conventions, JobState, Outcome, Trigger};
use crate::say::Words;
use crate::source::delimited::{Header, header_key};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Export {
    /// The columns that `docs/tables.md` lists, from any program or person.
    #[default]
    Plain,
    /// The log that our own `run` keeps.
    RunLog,
    Snowflake,
    /// `gh run list --json`, or the REST answer behind it.
    GitHub,
    N8n,
    Airflow,
    /// The rows that `kubernetes.rs` makes of Jobs and CronJobs.
    Kubernetes,
}

impl Export {
    pub fn of(header: &Header) -> Export {
        if header.has("cronauditlog") {
            Export::RunLog
        } else if header.has("kubernetesname") {
            Export::Kubernetes
        } else if header.has("name") && header.has("state") && header.has_any(&["scheduledtime", "querystarttime"]) {
            Export::Snowflake
        } else if header.has("conclusion") && header.has_any(&["databaseid", "runstartedat", "createdat", "updatedat"])
        {
            Export::GitHub
        } else if header.has("workflowid") && header.has("startedat") && header.has_any(&["mode", "stoppedat"]) {
            Export::N8n
        } else if header.has("dagid") && header.has("state") && !header.has("taskid") {
            Export::Airflow
        } else {
            Export::Plain
        }
    }

    pub fn conventions(self) -> &'static Conventions {
        match self {
            Export::Plain => &PLAIN,
            Export::RunLog => &RUN_LOG,
            Export::Snowflake => &SNOWFLAKE,
            Export::GitHub => &GITHUB,
            Export::N8n => &N8N,
            Export::Airflow => &AIRFLOW,
            Export::Kubernetes => &KUBERNETES,
        }
    }

    pub fn status(self, word: &str) -> RowStatus {
        match (self, header_key(word).as_str()) {
            (Export::GitHub, "startupfailure") => RowStatus::Ran(Outcome::Failure),
            (Export::GitHub, "stale") => RowStatus::Ran(Outcome::Interrupted),
            (Export::GitHub, "neutral") => RowStatus::Ran(Outcome::Success),
            (Export::GitHub, "requested" | "actionrequired") | (Export::N8n, "new") => RowStatus::Planned,
            // It served its slot and now sleeps on purpose, perhaps for days.
            (Export::N8n, "waiting") | (Export::Kubernetes, "suspended") => RowStatus::Ran(Outcome::Skipped),
            (Export::Kubernetes, "enabled") => RowStatus::OfTheJob(JobState::Active),
            (Export::Kubernetes, "paused") => RowStatus::OfTheJob(JobState::Paused),
            (Export::RunLog, "retired") => RowStatus::OfTheJob(JobState::Removed),
            _ => words::status(word),
        }
    }

    pub fn trigger(self, word: &str) -> Trigger {
        let trigger = match self {
            // To n8n, a trigger is the node that starts a workflow by itself, such as its schedule.
            Export::N8n if header_key(word) == "trigger" => Trigger::Schedule,
            // Airflow's command line gives the kind of a run only in its id: `scheduled__2026-03-02T02:00:00+00:00`.
            Export::Airflow => words::trigger(word.split("__").next().unwrap_or_default()),
            _ => words::trigger(word),
        };
        let names_every_scheduled_run = matches!(self, Export::GitHub | Export::N8n | Export::Airflow);
        if names_every_scheduled_run && trigger == Trigger::Unknown && !word.is_empty() {
            return Trigger::Event;
        }
        trigger
    }
}

const fn advising(advice: Words) -> Conventions {
    Conventions { cancelled_words: &["cancel", "取消"], failure_advice: Some(advice), ..Conventions::UNKNOWN }
}

const PLAIN: Conventions = advising(Words {
    en: "Look at the run in the scheduler that the table comes from.",
    zh: "请到导出该表的调度器中查看这次运行。",
});
const RUN_LOG: Conventions = advising(Words {
    en: "If the command works in your shell, check the `PATH`, the variables and the folder that its scheduler gives it.",
    zh: "若该命令在你的 shell 中可以运行，请检查调度器提供的 `PATH`、环境变量和工作目录。",
});
const SNOWFLAKE: Conventions = advising(Words {
    en: "Look up the run's query id in Snowsight's query history.",
    zh: "请在 Snowsight 的查询历史中查找这次运行的查询 ID。",
});
const GITHUB: Conventions = advising(Words {
    en: "Read the failed step's log: `gh run view RUN_ID --log-failed`.",
    zh: "请查看失败步骤的日志：`gh run view RUN_ID --log-failed`。",
});
const N8N: Conventions = advising(Words {
    en: "Open the execution in n8n to see which node failed.",
    zh: "请在 n8n 中打开这次执行，查看是哪个节点失败。",
});
const AIRFLOW: Conventions = advising(Words {
    en: "See which task failed, and read its log: `airflow tasks states-for-dag-run DAG_ID RUN_ID`.",
    zh: "请查明是哪个 task 失败并查看其日志：`airflow tasks states-for-dag-run DAG_ID RUN_ID`。",
});
const KUBERNETES: Conventions = advising(Words {
    en: "Read the pod's log: `kubectl logs --namespace NAMESPACE job/RUN_ID`.",
    zh: "请查看 Pod 的日志：`kubectl logs --namespace NAMESPACE job/RUN_ID`。",
});
