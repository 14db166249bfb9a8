-- A number that changes whenever another connection has written.
PRAGMA data_version;
