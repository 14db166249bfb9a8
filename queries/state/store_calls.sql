-- Notes what a call leaves for the next one that watches the same part of the home.
INSERT OR REPLACE INTO calls (scope, memory) VALUES (?1, ?2);
