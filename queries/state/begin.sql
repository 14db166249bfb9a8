-- Takes the one lock for writing, so that what is read next stays true until the commit.
BEGIN IMMEDIATE;
