#include "analysis/shortest-paths.h"

#include <math.h>

#include "base/heap.h"

/* The state of Dijkstra's algorithm, which can be resumed after it has reached a target. */
typedef struct {
  const som_context *context;
  const som_unit_graph *graph;
  som_heap frontier; /* keyed by path length */
  int *source;       /* [unit_count]: each unit's nearest source so far, or -1 */
  int *reached, reached_count;
  double pending_cycles;
} dijkstra_state;

static dijkstra_state new_dijkstra_state(const som_context *context, const som_unit_graph *graph,
                                         int *source) {
  for (int unit = 0; unit < graph->unit_count; unit++) source[unit] = -1;
  return (dijkstra_state){context, graph, som_new_heap(context, graph->unit_count), source,
                          .reached = som_allocate(context, (size_t)graph->unit_count, sizeof(int))};
}

static void relax_unit(dijkstra_state *state, int unit, int source, double length) {
  if (state->source[unit] >= 0 && state->frontier.keys[unit] <= length) return;
  if (state->source[unit] < 0) state->reached[state->reached_count++] = unit;
  state->source[unit] = source;
  som_heap_set(&state->frontier, unit, length);
}

static void visit_next_unit(dijkstra_state *state) {
  const som_unit_graph *graph = state->graph;
  const int unit = som_heap_pop(&state->frontier);
  const size_t slot_count = (size_t)graph->adjacency.slot_count;
  for (size_t i = (size_t)unit * slot_count; i < ((size_t)unit + 1) * slot_count; i++) {
    const int neighbor = graph->adjacency.units[i];
    if (neighbor < 0) continue;
    relax_unit(state, neighbor, state->source[unit],
               state->frontier.keys[unit] + graph->lengths[i]);
  }
  som_check_interrupt(state->context, &state->pending_cycles, 300);
}

static void restart_search(dijkstra_state *state, int unit) {
  while (state->frontier.count > 0) som_heap_pop(&state->frontier);
  while (state->reached_count > 0) state->source[state->reached[--state->reached_count]] = -1;
  relax_unit(state, unit, 0, 0);
}

static bool is_finalized(const dijkstra_state *state, int unit) {
  return state->source[unit] >= 0 && state->frontier.positions[unit] < 0;
}

void som_find_nearest_sources(const som_context *context, const som_unit_graph *graph,
                              const int *sources, int count, int *nearest) {
  dijkstra_state state = new_dijkstra_state(context, graph, nearest);
  for (int i = 0; i < count; i++) relax_unit(&state, sources[i], i, 0);
  while (state.frontier.count > 0) visit_next_unit(&state);
}

void som_compute_path_lengths(const som_context *context, const som_unit_graph *graph,
                              const int *from, const int *to, int count, double *lengths) {
  dijkstra_state state = new_dijkstra_state(
      context, graph, som_allocate(context, (size_t)graph->unit_count, sizeof(int)));
  for (int i = 0; i < count; i++) {
    if (i == 0 || from[i] != from[i - 1]) restart_search(&state, from[i]);
    while (state.frontier.count > 0 && !is_finalized(&state, to[i])) visit_next_unit(&state);
    lengths[i] = is_finalized(&state, to[i]) ? state.frontier.keys[to[i]] : INFINITY;
  }
}
