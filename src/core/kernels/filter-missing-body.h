/* The biases of rows with missing values in the candidate filter (kernels/filter-body.h). Requires
 * kernels/column-major-body.h and kernels/float-vector-body.h. */

TARGET static void flag_missing_columns(const som_quantized_rows *rows, som_queries *queries) {
  const int column_count = rows->column_count;
  const uint32_t *masks[LANES];
  uint32_t validity[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    const som_quantized_row *row = som_get_quantized_row(rows, queries->rows[lane]);
    masks[lane] = som_get_missing_mask(row, column_count);
    validity[lane] = -(uint32_t)som_has_missing_columns(row, column_count);
  }
  int count = 0;
  for (int word = 0; word < som_count_mask_words(column_count); word++) {
    uint32_t words[LANES], any_missing = 0;
    for (int lane = 0; lane < LANES; lane++)
      any_missing |= words[lane] = masks[lane][word] & validity[lane];
    for (; any_missing != 0; any_missing &= any_missing - 1, count++) {
      const int bit = som_count_trailing_zeros(any_missing);
      float_vector flags;
      for (int lane = 0; lane < LANES; lane++)
        flags.lane[lane] = (float)(int32_t)(words[lane] >> bit & 1);
      queries->missing_columns[count] = 32 * word + bit;
      store_floats(queries->missing_flags, count, flags.values);
    }
  }
  queries->missing_count = count;
}

TARGET SOM_INLINE void subtract_terms(const som_panel *panel, const int *columns, int column_count,
                                      size_t first, const int vector_count, float *out) {
  float_vector biases[ACCUMULATOR_COUNT];
  SOM_UNROLL
  for (int v = 0; v < vector_count; v++) biases[v].values = load_floats(panel->bias + first, v);
  for (int i = 0; i < column_count; i++) {
    const float *terms = panel->bias_terms + (size_t)columns[i] * panel->stride + first;
    SOM_UNROLL
    for (int v = 0; v < vector_count; v++) biases[v].values -= load_floats(terms, v);
  }
  for (int v = 0; v < vector_count; v++) {
    SOM_UNROLL
    for (size_t j = 0; j < LANES; j++)
      out[(first + (size_t)v * LANES + j) * LANES] = biases[v].lane[j];
  }
}

TARGET static void compute_row_biases(const som_panel *panel, const int *columns, int column_count,
                                      float *out) {
  const size_t point_count = (size_t)panel->group_count * SOM_GROUP_SIZE,
               step = (size_t)ACCUMULATOR_COUNT * LANES;
  size_t first = 0;
  for (; first + step <= point_count; first += step)
    subtract_terms(panel, columns, column_count, first, ACCUMULATOR_COUNT, out);
  for (; first < point_count; first += LANES)
    subtract_terms(panel, columns, column_count, first, 1, out);
}

/* Computes the biases of the points from `first` on over each row's observed columns.
 *
 *   out  out  [SOM_GROUP_SIZE] */
TARGET SOM_INLINE void compute_observed_biases(const som_panel *panel, size_t first,
                                               const som_queries *queries, floats *out) {
  SOM_UNROLL
  for (int j = 0; j < SOM_GROUP_SIZE; j++) {
    out[j] = broadcast_float(panel->bias[first + (size_t)j]);
    if (queries->biases) out[j] = load_floats(queries->biases + first * LANES, j);
  }
  for (int i = 0; i < queries->missing_count; i++) {
    const float *terms =
        panel->bias_terms + (size_t)queries->missing_columns[i] * panel->stride + first;
    const floats flags = load_floats(queries->missing_flags, i);
    SOM_UNROLL
    for (int j = 0; j < SOM_GROUP_SIZE; j++) out[j] -= flags * terms[j];
  }
}
