-- Each table, with its columns in order and separated by spaces.
SELECT tables.name, group_concat(columns.name, ' ' ORDER BY columns.cid)
FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
WHERE tables.type = 'table'
GROUP BY tables.rowid
ORDER BY tables.rowid;
