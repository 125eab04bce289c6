/* The check that each coding key which a user gave has an effect. */
#ifndef AC_CODING_UNUSED_KEYS_H
#define AC_CODING_UNUSED_KEYS_H

#include "config/config.h"

/* Warns, once for each config, of every given key that the other settings leave without effect.
 * Call it after the config has adopted a model's settings.
 *
 * `grid` is NULL, or a sweep's object of keys and their arrays of values. Its keys count as given,
 * and a key is unused only if it is so in every cell. */
void ac_warn_of_unused_coding_keys(const ac_config *config, const json_t *grid);

#endif
