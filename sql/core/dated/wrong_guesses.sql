/*
creates: table work.wrong_guesses
asset: entity_identifiers
about: >
  An alias does not say what its previous id is, so the connector guesses that it is a user id. One that no other row
  names, and that is aliased to several users, is only a device. Its rows are left out, or it would merge those users.
grain: identifier
key: [identifier_key]
columns:
  identifier_key: bigint
*/
with guesses as (
    select identifier_key, record_key from work.identifier_rows where is_guess
),

confirmed as (
    select identifier_key
    from work.identifier_rows
    semi join guesses using (identifier_key)
    where is_guess is not true
)

select guesses.identifier_key
from guesses
anti join confirmed on guesses.identifier_key = confirmed.identifier_key
inner join work.identifier_rows as users on guesses.record_key = users.record_key
inner join work.identifiers on users.identifier_key = identifiers.identifier_key
where identifiers.strength = 'key' and users.identifier_key != guesses.identifier_key
group by guesses.identifier_key
having min(users.identifier_key) != max(users.identifier_key)
