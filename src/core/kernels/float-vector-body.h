/* Helpers for vectors of 32-bit lanes. The including file first defines:
 *
 *   TARGET                    the function attribute that enables its instruction set
 *   LANES                     the 32-bit lanes per vector
 *   floats, ints              vectors of LANES floats or integers, with arithmetic operators
 *   broadcast_int(i)          ints with i in every lane
 *   dot_pairs(sum, a, b)      sum plus, in each lane, the dot product of the two 16-bit halves
 *   to_floats(v)              the lane-wise conversion
 *   max_floats(a, b)          the lane-wise maximum
 *   min_floats(a, b)          the lane-wise minimum
 *   horizontal_max(v)         the maximum over the lanes
 *   compare_at_least(a, b)    one bit per lane, set where a >= b */
#include <float.h>
#include <string.h>

#ifdef __GNUC__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE
#endif

typedef union {
  floats values;
  ints pattern;
  float lane[LANES];
} float_vector;

TARGET SOM_INLINE floats broadcast_float(float value) {
  return value - (float_vector){.lane = {0}}.values;
}

TARGET SOM_INLINE floats lowest_floats(void) { return broadcast_float(-FLT_MAX); }

TARGET SOM_INLINE floats load_floats(const float *values, int v) {
  return ((const floats *)values)[v];
}

TARGET SOM_INLINE void store_floats(float *values, int v, floats value) {
  ((floats *)values)[v] = value;
}

TARGET SOM_INLINE ints load_ints(const void *values) {
  ints v;
  memcpy(&v, values, sizeof v);
  return v;
}

TARGET SOM_INLINE unsigned mask_at_least(floats v, float x) {
  return compare_at_least(v, broadcast_float(x));
}
