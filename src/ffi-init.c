#include "ffi.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "base/cpu-count.h"
#include "base/memory-limit.h"
#include "train/schedule.h"

SEXP ffi_count_cores(void) { return Rf_ScalarInteger(som_count_cpus()); }

SEXP ffi_get_memory_limit(void) { return Rf_ScalarReal(som_get_memory_limit()); }

SEXP ffi_list_kernels(void) {
  const som_kernel *kernels[SOM_MAX_KERNELS];
  const int count = som_list_kernels(kernels);
  SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
  for (int i = 0; i < count; i++) SET_STRING_ELT(names, i, Rf_mkChar(kernels[i]->name));
  UNPROTECT(1);
  return names;
}

/* The names by which users select the values of each enum. */
static const char *const METRIC_NAMES[SOM_METRIC_KIND_COUNT] = {
    [SOM_EUCLIDEAN] = "euclidean", [SOM_MANHATTAN] = "manhattan",     [SOM_CHEBYSHEV] = "chebyshev",
    [SOM_COSINE] = "cosine",       [SOM_CORRELATION] = "correlation", [SOM_TANIMOTO] = "tanimoto",
};
static const char *const NEIGHBORHOOD_NAMES[SOM_NEIGHBORHOOD_KIND_COUNT] = {
    [SOM_GAUSSIAN] = "gaussian", [SOM_CUT_GAUSSIAN] = "cut_gaussian",
    [SOM_BUBBLE] = "bubble",     [SOM_EPANECHNIKOV] = "epanechnikov",
    [SOM_TRIANGLE] = "triangle", [SOM_MEXICAN_HAT] = "mexican_hat",
};
static const char *const DECAY_NAMES[SOM_DECAY_COUNT] = {
    [SOM_EXPONENTIAL] = "exponential",
    [SOM_LINEAR] = "linear",
    [SOM_INVERSE] = "inverse",
};

static SEXP new_strings(const char *const *values, int count) {
  SEXP strings = PROTECT(Rf_allocVector(STRSXP, count));
  for (int i = 0; i < count; i++) SET_STRING_ELT(strings, i, Rf_mkChar(values[i]));
  UNPROTECT(1);
  return strings;
}

SEXP ffi_get_core_constants(void) {
  enum { METRICS, NEIGHBORHOODS, DECAYS, IS_QUADRATIC, LIMITS, MULTILAYER_LIMIT };
  const char *names[] = {"distance_names",
                         "neighborhood_names",
                         "decay_names",
                         "is_quadratic_distance",
                         "distance_value_limits",
                         "multilayer_value_limit",
                         ""};
  const int kind_count = SOM_METRIC_KIND_COUNT;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, METRICS, new_strings(METRIC_NAMES, kind_count));
  SET_VECTOR_ELT(result, NEIGHBORHOODS,
                 new_strings(NEIGHBORHOOD_NAMES, SOM_NEIGHBORHOOD_KIND_COUNT));
  SET_VECTOR_ELT(result, DECAYS, new_strings(DECAY_NAMES, SOM_DECAY_COUNT));
  SEXP is_quadratic = SET_VECTOR_ELT(result, IS_QUADRATIC, Rf_allocVector(LGLSXP, kind_count));
  SEXP limits = SET_VECTOR_ELT(result, LIMITS, Rf_allocVector(REALSXP, kind_count));
  for (int kind = 0; kind < kind_count; kind++) {
    const som_layer layer = {.kind = (som_metric_kind)kind};
    const som_metric metric = {.layers = &layer, .layer_count = 1};
    LOGICAL(is_quadratic)[kind] = som_is_quadratic(&metric);
    REAL(limits)[kind] = som_get_value_limit(&metric);
  }
  SET_VECTOR_ELT(result, MULTILAYER_LIMIT, Rf_ScalarReal(SOM_MAX_SQUARED_VALUE));
  UNPROTECT(1);
  return result;
}

SEXP ffi_check_interrupt(void) {
  R_CheckUserInterrupt();
  return R_NilValue;
}

SEXP ffi_copy_deeply(SEXP x) { return Rf_duplicate(x); }

SEXP ffi_get_element_types(SEXP list) {
  check_input(TYPEOF(list) == VECSXP, "list");
  SEXP types = PROTECT(Rf_allocVector(INTSXP, Rf_xlength(list)));
  int *out = INTEGER(types);
  for (R_xlen_t i = 0; i < Rf_xlength(list); i++) {
    SEXP element = VECTOR_ELT(list, i);
    out[i] = (Rf_isObject(element) ? -1 : 1) * (int)TYPEOF(element);
  }
  UNPROTECT(1);
  return types;
}

/* For `n` arguments: the parameter list, the arguments, and the same read from an array. */
#define PARAMETERS_0 void
#define PARAMETERS_1 SEXP a
#define PARAMETERS_2 PARAMETERS_1, SEXP b
#define PARAMETERS_3 PARAMETERS_2, SEXP c
#define PARAMETERS_4 PARAMETERS_3, SEXP d
#define PARAMETERS_5 PARAMETERS_4, SEXP e
#define PARAMETERS_6 PARAMETERS_5, SEXP f
#define ARGUMENTS_0 R_NilValue
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define ARGUMENTS_4 a, b, c, d
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 a, b, c, d, e, f
#define ELEMENTS_0
#define ELEMENTS_1 array[0]
#define ELEMENTS_2 ELEMENTS_1, array[1]
#define ELEMENTS_3 ELEMENTS_2, array[2]
#define ELEMENTS_4 ELEMENTS_3, array[3]
#define ELEMENTS_5 ELEMENTS_4, array[4]
#define ELEMENTS_6 ELEMENTS_5, array[5]

/* R calls enter_<name>(), which runs the routine in a scope. */
#define ROUTINE(name, n)                                         \
  static SEXP unpack_##name(void *arguments) {                   \
    const SEXP *array = arguments;                               \
    (void)array;                                                 \
    return name(ELEMENTS_##n);                                   \
  }                                                              \
  static SEXP enter_##name(PARAMETERS_##n) {                     \
    return run_in_scope(unpack_##name, (SEXP[]){ARGUMENTS_##n}); \
  }
#include "ffi-routines.h"
#undef ROUTINE

/* The intermediate cast to void (*)(void) suppresses -Wcast-function-type. */
#define ROUTINE(name, n) {#name, (DL_FUNC)(void (*)(void))(enter_##name), n},
static const R_CallMethodDef entries[] = {
#include "ffi-routines.h"
    {NULL, NULL, 0},
};

attribute_visible void R_init_somatlas(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
