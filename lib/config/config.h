/* The settings of one run. In rising order of rank they come from the defaults, a model, config
 * files and the command line. */
#ifndef AC_CONFIG_CONFIG_H
#define AC_CONFIG_CONFIG_H

#include "config/schema.h"

typedef struct ac_config {
    ac_schema schema;
    json_t *presets, *adopted, *from_files, *overrides; /* objects by full key */
    json_t *warned; /* the keys that a warning has named; if NULL, warnings may repeat */
    bool is_quiet;  /* another config answers for its warnings, as a sweep's does for its cells */
} ac_config;

/* The top-level key `seed`; it fills a size_t. */
extern const ac_section ac_seed_section;

bool ac_config_init(ac_config *config, ac_schema schema, ac_error *error);
void ac_config_free(ac_config *config);

/* Adds the text of a config file. */
bool ac_config_add_file(ac_config *config, const char *text, size_t size, ac_error *error);

/* For a file that lists every key of the release that wrote it: keys that are newer than the file
 * get the values that do as that release did. */
bool ac_config_add_former_values(ac_config *config, ac_error *error);

/* Overrides a key with a YAML value; text needs no quotes. Keys outside `allowed` are refused. */
bool ac_config_override(ac_config *config, const char *key, const char *value, ac_keys allowed,
                        ac_error *error);

/* Takes `keys` from the config stored in a model. A config file that disagrees is an error, unless
 * an override settles the key. */
bool ac_config_adopt(ac_config *config, const json_t *stored, ac_keys keys, ac_error *error);

/* The value in force, owned by the config; JSON null for an unset key. */
json_t *ac_config_get(const ac_config *config, const char *key);

/* Whether a config file or the command line gave the key. */
bool ac_config_is_set(const ac_config *config, const char *key);

/* Whether to warn about a key: true the first time that it is asked, unless the config is quiet. */
bool ac_config_claim_warning(const ac_config *config, const char *key);

/* Fills a settings struct. Members of unset keys keep what the caller put there. */
void ac_config_read(const ac_config *config, const ac_section *section, void *settings);

uint64_t ac_config_seed(const ac_config *config);

/* The values in force for `keys`, as a new object nested by section. */
json_t *ac_config_resolve(const ac_config *config, ac_keys keys);

/* Sets a full key in such a nested object, taking over `value`. */
void ac_config_put(json_t *resolved, const char *key, json_t *value);

/* The value of a full key in such a nested object, or NULL. */
json_t *ac_config_lookup(const json_t *resolved, const char *key);

#endif
