#!/bin/sh
# Builds a copy of the package for one of GCC's sanitizers, or runs an R script with that copy.
#
#   sh tools/sanitize.sh address,undefined
#   sh tools/sanitize.sh address,undefined tools/test.R search
set -eu

sanitizers=$1
shift
case $sanitizers in
  address*) name=asan ;;
  thread) name=tsan ;;
esac
build_directory=$(pwd)/build/$name

if [ $# -eq 0 ]; then
  # An object is compiled again only if its source or a header has changed.
  mkdir -p "$build_directory/library" "$build_directory/somatlas"
  if [ -n "$(find src -name '*.h' -newer "$build_directory/install.log" 2>/dev/null)" ]; then
    rm -r "$build_directory/somatlas/src"
  fi
  rm -rf "$build_directory/somatlas/R"
  tar -c --exclude='*.o' --exclude='*.so' DESCRIPTION NAMESPACE R data inst src |
    tar -x -C "$build_directory/somatlas"
  printf '%s\n' "CC = gcc -fsanitize=$sanitizers -fno-sanitize-recover=all" \
    'CFLAGS = -g1 -O1 -fno-omit-frame-pointer' >"$build_directory/Makevars"
  R_MAKEVARS_USER=$build_directory/Makevars R CMD INSTALL --no-test-load --no-byte-compile \
    --library="$build_directory/library" "$build_directory/somatlas" \
    >"$build_directory/install.log" 2>&1 ||
    { cat "$build_directory/install.log" && exit 1; }
  exit 0
fi
script=$1
shift

# R never frees all that it allocates. Fresh memory is filled with bytes that read as NaN or -1.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
ASAN_OPTIONS=$ASAN_OPTIONS:malloc_fill_byte=255:max_malloc_fill_size=1000000
export UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1
export R_LIBS="$build_directory/library${R_LIBS:+:$R_LIBS}"

# R itself is not instrumented, so the runtime is preloaded, into its executable alone.
R CMD env LD_PRELOAD="$(gcc -print-file-name="lib$name.so")" "$(R RHOME)/bin/exec/R" \
  --no-echo --no-restore --file="$script" --args "$@"
