# Each target installs the system packages that it needs, and says so first.
.PHONY: build run test lint generate kernels icon gallery cross test-arm64 dist check-dist clean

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
	CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc go build -trimpath -o /dev/null .

# Runs the tests of the portable code under emulation, which is slow. PACKAGES="./internal/cpu" limits them.
PACKAGES ?= ./...
test-arm64:
	@scripts/install-packages run arm64
	CGO_ENABLED=0 GOARCH=arm64 go test -tags headless -short -timeout 60m -exec qemu-aarch64 $(PACKAGES)

# Builds the release files into dist/.
dist:
	@scripts/install-packages build run windows dist
	packaging/build

# Tries the release files.
check-dist:
	@scripts/install-packages test windows dist
	xvfb-run --auto-servernum packaging/check

# Draws the icon, and rounds its corners.
icon:
	@scripts/install-packages run
	go run -tags headless . render assets/icon.toml --size 256x256 -o - | ffmpeg -loglevel error -y -i - -vf \
	  "format=gbrap,geq=r='r(X,Y)':a='255*clip(48.5-hypot(max(abs(X-127.5)-72,0),max(abs(Y-127.5)-72,0)),0,1)':g='g(X,Y)':b='b(X,Y)'" \
	  -pix_fmt rgba -pred mixed assets/icon.png

# Draws the thumbnails of the gallery's scenes.
gallery:
	go build -tags headless -o .cache/cardioid .
	for scene in assets/gallery/*.toml; do \
	  .cache/cardioid render "$$scene" --size 400x250 --quality 85 -o "$${scene%.toml}.jpg" || exit; \
	done

clean:
	rm -rf cardioid dist .cache
