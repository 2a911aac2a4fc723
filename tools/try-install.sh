#!/bin/sh
# Installs the package outside the checkout, from its tarball and from a git URL, and runs the
# README's example with each copy, with only R's own packages on the library path.
set -eu

root=$(pwd)
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
cd "$temporary_directory"
mkdir from-tarball from-git

sh "$root/tools/tarball.sh"
R CMD INSTALL --library=from-tarball somatlas_*.tar.gz
git clone --quiet "file://$root" clone
R CMD INSTALL --library=from-git clone

awk '/^```r$/ { inside = 1; next } inside && /^```$/ { exit } inside' "$root/README.md" >example.R
grep -q som_fit example.R
for library in from-tarball from-git; do
  rm -f Rplots.pdf
  Rscript -e ".libPaths('$library', include.site = FALSE)" \
    -e "source('example.R', print.eval = TRUE)" >printed.txt
  test -s Rplots.pdf
  test -s printed.txt
  echo "The README's example ran $library."
done
