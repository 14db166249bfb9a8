//! What a job's owner can have its scheduler do. Advice asks for one by kind, and each reader knows its own spelling.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    RunNow,
    Enable,
    Disable,
    SetModel,
    /// For all jobs that name none.
    SetDefaultModel,
    SetPrompt,
    SetSchedule,
    SetScript,
    /// The chat that the job reports to.
    SetTarget,
    /// A model to use when the job's own fails.
    AddFallback,
    /// For the model's provider, as is `SignIn`.
    SetKey,
    SignIn,
    AddChannel,
    CheckChannels,
    /// Move the job out of the session that it shares with its owner's chat.
    UseOwnSession,
    Restart,
    Raise(TimeLimit),
}

/// What a scheduler's clock is on when it stops a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeLimit {
    Run,
    Script,
    /// One wait, for the model or a tool.
    Idle,
}
