/* From a stream of rows to the file of a dictionary whose atoms were discovered. */
#ifndef AC_KINDS_DICTIONARY_DISCOVERY_H
#define AC_KINDS_DICTIONARY_DISCOVERY_H

#include "discovery/evidence.h"
#include "model/kind.h"

/* The kind `dictionary`, with discovery as its training. */
ac_model_kind ac_discovered_dictionary_kind(void);

/* Puts into a resolved config the settings by which the atoms code. */
void ac_put_discovered_settings(json_t *config, const ac_discovery_task *task,
                                const ac_discovery_summary *summary);

/* Adds the summary to a report. */
void ac_report_discovery(const ac_discovery_summary *summary, json_t *report);

#endif
