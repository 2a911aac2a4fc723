# Compiler flags for the compared packages, so that they are timed fully optimized.
CFLAGS = -O3 -march=native
CXXFLAGS = -O3 -march=native
CXX11FLAGS = -O3 -march=native
CXX14FLAGS = -O3 -march=native
CXX17FLAGS = -O3 -march=native
