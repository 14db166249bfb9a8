-- Where the records of a group lie that fall between two moments. An index covers this.
SELECT rowid, at FROM records WHERE kind = ?1 AND profile = ?2 AND job_id IS ?3 AND at BETWEEN ?4 AND ?5;
