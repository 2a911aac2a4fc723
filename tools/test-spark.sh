#!/bin/sh
# Runs the tests on Spark in local mode. R, Java, Spark and sparklyr come from conda-forge into
# build/spark, since sparklyr needs newer R packages than Debian has. It needs micromamba.
set -eu

prefix="$PWD/build/spark"
if [ ! -x "$prefix/bin/spark-submit" ]; then
  # sparklyr before 1.9.5 does not work with dbplyr 2.6.
  micromamba create -y -q -p "$prefix" -c conda-forge \
    r-base=4.5 r-sparklyr "r-dbplyr<2.6" r-testthat r-nanoparquet pyspark=4.1 openjdk=17
fi

export SPARK_LOCAL_IP=127.0.0.1
SPARK_HOME=$(dirname "$(realpath "$prefix"/lib/python3.*/site-packages/pyspark/jars | head -n 1)")
export SPARK_HOME

sh tools/test-in-conda.sh "$prefix" --spark
