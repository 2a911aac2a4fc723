# Everything that these commands install for R, build or draw goes under build/.

LIBRARY := $(CURDIR)/build/library
export R_LIBS := $(LIBRARY)$(if $(R_LIBS),:$(R_LIBS))

# R starts a make of its own, which cannot reach the job server of this one.
unexport MAKEFLAGS MFLAGS

CORE := $(wildcard src/core/*/*.c)
SOURCES := $(wildcard src/*.c) $(CORE)
HEADERS := $(wildcard src/*.h src/core/*/*.h)
KERNEL_TEST := tools/test-kernels.c tools/edge-cases.c
C_FILES := $(SOURCES) $(HEADERS) $(KERNEL_TEST) $(wildcard tools/*.h tools/simde/*.h)

.PHONY: demo install dependencies test test-spark test-tidymodels tidymodels-environment \
  test-kernels test-native test-neon test-avx512 test-windows \
  test-sanitizers test-address test-threads asan-build tsan-build \
  test-install check check-bare check-latest lint lint-layers lint-r lint-c lint-docs style-tools \
  format docs articles article-dependencies bench clean \
  js-tools bundle lint-js test-js test-js-dependencies

demo: install
	@Rscript tools/demo.R build

install: build/headers.stamp
	@R CMD INSTALL --library="$(LIBRARY)" . >build/install.log 2>&1 || (cat build/install.log; false)

# R rebuilds an object when its source changes, but not when a header does.
build/headers.stamp: $(HEADERS) src/Makevars | build/library
	@rm -f $(SOURCES:.c=.o) src/*.so
	@touch $@

build/library:
	@mkdir -p $@

dependencies: | build/library
	@Rscript tools/dependencies.R --suggests

# FILTER=grid runs only the files whose names match.
test: install dependencies
	@Rscript tools/test.R $(if $(FILTER),'$(FILTER)')

test-spark: | build/library
	@sh tools/test-spark.sh

# The current tidymodels packages need newer dependencies than Debian has.
tidymodels-environment: | build/library
	@test -d build/tidymodels/lib/R/library/tune || micromamba create --yes --quiet \
	  --prefix "$(CURDIR)/build/tidymodels" --channel conda-forge 'r-tune>=2' r-testthat

test-tidymodels: tidymodels-environment
	@sh tools/test-in-conda.sh "$(CURDIR)/build/tidymodels" --tidymodels

bench: install
	@sh bench/peers.sh
	Rscript bench/run.R "$(DATA)" $(SCRIPTS)

docs: style-tools
	@Rscript tools/docs.R

article-dependencies: | build/library
	@Rscript tools/dependencies.R --website

# FILTER=digits renders only the articles whose names match.
articles: install article-dependencies
	@Rscript tools/articles.R build/articles $(if $(FILTER),'$(FILTER)')

clean:
	rm -rf build node_modules $(SOURCES:.c=.o) src/*.so

# As CRAN checks it. The PDF manual is checked too where there is LaTeX. ----------------------------

CHECK = sh tools/check.sh build/$@ $(if $(shell command -v pdflatex),,--no-manual) $(CHECK_OPTIONS)

check: dependencies
	@$(CHECK)

# Without the suggested packages, but for those that run the tests and build the vignettes.
check-bare: dependencies
	@_R_CHECK_DEPENDS_ONLY_=true $(CHECK)

# On a current R from conda-forge, with the current suggested packages and with every test.
LATEST_R := build/r-4.6
IN_LATEST_R = R_LIBS= R_LIBS_USER=NULL micromamba run --prefix $(abspath $(LATEST_R))

check-latest: | $(LATEST_R)
	@R_MAKEVARS_USER=$(CURDIR)/tools/quick-build.mk $(IN_LATEST_R) \
	  Rscript tools/dependencies.R --suggests
	@NOT_CRAN=true $(IN_LATEST_R) $(CHECK)

$(LATEST_R):
	micromamba create --yes --prefix $(abspath $@) --channel conda-forge r-base=4.6 cmake expat geos \
	  libabseil libgdal-core libjpeg-turbo liblzma-devel libpng libuv pkg-config proj udunits2 zlib

test-install: dependencies
	@sh tools/try-install.sh

# Sanitizers. These need GCC on Linux. --------------------------------------------------------------

ADDRESS := sh tools/sanitize.sh address,undefined
SANITIZED = $(FILTER)

test-sanitizers: test-address test-threads

asan-build:
	@$(ADDRESS)

tsan-build:
	@sh tools/sanitize.sh thread

# The garbage collector is tortured under AddressSanitizer, which sees a freed vector being used.
test-address: asan-build dependencies
	@$(ADDRESS) tools/torture.R
	@$(ADDRESS) tools/test.R $(if $(SANITIZED),'$(SANITIZED)')

test-threads: tsan-build dependencies
	@sh tools/sanitize.sh thread tools/test.R threads

# Kernels, without R. Those that an x86-64 processor may lack are emulated. -------------------------

ARM_CC := aarch64-linux-gnu-gcc
WINDOWS_CC := x86_64-w64-mingw32-gcc
BUILD_KERNEL_TEST = -O2 -pthread -Isrc/core -o $@ $(filter %.c,$^) -lm

test-kernels: test-native test-neon test-avx512 test-windows

test-native: build/kernels-native
	build/kernels-native $(NATIVE_KERNELS)

test-neon: build/kernels-neon
	qemu-aarch64 build/kernels-neon portable neon

test-avx512: build/kernels-avx512
	build/kernels-avx512 avx512

test-windows:
	@sh tools/test-windows.sh build/windows

build/kernels-native build/kernels-neon build/kernels-avx512: \
  $(KERNEL_TEST) $(HEADERS) tools/edge-cases.h | build/library

# This program links the objects of the package's build for AddressSanitizer.
build/kernels-native: asan-build
	@$(CC) -fsanitize=address,undefined -fno-sanitize-recover=all $(BUILD_KERNEL_TEST) \
	  $(CORE:%.c=build/asan/somatlas/%.o)

build/kernels-neon: $(CORE)
	@$(ARM_CC) -static $(BUILD_KERNEL_TEST)

# Only the AVX-512 kernel and the processor detection differ from the installed package's objects.
EMULATED := src/core/kernels/avx512.c src/core/kernels/kernel.c

build/kernels-avx512: $(EMULATED) tools/simde/immintrin.h install
	@$(CC) -Itools/simde '-D__builtin_cpu_supports(feature)=1' -Wno-psabi $(BUILD_KERNEL_TEST) \
	  $(patsubst %.c,%.o,$(filter-out $(EMULATED),$(CORE)))

# The explorer's JavaScript. Without Node.js 26 or later on the PATH, conda-forge provides it. --------

export PATH := $(CURDIR)/build/node/bin:$(PATH)

node_modules/.package-lock.json: package.json package-lock.json
	@node -e 'process.exit(+(parseInt(process.versions.node) < 26))' 2>/dev/null || \
	  micromamba create --yes --quiet --prefix "$(CURDIR)/build/node" --channel conda-forge nodejs=26
	npm ci --ignore-scripts --no-audit --no-fund

js-tools: node_modules/.package-lock.json

bundle: js-tools
	npm run --silent build

lint-js: js-tools
	npm run --silent lint

# DT is the table that the crosstalk test filters.
JS_TEST_PACKAGES := DT

test-js-dependencies: dependencies js-tools
	@Rscript tools/dependencies.R $(JS_TEST_PACKAGES)

# Needs Chromium or Chrome, and Firefox, on the PATH.
test-js: install test-js-dependencies
	npm test --silent

# Style ---------------------------------------------------------------------------------------------

STRICT = -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -Isrc/core \
  -isystem "$(shell Rscript -e 'cat(R.home("include"))')"

lint: lint-layers lint-r lint-c lint-js lint-docs

lint-layers:
	Rscript tools/layers.R

STYLE_PACKAGES := lintr roxygen2 pkgbuild yaml

style-tools: | build/library
	@Rscript tools/dependencies.R $(STYLE_PACKAGES)

# lintr looks up the package's own functions in the installed copy.
lint-r: install style-tools
	Rscript tools/lint.R

# MinGW's isnan() macro itself triggers -Wfloat-conversion.
lint-c:
	@clang-format --dry-run --Werror $(C_FILES)
	@gcc -fsyntax-only $(STRICT) $(SOURCES) $(KERNEL_TEST)
	@clang -fsyntax-only $(STRICT) $(SOURCES) $(KERNEL_TEST)
	@$(ARM_CC) -fsyntax-only $(STRICT) $(CORE)
	@$(WINDOWS_CC) -fsyntax-only $(STRICT) -Wno-float-conversion $(SOURCES)
	@clang-tidy --quiet $(SOURCES) $(KERNEL_TEST) -- $(STRICT) -fno-caret-diagnostics

lint-docs: install style-tools
	Rscript tools/docs.R --check
	Rscript tools/index.R

format: js-tools
	clang-format -i $(C_FILES)
	npx prettier --log-level warn --write .
