-- What the calls that watch one part of the home remember.
SELECT memory FROM calls WHERE scope = ?1;
