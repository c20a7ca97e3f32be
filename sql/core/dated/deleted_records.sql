/*
creates: table work.deleted_records
asset: entity_identifiers
about: >
  The records of each id that its source last said is deleted, with all their identifiers. The row with no `record_key`
  is for rows that name the id alone. `deleted_at` is in the year 1 if the deletion is undated.
grain: identifier, record and source
key: [identifier_key, record_key, source]
columns:
  identifier_key: bigint
  record_key: uhugeint
  source: label
  deleted_at: timestamp
*/
with ever_deleted as (
    select identifier_key from work.identifier_rows where is_deleted
),

statements as (
    select
        flags.identifier_key,
        flags.source,
        flags.is_deleted,
        struct_pack(
            snapshot_at := coalesce(inputs.next_snapshot_at, timestamp '9999-12-31'),
            occurred_at := coalesce(flags.occurred_at, timestamp '0001-01-01'),
            precedence := inputs.precedence
        ) as version
    from work.identifier_rows as flags
    semi join ever_deleted on flags.identifier_key = ever_deleted.identifier_key
    inner join work.inputs on flags.input_key = inputs.input_key
    where flags.is_deleted is not null
),

since_last_live as (
    select identifier_key, source, version
    from statements
    qualify is_deleted and coalesce(
        version >= max(case when not is_deleted then version end) over (partition by identifier_key, source), true
    )
),

deleted_ids as (
    select identifier_key, source, min(since_last_live.version.occurred_at) as deleted_at
    from since_last_live
    group by identifier_key, source
),

records as (
    select mentions.record_key, min(deleted_ids.deleted_at) as deleted_at
    from work.identifier_rows as mentions
    inner join deleted_ids using (identifier_key, source)
    group by mentions.record_key
),

-- A live record may list a deleted id among the ids that were merged into it.
members as (
    select mentions.identifier_key, mentions.record_key, mentions.source, records.deleted_at
    from work.identifier_rows as mentions
    inner join records on mentions.record_key = records.record_key
    left join deleted_ids
        on mentions.identifier_key = deleted_ids.identifier_key and mentions.source = deleted_ids.source
    qualify not bool_or(mentions.is_deleted is not null and deleted_ids.deleted_at is null)
        over (partition by mentions.record_key)
)

select identifier_key, record_key, source, deleted_at from members
union
select identifier_key, null, source, deleted_at from deleted_ids
