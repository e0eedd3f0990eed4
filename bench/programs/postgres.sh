#!/bin/sh
# Sorts 300,000 rows in memory, in a server of one process that listens nowhere.
# shellcheck disable=SC2086 # AS_USER is a command with its options, or nothing
exec $AS_USER "$POSTGRES_BIN/postgres" --single -D database -c work_mem=256MB -c fsync=off \
    -c log_checkpoints=off postgres <<'END'
select g from generate_series(1, 300000) g order by lpad((g::bigint * 7919 % 300007)::text, 100) offset 299999
END
