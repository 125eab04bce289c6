/* What the stages that need no model share: each reads its settings from the config, and records
 * them in its output's lineage. */
#ifndef AC_FEATURES_LINEAGE_H
#define AC_FEATURES_LINEAGE_H

#include "config/config.h"
#include "record/chain.h"

typedef bool ac_stage_adder(ac_chain *chain, const ac_config *config, ac_error *error);

/* A new entry such as {"sift": {"step": 8, ...}}. The `optional` keys are left out while they have
 * their defaults, since older files that do not name them were made with those. */
json_t *ac_lineage_entry(const ac_config *config, const char *section, ac_keys optional);

#endif
