export CGO_ENABLED = 0
export npm_config_update_notifier = false

GOLANGCI_LINT_VERSION := v2.14.0
GOLANGCI_LINT := bin/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint
NODE_TOOLS := e2e/node_modules/.package-lock.json
EXAMPLE := examples/support-reply

.PHONY: help build run test test-fast lint bench golden clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12

build: ## Build bin/agentforge, and the example's MCP server
	go build -o bin/agentforge ./cmd/agentforge
	go build -o bin/example-crm ./$(EXAMPLE)/crm

# Without a terminal nobody can be asked, so the run is left waiting (status 3), which is no failure.
run: build ## Run the example: with your model if OPENAI_API_KEY or OPENAI_BASE_URL is set, else scripted
	@bin/agentforge run $(EXAMPLE)/workflow.yaml --input @$(EXAMPLE)/input.json \
		$(if $(OPENAI_API_KEY)$(OPENAI_BASE_URL),,--script $(EXAMPLE)/script.yaml) || [ $$? -eq 3 ]

test: $(NODE_TOOLS) ## Run every test; needs Node.js 20 or later, and a C compiler for the race detector
	CGO_ENABLED=1 go test -race -tags node ./...

test-fast: ## Run the tests that need only Go
	go test ./...

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint, and check that go.mod is tidy
	go vet -tags node ./...
	$(GOLANGCI_LINT) run
	go mod tidy -diff

bench: ## Run the benchmarks
	go test -run '^$$' -bench . ./e2e ./shared/validate

golden: ## Rewrite the expected ASL and findings; review the diff
	go test ./statemachines/compiler ./shared/validate -update

clean: ## Remove what was built or installed
	rm -rf bin e2e/node_modules

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(NODE_TOOLS): e2e/package.json e2e/package-lock.json
	cd e2e && npm ci --ignore-scripts --no-audit --no-fund
