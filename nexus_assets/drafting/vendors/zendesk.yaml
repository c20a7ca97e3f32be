vendor: Zendesk
ids_are_per_account: true

templates:
  - source: organizations
    recognize:
      - [id, name, shared_tickets | shared_comments]
      - [id, name, domain_names]
    subject: organization
    mapping:
      occurred_at: &updated Updated at
      entities:
        organization:
          type: group
          identifiers: {zendesk_organization_id: id, domain: {column: domain_names, split: " "}}
          traits: {name: name}

  - source: users
    recognize:
      - [id, name, restricted_agent | ticket_restriction | only_private_comments]
      - [id, email, {role: end-user|agent|admin}, organization_id, suspended | time_zone | verified | active]
    subject: user
    mapping:
      occurred_at: *updated
      deleted: {sql: "{active} = 'false'"}
      entities:
        user:
          type: person
          identifiers: {zendesk_user_id: id, email: email, phone: phone}
          traits: {name: name}
        organization: &organization
          type: group
          identifiers: {zendesk_organization_id: organization.id}
          traits: {name: organization.name}
      relationships:
        - {a: user, b: organization, type: membership, a_role: member, b_role: organization}

  - source: tickets
    recognize:
      - [Id, Subject, Requester id | Requester]
    subject: ticket
    mapping:
      occurred_at: *updated
      deleted: {sql: "lower({Status}) = 'deleted'"}
      entities:
        ticket:
          type: task
          identifiers: {zendesk_ticket_id: Id}
          traits: {name: Subject, task_status: Status, task_priority: Priority}
        requester:
          type: person
          identifiers: {zendesk_user_id: Requester id, email: "Requester email | Requester?"}
          traits: {name: "requester.name | Requester?"}
        assignee:
          type: person
          identifiers: {zendesk_user_id: Assignee id, email: "Assignee email | Assignee?"}
          traits: {name: "assignee.name | Assignee?"}
        organization: *organization
      relationships:
        - {a: requester, b: ticket, type: requester_task, a_role: requester, b_role: task}
        - {a: assignee, b: ticket, type: assignee_task, a_role: assignee, b_role: task}
        - {a: organization, b: ticket, type: company_task, a_role: company, b_role: task}
