#include "base/heap.h"

som_heap som_new_heap(const som_context *context, int capacity) {
  const size_t size = (size_t)capacity;
  const som_heap heap = {0, som_allocate(context, size, sizeof(int)),
                         som_allocate(context, size, sizeof(int)),
                         som_allocate(context, size, sizeof(double))};
  for (int item = 0; item < capacity; item++) heap.positions[item] = -1;
  return heap;
}

static bool precedes(const som_heap *heap, int a, int b) {
  return heap->keys[a] < heap->keys[b] || (heap->keys[a] == heap->keys[b] && a < b);
}

static void store_item(som_heap *heap, int item, int position) {
  heap->items[position] = item;
  heap->positions[item] = position;
}

/* Sifts `item` up or down from the vacant `position` until the heap order holds. */
static void sift_item(som_heap *heap, int item, int position) {
  for (; position > 0 && precedes(heap, item, heap->items[(position - 1) / 2]);
       position = (position - 1) / 2) {
    store_item(heap, heap->items[(position - 1) / 2], position);
  }
  for (int child = 2 * position + 1; child < heap->count;
       position = child, child = 2 * position + 1) {
    child += child + 1 < heap->count && precedes(heap, heap->items[child + 1], heap->items[child]);
    if (!precedes(heap, heap->items[child], item)) break;
    store_item(heap, heap->items[child], position);
  }
  store_item(heap, item, position);
}

void som_heap_set(som_heap *heap, int item, double key) {
  heap->keys[item] = key;
  sift_item(heap, item, heap->positions[item] < 0 ? heap->count++ : heap->positions[item]);
}

void som_heap_remove(som_heap *heap, int item) {
  const int last = heap->items[--heap->count];
  if (last != item) sift_item(heap, last, heap->positions[item]);
  heap->positions[item] = -1;
}

int som_heap_pop(som_heap *heap) {
  const int item = heap->items[0];
  som_heap_remove(heap, item);
  return item;
}
