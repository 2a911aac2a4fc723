#ifndef SOM_CPU_COUNT_H
#define SOM_CPU_COUNT_H

/* Returns the number of CPUs in this process's affinity mask, or on macOS the number online. */
int som_count_cpus(void);

#endif
