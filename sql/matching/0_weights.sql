-- What each kind of agreement is worth. These are the only numbers behind a score, and they are the same for all data.
--
-- A field adds log2(m / u) bits. `m` is how often two records of one entity compare at that level. `u` is how often two
-- strangers do: the share of entities that hold the value, times `spread`, the number of values that would have
-- compared as well. So a rare value counts for more than a common one, and a typo for less than the value itself.
-- A level with no spread is a disagreement, which strangers nearly always show, so its u is 1.
create table levels as
select cast(kind as field_kind) as kind, level, m, spread
from (
    values
        ('given_name', 'equal', 0.70, 1),
        ('given_name', 'nickname', 0.15, 2),
        ('given_name', 'typo', 0.15, 2),
        ('given_name', 'initial', 0.10, 4),
        ('given_name', 'similar', 0.05, 8),
        ('given_name', 'unlike', 0.10, null),
        ('given_name', 'different', 0.10, null),
        ('family_name', 'equal', 0.70, 1),
        ('family_name', 'typo', 0.15, 2),
        ('family_name', 'part', 0.10, 2),
        ('family_name', 'initial', 0.05, 50),
        ('family_name', 'similar', 0.05, 8),
        ('family_name', 'different', 0.10, null),
        ('middle_name', 'equal', 0.80, 2),
        ('middle_name', 'similar', 0.20, 4),
        ('middle_name', 'different', 0.10, null),
        ('generation', 'equal', 0.90, 1),
        ('generation', 'different', 0.01, null),
        ('person_name', 'equal', 0.70, 1),
        ('person_name', 'typo', 0.20, 2),
        ('person_name', 'different', 0.10, null),
        ('organization_name', 'equal', 0.50, 1),
        ('organization_name', 'typo', 0.10, 1),
        ('organization_name', 'part', 0.25, 1),
        ('organization_name', 'similar', 0.15, 2),
        ('organization_name', 'another number', 0.05, null),
        ('organization_name', 'different', 0.10, null),
        ('date', 'equal', 0.75, 1),
        ('date', 'day and month swapped', 0.15, 1),
        ('date', 'typo', 0.15, 20),
        ('date', 'part', 0.05, 365),
        ('date', 'similar', 0.05, 200),
        ('date', 'different', 0.05, null),
        ('date', 'a generation apart', 0.03, null),
        ('gender', 'equal', 0.95, 1),
        ('gender', 'different', 0.10, null),
        ('address', 'equal', 0.65, 1),
        ('address', 'typo', 0.15, 2),
        ('address', 'part', 0.10, 4),
        ('address', 'similar', 0.05, 20),
        ('address', 'different', 0.12, null),
        ('postal_code', 'equal', 0.70, 1),
        ('postal_code', 'typo', 0.10, 10),
        ('postal_code', 'similar', 0.08, 40),
        ('postal_code', 'different', 0.15, null),
        ('email', 'equal', 0.50, 1),
        ('email', 'typo', 0.10, 4),
        ('email', 'similar', 0.05, 1000),
        ('email', 'different', 0.35, null),
        ('phone', 'equal', 0.60, 1),
        ('phone', 'part', 0.10, 2),
        ('phone', 'typo', 0.05, 100),
        ('phone', 'different', 0.30, null),
        ('domain', 'equal', 0.80, 1),
        ('domain', 'similar', 0.05, 4),
        ('domain', 'different', 0.10, null),
        ('code', 'equal', 0.85, 1),
        ('code', 'typo', 0.10, 50),
        ('code', 'similar', 0.02, 1000),
        ('code', 'different', 0.03, null),
        ('text', 'equal', 0.70, 1),
        ('text', 'typo', 0.12, 2),
        ('text', 'similar', 0.05, 4),
        ('text', 'different', 0.20, null)
) as levels (kind, level, m, spread);

-- A small table cannot show how rare a value is, so each kind has a `variety`: roughly how many values it takes in the
-- world. Few entities hold any one value of a kind that `is_selective`, so that value alone is reason to compare them.
-- A kind that `is_detail` can tell two namesakes apart.
create table kinds as
select cast(kind as field_kind) as kind, variety, is_selective, is_detail
from (
    values
        ('given_name', 200, false, false),
        ('family_name', 2000, false, false),
        ('middle_name', 20, false, false),
        ('generation', 2, false, false),
        ('person_name', 20000, false, false),
        ('organization_name', 20000, true, false),
        ('date', 20000, false, true),
        ('gender', 2, false, false),
        ('address', 50000, true, true),
        ('postal_code', 1000, false, true),
        ('email', 1000000, true, true),
        ('phone', 100000, true, true),
        ('domain', 100000, true, true),
        ('code', 1000000, true, true),
        ('text', 20, false, false)
) as kinds (kind, variety, is_selective, is_detail);

-- A count, to the nearest of a series of steps that are 19% apart. So one more Smith seldom changes any Smith's score,
-- and a later build can keep most scores as they are.
create macro rounded(number) as cast(power(2, round(4 * log2(greatest(number, 1))) / 4) as integer);

-- The chance that a stranger holds a value, where `others` hold it besides the two that are being compared.
-- `share_left` is the share of the population that would be left without the duplicates found so far.
create macro frequency(others, population, variety, share_left) as
1 / (population * share_left + variety) + greatest(others, 0) / (population + least(variety, 200) / share_left);

-- Weights are whole hundredths of a bit, so that a sum does not depend on the order of its terms.
create macro bits(ratio) as cast(100 * log2(ratio) as integer);

create macro odds(weight) as power(2, weight / 100);

-- One item of the JSON list in an `evidence` column.
create macro evidence_line(field, a, b, level, weight) as
cast(json_object('field', field, 'a', a, 'b', b, 'level', level, 'weight', weight / 100) as varchar);
