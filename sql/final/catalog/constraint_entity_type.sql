/*
creates: table catalog.constraint_entity_type
layer: catalog
about: The kinds of data artifact, which `catalog.entity.type` must be one of.
grain: kind of artifact
key: [type]
kind: log
constraints: [primary key (type)]
partitioned_by: null
columns:
  type: varchar, The kind.
  comment: varchar, What it means.
*/
select type, comment
from (
    values
        ('accumulating_snapshot_fact_table', 'A row for each process, filled in as it passes its milestones.'),
        ('calendar_file', 'Meetings in iCalendar form.'),
        ('delimited_file', 'Text with a separator between its fields, such as CSV.'),
        ('denormalised_table', 'Rows that repeat what other tables hold, to be easier to query.'),
        ('dimension_type_0_table', 'Attributes that never change.'),
        ('dimension_type_1_table', 'Attributes whose new values replace the old.'),
        ('dimension_type_2_table', 'Attributes with a row for each period in which they held.'),
        ('fixed_width_file', 'Text whose fields lie at fixed positions in each line.'),
        ('http_endpoint', 'Data served at a URL.'),
        ('hub_table', 'Business keys, each with a surrogate key.'),
        ('json_file', 'JSON or JSON Lines.'),
        ('link_table', 'Associations between business keys.'),
        ('mailbox_file', 'Mail in mbox form.'),
        ('normalised_table', 'Rows that state each fact once.'),
        ('parquet_file', 'Typed columns in Parquet form.'),
        ('satellite_table', 'Attributes that describe a hub or a link.'),
        ('snapshot_fact_table', 'Measures as they stood at one moment.'),
        ('spreadsheet_file', 'An Excel or OpenDocument workbook.'),
        ('staging_table', 'Rows on their way from a source into the model.'),
        ('transactional_fact_table', 'A row for each thing that happened.'),
        ('xml_file', 'An XML document.')
) as kinds (type, comment)
anti join previous.constraint_entity_type using (type)
