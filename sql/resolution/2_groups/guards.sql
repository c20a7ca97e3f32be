/*
creates: table work.guards
asset: resolved_{type}_identifiers
about: >
  The rules that stop a link from joining two different entities. A guard refuses a link of the class `through`, when
  both sides already hold an identifier of one type whose class is `both_hold`, and their names compare as `names`
  says. A link has the class of its weaker end, from the macro `identifier_class`, unless it is `lost` or a
  `subdomain`. It is also `disputed` if it is to an email that two ids of one type have, whose names clash. If several
  guards apply, the one with the lowest `position` is reported.
grain: guard
columns:
  position: integer
  rule: varchar
  through: varchar
  both_hold: varchar
  names: varchar
*/
select position, rule, through, both_hold, names
from (
    values
        (1, 'key_conflict', 'any', 'key', 'any'),
        (2, 'weak_link', 'weak', 'id', 'any'),
        (3, 'weak_link', 'weak', 'email', 'clash_or_neither'),
        (4, 'name_conflict', 'weak', 'nothing', 'clash'),
        (5, 'name_conflict', 'email', 'id', 'clash'),
        (6, 'lost_value', 'lost', 'id', 'any'),
        (7, 'subdomain', 'subdomain', 'id', 'any'),
        (8, 'name_conflict', 'disputed', 'nothing', 'clash')
) as guards (position, rule, through, both_hold, names)
