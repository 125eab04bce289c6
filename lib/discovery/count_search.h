/* The search for atoms in counts. docs/counts.md describes it. */
#ifndef AC_DISCOVERY_COUNT_SEARCH_H
#define AC_DISCOVERY_COUNT_SEARCH_H

#include "discovery/search.h"

/* The samples have no negative value. The atoms sum to 1, and there is at least one. */
ac_search ac_search_counts;

#endif
