/* The selection of candidates from the bounds of the candidate filter (kernels/filter-body.h).
 * Requires kernels/float-vector-body.h. */

/* A slot's mask has one bit per point and lane, in words of 64 bits. */
enum {
  WORD_POINTS = LANES > 8 ? 64 / LANES : SOM_GROUP_SIZE,
  MAX_MASK_WORDS = SOM_SELECTED_SLOTS * SOM_GROUP_SIZE / WORD_POINTS
};

/* WORD_POINTS points, with a bit for each of their bounds that reaches the threshold. */
typedef struct {
  uint64_t mask;
  const float *bounds;
  int first_point;
} mask_word;

/* Writes the words that have a bit set, and returns the total count of bits. */
TARGET SOM_INLINE int collect_mask_words(const som_bounds *bounds, int first_slot, floats threshold,
                                         mask_word *out) {
  const int end_slot = som_min(bounds->count, first_slot + SOM_SELECTED_SLOTS);
  int slots[SOM_SELECTED_SLOTS], slot_count = 0, bit_count = 0;
  for (int slot = first_slot; slot < end_slot; slot++) {
    const floats maximum = load_floats(som_get_slot_bounds(bounds, slot, LANES), SOM_GROUP_SIZE);
    slots[slot_count] = slot;
    slot_count += compare_at_least(maximum, threshold) != 0;
  }
  for (int i = 0; i < slot_count; i++) {
    for (int first = 0; first < SOM_GROUP_SIZE; first += WORD_POINTS) {
      const float *upper = som_get_slot_bounds(bounds, slots[i], LANES) + (size_t)first * LANES;
      uint64_t mask = 0;
      SOM_UNROLL
      for (int j = 0; j < WORD_POINTS; j++)
        mask |= (uint64_t)compare_at_least(load_floats(upper, j), threshold) << (j * LANES);
      *out = (mask_word){mask, upper, bounds->groups[slots[i]] * SOM_GROUP_SIZE + first};
      out += mask != 0;
      bit_count += som_count_bits(mask);
    }
  }
  *out = (mask_word){0};
  return bit_count;
}

/* One loop covers all words, because the end of a loop over each word would be mispredicted. */
TARGET static int select_candidates(const som_bounds *bounds, int first_slot,
                                    const som_queries *queries, const int *rows,
                                    som_candidate *restrict out) {
  mask_word words[MAX_MASK_WORDS + 1];
  const int count =
      collect_mask_words(bounds, first_slot, load_floats(queries->threshold, 0), words);
  const mask_word *word = words;
  uint64_t mask = word->mask;
  for (int i = 0; i < count; i++) {
    const unsigned bit = (unsigned)som_count_trailing_zeros(mask);
    out[i] = (som_candidate){rows[bit % LANES], word->first_point + (int)(bit / LANES),
                             word->bounds[bit]};
    mask &= mask - 1;
    const uint64_t is_finished = mask == 0;
    mask |= word[1].mask & -is_finished;
    word += is_finished;
  }
  return count;
}
