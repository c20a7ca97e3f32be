phone_region: US
sources:
  - name: crm
    mappings:
      - files: contacts.csv
        entities:
          contact:
            type: person
            identifiers: {crm_id: id, email: email, phone: phone}
            traits: {name: name}
