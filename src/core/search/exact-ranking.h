/* The last step of a reranker: the exact distances of the candidates that no bound has decided. */
#ifndef SOM_EXACT_RANKING_H
#define SOM_EXACT_RANKING_H

#include "search/rerank.h"

/* The length of the reranker's `pairs`. */
enum { SOM_PAIRS_PER_BATCH = 256 };

/* Moves all candidates from the queue, which must be sorted by row, to the rankings. */
void som_flush_queue(som_reranker *reranker);

#endif
