cases:
  a placeholder is kept:
    input: {text: "Ihre Bestellung {order} ist unterwegs."}
    script: script.yaml
    expect:
      output_has: {source_language: German, translation: "Your order {order} is on its way."}

  the input may name the language:
    input: {text: Thank you., target_language: French}
    models:
      agent: [{json: {source_language: English, translation: Merci.}}]
    expect:
      output_has: {translation: Merci.}

  input without a text is refused:
    input: {target_language: French}
    expect:
      error: {code: invalid_input}
