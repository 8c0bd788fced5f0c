# Only Go is needed beforehand: scripts/tool finds or installs the other programs.

.PHONY: build test lint bench redis kvrocks duckdb

build:
	CGO_ENABLED=0 go build ./cmd/rollcall

# Tests that need a real Redis carry the build tag "redis".
test: redis
	go test -tags redis ./...

lint:
	go vet -tags redis ./...
	linter=$$(scripts/tool golangci-lint) && "$$linter" run

# For a smaller run: make bench BENCHFLAGS='-users 2000000'
bench: redis kvrocks duckdb
	CGO_ENABLED=0 go run ./bench $(BENCHFLAGS)

redis:
ifndef ROLLCALL_REDIS_SERVER
	@scripts/tool redis-server >/dev/null
endif

kvrocks:
ifndef ROLLCALL_KVROCKS
	@scripts/tool kvrocks >/dev/null
endif

duckdb:
ifndef ROLLCALL_DUCKDB
	@scripts/tool duckdb >/dev/null
endif
