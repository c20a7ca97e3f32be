-- Functions that the models call while they are built. Views use none, so any client can read them.
-- nexus_assets/identity/macros.py adds id_prefix, and the functions that are written in Python.

-- A number that no other row of the query has.
create temp macro row_key() as row_number() over ();

-- A fixed-width stand-in for text. Never hash(): it collides on ordinary values.
create temp macro digest(text) as md5_number(text);

-- A hash bucket. Different values can share one, so it can narrow a search but never stand for a value.
create temp macro bucket(value) as cast(hash(value) >> 1 as bigint);

create temp macro record_key(source, entity_type, edge_id) as
case when edge_id is not null then digest(concat(source, chr(31), entity_type, chr(31), edge_id)) end;

-- Without an edge_id, the identifiers of one role in one event are a record.
create temp macro implied_edge_id(event_id, role) as chr(31) || event_id || chr(31) || coalesce(role, '');

-- What the files of one export have in common. An order's lines may be spread over its `part-1` and `part-2`.
create temp macro export_name(path) as
regexp_replace(lower(path), '((part|page|chunk)[-_ ]?[0-9]+|data_[0-9]{1,3}[.])[^/]*$', '');

create temp macro days_between(earlier, later) as (epoch_us(later) - epoch_us(earlier)) / 86400e6;

-- Nearly every value starts and ends with an ordinary character, and so needs no closer look.
create temp macro is_plain(text) as unicode(text) between 40 and 125 and unicode(right(text, 1)) between 40 and 125;

create temp macro trimmed(text) as
case when is_plain(text) then text else regexp_replace(text, '^[\s\p{Z}\p{Cf}]+|[\s\p{Z}\p{Cf}]+$', '', 'g') end;

create temp macro trait_name(written) as lower(replace(replace(trimmed(written), chr(160), '_'), ' ', '_'));

create temp macro unquoted(text) as case when is_plain(text) then text else trim(text, '"'' ') end;

-- clean_value and the parse_ functions are Python, in nexus_assets/identity/normalizing.py.
create temp macro cleaned(text) as
case when is_plain(text) and not ends_with(text, '.0') then text else clean_value(text) end;

-- The comparable form of a cleaned value, or null if it is not of its type.
create temp macro normalize(normalizer, text) as
case
    when normalizer = 'exact' then text
    when normalizer = 'email' and regexp_full_match(text, '[\w.+-]+@[\w.-]*\w') then lower(text)
    when normalizer = 'email' then parse_email(text)
    when normalizer = 'domain' then parse_domain(text)
    when normalizer = 'phone' then parse_phone(text)
    when normalizer = 'text' then parse_text(text)
    when normalizer = 'salesforce_id' then parse_salesforce_id(text)
end;

-- What all variants of a normalised value have in common, or null if it is that itself. Few need a closer look.
create temp macro standard_form(normalizer, text) as
case
    when
        strlen(text) != length(text)
        or (normalizer = 'email' and (ends_with(text, '@gmail.com') or ends_with(text, '@googlemail.com')))
        or (normalizer = 'phone' and starts_with(text, '+521'))
        or (normalizer = 'exact' and strlen(text) in (36, 38) and (text != lower(text) or starts_with(text, '{')))
        then standard_value(normalizer, text)
end;

-- The classes of identifier that the guards tell apart. `id` is any normal identifier but an email.
create temp macro identifier_class(strength, is_email) as
case when strength != 'normal' then strength when is_email then 'email' else 'id' end;

create temp macro is_name_trait(name) as name in ('name', 'full_name', 'first_name', 'last_name');

create temp macro default_normalizer(identifier_type) as
case
    when identifier_type in ('email', 'phone', 'domain', 'salesforce_id', 'text') then identifier_type
    else 'exact'
end;

-- An event's id that holds an erased value gives way to its salted hash, once. Both take the id and that hash.
create temp macro unmasked_hash(event_id, hashed) as
case when regexp_full_match(event_id, 'erased:[0-9a-f]{64}') then substr(event_id, 8) else hashed end;

create temp macro masked_id(event_id, hashed) as 'erased:' || unmasked_hash(event_id, hashed);

create temp macro without_values(text, search_keys) as
case when search_keys is null then text else redacted(text, search_keys) end;
