#!/bin/sh
# Builds the source package and runs R CMD check --as-cran without the network checks. Any note is
# a failure.
#
#   sh tools/check.sh OUTPUT_DIRECTORY [CHECK_OPTION...]
set -eu

root=$(pwd) output_directory=$1
shift
rm -rf "$output_directory"
mkdir -p "$output_directory"
cd "$output_directory"
sh "$root/tools/tarball.sh"

# An empty repository replaces the ones that R searches for circular or orphaned dependencies.
mkdir -p repository/src/contrib repository/web/packages
Rscript -e 'saveRDS(cbind(Package = "", Maintainer = "")[0, ], commandArgs(TRUE))' \
  repository/web/packages/packages.rds
: >repository/src/contrib/PACKAGES
cat >profile.R <<END
empty <- "file://$(pwd)/repository"
options(repos = c(CRAN = empty, BioCsoft = empty, BioCann = empty, BioCexp = empty))
END
export R_PROFILE_USER="$(pwd)/profile.R"
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
export _R_CHECK_FORCE_SUGGESTS_=false R_RD4PDF=times,hyper
# Without TZ, some suggested packages query the system time zone and print the result.
export TZ=UTC
# The flags that R itself was built with are not the package's choice.
export _R_CHECK_COMPILATION_FLAGS_KNOWN_="$(R CMD config CFLAGS) $(R CMD config CPPFLAGS)"
R CMD check --as-cran "$@" somatlas_*.tar.gz

# Ignore the note about missing suggested packages, which depends on the machine.
if grep -E '(NOTE|WARNING|ERROR)$' somatlas.Rcheck/00check.log |
  grep -v -e '^Status:' -e 'checking package dependencies'; then
  exit 1
fi
