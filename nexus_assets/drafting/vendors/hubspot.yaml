# An export is headed by the properties' labels, and the API and the loaders use their internal names.
vendor: HubSpot
ids_are_per_account: true

templates:
  - source: deals
    recognize:
      - [Record ID | Deal ID | hs_object_id | id, Deal Name, Deal Stage | deal_pipeline_stage_id]
      - [hs_object_id | portal_id | Associated Company IDs, Deal Name]
    subject: deal
    mapping:
      occurred_at: &modified Last Modified Date | hs_lastmodifieddate | updatedAt
      deleted: archived
      entities:
        deal:
          type: deal
          identifiers: {hubspot_deal_id: Record ID | Deal ID | id | hs_object_id}
          traits:
            name: Deal Name
            deal_amount: Amount
            deal_stage: Deal Stage | deal_pipeline_stage_id
            deal_close_date: Close Date
        company: &companies
          type: group
          identifiers:
            hubspot_company_id:
              each: >-
                Associated Company IDs | Associated Company IDs (Primary) | Primary Associated Company ID
                | Associated Company ID | companies | associations.companies.results.id
              split: ;
          traits: {name: {each: Associated Company | Associated Company (Primary), split: ;}}
        contact: &contacts
          type: person
          identifiers:
            hubspot_contact_id: {each: Associated Contact IDs | contacts | associations.contacts.results.id, split: ;}
        owner: &owner {type: person, identifiers: {hubspot_owner_id: hubspot_owner_id | owner_id}}
      relationships:
        - &company_deal {a: company, b: deal, type: company_deal, a_role: company, b_role: deal}
        - &contact_deal {a: contact, b: deal, type: contact_deal, a_role: contact, b_role: deal}
        - {a: owner, b: deal, type: owner_deal, a_role: owner, b_role: deal}

  - source: tickets
    recognize:
      - [Record ID | Ticket ID, Ticket name, Pipeline]
      - [id | hs_object_id, subject, hs_pipeline | hs_pipeline_stage]
    subject: ticket
    mapping:
      occurred_at: *modified
      deleted: archived
      entities:
        ticket:
          type: task
          identifiers: {hubspot_ticket_id: Record ID | Ticket ID | id | hs_object_id}
          traits:
            name: Ticket name | subject
            task_status: Ticket status | hs_pipeline_stage
            task_priority: Priority | hs_ticket_priority
        company: *companies
        contact: *contacts
        owner: *owner
      relationships:
        - {a: contact, b: ticket, type: requester_task, a_role: requester, b_role: task}
        - {a: company, b: ticket, type: company_task, a_role: company, b_role: task}
        - {a: owner, b: ticket, type: assignee_task, a_role: assignee, b_role: task}

  - source: contacts
    recognize:
      - [Record ID, Email, First Name | Contact owner | Lifecycle Stage]
      - [hs_object_id, email | firstname]
      - [id, property_email | properties.email, property_firstname | properties.firstname]
    unless: [Account Name]  # Zoho's contacts have a Record Id too.
    subject: contact
    mapping:
      occurred_at: *modified
      deleted: archived
      entities:
        contact:
          type: person
          identifiers:
            hubspot_contact_id:
              - Record ID | id | hs_object_id
              - {column: Merged Contact IDs | hs_merged_object_ids, split: ;}
            email: [Email, {column: Additional email addresses | hs_additional_emails, split: ;}]
            phone: [Mobile Phone Number | mobilephone, Phone Number | phone]
          traits:
            first_name: First Name
            last_name: Last Name
            title: Job Title
            email_opt_out: Unsubscribed from all email | hs_email_optout
        company: *companies
        owner: *owner
      relationships:
        - &membership {a: contact, b: company, type: membership, a_role: member, b_role: organization}
        - {a: owner, b: contact, type: owner_contact, a_role: owner, b_role: contact}

  - source: companies
    recognize:
      - [Record ID, Company name, Company Domain Name | Company owner]
      - [hs_object_id, name, domain]
      - [id, property_name | properties.name, property_domain | properties.domain | property_createdate]
    subject: company
    mapping:
      occurred_at: *modified
      deleted: archived
      entities:
        company:
          type: group
          identifiers:
            hubspot_company_id:
              - Record ID | id | hs_object_id
              - {column: Merged Company IDs | hs_merged_object_ids, split: ;}
            domain: Company Domain Name | domain
          traits: {name: Company name | name}
        owner: *owner
      relationships:
        - {a: owner, b: company, type: owner_account, a_role: owner, b_role: account}

  - source: owners
    recognize:
      - [owner_id, email, portal_id | active_user_id]
      - [id, email, userIdIncludingInactive]
    subject: owner
    mapping:
      occurred_at: updatedAt
      entities:
        owner:
          type: person
          identifiers: {hubspot_owner_id: owner_id | id, email: email}
          traits: {first_name: firstName, last_name: lastName}

  # Fivetran lands each kind of association as a table of its own.
  - source: associations
    recognize:
      - [deal_id, company_id | contact_id, type_id]
      - [ticket_id, company_id | contact_id, type_id]
      - [contact_id, company_id, type_id]
    mapping:
      entities:
        deal: {type: deal, identifiers: {hubspot_deal_id: deal_id}}
        ticket: {type: task, identifiers: {hubspot_ticket_id: ticket_id}}
        contact: {type: person, identifiers: {hubspot_contact_id: contact_id}}
        company: {type: group, identifiers: {hubspot_company_id: company_id}}
      relationships:
        - *company_deal
        - *contact_deal
        - *membership
        - {a: contact, b: ticket, type: requester_task, a_role: requester, b_role: task}
        - {a: company, b: ticket, type: company_task, a_role: company, b_role: task}
