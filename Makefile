# Each target installs the system packages that it needs, and says so first.
.PHONY: build run test lint generate kernels cross clean

build:
	@scripts/install-packages build
	go build -o cardioid .

# Opens the window. ARGS="--julia -0.8,0.156" adds arguments.
run: build
	@scripts/install-packages run
	./cardioid $(ARGS)

# Needs no display and no GPU, but uses a GPU if there is one.
test:
	@scripts/install-packages build run test
	go test -timeout 30m ./...

lint:
	@scripts/install-packages build lint
	scripts/lint

# Rewrites the generated assembly.
generate:
	go generate ./...

# Rewrites the PTX whose sources changed. MODULES="a b" limits it to those, and KERNELS=-force takes the unchanged too.
kernels:
	nvcc=$$(scripts/find-nvcc) && go run ./cuda/kernels/compile $(KERNELS) "$$nvcc" $(MODULES)

# Shows that the other platforms compile.
cross:
	@scripts/install-packages windows
	go build -tags headless -o /dev/null .
	CGO_ENABLED=0 GOARCH=arm64 go vet -tags headless ./...
	CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc go build -o /dev/null .

clean:
	rm -rf cardioid dist .cache
