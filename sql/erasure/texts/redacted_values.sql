/*
creates: table scratch.redacted_values
about: The traits' and rejections' values that hold a distinctive value of an erased entity, and what is left of each.
grain: text
*/
with texts as (
    select trait_value as text from scratch.unscreened_trait_rows
    union all
    select value from scratch.unscreened_rejection_rows
),

fragments as (
    select text, unnest(string_split(text_keys(text), chr(31))) as search_key
    from scratch.telling_texts
    semi join texts using (text)
)

select text, redacted(text, string_agg(search_key, chr(31) order by search_key)) as redacted
from fragments
where
    regexp_full_match(search_key, $distinctive)
    and salted(search_key) in (select hash from work.suppressions where kind = 'text')
group by text
