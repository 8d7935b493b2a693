cases:
  an order from abroad pays for shipping:
    input: {country: FR, items: [{price: 20, quantity: 3}]}
    expect:
      path: [order, goods, destination, shipping, invoice]
      output: {total: 72.50}
      cost_usd: 0

  an order from home does not:
    input: {country: NL, items: [{price: 20, quantity: 3}]}
    expect:
      path: [order, goods, destination, invoice]
      output: {total: 60}

  an order needs a country:
    input: {items: []}
    expect:
      error: {code: invalid_input}
