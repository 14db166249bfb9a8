//! The errors for which there is something to say. `advice/` has the words.

use crate::say::Words;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    // An account, be it with the model's provider or with another service.
    Unpaid,
    SpentQuota,
    /// The scheduler itself waits for a quota, until then.
    QuotaHold(Time),
    RateLimit,
    NoKey,
    KeyRefused,
    LoginExpired,

    // The way to a service.
    NoConnection,
    ServiceDown,
    /// The provider broke off one request, or did not answer it in time.
    ProviderTimeout,

    // The model.
    NoModel,
    NoSuchModel,
    /// The scheduler's own list of models leaves it out.
    ModelNotAllowed,
    ModelDrift,
    ModelTooLarge,
    ContextTooSmall,
    ContextOverflow,
    OutputLimit,
    ContentFilter,
    BadToolCalls,
    /// It wrote its calls into its answer.
    CallsAsText,
    EmptyAnswer,

    // The scheduler's time limits.
    RunTimeout,
    ScriptTimeout,
    ModelStall,
    HungTool,

    // The agent's tools.
    EditFailed,
    ReadFailed,
    WriteFailed,
    /// The agent tried to manage its own scheduler.
    SchedulerToolFailed,
    FetchFailed,
    SearchFailed,

    // The job's definition.
    PromptInMainSession,
    EventInOwnSession,
    PromptBlocked,
    BadSchedule,
    ScriptMissing,
    ScriptIsACommand,

    // A program and its machine.
    /// It ended in a stack trace.
    Crash,
    /// It exited 0 over its own error.
    HiddenExitCode,
    MissingProgram,
    NotExecutable,
    NoPermission,
    /// It was told to stop.
    Terminated,
    Killed,
    FullDisk,
    PushBehind,
    PushHoldsASecret,

    // Delivery.
    NoTarget,
    WrongTarget,
    NoChannel,
    ChannelNotSetUp,
    ChannelKeyRefused,
    BotShutOut,
    MessageTooLong,
    /// The scheduler's send failed, and it does not say why.
    SendFailed,
    /// The agent tried to send its report by itself.
    AgentsSendFailed,

    // The scheduler.
    /// It stopped while a run was going.
    Interrupted,
    SessionLocked,
    UnknownSetting,
    /// It lives, and an error keeps it from starting runs.
    TickError,
    /// It was down, and is back.
    OutageOver,
    /// It goes down day after day.
    KeepsStopping,
    /// Its owner paused it, and this command lifts the pause.
    Resume(&'static str),
    /// The advice in its `Conventions`.
    OfItsScheduler(&'static Words),
}

/// What reported an error. The same words call for other advice from each: `HTTP 401` from the runtime is about the
/// model's key, and from a script about a key that only the script knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorSource {
    /// The scheduler, or the agent's runtime with its model's provider.
    Runtime,
    Script,
    Tool,
    Delivery,
    /// The agent's own words, which may be a guess.
    Agent,
}
