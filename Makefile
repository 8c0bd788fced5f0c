# Only Go is needed beforehand: scripts/tool finds or installs the other programs.

.PHONY: build release test lint crash race soak fuzz bench sweep cluster redis chromium node-clients kvrocks duckdb

NODE_CLIENTS := internal/server/testdata/node
WITH_NODE := node=$$(scripts/tool node) && PATH="$${node%/*}:$$PATH"

build:
	CGO_ENABLED=0 go build ./cmd/rollcall

# Archives in dist/. For only some platforms: make release PLATFORMS=linux/amd64
release:
	scripts/release $(PLATFORMS)

# Tests that need a real Redis carry the build tag "redis", those that need Node.js "node", and those that need a browser "chromium".
# Those on public data sets, which are not part of the project, run if ROLLCALL_SAMPLE_DATA names their directory.
test: redis chromium node-clients
	$(WITH_NODE) go test -tags "redis node chromium $(if $(ROLLCALL_SAMPLE_DATA),shareddata)" ./...

# The linter caches findings by file content but with absolute paths, so two checkouts must not share a cache.
lint:
	go vet -tags redis,node,chromium,shareddata ./...
	linter=$$(scripts/tool golangci-lint) && GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" "$$linter" run

# `make test` runs only the seeds of the fuzz tests. For some of them: make fuzz FUZZ=parquet FUZZTIME=5m
FUZZTIME ?= 30s
FUZZ ?= .
fuzz:
	CGO_ENABLED=0 scripts/fuzz $(FUZZTIME) '$(FUZZ)'

# 200 rounds of kill -9 and as many concurrent histories; then a full disk and a power loss at every write, and flipped bytes.
crash:
	CGO_ENABLED=0 go test -v -count=1 -timeout 2h -parallel 1 -run 'Kill|DiskFails|Linearizable' ./internal/proof -rounds 200
	CGO_ENABLED=0 go test -count=1 -timeout 2h ./internal/store/local -exhaustive

# The race detector needs a C compiler. GOFLAGS also reaches the programs that tests build.
race:
	CGO_ENABLED=1 GOFLAGS=-race go test -timeout 2h ./...

soak:
	CGO_ENABLED=0 go test -v -count=1 -timeout 30m -run Soak ./internal/proof -soak 20m

# For a smaller run: make bench BENCHFLAGS='-users 2000000'
bench: redis chromium kvrocks duckdb
	CGO_ENABLED=0 go run -tags chromium ./bench $(BENCHFLAGS)

# Every command through every interface, on a small database and a large one.
sweep: build
	go run ./bench/sweep -users 3000 ./rollcall
	go run ./bench/sweep ./rollcall

# Three primaries and three replicas on loopback, until Ctrl-C.
cluster: redis
	@go run ./scripts/cluster

redis:
ifndef ROLLCALL_REDIS_SERVER
	@scripts/tool redis-server >/dev/null
endif

chromium:
ifndef ROLLCALL_CHROMIUM
	@scripts/tool chromium >/dev/null
endif

node-clients: $(NODE_CLIENTS)/node_modules

$(NODE_CLIENTS)/node_modules: $(NODE_CLIENTS)/package.json
	$(WITH_NODE) npm install --prefix $(NODE_CLIENTS) --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@

kvrocks:
ifndef ROLLCALL_KVROCKS
	@scripts/tool kvrocks >/dev/null
endif

duckdb:
ifndef ROLLCALL_DUCKDB
	@scripts/tool duckdb >/dev/null
endif
