-- Where each job stands under the default alert policy.
SELECT profile, job_id, state FROM job_states;
