#include "cli/schema.h"

#include "dataset/context.h"
#include "dataset/images.h"
#include "dataset/split.h"
#include "discovery/discovery_settings.h"
#include "diversity/settings.h"
#include "features/fbank.h"
#include "features/patches.h"
#include "features/sift.h"
#include "jobs/selection.h"
#include "kinds/kinds.h"
#include "metrics/phone_decoder.h"
#include "restore/restore_settings.h"
#include "sweep/settings.h"
#include "train/settings.h"

#include <pthread.h>

enum { MAX_SECTIONS = 128 };

static const ac_section *sections[MAX_SECTIONS + 1];
static size_t section_count;

static void add_sections(ac_schema more) {
    for (; more && *more && section_count < MAX_SECTIONS; more++)
        sections[section_count++] = *more;
}

/* Keys are listed and stored in this order. */
static void gather_sections(void) {
    add_sections(AC_SECTIONS(&ac_seed_section, &ac_normalize_section, &ac_context_section,
                             &ac_read_section, &ac_split_section, &ac_image_section,
                             &ac_sift_section, &ac_patches_section, &ac_fbank_section,
                             &ac_diversity_section));
    for (ac_kind_list kind = ac_kinds; *kind; kind++)
        add_sections((*kind)->sections);
    add_sections(AC_SECTIONS(&ac_train_section, &ac_holdout_section, &ac_decode_section,
                             &ac_project_section, &ac_restoration_section, &ac_bounds_section,
                             &ac_sweep_section, &ac_discover_section));
}

ac_schema ac_all_sections(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, gather_sections);
    return sections;
}
