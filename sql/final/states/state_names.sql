/*
creates: view work.state_names
asset: entity_states
layer: states
about: The states that have a column in `entity_states`.
grain: state name
*/
select state_name as name, 'varchar' as type from work.state_intervals
union
select state_name, 'varchar' from work.written_state_names
