# Data Loader and the loaders use the API's field names. Reports use the labels, such as Opportunity Name.
vendor: Salesforce
normalize: salesforce_id
id_forms:
  salesforce_account_id: &account_id 001[0-9A-Za-z]{12}([0-9A-Za-z]{3})?
  salesforce_case_id: &case_id 500[0-9A-Za-z]{12}([0-9A-Za-z]{3})?
  salesforce_contact_id: &contact_id 003[0-9A-Za-z]{12}([0-9A-Za-z]{3})?
  salesforce_lead_id: &lead_id 00Q[0-9A-Za-z]{12}([0-9A-Za-z]{3})?
  salesforce_opportunity_id: &opportunity_id 006[0-9A-Za-z]{12}([0-9A-Za-z]{3})?
  salesforce_user_id: &user_id 005[0-9A-Za-z]{12}([0-9A-Za-z]{3})?

templates:
  - source: accounts
    recognize:
      - [{Id: *account_id}]
      - [{Account ID: *account_id}, Account Name]
      - [Id, Name, OwnerId, NumberOfEmployees | BillingCity, LastModifiedDate | SystemModstamp]
    unless: [Email, Last Name, Contact ID, Opportunity ID, Opportunity Name, Case Number]
    subject: account
    mapping:
      occurred_at: &modified LastModifiedDate | SystemModstamp | Last Modified
      entities:
        account:
          type: group
          identifiers: {salesforce_account_id: Id | Account ID, domain: Website}
          traits:
            name: Name | Account Name
            account_type: Type
            address: BillingStreet
            city: BillingCity
            state: BillingState | Billing State/Province
            postal_code: BillingPostalCode | Billing Zip/Postal Code
            country: BillingCountry
        parent: {type: group, identifiers: {salesforce_account_id: ParentId | Parent Account ID}}
        owner: &owner {type: person, identifiers: {salesforce_user_id: OwnerId}}
      relationships:
        - {a: parent, b: account, type: parent_subsidiary, a_role: parent, b_role: subsidiary}
        - {a: owner, b: account, type: owner_account, a_role: owner, b_role: account}

  - source: opportunities
    recognize:
      - [{Id | Opportunity ID: *opportunity_id}, Name | Opportunity Name]
      - [Id, Name, StageName]
      - [Opportunity ID, Opportunity Name, Stage]
    subject: opportunity
    mapping:
      occurred_at: *modified
      entities:
        opportunity:
          type: deal
          identifiers: {salesforce_opportunity_id: Opportunity ID | Id}
          traits:
            name: Opportunity Name | Name
            deal_amount: Amount
            deal_stage: StageName | Stage
            deal_close_date: CloseDate
        account: &account
          type: group
          identifiers: {salesforce_account_id: AccountId}
          traits: {name: Account Name}
        contact: {type: person, identifiers: {salesforce_contact_id: ContactId}}
        owner: *owner
      relationships:
        - {a: account, b: opportunity, type: company_deal, a_role: company, b_role: deal}
        - {a: contact, b: opportunity, type: contact_deal, a_role: contact, b_role: deal}
        - {a: owner, b: opportunity, type: owner_deal, a_role: owner, b_role: deal}

  - source: cases
    recognize:
      - [{Id | Case ID: *case_id}, Subject | CaseNumber]
      - [Id | Case ID, CaseNumber, Subject]
    subject: case
    mapping:
      occurred_at: *modified
      entities:
        case:
          type: task
          identifiers: {salesforce_case_id: Case ID | Id}
          traits: {name: Subject, task_status: Status, task_priority: Priority}
        contact:
          type: person
          identifiers: {salesforce_contact_id: ContactId, email: ContactEmail}
        account: *account
        # A queue, whose id starts with 00G, can own a case or a lead.
        owner: &owner_or_queue
          type: person
          identifiers: {salesforce_user_id: {sql: "if(starts_with({OwnerId}, '00G'), null, {OwnerId})"}}
      relationships:
        - {a: contact, b: case, type: requester_task, a_role: requester, b_role: task}
        - {a: account, b: case, type: company_task, a_role: company, b_role: task}
        - {a: owner, b: case, type: assignee_task, a_role: assignee, b_role: task}

  - source: leads
    recognize:
      - [{Id: *lead_id}]
      - [{Lead ID: *lead_id}, Last Name]
      - [Id, LastName, IsConverted]
    subject: lead
    mapping:
      occurred_at: *modified
      entities:
        lead:
          type: person
          identifiers:
            salesforce_lead_id: Id | Lead ID
            salesforce_contact_id: ConvertedContactId
            email: Email
            phone: [MobilePhone | Mobile, Phone]
          traits:
            name: Name | Full Name
            first_name: FirstName
            last_name: LastName
            lead_status: Status | Lead Status
            address: Street
            email_opt_out: HasOptedOutOfEmail | Email Opt Out
        owner: *owner_or_queue
      relationships:
        - {a: owner, b: lead, type: owner_contact, a_role: owner, b_role: contact}

  - source: users
    recognize:
      - [{Id: *user_id}]
      - [{User ID: *user_id}, Username]
      - [Id, Email, ProfileId | EmployeeNumber, LastModifiedDate | SystemModstamp]
    subject: user
    mapping:
      occurred_at: *modified
      entities:
        user:
          type: person
          identifiers: {salesforce_user_id: Id | User ID, email: Email}
          traits: {name: Name | Full Name, first_name: FirstName, last_name: LastName, can_sign_in: IsActive | Active}
        manager: {type: person, identifiers: {salesforce_user_id: ManagerId}}
      relationships:
        - {a: manager, b: user, type: manager_employee, a_role: manager, b_role: employee}

  - source: contacts
    recognize:
      - [{Id: *contact_id}]
      - [{Contact ID: *contact_id}, Last Name | Full Name]
      - [Id, AccountId, LastName, LastModifiedDate | SystemModstamp]
    subject: contact
    mapping:
      occurred_at: *modified
      entities:
        contact:
          type: person
          identifiers: {salesforce_contact_id: Id | Contact ID, email: Email, phone: [MobilePhone | Mobile, Phone]}
          traits:
            name: Name | Full Name
            first_name: FirstName
            last_name: LastName
            address: MailingStreet
            city: MailingCity
            state: MailingState | Mailing State/Province
            postal_code: MailingPostalCode | Mailing Zip/Postal Code
            country: MailingCountry
            email_opt_out: HasOptedOutOfEmail | Email Opt Out
        account: *account
        manager: {type: person, identifiers: {salesforce_contact_id: ReportsToId}}
        owner: *owner
      relationships:
        - {a: contact, b: account, type: membership, a_role: member, b_role: organization}
        - {a: manager, b: contact, type: manager_employee, a_role: manager, b_role: employee}
        - {a: owner, b: contact, type: owner_contact, a_role: owner, b_role: contact}
