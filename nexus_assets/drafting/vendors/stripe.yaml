# The Dashboard exports amounts as 12.50. The API, and so every loader, gives 1250.
vendor: Stripe
id_forms:
  stripe_customer_id: &customer_id cus_\w+

templates:
  - source: customers
    recognize:
      - [{id: *customer_id}]
    subject: customer
    mapping:
      entities:
        customer:
          type: person
          identifiers: {stripe_customer_id: id, email: Email, phone: Phone}
          traits:
            name: Name
            address: Address Line1
            city: Address City
            state: Address State
            postal_code: Address Postal Code
            country: Address Country

  - source: payments
    recognize:
      - [{id: &payment_id (ch|py|pi)_\w+}, {amount: &whole '-?\d+'}, created | livemode]
    note: &payments Only payments that went through are read. A value is before refunds, in the currency's main unit.
    mapping:
      where: &went_through
        - "lower({Status}) in ('paid', 'succeeded', 'refunded', 'partially refunded')"
        - "{paid} = 'true'"
        - "{Captured} != 'false'"
      occurred_at: created
      event:
        name: payment made
        type: payment
        # A payment intent and its charge are one payment.
        id: latest_charge.id | latest_charge | id
        value: &in_main_unit
          sql: >-
            {amount_received | amount_captured | total | amount}::double / case
            when lower({currency or null}) in ('bif', 'clp', 'djf', 'gnf', 'jpy', 'kmf', 'krw', 'mga', 'pyg', 'rwf',
            'vnd', 'vuv', 'xaf', 'xof', 'xpf') then 1
            when lower({currency or null}) in ('bhd', 'jod', 'kwd', 'omr', 'tnd') then 1000 else 100 end
        properties: {currency: currency, is_refunded: refunded}
      entities:
        customer:
          type: person
          identifiers:
            stripe_customer_id: customer.id | customer
            # Where both are there, the receipt may go to somebody else.
            email: {sql: "coalesce({billing_details.email | billing_detail_email or null}, {receipt_email or null})"}
          traits: {name: billing_details.name | billing_detail_name}

  - source: payments
    recognize:
      - [{id: *payment_id}, Amount]
    note: *payments
    mapping:
      where: *went_through
      occurred_at: Created date (UTC) | Created (UTC) | Created
      event:
        name: payment made
        type: payment
        id: id
        value: Amount
        properties: {currency: Currency, amount_refunded: Amount Refunded}
      entities:
        customer:
          type: person
          identifiers: {stripe_customer_id: Customer ID, email: Customer Email, phone: Customer Phone}
          traits: {name: Customer Name | Card Name}

  - source: invoices
    recognize:
      - [{id: &invoice_id in_\w+}, {total: *whole}, created]
    note: &invoices Draft and void invoices are left out. A value is in the currency's main unit.
    mapping:
      where: &issued "lower({Status}) not in ('draft', 'void')"
      occurred_at: created
      event: {name: invoice issued, type: invoice, id: id, value: *in_main_unit, properties: {currency: currency}}
      entities: &billed
        customer:
          type: person
          identifiers: {stripe_customer_id: customer.id | Customer, email: Customer Email}
          traits: {name: Customer Name}

  - source: invoices
    recognize:
      - [{id: *invoice_id}, Date (UTC)]
    note: *invoices
    mapping:
      where: *issued
      occurred_at: Date (UTC)
      event: {name: invoice issued, type: invoice, id: id, value: Total | Amount Due, properties: {currency: Currency}}
      entities: *billed
