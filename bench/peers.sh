#!/bin/sh
# Installs the packages that the benchmarks compare with, under build/.
set -eu

# EmbedSOM's dependencies come first, so that any with a binary package need not be compiled.
Rscript tools/dependencies.R kohonen ggplot2 igraph Rtsne uwot reticulate RSpectra openssl
R_MAKEVARS_USER="$PWD/bench/peers.mk" Rscript tools/dependencies.R EmbedSOM

if [ ! -x "${PYTHON:-build/numpy/bin/python}" ]; then
  micromamba create -y -q -p "$PWD/build/numpy" -c conda-forge numpy scipy "libblas=*=*openblas"
fi
