name: branches
description: Prices an order in two branches that run side by side. It needs no model and no tools.

nodes:
  order:
    type: input
    schema:
      type: object
      required: [items, country]
      properties:
        country: {type: string}
        items:
          type: array
          items:
            type: object
            required: [price, quantity]
            properties: {price: {type: number}, quantity: {type: integer}}

  goods:
    type: transform
    mapping:
      total: "{{ sum(workflow.input.items.map(item, item.price * item.quantity)) }}"

  destination:
    type: router
    conditions:
      - {name: home, expression: "workflow.input.country == 'NL'"}
      - {name: abroad, expression: "true"}

  shipping:
    type: transform
    mapping: {fee: 12.50}

  invoice:
    type: output
    mapping:
      total: "{{ upstream.goods.output.total + upstream.shipping.output.?fee.orValue(0) }}"

edges:
  - order -> [goods, destination]
  - destination.abroad -> shipping
  - "[goods, shipping, destination.home] -> invoice"
