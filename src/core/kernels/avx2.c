/* The SIMD primitives for AVX2 and FMA. */
#include "kernels/kernel.h"

#ifdef SOM_HAS_AVX
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
enum { LANES = 8 };
typedef __m256 floats;
typedef int32_t ints __attribute__((vector_size(32)));

TARGET SOM_INLINE ints broadcast_int(int32_t value) { return (ints)_mm256_set1_epi32(value); }
TARGET SOM_INLINE ints dot_pairs(ints sum, ints a, ints b) {
  return sum + (ints)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
TARGET SOM_INLINE floats to_floats(ints v) { return _mm256_cvtepi32_ps((__m256i)v); }
TARGET SOM_INLINE floats max_floats(floats a, floats b) { return _mm256_max_ps(a, b); }
TARGET SOM_INLINE floats min_floats(floats a, floats b) { return _mm256_min_ps(a, b); }
TARGET SOM_INLINE floats sqrt_floats(floats v) { return _mm256_sqrt_ps(v); }
TARGET SOM_INLINE float horizontal_max(floats v) {
  const __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
  const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}
TARGET SOM_INLINE unsigned compare_at_least(floats a, floats b) {
  return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GE_OQ));
}

#define DOUBLE_LANES 4
typedef __m256d doubles;

TARGET SOM_INLINE doubles max_doubles(doubles a, doubles b) { return _mm256_max_pd(a, b); }
TARGET SOM_INLINE doubles min_doubles(doubles a, doubles b) { return _mm256_min_pd(a, b); }
TARGET SOM_INLINE bool any_nonzero(doubles v) {
  return _mm256_movemask_pd(_mm256_cmp_pd(v, _mm256_setzero_pd(), _CMP_NEQ_UQ)) != 0;
}
TARGET SOM_INLINE floats narrow_to_floats(doubles low, doubles high) {
  return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm256_cvtpd_ps(low)), _mm256_cvtpd_ps(high),
                              1);
}

#include "kernels/kernel-body.h"

const som_kernel som_avx2_kernel = KERNEL("avx2");
#endif
