#include "features/lineage.h"

#include <string.h>

json_t *ac_lineage_entry(const ac_config *config, const char *section, ac_keys optional) {
    json_t *entry = ac_config_resolve(config, AC_KEYS(section));
    for (ac_keys key = optional; *key; key++)
        if (json_equal(ac_config_lookup(entry, *key), json_object_get(config->presets, *key)))
            json_object_del(json_object_get(entry, section), strchr(*key, '.') + 1);
    return entry;
}
