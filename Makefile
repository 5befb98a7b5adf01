# docs/contributing.md describes the targets.

PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Absolute, because each test runs in its own package's directory.
override COMMANDER_TOOLS := $(if $(filter /%,$(firstword $(COMMANDER_TOOLS))),,$(CURDIR)/)$(or $(COMMANDER_TOOLS),.tools)
export COMMANDER_TOOLS
# The linter's cache holds paths, so one shared with another checkout would report that checkout's files.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache

# A bare ./... matches nothing at the top of a workspace.
PACKAGES ?= ./shared/... ./functions/... ./relay/...
GO_BUILD = CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags '-s -w -X commander/shared/version.Version=$(VERSION)'

# Every directory with a lock file is an npm project.
NPM_DIRS := $(patsubst %/package-lock.json,%,$(shell find shared functions relay -name node_modules -prune -o -name package-lock.json -print))
NODE_MODULES := $(NPM_DIRS:=/node_modules/.package-lock.json)
CONSOLE := $(filter relay/console,$(NPM_DIRS))
CONSOLE_SOURCES := $(if $(CONSOLE),$(shell find $(CONSOLE) -type d \( -name node_modules -o -name dist -o -name e2e -o -name 'test-results' -o -name 'playwright-report' \) -prune -o -type f ! -name '* *' -print))

# npm_run runs a script in every npm project that has it.
npm_run = $(foreach dir,$(NPM_DIRS),npm --prefix $(dir) run --silent --if-present $(1) &&) true

.DELETE_ON_ERROR:
.PHONY: build run console openapi reference install dist tools test test-quick test-go test-web test-cloud test-faults lint lint-go lint-web bench clean

build: console
	$(GO_BUILD) -o bin/commander ./relay/cmd/commander

run: build
	exec bin/commander serve $(ARGS)

console: $(CONSOLE:=/dist/index.html)

openapi:
	go run ./functions/internal/openapi

reference: build
	bin/commander reference markdown >docs/reference/commands.md

# Renamed into place, so a server that is running keeps its binary.
install: build
	mkdir -p "$(DESTDIR)$(BINDIR)"
	install -m 755 bin/commander "$(DESTDIR)$(BINDIR)/.commander.new"
	mv -f "$(DESTDIR)$(BINDIR)/.commander.new" "$(DESTDIR)$(BINDIR)/commander"
install: BINDIR = $(patsubst ~/%,$(HOME)/%,$(PREFIX)/bin)

# packaging/pack describes RELEASE_URL and MAINTAINER.
dist: build
	@scripts/fetch-tools nfpm
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(GO_BUILD) -o dist/commander-$(VERSION)-$$os-$$arch/commander ./relay/cmd/commander; \
	done
	packaging/pack dist $(VERSION) "$(CURDIR)/bin/commander"

tools: $(NODE_MODULES)
	@scripts/fetch-tools claude codex opencode gemini minio nfpm gotestsum

# These come first, so that all that is missing is named before anything is fetched or built.
.PHONY: needs needs-go needs-web
needs:
	@scripts/check-needs go web
needs-go needs-web:
	@scripts/check-needs $(@:needs-%=%)

test: needs test-go test-web

# The race detector makes regular expressions and SQLite many times slower, and they share nothing. `lint` runs vet.
RACE = -race -gcflags=regexp/...=-race=false -gcflags=github.com/ncruces/go-sqlite3-wasm/...=-race=false

# With RERUNS, a test that fails is shown, and run again. In Go that is for at most five, and never after a data race.
RERUNS ?= 0
export COMMANDER_TEST_RERUNS = $(RERUNS)
GO_TEST = "$(COMMANDER_TOOLS)/bin/gotestsum" --format=standard-quiet --hide-summary=skipped --packages='$(PACKAGES)' \
	--rerun-fails=$(RERUNS) --rerun-fails-max-failures=5 --rerun-fails-abort-on-data-race --

# A run of chosen packages may need less.
test-go: $(if $(filter file,$(origin PACKAGES)),needs-go) tools console
	$(GO_TEST) $(RACE) -trimpath -vet=off -count=1 -timeout=45m $(ARGS)

# Every package whose tests run a CLI imports testkit.
WITHOUT_CLIS = go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' $(PACKAGES) | grep -v testkit | cut -d' ' -f1
# One of its tests waits out a limit of 20 seconds, so it starts first, unless packages are chosen.
WAITS_LONGEST = $(if $(filter file,$(origin PACKAGES)),./relay/internal/server/ingest)

test-quick: console $(NODE_MODULES)
	go test -vet=off -p=4 $(ARGS) $(WAITS_LONGEST) $$($(WITHOUT_CLIS))
	$(call npm_run,test)

test-web: needs-web tools $(if $(CONSOLE),build bin/testbed)
	$(call npm_run,test)
	$(call npm_run,e2e)
	$(call npm_run,e2e-firefox)

test-cloud: needs-web tools build functions
	@scripts/fetch-tools aws-lambda-rie cfn-lint
	go test -tags cloud -count=1 -timeout=15m $(ARGS) ./relay/internal/testing/cloudtest

# ARGS takes -seed, -rounds, -kills, -cuts and -soak.
test-faults: needs-go tools build
	go test -tags faults -count=1 -timeout=60m -v ./relay/internal/testing/faulttest $(ARGS)

# The tests that run the real CLIs. ARGS takes -run.
AGENT_TESTS = $(addprefix ./relay/internal/,agent/... host/chat/... server/node/... testing/testkit)
.PHONY: test-latest
test-latest: needs-go tools console
	go run ./relay/cmd/latest $(ARGS) $(AGENT_TESTS)

FUZZTIME ?= 2m
.PHONY: fuzz
fuzz: tools console
	scripts/fuzz $(FUZZTIME) $(PACKAGES)

.PHONY: screenshot
screenshot: tools build bin/testbed
	npm --prefix relay/console run --silent screenshot

.PHONY: format
format: $(NODE_MODULES)
	@scripts/fetch-tools golangci-lint
	"$(COMMANDER_TOOLS)/bin/golangci-lint" fmt $(PACKAGES)
	$(call npm_run,format)

lint: lint-go lint-web

lint-go:
	@scripts/fetch-tools golangci-lint
	"$(COMMANDER_TOOLS)/bin/golangci-lint" run $(PACKAGES)

lint-web: $(NODE_MODULES)
	$(call npm_run,lint)
	$(call npm_run,typecheck)

bench: tools build functions
	@scripts/fetch-tools aws-lambda-rie ttyd tmux rg ccusage
	go run ./relay/cmd/bench $(ARGS)

clean:
	rm -rf bin dist .aws-sam relay/console/dist/*

# docs/run-on-aws.md describes the rest.
.PHONY: functions sam-build sam-invoke sam-start-api sam-deploy build-ApiFunction build-ExportFunction build-SweepFunction
EVENT ?= index
SAM_ENV ?= env.json
SAM_LOCAL = --env-vars $(SAM_ENV) --parameter-overrides ConsoleUrl=https://localhost $(ARGS)
lambda = GOOS=linux $(GO_BUILD) -tags lambda.norpc -o "$(2)/bootstrap" ./functions/cmd/$(1)

# For this machine's processor, to run under the emulator.
functions:
	$(call lambda,api,bin/ApiFunction)
	$(call lambda,export,bin/ExportFunction)
	$(call lambda,sweep,bin/SweepFunction)

sam-build:
	sam build --build-in-source

sam-invoke: sam-build
	sed "s/COMMANDER_TOKEN/$$COMMANDER_TOKEN/" events/$(EVENT).json | \
		sam local invoke $(if $(filter sweep,$(EVENT)),Sweep,Api)Function --event - $(SAM_LOCAL)

sam-start-api: sam-build
	sam local start-api $(SAM_LOCAL)

sam-deploy: sam-build
	sam deploy --stack-name $(or $(STACK),commander) --capabilities CAPABILITY_IAM --resolve-s3 $(ARGS)

# sam build calls these.
build-ApiFunction:
	GOARCH=arm64 $(call lambda,api,$(ARTIFACTS_DIR))
build-ExportFunction:
	GOARCH=arm64 $(call lambda,export,$(ARTIFACTS_DIR))
build-SweepFunction:
	GOARCH=arm64 $(call lambda,sweep,$(ARTIFACTS_DIR))

.PHONY: bin/testbed
bin/testbed:
	$(GO_BUILD) -o $@ ./relay/cmd/testbed

%/node_modules/.package-lock.json: %/package-lock.json
	@command -v npm >/dev/null || { echo "npm is missing: install Node.js 20.19 or later from https://nodejs.org" >&2; exit 1; }
	npm --prefix $* ci --no-audit --no-fund --loglevel=error
	@touch $@

relay/console/dist/index.html: relay/console/node_modules/.package-lock.json $(CONSOLE_SOURCES)
	npm --prefix relay/console run build
	@touch $@ $(@D)/.gitkeep
