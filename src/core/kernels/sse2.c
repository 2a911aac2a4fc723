/* The SIMD primitives for SSE2, which every x86-64 processor has. */
#include "kernels/kernel.h"

#ifdef SOM_HAS_SSE2
#include <emmintrin.h>

#define TARGET
enum { LANES = 4 };
typedef __m128 floats;
typedef __m128i ints;

SOM_INLINE ints broadcast_int(int32_t value) { return _mm_set1_epi32(value); }
SOM_INLINE ints dot_pairs(ints sum, ints a, ints b) {
  return _mm_add_epi32(sum, _mm_madd_epi16(a, b));
}
SOM_INLINE floats to_floats(ints v) { return _mm_cvtepi32_ps(v); }
SOM_INLINE floats max_floats(floats a, floats b) { return _mm_max_ps(a, b); }
SOM_INLINE floats min_floats(floats a, floats b) { return _mm_min_ps(a, b); }
SOM_INLINE floats sqrt_floats(floats v) { return _mm_sqrt_ps(v); }
SOM_INLINE float horizontal_max(floats v) {
  const floats two = _mm_max_ps(v, _mm_movehl_ps(v, v));
  return _mm_cvtss_f32(_mm_max_ss(two, _mm_shuffle_ps(two, two, 1)));
}
SOM_INLINE unsigned compare_at_least(floats a, floats b) {
  return (unsigned)_mm_movemask_ps(_mm_cmpge_ps(a, b));
}

#define DOUBLE_LANES 2
typedef __m128d doubles;

SOM_INLINE doubles max_doubles(doubles a, doubles b) { return _mm_max_pd(a, b); }
SOM_INLINE doubles min_doubles(doubles a, doubles b) { return _mm_min_pd(a, b); }
SOM_INLINE bool any_nonzero(doubles v) {
  return _mm_movemask_pd(_mm_cmpneq_pd(v, _mm_setzero_pd())) != 0;
}
SOM_INLINE floats narrow_to_floats(doubles low, doubles high) {
  return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
}

#include "kernels/kernel-body.h"

const som_kernel som_sse2_kernel = KERNEL("sse2");
#endif
