-- Exports a year of Snowflake task runs for cronaudit. You run it; cronaudit never connects to anything.
--
--   snow sql --filename queries/snowflake/task_history.sql --format CSV > tasks.csv
--
-- Or run it in Snowsight and download the result as CSV.
-- The view lags by up to 45 minutes and leaves out unfinished runs; recent_task_history.sql has those.
SELECT
    name,
    database_name,
    schema_name,
    state,
    scheduled_from,
    attempt_number,
    -- With an offset, whatever output format the account has.
    TO_VARCHAR(history.scheduled_time, 'YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM') AS scheduled_time,
    TO_VARCHAR(history.query_start_time, 'YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM') AS query_start_time,
    TO_VARCHAR(history.completed_time, 'YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM') AS completed_time,
    error_code,
    error_message,
    return_value,
    query_id,
    graph_run_group_id
FROM snowflake.account_usage.task_history AS history
ORDER BY history.scheduled_time;
