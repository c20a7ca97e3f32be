sources:
  - name: crm
    mappings:
      - files: contacts/*.csv
        occurred_at: at
        event: {name: contact updated}
        entities:
          contact: {type: person, identifiers: {crm_id: id, email: email}, traits: {name: name}}
          firm: {type: group, identifiers: {domain: firm}}
        relationships:
          - {type: membership, a: contact, b: firm}
