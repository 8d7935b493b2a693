version: "2"
# make lint gives the build tags in GOFLAGS. Here they would be a part of the key of the cache, which its two runs share.
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, noctx, nolintlint, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [cancelled]
    # Imports run one way; docs/architecture.md has the layers.
    depguard:
      rules:
        shared:
          files: ["**/shared/**", "**/statemachines/**"]
          deny:
            - {pkg: agentforge/functions, desc: functions build on shared code}
            - {pkg: agentforge/cmd, desc: only the command wires things up}
        functions:
          files: ["**/functions/**"]
          deny:
            - {pkg: agentforge/cmd, desc: no handler knows where it runs}
            - {pkg: agentforge/shared/store/sqlite, desc: no handler knows where it runs}
        pure:
          files:
            - "**/shared/{audit,audit/ways,budget,code,document,drafting/mend,drafting/prompt,escape,expr,graph,nodes,params,schema,validate,workflow,workspace}/*.go"
            - "**/statemachines/compiler/*.go"
            - "!$test"
          deny:
            - {pkg: os, desc: "parsing, validation and compilation are pure"}
            - {pkg: net/http, desc: "parsing, validation and compilation are pure"}
            - {pkg: agentforge/shared/store, desc: "parsing, validation and compilation are pure"}
  exclusions:
    rules:
      - {path: _test\.go, linters: [misspell, unparam]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [agentforge]
