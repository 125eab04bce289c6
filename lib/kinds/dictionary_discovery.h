/* From a stream of rows to the file of a dictionary whose atoms were discovered. */
#ifndef AC_KINDS_DICTIONARY_DISCOVERY_H
#define AC_KINDS_DICTIONARY_DISCOVERY_H

#include "model/kind.h"

/* The kind `dictionary`, with discovery as its training. */
ac_model_kind ac_discovered_dictionary_kind(void);

#endif
