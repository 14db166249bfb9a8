//! Every bound on input, in one place. `docs/limits.md` says what happens past each.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// One value in a database, such as a message.
pub const MESSAGE_BYTES: usize = 32 * MIB;
/// Values in a message's list of tool calls or of multimodal parts, counted by their commas and brackets.
pub const JSON_VALUES: usize = 250_000;
/// A file that is read whole: an output file, `jobs.json`.
pub const FILE_BYTES: usize = 32 * MIB;
/// Our config, Hermes's `config.yaml`, a heartbeat, or one entry of `jobs.json`. Parsed, these grow a hundredfold.
pub const SETTINGS_BYTES: usize = MIB;
/// Opening brackets in a list of jobs that is JSON5 and not JSON.
pub const JSON5_BRACKETS: usize = 1_000;
/// Entries of one `jobs.json`.
pub const JOBS: usize = 50_000;
/// Threads that read and judge. The allocator reserves 64 MiB of address space for each.
pub const THREADS: usize = 4;
/// A table of runs.
pub const TABLE_BYTES: usize = 64 * MIB;
/// Rows in one table of runs.
pub const TABLE_ROWS: usize = 150_000;
/// Jobs in one table of runs.
pub const TABLE_JOBS: usize = 20_000;
/// The log of `run`. Past this, it is pruned to half.
pub const RUN_LOG_BYTES: usize = 16 * MIB;
/// One line in the stream of a wrapped agent.
pub const AGENT_LINE_BYTES: usize = 8 * MIB;
/// Calls and results that are logged of one run of a wrapped agent.
pub const AGENT_STEPS: usize = 1_000;
/// Keys in one row of JSON.
pub const TABLE_KEYS: usize = 1_000;
/// What is kept of a job's name, a status or a schedule in a table.
pub const NAME_BYTES: usize = 512;
/// Lines above the header of a table.
pub const TITLE_LINES: usize = 100;
/// Quotes left open in one table, after each of which reading resumes on the next line.
pub const OPEN_QUOTES: usize = 100;
/// One line of a log or of `usage_audit.jsonl`.
pub const LINE_BYTES: usize = MIB;
/// The stores unpacked from one backup zip.
pub const UNPACKED_BYTES: u64 = 16 * 1024 * MIB as u64;
/// How much larger than the zip itself its stores may be.
pub const UNPACKED_RATIO: u64 = 300;
/// Up to here that ratio does not apply: a nearly empty database packs very well.
pub const UNPACKED_FREELY: u64 = 256 * MIB as u64;
/// What is kept of a final response.
pub const RESPONSE_BYTES: usize = 64 * KIB;
/// What is kept of a scheduler's error.
pub const ERROR_BYTES: usize = 4 * KIB;
/// What is kept of a job's prompt.
pub const PROMPT_BYTES: usize = 400;
/// What is kept of a tool's error.
pub const TOOL_ERROR_BYTES: usize = 600;
/// A shell command whose purpose is told from its words.
pub const COMMAND_BYTES: usize = 64 * KIB;
/// Expansions such as `$(…)` in such a command.
pub const EXPANSIONS: usize = 32;
/// A compiled regular expression from the config.
pub const PATTERN_BYTES: usize = 4 * MIB;
/// The regular expressions and globs of one config.
pub const PATTERNS: usize = 1_000;
/// With more regular expressions than this, each has the lower limit below.
pub const FEW_PATTERNS: usize = 50;
pub const SMALL_PATTERN_BYTES: usize = 256 * KIB;
/// Slots listed for one gap between two runs of a job.
pub const SLOTS_PER_GAP: usize = 10_000;
/// Slots listed for all jobs together. Each job has an equal share.
pub const SLOTS_IN_ALL: usize = 1_000_000;
/// Slots listed for each further gap of a job that has used up its share.
pub const SLOTS_PAST_THE_SHARE: usize = 10;
/// Sessions behind one run: compression children and sub-agents.
pub const SESSIONS_PER_RUN: usize = 1_000;
/// What a pass of `archive` leaves free on its disk, unless that is over a twentieth of it.
pub const DISK_LEFT_BYTES: u64 = 64 * MIB as u64;
/// The HTML page of an audit.
pub const PAGE_BYTES: usize = 4 * MIB;
/// How long a query may run, unless `--timeout` says otherwise.
pub const QUERY_TIME: &str = "10s";
/// Rows in a query's result.
pub const QUERY_ROWS: usize = 1_000_000;
/// A query's result as a whole.
pub const QUERY_RESULT_BYTES: usize = 128 * MIB;
/// One value or row that a query makes.
pub const QUERY_VALUE_BYTES: i32 = MIB as i32;
/// SQLite's memory while a query runs, the tables included.
pub const QUERY_HEAP_BYTES: i64 = 512 * MIB as i64;
/// Runs on each side of `compare`, which sets every answer against every other.
pub const COMPARED_RUNS: usize = 1_000;
/// Days in one diary.
pub const DIARY_DAYS: i64 = 366;
/// Settings that one `tune` tries.
pub const SETTINGS_PER_SWEEP: usize = 100_000;
/// Reminders that a rule sends by the clock between two runs or slots.
pub const REMINDERS_PER_GAP: usize = 10_000;
/// One request to the MCP server.
#[cfg(feature = "mcp")]
pub const MCP_REQUEST_BYTES: usize = MIB;
/// The JSON in one of its replies, which a model must read.
#[cfg(feature = "mcp")]
pub const MCP_REPLY_BYTES: usize = 48 * KIB;
/// Of a mark's note.
pub const NOTE_CHARS: usize = 2_000;
/// Of an answer, in a question of `review --ask`. With the rest, that fits a model that reads 4,096 tokens.
pub const QUESTION_ANSWER_BYTES: usize = 6 * KIB;
/// Failed tool calls in such a question.
pub const QUESTION_CALLS: usize = 6;
/// How long one call of its command may take, unless `--timeout` says otherwise.
pub const ASK_TIME: &str = "2m";
/// Calls in a row that fail or hang, after which it asks no more.
pub const ASK_FAILURES_IN_A_ROW: usize = 5;
/// What one call of a user's command may print.
pub const COMMAND_OUTPUT_BYTES: usize = MIB;
