#include "kernels/kernel.h"

int som_list_kernels(const som_kernel *kernels[SOM_MAX_KERNELS]) {
  int count = 0;
  kernels[count++] = &som_portable_kernel;
#ifdef SOM_HAS_NEON
  kernels[count++] = &som_neon_kernel;
#endif
#ifdef SOM_HAS_SSE2
  kernels[count++] = &som_sse2_kernel;
#endif
#ifdef SOM_HAS_AVX
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return count;
  kernels[count++] = &som_avx2_kernel;
  if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512vnni")) return count;
  kernels[count++] = &som_avx512_kernel;
#endif
  return count;
}
