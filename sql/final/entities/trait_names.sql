/*
creates: table work.trait_names
asset: entities
about: The traits that have a column in `entities`, each with the column's type.
grain: trait
key: [name]
columns:
  name: varchar
  type: varchar
*/
with names as (
    select trait_name from work.winning_traits
    union
    select trait_name from computed_traits
    union
    select trait_name from work.trait_types
)

select cast(names.trait_name as varchar) as name, coalesce(trait_types.type, 'varchar') as type
from names
left join work.trait_types on names.trait_name = trait_types.trait_name
