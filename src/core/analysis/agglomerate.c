#include "analysis/agglomerate.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/heap.h"

/* With a size exponent, a cluster with over MAX_EAGER_DEGREE edges recomputes all their costs only
 * when its weight has grown by the factor REFRESH_GROWTH. In many dimensions one cluster can absorb
 * most nodes one by one, which would otherwise take quadratic time. */
enum { MAX_EAGER_DEGREE = 64 };
static const double REFRESH_GROWTH = 1.1;

/* Edge e has the endpoints 2e and 2e + 1. Each cluster has a linked list of its endpoints. An edge
 * is active while it is in the heap, and is then also in a hash table, keyed by its clusters. */
typedef struct {
  const som_context *context;
  int *endpoints; /* [2 * edge_count]: each endpoint's cluster */
  int *heads;     /* [node_count]: each cluster's first endpoint, or -1 */
  int *next;      /* [2 * edge_count]: the next endpoint in the list, or -1 */
  int *degrees;   /* [node_count]: the length of each list, including inactive edges */
  int bucket_count;
  int *buckets;              /* [bucket_count]: the first edge of each hash chain, or -1 */
  int *chain_next;           /* [edge_count]: the next edge in the chain, or -1 */
  double *refreshed_weights; /* [node_count]: the weight when all costs were last computed */
  double *weights, *affinities, *means;
  double size_exponent;
  som_evaluator *evaluator;
  som_heap heap;
  double pending_cycles;
} merge_state;

static void *copy_array(const som_context *context, const void *values, size_t count, size_t size) {
  return memcpy(som_allocate(context, count, size), values, count * size);
}

/* Returns `count` indexes, all -1. */
static int *new_index_array(const som_context *context, int count) {
  int *out = som_allocate(context, (size_t)count, sizeof *out);
  for (int i = 0; i < count; i++) out[i] = -1;
  return out;
}

static void attach_endpoint(merge_state *state, int endpoint, int cluster) {
  state->endpoints[endpoint] = cluster;
  state->next[endpoint] = state->heads[cluster];
  state->heads[cluster] = endpoint;
  state->degrees[cluster]++;
}

/* Returns the link in the hash table that holds the active edge between clusters `a` and `b`, or
 * else the -1 at the end of their chain. */
static int *find_edge_link(merge_state *state, int a, int b) {
  const uint64_t key = (uint64_t)som_min(a, b) << 32 | (uint64_t)som_max(a, b);
  int *link =
      &state->buckets[(key * UINT64_C(0x9E3779B97F4A7C15) >> 32) % (uint64_t)state->bucket_count];
  for (; *link >= 0; link = &state->chain_next[*link]) {
    const int *ends = state->endpoints + 2 * (size_t)*link;
    if ((ends[0] == a && ends[1] == b) || (ends[0] == b && ends[1] == a)) break;
  }
  return link;
}

static void unlink_edge(merge_state *state, int edge) {
  const int *ends = state->endpoints + 2 * (size_t)edge;
  *find_edge_link(state, ends[0], ends[1]) = state->chain_next[edge];
}

static double *get_mean(const merge_state *state, int cluster) {
  return state->means + (size_t)cluster * (size_t)state->evaluator->column_count;
}

/* Returns the cost of an edge from the evaluator's current row, which is the mean of `cluster`. */
static double compute_edge_cost(const merge_state *state, int edge, int cluster, int other) {
  const double a = state->weights[cluster], b = state->weights[other];
  if (state->affinities && state->size_exponent == 0)
    return log(a) + log(b) - state->affinities[edge];
  const double distance = som_compute_distance(state->evaluator, state->means, other);
  const double harmonic_size = a / (a + b) * b;
  if (!state->affinities) return sqrt(harmonic_size) * distance;
  const double exponent = som_is_quadratic(state->evaluator->metric) ? 1 : 2;
  return exponent * log(fmax(distance, DBL_MIN)) + state->size_exponent * log(harmonic_size) -
         state->affinities[edge];
}

/* The evaluator's current row must be the mean of the cluster of `endpoint`. */
static void update_edge_cost(merge_state *state, int endpoint) {
  const int cluster = state->endpoints[endpoint], other = state->endpoints[endpoint ^ 1];
  som_heap_set(&state->heap, endpoint / 2, compute_edge_cost(state, endpoint / 2, cluster, other));
  som_check_interrupt(state->context, &state->pending_cycles,
                      100.0 + state->evaluator->column_count);
}

/* Recomputes the costs of a cluster's edges, and drops the inactive ones from its list. */
static void refresh_cluster(merge_state *state, int cluster) {
  int endpoint = state->heads[cluster];
  state->heads[cluster] = -1;
  state->degrees[cluster] = 0;
  state->refreshed_weights[cluster] = state->weights[cluster];
  for (int next_endpoint = 0; endpoint >= 0; endpoint = next_endpoint) {
    next_endpoint = state->next[endpoint];
    if (state->heap.positions[endpoint / 2] < 0) continue;
    attach_endpoint(state, endpoint, cluster);
    update_edge_cost(state, endpoint);
  }
}

/* Returns log(exp(a) + exp(b)) without overflow. */
static double add_logarithms(double a, double b) { return fmax(a, b) + log1p(exp(-fabs(a - b))); }

/* Moves the active endpoints of `absorbed` to `kept`, and combines parallel edges. */
static void move_endpoints(merge_state *state, int absorbed, int kept, bool update_costs) {
  for (int endpoint = state->heads[absorbed], next_endpoint = 0; endpoint >= 0;
       endpoint = next_endpoint) {
    next_endpoint = state->next[endpoint];
    const int edge = endpoint / 2;
    if (state->heap.positions[edge] < 0) continue;
    unlink_edge(state, edge);
    int *link = find_edge_link(state, kept, state->endpoints[endpoint ^ 1]);
    if (*link < 0) {
      *link = edge;
      state->chain_next[edge] = -1;
      attach_endpoint(state, endpoint, kept);
    } else {
      double *affinities = state->affinities;
      if (affinities) affinities[*link] = add_logarithms(affinities[*link], affinities[edge]);
      som_heap_remove(&state->heap, edge);
    }
    const int first_endpoint = 2 * *link;
    if (update_costs)
      update_edge_cost(state, first_endpoint + (state->endpoints[first_endpoint] != kept));
  }
}

static void merge_clusters(merge_state *state, int kept, int absorbed) {
  state->weights[kept] += state->weights[absorbed];
  const double fraction = state->weights[absorbed] / state->weights[kept];
  for (int k = 0; state->means && k < state->evaluator->column_count; k++) {
    get_mean(state, kept)[k] +=
        fraction * (get_mean(state, absorbed)[k] - get_mean(state, kept)[k]);
  }
  if (state->means) som_set_row(state->evaluator, get_mean(state, kept), 1);
  const bool is_deferred = state->size_exponent > 0 && state->degrees[kept] > MAX_EAGER_DEGREE &&
                           state->weights[kept] < REFRESH_GROWTH * state->refreshed_weights[kept];
  move_endpoints(state, absorbed, kept, is_deferred);
  if (!is_deferred) refresh_cluster(state, kept);
}

static void add_edges(merge_state *state, const som_cluster_graph *graph) {
  for (int edge = 0; edge < graph->edge_count; edge++) {
    const int *ends = graph->endpoints + 2 * (size_t)edge;
    int *link = find_edge_link(state, ends[0], ends[1]);
    if (*link >= 0 || ends[0] == ends[1]) continue;
    *link = edge;
    attach_endpoint(state, 2 * edge, ends[0]);
    attach_endpoint(state, 2 * edge + 1, ends[1]);
  }
  for (int node = 0; node < graph->node_count; node++) {
    if (state->means) som_set_row(state->evaluator, get_mean(state, node), 1);
    for (int endpoint = state->heads[node]; endpoint >= 0; endpoint = state->next[endpoint]) {
      if (endpoint % 2 == 0) update_edge_cost(state, endpoint);
    }
  }
}

int som_agglomerate(const som_context *context, const som_cluster_graph *graph,
                    const som_table *means, const som_merge_steps *out) {
  const size_t node_count = (size_t)graph->node_count;
  merge_state state = {
      .context = context,
      .endpoints = new_index_array(context, 2 * graph->edge_count),
      .heads = new_index_array(context, graph->node_count),
      .next = new_index_array(context, 2 * graph->edge_count),
      .degrees =
          memset(som_allocate(context, node_count, sizeof(int)), 0, node_count * sizeof(int)),
      .bucket_count = graph->edge_count + 1,
      .buckets = new_index_array(context, graph->edge_count + 1),
      .chain_next = new_index_array(context, graph->edge_count),
      .refreshed_weights = copy_array(context, graph->weights, node_count, sizeof(double)),
      .weights = copy_array(context, graph->weights, node_count, sizeof(double)),
      .size_exponent = graph->size_exponent,
      .evaluator = som_new_evaluator(context, &means->metric, means->column_count, 1),
      .heap = som_new_heap(context, graph->edge_count),
  };
  if (graph->affinities) {
    state.affinities =
        copy_array(context, graph->affinities, (size_t)graph->edge_count, sizeof(double));
  }
  if (!graph->affinities || graph->size_exponent != 0) {
    state.means = copy_array(context, means->columns[0].doubles,
                             node_count * (size_t)means->column_count, sizeof(double));
  }
  add_edges(&state, graph);

  int step = 0;
  for (; state.heap.count > 0 && step < graph->node_count - 1; step++) {
    const int edge = som_heap_pop(&state.heap), *endpoints = state.endpoints + 2 * (size_t)edge;
    /* Keeping the heavier cluster lets it defer its refresh. */
    const bool is_swapped =
        state.size_exponent > 0 && state.weights[endpoints[1]] > state.weights[endpoints[0]];
    out->kept[step] = endpoints[is_swapped];
    out->absorbed[step] = endpoints[!is_swapped];
    out->cost[step] = state.heap.keys[edge];
    out->affinity[step] = state.affinities ? state.affinities[edge] : 0;
    unlink_edge(&state, edge);
    merge_clusters(&state, out->kept[step], out->absorbed[step]);
  }
  return step;
}
