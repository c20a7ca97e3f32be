vendor: Shopify

templates:
  # Employee and user_id are the member of staff who took the order, and the shipping address may be a friend's.
  - source: orders
    recognize:
      - [Name, Lineitem name | Financial Status, Created at]
      - [id, total_price, financial_status | order_number]
    note: An order's value is its total before refunds. A cancelled order has none.
    mapping:
      # An export has a row for each line of an order, and only the first has the total.
      where: ["{Total | total_price} is not null", "{test} != 'true'"]
      occurred_at: Created at
      event:
        name: order placed
        type: order
        # Every shop has an order #1001.
        id: [Name | id, Created at]
        value: [{sql: "if({Cancelled at} is null, {Total | total_price}, null)"}, Total | total_price]
        properties: {currency: Currency, financial_status: Financial Status, amount_refunded: Refunded Amount}
      entities:
        customer:
          type: person
          identifiers: {shopify_customer_id: customer.id, email: Email | customer.email, phone: Phone}
          traits:
            name:
              - sql: >-
                  coalesce(nullif(concat_ws(' ', {customer.first_name}, {customer.last_name}), ''),
                  {billing_address.name or null})
              - Billing Name | billing_address.name

  - source: customers
    recognize:
      - [Email, Total Spent, Accepts Email Marketing | Accepts Marketing | orders_count]
      - [Email, Accepts Email Marketing, Tax Exempt | Accepts SMS Marketing]
      - [id, verified_email, tax_exempt]
    subject: customer
    mapping:
      occurred_at: updated_at
      entities:
        customer:
          type: person
          identifiers: {shopify_customer_id: Customer ID | id, email: Email, phone: Phone}
          traits:
            first_name: First Name
            last_name: Last Name
            account_state: state
            address: Default Address Address1 | Address1
            city: Default Address City | City
            state: Default Address Province Code | Province Code
            postal_code: Default Address Zip | Zip
            country: Default Address Country Code | Country Code
            accepts_email_marketing:
              - {sql: "lower({email_marketing_consent.state}) = 'subscribed'"}
              - Accepts Email Marketing | Accepts Marketing
            accepts_sms_marketing:
              - {sql: "lower({sms_marketing_consent.state}) = 'subscribed'"}
              - Accepts SMS Marketing
