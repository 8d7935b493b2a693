export CGO_ENABLED = 0
export npm_config_update_notifier = false
export SAM_CLI_TELEMETRY = 0

STACK ?= agentforge
LOCALSTACK_PORT ?= 4566
# Set DOCKER=no for host mode on a machine that has Docker.
DOCKER ?= $(shell docker info >/dev/null 2>&1 && echo yes || echo no)

GOLANGCI_LINT_VERSION := v2.14.0
GOLANGCI_LINT := bin/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint
NODE_TOOLS := e2e/node_modules/.package-lock.json
LOCALSTACK := bin/tools/localstack/installed
PYTHON_TOOLS := bin/tools/python-tools/installed
TOOL := bin/tools/python-tools/bin
EXAMPLE := examples/support-reply
STACKCTL = go run ./infra/stackctl --stack $(STACK)
LOCAL = $(STACKCTL) --port $(LOCALSTACK_PORT) --docker=$(if $(filter yes,$(DOCKER)),true,false)

.PHONY: help build run test test-fast test-localstack test-model lint bench golden localstack localstack-down invoke sam-build deploy undeploy clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

build: ## Build bin/agentforge, and the example's MCP server
	go build -o bin/agentforge ./cmd/agentforge
	go build -o bin/example-crm ./$(EXAMPLE)/crm

# Without a terminal nobody can be asked, so the run is left waiting (status 3), which is no failure.
run: build ## Run the example: with your model if OPENAI_API_KEY or OPENAI_BASE_URL is set, else scripted
	@bin/agentforge run $(EXAMPLE)/workflow.yaml --input @$(EXAMPLE)/input.json \
		$(if $(OPENAI_API_KEY)$(OPENAI_BASE_URL),,--script $(EXAMPLE)/script.yaml) || [ $$? -eq 3 ]

test: $(NODE_TOOLS) ## Run every test, on the embedded runtime and on LocalStack
	CGO_ENABLED=1 go test -race -timeout 20m -tags node ./...
	@$(MAKE) --no-print-directory test-localstack

test-fast: ## Run the tests that need only Go
	go test ./...

test-localstack: $(LOCALSTACK) $(NODE_TOOLS) ## Run the end-to-end suite on a LocalStack of its own
	go test -count=1 -timeout 30m -tags localstack,node ./e2e

test-model: ## Run an agent against a small real model, which it downloads; needs micromamba
	infra/small-model.sh bin/tools/small-model
	go test -count=1 -tags model -run RealModel -v ./e2e

lint: $(GOLANGCI_LINT) $(PYTHON_TOOLS) ## Check the Go, the Python and the template
	go vet -tags node ./...
	go vet -tags localstack,node ./e2e
	$(GOLANGCI_LINT) run
	$(GOLANGCI_LINT) run --build-tags localstack --disable unused ./e2e
	go mod tidy -diff
	cd localstack && ../$(TOOL)/ruff check --no-cache && ../$(TOOL)/ruff format --no-cache --check && ../$(TOOL)/mypy --cache-dir /dev/null localstack_hostmode
	$(TOOL)/cfn-lint template.yaml
	AWS_EC2_METADATA_DISABLED=true $(TOOL)/sam validate --lint --region us-east-1

bench: ## Run the benchmarks
	go test -run '^$$' -bench . ./e2e ./shared/validate

golden: ## Rewrite the expected ASL and findings; review the diff
	go test ./statemachines/compiler ./shared/validate -update

localstack: ## Start LocalStack, deploy the stack to it, and print its URL and a key
	@$(if $(filter yes,$(DOCKER)),,$(MAKE) --silent $(LOCALSTACK) >&2)
	@$(LOCAL) up

localstack-down: ## Stop LocalStack, which forgets everything
	@$(LOCAL) down

invoke: localstack ## Call a function with its sample event, as in make invoke FN=agent
	@$(LOCAL) invoke '$(FN)'

sam-build: $(PYTHON_TOOLS) ## Build the functions for AWS
	GOFLAGS="$$GOFLAGS -tags=lambda.norpc" $(TOOL)/sam build

deploy: sam-build ## Deploy to the AWS account of your credentials; takes STACK=name and PARAMETERS="Key=Value ..."
	$(TOOL)/sam deploy --stack-name $(STACK) --resolve-s3 --capabilities CAPABILITY_IAM --no-fail-on-empty-changeset \
		$(if $(PARAMETERS),--parameter-overrides $(PARAMETERS))
	@$(STACKCTL) info

undeploy: ## Delete the stack and its state machines from AWS; its table, bucket and secrets are kept
	@$(STACKCTL) remove

clean: localstack-down ## Remove what was built or installed
	rm -rf bin .aws-sam e2e/node_modules

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(NODE_TOOLS): e2e/package.json e2e/package-lock.json
	cd e2e && npm ci --ignore-scripts --no-audit --no-fund

$(LOCALSTACK): localstack/requirements.lock localstack/pyproject.toml
	infra/python-env.sh $(@D) $<
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --editable localstack
	touch $@

$(PYTHON_TOOLS): infra/python-tools.lock
	infra/python-env.sh $(@D) $<
	touch $@
