-- Notes something that has been told of.
INSERT INTO troubles (kind, key, jobs, since, last_notice) VALUES (?1, ?2, ?3, ?4, ?5);
