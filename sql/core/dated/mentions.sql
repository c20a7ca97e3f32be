/*
creates: view work.mentions
about: Every row that names an identifier, whether it is an identifier, trait or relationship row.
grain: mention of an identifier
*/
select identifier_key, input_key, source, occurred_at from work.dated_identifiers
union all
select identifier_key, input_key, source, occurred_at from work.dated_traits
union all
select a_identifier_key, input_key, source, occurred_at from work.dated_declarations
where a_identifier_key is not null
union all
select b_identifier_key, input_key, source, occurred_at from work.dated_declarations
where b_identifier_key is not null
