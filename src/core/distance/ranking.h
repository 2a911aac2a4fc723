/* The k nearest units among those seen so far. */
#ifndef SOM_RANKING_H
#define SOM_RANKING_H

#include "distance/euclidean.h"

enum { SOM_NO_UNIT = -1 };

typedef struct {
  som_distance distance;
  int unit;
} som_neighbor;

/* For k <= 2, `neighbors` is always sorted, nearest first. For larger k it is a max-heap until
 * som_sort_ranking() is called. */
typedef struct {
  som_neighbor *neighbors; /* [k] */
  int k, count;
} som_ranking;

/* Returns `ranking_count` empty rankings. */
som_ranking *som_new_rankings(const som_context *context, int ranking_count, int k);

/* The cases k > 2 of som_insert_unit() and som_sort_ranking(). */
void som_push_neighbor(som_ranking *ranking, som_neighbor neighbor);
void som_sort_heap(const som_ranking *ranking);

static inline bool som_ranks_before(const som_neighbor *a, const som_neighbor *b) {
  return som_is_nearer(a->distance, a->unit, b->distance, b->unit);
}

/* Adds a unit if it is among the k nearest so far. No unit may be inserted twice. */
SOM_INLINE void som_insert_unit(som_ranking *ranking, int unit, som_distance distance) {
  const som_neighbor neighbor = {distance, unit};
  som_neighbor *neighbors = ranking->neighbors;
  if (ranking->k > 2) {
    som_push_neighbor(ranking, neighbor);
  } else if (ranking->count == 0) {
    neighbors[0] = neighbor;
    ranking->count = 1;
  } else if (som_ranks_before(&neighbor, &neighbors[0])) {
    neighbors[ranking->k - 1] = neighbors[0];
    neighbors[0] = neighbor;
    ranking->count = ranking->k;
  } else if (ranking->k == 2 &&
             (ranking->count == 1 || som_ranks_before(&neighbor, &neighbors[1]))) {
    neighbors[1] = neighbor;
    ranking->count = 2;
  }
}

/* Returns the distance of the k-th nearest unit. The ranking must hold k units and not be sorted
 * yet. */
static inline som_distance som_get_kth_distance(const som_ranking *ranking) {
  return ranking->neighbors[ranking->k == 2 ? 1 : 0].distance;
}

/* Sorts the neighbors, nearest first. To insert units again, first set `count` to 0. */
static inline void som_sort_ranking(const som_ranking *ranking) {
  if (ranking->k > 2) som_sort_heap(ranking);
}

#endif
