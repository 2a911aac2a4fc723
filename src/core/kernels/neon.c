/* The SIMD primitives for NEON on aarch64. */
#include "kernels/kernel.h"

#ifdef SOM_HAS_NEON
#include <arm_neon.h>

#define TARGET
enum { LANES = 4 };
typedef float32x4_t floats;
typedef int32x4_t ints;

SOM_INLINE ints broadcast_int(int32_t value) { return vdupq_n_s32(value); }
SOM_INLINE ints dot_pairs(ints sum, ints a, ints b) {
  const int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b);
  const ints low = vmull_s16(vget_low_s16(x), vget_low_s16(y)), high = vmull_high_s16(x, y);
  return vaddq_s32(sum, vpaddq_s32(low, high));
}
SOM_INLINE floats to_floats(ints v) { return vcvtq_f32_s32(v); }
SOM_INLINE floats max_floats(floats a, floats b) { return vmaxq_f32(a, b); }
SOM_INLINE floats min_floats(floats a, floats b) { return vminq_f32(a, b); }
SOM_INLINE floats sqrt_floats(floats v) { return vsqrtq_f32(v); }
SOM_INLINE float horizontal_max(floats v) { return vmaxvq_f32(v); }
SOM_INLINE unsigned compare_at_least(floats a, floats b) {
  const uint32x4_t bits = {1, 2, 4, 8};
  return vaddvq_u32(vandq_u32(vcgeq_f32(a, b), bits));
}

#define DOUBLE_LANES 2
typedef float64x2_t doubles;

SOM_INLINE doubles max_doubles(doubles a, doubles b) { return vmaxq_f64(a, b); }
SOM_INLINE doubles min_doubles(doubles a, doubles b) { return vminq_f64(a, b); }
SOM_INLINE bool any_nonzero(doubles v) { return vmaxvq_f64(vabsq_f64(v)) != 0; }
SOM_INLINE floats narrow_to_floats(doubles low, doubles high) {
  return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}

#include "kernels/kernel-body.h"

const som_kernel som_neon_kernel = KERNEL("neon");
#endif
