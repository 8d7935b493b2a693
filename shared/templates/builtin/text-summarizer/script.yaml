models:
  agent:
    - json:
        summary: The billing move slips two weeks, to 17 March, over wrong tax rates. Customers are not affected.
        key_points:
          - The move to the new billing system is now on 17 March.
          - The cause was a wrong tax rate on 4% of the imported invoices.
          - Finance checks the corrected rates on 10 March.
          - Support may need two more people in the first week.
      input_tokens: 290
      output_tokens: 85
