/*
creates: table work.identifiers
about: >
  Every identifier that was ever read, with its integer key. Lasting ids are remembered by these keys, so a row stays
  even when no file holds the identifier any more.
grain: identifier ever read
key: [identifier_key]
replaces: identifier_key in (select identifier_key from scratch.spelling_keys)
columns:
  identifier_key: bigint
  entity_type: varchar
  identifier_type: varchar
  identifier_value: varchar
  strength: varchar
  rank: varchar
  is_email: boolean
  is_role_mailbox: boolean
  is_allowed: boolean
*/
select
    identifier_key,
    entity_type,
    identifier_type,
    coalesce(respelling, spelling) as identifier_value,
    strength,
    rank,
    is_email,
    is_role_mailbox,
    is_allowed
from scratch.spelling_keys
where is_first_spelling
