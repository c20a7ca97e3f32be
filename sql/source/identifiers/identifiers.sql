/*
creates: table scratch.unscreened_identifiers
about: >
  Every identifier that was ever read, with its integer key. Lasting ids are remembered by these keys, so a row stays
  even when no file holds the identifier any more.
grain: identifier ever read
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
