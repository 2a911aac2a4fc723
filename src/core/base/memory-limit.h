#ifndef SOM_MEMORY_LIMIT_H
#define SOM_MEMORY_LIMIT_H

/* Returns the bytes that this process may use: the physical memory, or its resource limit if that
 * is lower. Returns infinity if the system reports neither. */
double som_get_memory_limit(void);

#endif
