#!/bin/sh
# Builds the source package in the working directory. R CMD build would first copy all of build/ and
# node_modules/, so it runs on a copy of the checkout without those directories.
set -eu

mkdir somatlas
tar -c -C "$(dirname "$0")/.." --exclude=./build --exclude=./.git --exclude=./node_modules . |
  tar -x -C somatlas
# The temporary installation that builds the vignettes needs no byte code.
R_COMPILE_PKGS=0 R CMD build somatlas
rm -r somatlas
if [ "$(cat somatlas_*.tar.gz | wc -c)" -ge 5000000 ]; then
  echo "The source package exceeds CRAN's limit of 5 MB." >&2
  exit 1
fi
