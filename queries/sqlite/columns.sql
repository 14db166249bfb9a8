-- The columns of one ordinary table. Never asked of a search table, whose tokenizer we may lack.
SELECT name FROM pragma_table_info(?1);
