/* What to discover atoms in, and with which settings. */
#ifndef AC_DISCOVERY_DISCOVERY_SETTINGS_H
#define AC_DISCOVERY_DISCOVERY_SETTINGS_H

#include "config/config.h"
#include "discovery/search.h"

typedef struct {
    size_t restarts; /* 0 lets the size of the data decide */
    size_t max_atoms;
    size_t max_samples; /* dictionary.samples */
    ac_search_task search;
} ac_discovery_task;

/* The keys `discover.*`. */
extern const ac_section ac_discover_section;

/* All the keys that discovery reads. */
extern const char *const ac_discovery_keys[];

/* Reads the settings, without any samples, and refuses those that contradict each other. */
bool ac_read_discovery_task(const ac_config *config, ac_discovery_task *task, ac_error *error);

/* Fails, with the size needed, unless searching this many rows on all threads fits in memory. */
bool ac_require_discovery_memory(const ac_discovery_task *task, size_t rows, size_t cols,
                                 ac_error *error);

#endif
