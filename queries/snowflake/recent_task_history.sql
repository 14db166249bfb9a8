-- Exports the last 7 days of Snowflake task runs for cronaudit, with no lag and with those still under way.
--
--   snow sql --filename queries/snowflake/recent_task_history.sql --format CSV > tasks.csv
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
-- Without RESULT_LIMIT, only the newest 100 rows come back.
FROM TABLE(snowflake.information_schema.task_history(RESULT_LIMIT => 10000)) AS history
ORDER BY history.scheduled_time;
