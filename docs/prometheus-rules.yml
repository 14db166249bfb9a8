groups:
  - name: cronaudit
    rules:
      - alert: ScheduledJobNeedsAttention
        expr: cronaudit_job_needs_attention == 1
        for: 90m
        annotations:
          summary: "{{ $labels.job_name }} needs attention"
          description: "Run: cronaudit why {{ $labels.job_id }}"
      - alert: SchedulerIncident
        expr: cronaudit_open_incidents{class="scheduler"} > 0
        for: 15m
        annotations:
          summary: Slots are due and the scheduler is not serving them
      - alert: SchedulerStoreDamaged
        expr: cronaudit_damaged_stores > 0
        for: 30m
        annotations:
          summary: A store cannot be read, and may hide a failure
      # An audit that fails leaves the old file in place, and its gauges look calm.
      - alert: CronauditSilent
        expr: time() - cronaudit_audit_timestamp_seconds > 1800 or absent(cronaudit_audit_timestamp_seconds)
        annotations:
          summary: No audit has finished for half an hour
