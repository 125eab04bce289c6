/* The search for atoms under white noise. */
#ifndef AC_DISCOVERY_WHITE_SEARCH_H
#define AC_DISCOVERY_WHITE_SEARCH_H

#include "discovery/search.h"

ac_search ac_search_white;

#endif
