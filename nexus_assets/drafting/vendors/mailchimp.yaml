vendor: Mailchimp

templates:
  - source: members
    recognize:
      - [Email Address, MEMBER_RATING | EUID | unique_email_id]
    subject: member
    mapping:
      occurred_at: UNSUB_TIME | CLEAN_TIME | LAST_CHANGED
      deleted: {sql: "{status} = 'archived'"}
      entities:
        member:
          type: person
          identifiers: {mailchimp_member_id: LEID | web_id, email: Email Address}
          traits:
            first_name: First Name | merge_fields.FNAME | merge_fname
            last_name: Last Name | merge_fields.LNAME | merge_lname
            # An audience is exported as a file for each status, named for it.
            email_opt_out:
              - {sql: "{UNSUB_TIME} is not null"}
              - {sql: "lower({status}) = 'unsubscribed'"}
              - {sql: "contains(lower(_file), 'unsubscribed')"}
