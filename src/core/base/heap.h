/* An indexed binary min-heap of integer items. Among equal keys, the lowest item comes first. */
#ifndef SOM_HEAP_H
#define SOM_HEAP_H

#include "base/context.h"

typedef struct {
  int count;
  int *items;     /* [count], in heap order */
  int *positions; /* [capacity]: each item's index in `items`, or -1 if absent */
  double *keys;   /* [capacity]: still valid after the item is removed */
} som_heap;

/* Returns an empty heap for items 0 to capacity - 1. */
som_heap som_new_heap(const som_context *context, int capacity);

/* Inserts `item`, or changes its key. */
void som_heap_set(som_heap *heap, int item, double key);

/* Removes `item`, which must be in the heap. */
void som_heap_remove(som_heap *heap, int item);

/* Removes and returns the item with the lowest key. The heap must not be empty. */
int som_heap_pop(som_heap *heap);

#endif
