.PHONY: kernels

# Rebuilds the PTX whose sources changed. MODULES="a b" limits it to those.
kernels:
	nvcc=$$(scripts/find-nvcc) && go run ./cuda/kernels/compile "$$nvcc" $(MODULES)
