/* The reference kernel: plain C, with vectors of one lane. */
#include "kernels/kernel.h"

#define TARGET
enum { LANES = 1 };
typedef float floats;
typedef int32_t ints;

SOM_INLINE ints broadcast_int(int32_t value) { return value; }
SOM_INLINE ints dot_pairs(ints sum, ints a, ints b) {
  return sum + som_dot_pair((uint32_t)a, (uint32_t)b);
}
SOM_INLINE floats to_floats(ints v) { return (float)v; }
SOM_INLINE floats max_floats(floats a, floats b) { return a > b ? a : b; }
SOM_INLINE floats min_floats(floats a, floats b) { return a < b ? a : b; }
SOM_INLINE floats sqrt_floats(floats v) { return sqrtf(v); }
SOM_INLINE float horizontal_max(floats v) { return v; }
SOM_INLINE unsigned compare_at_least(floats a, floats b) { return a >= b; }

#define DOUBLE_LANES 1
typedef double doubles;

SOM_INLINE doubles max_doubles(doubles a, doubles b) { return a > b ? a : b; }
SOM_INLINE doubles min_doubles(doubles a, doubles b) { return a < b ? a : b; }
SOM_INLINE bool any_nonzero(doubles v) { return v != 0; }
SOM_INLINE floats narrow_to_floats(doubles low, doubles high) { return (void)high, (float)low; }

#include "kernels/kernel-body.h"

const som_kernel som_portable_kernel = KERNEL("portable");
