# The jobs of .ci/run. Make starts those that are ready in the order of `all`. So the jobs that need
# no system package run during the installation, and then the longest run first.

.PHONY: all packages
all: packages install js-tools tidymodels-environment asan-build tsan-build test-native \
  test-tidymodels test check-bare test-address lint-r lint-c articles test-js test-neon \
  test-windows test-avx512 test-threads lint demo

include Makefile

SYSTEM_PACKAGES := chromium clang clang-format clang-tidy firefox-esr gcc-aarch64-linux-gnu \
  gcc-mingw-w64-x86-64-posix libc6-dev-arm64-cross libsimde-dev qemu-user qpdf wine64

# Only this job uses the package manager. The targets below it then find nothing to install.
packages: | build/library
	@apt-get install -qq $(SYSTEM_PACKAGES) >/dev/null
	@R_COMPILE_PKGS=0 R_MAKEVARS_USER="$(CURDIR)/tools/quick-build.mk" Rscript tools/dependencies.R \
	  --suggests --website $(STYLE_PACKAGES) $(JS_TEST_PACKAGES) >build/dependencies.log 2>&1 || \
	  (cat build/dependencies.log; false)

dependencies article-dependencies style-tools lint-c test-windows demo: | packages
build/kernels-neon build/kernels-avx512: | packages

# These copy src/, which `install` writes to.
asan-build tsan-build check-bare test-tidymodels: | install

SANITIZED := properties|online-masks

# test-windows runs the same cases on the other x86-64 kernels, without sanitizers.
NATIVE_KERNELS := avx2

# `test` runs every test, so R CMD check does not repeat them.
CHECK_OPTIONS := --no-tests
