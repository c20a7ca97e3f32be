/*
creates: table scratch.telling_texts
about: >
  The texts, whoever's they are, that hold a distinctive value of an erased entity: an address, a phone number or a
  long id. This is the quick search that every text gets. `nexus_assets/identity/redacting.py` then takes a closer look.
grain: text
*/
with written as (
    select distinct text from ephemeral.texts where regexp_matches(text, '[@%&\d]')
),

plain as (
    select
        text,
        lower(case when regexp_matches(text, '%[[:xdigit:]]{2}|\\|&#?\w+;') then unescaped(text) else text end) as plain
    from written
),

-- An address comes first, and so is taken whole.
words as (
    select
        text,
        unnest(regexp_extract_all(plain, '[\pL\d_][\pL\d_.+''-]*@[\pL\d.-]*[\pL\d]|[\pL\d][\pL\d_-]{6,}[\pL\d]', 0))
            as word
    from plain
),

numbers as (
    select text, unnest(regexp_extract_all(plain, '\d([ ().-]{0,2}\d){8,}', 0)) as number from plain
),

keys as (
    select text, word as search_key from words where regexp_full_match(word, $distinctive)
    union all
    select text, regexp_replace(number, '^[^1-9]+|\D', '', 'g') from numbers
)

select distinct text
from keys
where salted(search_key) in (select hash from work.suppressions where kind = 'text')
