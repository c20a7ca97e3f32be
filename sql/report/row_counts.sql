/*
creates: table scratch.row_counts
about: How many rows each input that this run reads has, usable or not. One with none is not listed.
grain: input
kind: report
*/
select input_key, cast(sum(row_count) as bigint) as row_count
from incoming.row_counts
group by input_key
