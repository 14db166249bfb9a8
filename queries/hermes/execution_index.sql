-- Which job each ledger row belongs to, and when. An index covers this.
SELECT rowid, job_id, claimed_at FROM executions;
