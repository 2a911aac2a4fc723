#!/bin/sh
# Installs the package into a conda environment that has R, and runs tools/test.R there.
#
#   sh tools/test-in-conda.sh PREFIX [TEST_OPTION...]
set -eu

prefix=$1
shift
export R_LIBS="$prefix/somatlas" LC_ALL=C.UTF-8 TZ=UTC

# Spark starts R for each task, and compiling the package's functions takes longer than the task.
export R_ENABLE_JIT=0

# This R needs objects of its own, so it builds a copy of the sources.
rm -rf "$R_LIBS"
mkdir -p "$R_LIBS/source"
cp -R DESCRIPTION NAMESPACE R data inst src "$R_LIBS/source"
R_MAKEVARS_USER="$PWD/tools/quick-build.mk" micromamba run -p "$prefix" \
  R CMD INSTALL --preclean --no-byte-compile --library="$R_LIBS" "$R_LIBS/source" \
  >"$prefix.log" 2>&1 || (cat "$prefix.log"; false)
micromamba run -p "$prefix" Rscript tools/test.R "$@"
