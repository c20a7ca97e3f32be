# Assignee holds a name in an export from Jira Cloud, a user name or an email from Data Center, and an id from Fivetran.
vendor: Jira
ids_are_per_account: true

templates:
  - source: users
    recognize:
      - [accountId, displayName, accountType]
      - [id, name, username, locale, time_zone, _fivetran_synced]
    subject: user
    keep_other_columns: false
    mapping:
      entities:
        user:
          type: person
          identifiers: {jira_user_id: accountId | id, email: emailAddress | email}
          traits: {name: displayName | name, timezone: timeZone}

  - source: issues
    recognize:
      - [Issue key, Summary]
      - [{key: '[A-Z][A-Z0-9_]*-\d+'}, summary]
    subject: issue
    # An export repeats Labels, Sprint and Comment as often as its rows need, so the next one has other columns.
    keep_other_columns: false
    mapping:
      occurred_at: Updated
      entities:
        issue:
          type: task
          identifiers: {jira_issue_id: Issue id | id, jira_issue_key: Issue key | key}
          traits:
            name: Summary
            task_status: status.name | Status
            task_priority: priority.name | Priority
            task_due_date: Due date
            issue_type: issuetype.name | Issue Type
            project: Project name | Project key
            resolution: resolution.name | Resolution
        assignee:
          type: person
          identifiers:
            jira_user_id: Assignee Id | assignee.accountId | Assignee?
            email: assignee.emailAddress | Assignee?
          traits: {name: "assignee.displayName | Assignee?"}
        reporter:
          type: person
          identifiers:
            jira_user_id: Reporter Id | reporter.accountId | Reporter?
            email: reporter.emailAddress | Reporter?
          traits: {name: "reporter.displayName | Reporter?"}
        watcher:
          type: person
          identifiers: {jira_user_id: {each: "Watchers Id | Watchers?"}, email: {each: "Watchers?"}}
          traits: {name: {each: "Watchers?"}}
      relationships:
        - {a: assignee, b: issue, type: assignee_task, a_role: assignee, b_role: task}
        - {a: reporter, b: issue, type: reporter_task, a_role: reporter, b_role: task}
        - {a: watcher, b: issue, type: watcher_task, a_role: watcher, b_role: task}
