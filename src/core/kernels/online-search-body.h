/* find_online_bmu() of every kernel: the BMU search for one row, fused with the previous step's
 * update. Requires kernels/online-update-body.h. */
#include <float.h>

#include "base/magnitude.h"

enum { MAX_SHORT_ROW_ENTRIES = 8, TAG_MASK = (1 << 20) - 1 };

/* The state of one scan over the codebook, in groups of 8, 5, 4 and then 1 vectors. Each lane
 * keeps its two smallest group minima in `best` and `second`. The TAG_MASK bits of each minimum
 * are replaced by a tag: the index of that lane's first unit in the group. */
typedef struct {
  som_codebook codes;
  som_entries row;
  som_update_weights weights;
  const double *previous_row;
  double *squared_distances; /* indexed by unit */
  size_t end_of_eights, end_of_fives,
      end_of_fours; /* the unit at which the groups of each size end */
  doubles best, second;
  doubles padding; /* huge in the last vector's lanes that hold no unit, else 0 */
  longs lane_indexes;
} online_scan;

TARGET SOM_INLINE void accumulate_column(const online_scan *self, int entry, size_t first,
                                         const size_t vector_count, doubles *totals) {
  const double *column =
      self->codes.values + (size_t)self->row.columns[entry] * self->codes.stride + first;
  const double x = self->row.values[entry];
  SOM_UNROLL
  for (size_t v = 0; v < vector_count; v++) {
    const doubles difference = x - load(column + v * DOUBLE_LANES);
    totals[v] += difference * difference;
  }
}

/* Sums start at -0, the additive identity, so that the compiler can omit the first addition. The
 * last group, which has the padding, never has MAX_GROUP_VECTORS vectors. */
TARGET SOM_INLINE void init_totals(const online_scan *self, size_t first, const size_t vector_count,
                                   doubles *totals) {
  SOM_UNROLL
  for (size_t v = 0; v < vector_count; v++) totals[v] = -zero_doubles();
  if (vector_count < MAX_GROUP_VECTORS &&
      first + vector_count * DOUBLE_LANES > (size_t)self->codes.unit_count) {
    totals[vector_count - 1] = self->padding;
  }
}

/* Computes a group's squared distances. In a smaller group, odd and even entries have separate
 * sums, which hides the latency of the additions. */
TARGET SOM_INLINE void measure_group(const online_scan *self, size_t first,
                                     const size_t vector_count, doubles *totals) {
  init_totals(self, first, vector_count, totals);
  int entry = 0;
  if (vector_count == MAX_GROUP_VECTORS) {
    accumulate_column(self, entry++, first, vector_count, totals);
  } else {
    doubles odd_totals[MAX_GROUP_VECTORS];
    SOM_UNROLL
    for (size_t v = 0; v < vector_count; v++) odd_totals[v] = zero_doubles();
    for (; entry + 2 <= self->row.count; entry += 2) {
      accumulate_column(self, entry, first, vector_count, totals);
      accumulate_column(self, entry + 1, first, vector_count, odd_totals);
    }
    SOM_UNROLL
    for (size_t v = 0; v < vector_count; v++) totals[v] += odd_totals[v];
  }
  for (; entry < self->row.count; entry++)
    accumulate_column(self, entry, first, vector_count, totals);
}

/* Updates a group's codes toward the previous row and computes their squared distances. */
TARGET SOM_INLINE void update_and_measure_group(const online_scan *self, size_t first,
                                                const size_t vector_count, doubles *totals) {
  init_totals(self, first, vector_count, totals);
  doubles weight[MAX_GROUP_VECTORS];
  SOM_UNROLL
  for (size_t v = 0; v < vector_count; v++)
    weight[v] = load(self->weights.values + first + v * DOUBLE_LANES);
  double *column = self->codes.values + first;
  for (size_t k = 0; k < (size_t)self->codes.column_count; k++, column += self->codes.stride) {
    const double previous_x = self->previous_row[k], x = self->row.values[k];
    SOM_UNROLL
    for (size_t v = 0; v < vector_count; v++) {
      const doubles w = interpolate(load(column + v * DOUBLE_LANES), weight[v], previous_x);
      store(column + v * DOUBLE_LANES, w);
      totals[v] += (x - w) * (x - w);
    }
  }
}

TARGET SOM_INLINE void store_distances(const online_scan *self, size_t first,
                                       const size_t vector_count, const doubles *totals) {
  SOM_UNROLL
  for (size_t v = 0; v < vector_count; v++)
    store(self->squared_distances + first + v * DOUBLE_LANES, totals[v]);
}

TARGET SOM_INLINE void scan_groups(online_scan *self, size_t first_unit, size_t end_unit,
                                   const size_t vector_count) {
  longs tags = self->lane_indexes + (int64_t)first_unit;
  for (size_t first = first_unit; first < end_unit; first += vector_count * DOUBLE_LANES) {
    doubles totals[MAX_GROUP_VECTORS];
    if (first < (size_t)self->weights.last &&
        first + vector_count * DOUBLE_LANES > (size_t)self->weights.first) {
      update_and_measure_group(self, first, vector_count, totals);
    } else {
      measure_group(self, first, vector_count, totals);
    }
    if (vector_count < MAX_GROUP_VECTORS) store_distances(self, first, vector_count, totals);
    SOM_UNROLL
    for (size_t v = vector_count - 1; v > 0; v--)
      totals[(v - 1) / 2] = min_doubles(totals[v], totals[(v - 1) / 2]);
    vector minimum = {totals[0]};
    minimum.pattern = (minimum.pattern & ~(int64_t)TAG_MASK) | tags;
    tags += (int64_t)(vector_count * DOUBLE_LANES);
    self->second = min_doubles(max_doubles(self->best, minimum.values), self->second);
    self->best = min_doubles(minimum.values, self->best);
  }
}

typedef struct {
  double best, second;
} smallest_two;

TARGET SOM_INLINE void insert_value(smallest_two *top, double value) {
  const double displaced = value > top->best ? value : top->best;
  top->second = displaced < top->second ? displaced : top->second;
  top->best = value < top->best ? value : top->best;
}

/* Returns the nearest of one lane's units in a group, and inserts their distances into `top`. */
TARGET SOM_INLINE size_t find_lane_minimum(const online_scan *self, size_t first,
                                           size_t vector_count, const size_t max_vector_count,
                                           smallest_two *top) {
  size_t bmu = first;
  SOM_UNROLL
  for (size_t v = 0; v < max_vector_count; v++) {
    const double value =
        v < vector_count ? self->squared_distances[first + v * DOUBLE_LANES] : DBL_MAX;
    bmu += (size_t)(value < top->best) * (first + v * DOUBLE_LANES - bmu);
    insert_value(top, value);
  }
  return bmu;
}

/* Returns the nearest unit, or -1 if rounding error or the tags could have changed the order. */
TARGET SOM_INLINE int get_unambiguous_bmu(const online_scan *self) {
  const vector bests = {self->best}, seconds = {self->second};
  smallest_two top_groups = {DBL_MAX, DBL_MAX};
  double sum = 0;
  SOM_UNROLL
  for (int lane = 0; lane < DOUBLE_LANES; lane++) {
    sum += bests.lane[lane] + seconds.lane[lane];
    insert_value(&top_groups, bests.lane[lane]);
    top_groups.second =
        seconds.lane[lane] < top_groups.second ? seconds.lane[lane] : top_groups.second;
  }
  if (isnan(sum) || som_classify_magnitude(top_groups.best) != 0) return -1;

  const size_t first = (size_t)((vector){.lane = {top_groups.best}}.lane_bits[0] & TAG_MASK);
  smallest_two top_units = {DBL_MAX, top_groups.second};
  size_t bmu;
  if (first < self->end_of_eights) {
    doubles totals[MAX_GROUP_VECTORS];
    measure_group(self, first - first % DOUBLE_LANES, MAX_GROUP_VECTORS, totals);
    store_distances(self, first - first % DOUBLE_LANES, MAX_GROUP_VECTORS, totals);
    bmu = find_lane_minimum(self, first, MAX_GROUP_VECTORS, MAX_GROUP_VECTORS, &top_units);
  } else {
    const size_t vector_count = first < self->end_of_fives ? 5 : first < self->end_of_fours ? 4 : 1;
    bmu = find_lane_minimum(self, first, vector_count, 5, &top_units);
  }
  return top_units.second > top_units.best * (1 + 0x1p-30 + self->codes.column_count * 0x1p-50)
             ? (int)bmu
             : -1;
}

/* Chooses the group sizes. For rows with few entries the largest groups are fastest, and
 * recomputing the BMU's group costs less than storing all distances. Groups of 5 absorb the
 * remainder that groups of 4 would leave. */
TARGET SOM_INLINE void choose_group_sizes(online_scan *self) {
  size_t vector_count = ((size_t)self->codes.unit_count + DOUBLE_LANES - 1) / DOUBLE_LANES;
  if (self->row.count > 0 && self->row.count <= MAX_SHORT_ROW_ENTRIES && vector_count >= 40) {
    self->end_of_eights =
        (vector_count - 12) / MAX_GROUP_VECTORS * MAX_GROUP_VECTORS * DOUBLE_LANES;
    vector_count -= self->end_of_eights / DOUBLE_LANES;
  }
  const size_t five_count =
      vector_count >= 5 * (vector_count % 4) ? vector_count % 4 : vector_count / 5;
  self->end_of_fives = self->end_of_eights + five_count * 5 * DOUBLE_LANES;
  self->end_of_fours = self->end_of_fives + (vector_count - five_count * 5) / 4 * 4 * DOUBLE_LANES;
}

TARGET static int find_online_bmu(const som_codebook *codes, const som_entries *row,
                                  const som_update_weights *weights, const double *previous_row,
                                  double *squared_distances) {
  const size_t unit_count = (size_t)codes->unit_count;
  vector max_distance, lane_indexes;
  SOM_UNROLL
  for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
    max_distance.lane[lane] = DBL_MAX;
    lane_indexes.lane_bits[lane] = (int64_t)lane;
  }
  const longs past_end = (int64_t)((unit_count - 1) % DOUBLE_LANES) - lane_indexes.pattern;
  online_scan self = {*codes,
                      *row,
                      previous_row ? *weights : (som_update_weights){0},
                      previous_row,
                      squared_distances,
                      .best = max_distance.values,
                      .second = max_distance.values,
                      .padding = apply_mask(max_distance.values / 2, past_end >> 63),
                      .lane_indexes = lane_indexes.pattern};
  choose_group_sizes(&self);
  scan_groups(&self, 0, self.end_of_eights, MAX_GROUP_VECTORS);
  scan_groups(&self, self.end_of_eights, self.end_of_fives, 5);
  scan_groups(&self, self.end_of_fives, self.end_of_fours, 4);
  scan_groups(&self, self.end_of_fours, unit_count, 1);
  return get_unambiguous_bmu(&self);
}
