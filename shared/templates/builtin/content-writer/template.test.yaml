cases:
  an email is written from the facts:
    input: {topic: Exports now run in the background, format: email, facts: [We mail a link when the export is ready.]}
    script: script.yaml
    expect:
      output_has: {title: Keep working while you export, to_check: []}

  an empty body is asked for again:
    input: {topic: Dark mode, format: social_post}
    models:
      agent:
        - json: {title: Dark mode, body: "", to_check: []}
        - json: {title: Dark mode, body: Dark mode is here., to_check: [Dark mode has been released.]}
    expect:
      calls: {agent: 2}
      output_has: {body: Dark mode is here.}

  an unknown format is refused:
    input: {topic: Dark mode, format: poem}
    expect:
      error: {code: invalid_input}
