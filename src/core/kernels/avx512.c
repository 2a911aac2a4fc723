/* The SIMD primitives for AVX-512 with VNNI. */
#include "kernels/kernel.h"

#ifdef SOM_HAS_AVX
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni,fma")))
enum { LANES = 16 };
typedef __m512 floats;
typedef int32_t ints __attribute__((vector_size(64)));

TARGET SOM_INLINE ints broadcast_int(int32_t value) { return (ints)_mm512_set1_epi32(value); }
TARGET SOM_INLINE ints dot_pairs(ints sum, ints a, ints b) {
  return (ints)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}
TARGET SOM_INLINE floats to_floats(ints v) { return _mm512_cvtepi32_ps((__m512i)v); }
TARGET SOM_INLINE floats max_floats(floats a, floats b) { return _mm512_max_ps(a, b); }
TARGET SOM_INLINE floats min_floats(floats a, floats b) { return _mm512_min_ps(a, b); }
TARGET SOM_INLINE floats sqrt_floats(floats v) { return _mm512_sqrt_ps(v); }
TARGET SOM_INLINE float horizontal_max(floats v) { return _mm512_reduce_max_ps(v); }
TARGET SOM_INLINE unsigned compare_at_least(floats a, floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
}

#define DOUBLE_LANES 8
typedef __m512d doubles;

TARGET SOM_INLINE doubles max_doubles(doubles a, doubles b) { return _mm512_max_pd(a, b); }
TARGET SOM_INLINE doubles min_doubles(doubles a, doubles b) { return _mm512_min_pd(a, b); }
TARGET SOM_INLINE bool any_nonzero(doubles v) {
  return _mm512_cmp_pd_mask(v, _mm512_setzero_pd(), _CMP_NEQ_UQ) != 0;
}
TARGET SOM_INLINE __m256d convert_half(doubles v) {
  return (__m256d)(__m256){(float)v[0], (float)v[1], (float)v[2], (float)v[3],
                           (float)v[4], (float)v[5], (float)v[6], (float)v[7]};
}
TARGET SOM_INLINE floats narrow_to_floats(doubles low, doubles high) {
  return (floats)_mm512_insertf64x4(_mm512_castpd256_pd512(convert_half(low)), convert_half(high),
                                    1);
}

#include "kernels/kernel-body.h"

const som_kernel som_avx512_kernel = KERNEL("avx512");
#endif
