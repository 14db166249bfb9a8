-- The columns that every era has.
INSERT INTO sessions (
    id, source, model, model_config, parent_session_id, started_at, ended_at, end_reason, message_count,
    tool_call_count, api_call_count, input_tokens, output_tokens, estimated_cost_usd, title
) VALUES (
    :id, :source, :model, :model_config, :parent_session_id, :started_at, :ended_at, :end_reason, :message_count,
    :tool_call_count, :api_call_count, :input_tokens, :output_tokens, :estimated_cost_usd, :title
);
