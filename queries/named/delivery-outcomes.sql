-- The scheduler's word on delivery, beside what all stores together show.
SELECT delivery_outcome, delivery, count(*) AS runs
FROM runs
GROUP BY delivery_outcome, delivery
ORDER BY runs DESC, delivery_outcome, delivery;
