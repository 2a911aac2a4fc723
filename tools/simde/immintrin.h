/* Replaces the compiler's header, so that the AVX kernels run on any x86-64 processor. */
#ifndef SOM_SIMDE_IMMINTRIN_H
#define SOM_SIMDE_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Otherwise the compiler would still emit the real instructions for vector operators. */
#define target(features) unused

/* Older versions of SIMDe lack these two. */
#ifndef _mm512_cvtepi32_ps
static inline __m512 _mm512_cvtepi32_ps(__m512i v) {
  typedef int32_t lanes __attribute__((vector_size(64)));
  return __builtin_convertvector((lanes)v, __m512);
}
#endif

#ifndef _mm512_reduce_max_ps
static inline float _mm512_reduce_max_ps(__m512 v) {
  float maximum = v[0];
  for (int lane = 1; lane < 16; lane++) maximum = v[lane] > maximum ? v[lane] : maximum;
  return maximum;
}
#endif

#endif
