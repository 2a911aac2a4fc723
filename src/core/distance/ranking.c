#include "distance/ranking.h"

som_ranking *som_new_rankings(const som_context *context, int ranking_count, int k) {
  const size_t count = (size_t)ranking_count;
  som_ranking *rankings = som_allocate(context, count, sizeof *rankings);
  som_neighbor *neighbors = som_allocate(context, count * (size_t)k, sizeof *neighbors);
  for (size_t i = 0; i < count; i++) rankings[i] = (som_ranking){neighbors + i * (size_t)k, k, 0};
  return rankings;
}

/* Replaces the root of a max-heap of `count` neighbors. */
static void replace_root(som_neighbor *heap, int count, som_neighbor neighbor) {
  int node = 0;
  for (int child = 1; child < count; node = child, child = 2 * node + 1) {
    child += child + 1 < count && som_ranks_before(&heap[child], &heap[child + 1]);
    if (!som_ranks_before(&neighbor, &heap[child])) break;
    heap[node] = heap[child];
  }
  heap[node] = neighbor;
}

void som_push_neighbor(som_ranking *ranking, som_neighbor neighbor) {
  som_neighbor *heap = ranking->neighbors;
  if (ranking->count == ranking->k) {
    if (som_ranks_before(&neighbor, &heap[0])) replace_root(heap, ranking->count, neighbor);
    return;
  }
  int node = ranking->count++;
  for (; node > 0 && som_ranks_before(&heap[(node - 1) / 2], &neighbor); node = (node - 1) / 2) {
    heap[node] = heap[(node - 1) / 2];
  }
  heap[node] = neighbor;
}

void som_sort_heap(const som_ranking *ranking) {
  som_neighbor *heap = ranking->neighbors;
  for (int count = ranking->count - 1; count > 0; count--) {
    const som_neighbor last = heap[count];
    heap[count] = heap[0];
    replace_root(heap, count, last);
  }
}
