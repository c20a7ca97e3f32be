-- How two unequal values of each kind are alike. Null means that they are simply different.

-- Jaro similarity is far quicker than counting edits, and rules out most pairs.
create macro is_within(a, b, edits) as
case
    when abs(strlen(a) - strlen(b)) > edits then false
    when strlen(a) > 4 and jaro_similarity(a, b) < 0.7 then false
    else damerau_levenshtein(a, b) <= edits
end;

create macro is_typo(a, b) as
greatest(strlen(a), strlen(b)) > 3 and is_within(a, b, if(least(strlen(a), strlen(b)) < 8, 1, 2));

create macro has_words(whole, part) as list_has_all(string_split(whole, ' '), string_split(part, ' '));

create macro letters(text) as regexp_replace(text, '[^a-z]+', '', 'g');

-- Dates are `yyyy-mm-dd`, or a year alone.
create macro date_level(a, b) as
case
    when strlen(a) != strlen(b) then if(a[:4] = b[:4], 'part', null)
    when a = b[:4] || b[8:] || b[5:7] then 'day and month swapped'
    when hamming(a, b) = 1 then 'typo'
    when abs(cast(a[:4] as integer) - cast(b[:4] as integer)) >= 15 and a[5:] != b[5:] then 'a generation apart'
    when hamming(a, b) = 2 then if(damerau_levenshtein(a, b) = 1, 'typo', 'similar')
end;

-- `part` is an address with less detail. `similar` is another door in the same street.
create macro address_level(a, b) as
case
    when replace(a, ' ', '') = replace(b, ' ', '') then 'typo'
    when digits(a) = digits(b) and jaro_winkler_similarity(letters(a), letters(b)) >= 0.88 then 'typo'
    when (has_words(a, b) and letters(b) != '') or (has_words(b, a) and letters(a) != '') then 'part'
    when jaro_winkler_similarity(letters(a), letters(b)) >= 0.92 then 'similar'
end;

-- Colleagues and namesakes are told apart by a number or a first letter, so a change there is no typo.
create macro email_level(a, b) as
case
    when split_part(a, '@', 1) = split_part(b, '@', 1) then if(is_within(a, b, 2), 'typo', 'similar')
    when jaro_similarity(a, b) < 0.85 then null
    when digits(a) != digits(b) and letters(a) = letters(b) then null
    when a[1] = b[1] and digits(a) = digits(b) and is_within(a, b, 2) then 'typo'
    when is_within(a, b, 4) then 'similar'
end;

-- `overlap` is the share of the shorter name, weighed by its words' rarity, that the other name has too.
create macro organization_level(a, b, overlap) as
case
    when digits(a) != digits(b) and letters(a) = letters(b) then 'another number'
    when overlap < 1 and is_typo(replace(a, ' ', ''), replace(b, ' ', '')) then 'typo'
    when overlap = 1 then 'part'
    when overlap >= 0.4 then 'similar'
end;

create macro phone_level(a, b) as
case
    when least(strlen(a), strlen(b)) >= 7 and (ends_with(a, b) or ends_with(b, a)) then 'part'
    when is_within(a, b, 1) then 'typo'
end;

create macro postal_code_level(a, b) as
case
    when is_within(a, b, 1) then 'typo'
    when strlen(a) > 4 and a[:-3] = b[:-3] then 'similar'
end;

-- Twins are often given consecutive numbers, so another last digit is no typo.
create macro code_level(a, b) as
case
    when a[:-2] = b[:-2] then 'similar'
    when is_within(a, b, 1) then 'typo'
end;

create macro text_level(a, b) as
case
    when is_typo(a, b) then 'typo'
    when jaro_winkler_similarity(a, b) >= 0.88 then 'similar'
end;

create macro is_similar(a, b) as is_typo(a, b) or jaro_winkler_similarity(a, b) >= 0.85;

-- `given_name_level` and `family_name_level` are Python: they use the comparison of names that the guards use.
create macro level_of(kind, a, b) as
case kind
    when 'given_name' then given_name_level(a, b)
    when 'middle_name' then if(given_name_level(a, b) in ('unlike', 'different'), null, 'similar')
    when 'family_name' then coalesce(family_name_level(a, b), if(is_similar(a, b), 'similar', null))
    when 'person_name' then if(is_typo(a, b), 'typo', null)
    when 'date' then date_level(a, b)
    when 'address' then address_level(a, b)
    when 'email' then email_level(a, b)
    when 'phone' then phone_level(a, b)
    when 'postal_code' then postal_code_level(a, b)
    when 'code' then code_level(a, b)
    when 'domain' then if(split_part(a, '.', 1) = split_part(b, '.', 1), 'similar', null)
    when 'text' then text_level(a, b)
end;
