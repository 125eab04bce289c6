/* The keys `coding.*`, with the table of coding methods. */
#ifndef AC_CODING_CODING_SETTINGS_H
#define AC_CODING_CODING_SETTINGS_H

#include "coding/coding_method.h"
#include "config/config.h"
#include "config/field.h"

/* It fills an ac_coding_settings. */
extern const ac_section ac_coding_section;

/* With coding.error, only a coding.k that the user gave limits a code. Call it once all of the
 * user's settings are in. */
void ac_lift_default_k(ac_config *config);

/* Refuses settings that contradict each other or the dictionary's size. */
bool ac_coding_check(const ac_coding_settings *settings, size_t atom_count, ac_error *error);

/* The settings that shape the codes, as a new object for a stream's lineage. */
json_t *ac_coding_to_json(const ac_coding_settings *settings);

#endif
