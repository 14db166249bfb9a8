-- The first and the last message id, each by one seek.
SELECT (SELECT min(id) FROM messages), (SELECT max(id) FROM messages);
