#include "restore/restorer.h"

#include "features/patches.h"
#include "linalg/vector.h"
#include "restore/noise.h"
#include "restore/patch_coding.h"
#include "restore/restore.h"

#include <math.h>
#include <stdlib.h>

/* A picture whose noise is above this share of its whole deviation gets larger patches. */
#define HEAVY_NOISE 0.58

enum { BATCH = 1024, MAX_PATCH_PIXELS = 1024 };
enum { PICTURE_PATCH = 8, HEAVY_NOISE_PATCH = 10 };
enum { MIN_WINDOW = 16, MAX_WINDOW = 256, WINDOWS_IN_SOUND = 32 };

struct ac_restorer {
    ac_restore_task task;
    double noise;
    ac_restoration denoising; /* its atoms are learned from the first page that needs them */
    ac_restore_outcome outcome;
    ac_arena arena;
};

ac_restore_task ac_read_restore_task(const ac_config *config) {
    ac_restore_task task = {.settings.noise = NAN, .learning = ac_read_learning_task(config)};
    ac_config_read(config, &ac_restoration_section, &task.settings);
    /* The section `dictionary` of a shared config is meant for ac-sc-train. */
    task.learning.dictionary =
        (ac_dictionary_settings){task.settings.atoms, task.settings.steps, .batch = BATCH};
    task.learning.diversity.penalty = AC_PENALTY_NONE;
    return task;
}

static size_t default_side(const ac_restore_task *task, const ac_image *page) {
    size_t pixels = task->atoms.cols / ac_max(page->channels, 1);
    if (task->atoms.rows)
        return task->is_sound ? pixels : (size_t)sqrt((double)pixels);
    if (!task->is_sound)
        return PICTURE_PATCH;
    return ac_min(ac_max(page->width / WINDOWS_IN_SOUND, MIN_WINDOW), MAX_WINDOW);
}

static ac_shape patch_for(const ac_restore_task *task, const ac_image *page) {
    size_t side = task->settings.patch ? task->settings.patch : ac_max(default_side(task, page), 2);
    return (ac_shape){task->is_sound ? 1 : side, side, page->channels};
}

bool ac_check_restore_task(const ac_restore_task *task, const ac_image *page, ac_error *error) {
    ac_shape patch = patch_for(task, page);
    if (task->atoms.rows && ac_shape_values(patch) != task->atoms.cols)
        return ac_fail(
            error, AC_BAD_DATA,
            "the dictionary's atoms have %zu values, which is not a patch of this input with its "
            "%zu channels; for a colour image, learn it from ac-patches -s patches.color=true",
            task->atoms.cols, page->channels);
    if (patch.height * patch.width > MAX_PATCH_PIXELS)
        return ac_fail(error, AC_BAD_USAGE,
                       "a patch of %zu x %zu has over %d pixels, which is too many to restore with",
                       patch.width, patch.height, MAX_PATCH_PIXELS);
    return ac_require_room_for(page, patch, error);
}

static bool count_missing(const ac_image *page, size_t *count, ac_error *error) {
    *count = 0;
    for (size_t c = 0; c < page->channels; c++) {
        size_t in_channel = 0;
        for (size_t i = c; i < ac_image_values(page); i += page->channels)
            in_channel += isnan(page->pixels[i]) != 0;
        if (in_channel == page->width * page->height)
            return ac_fail(error, AC_BAD_DATA,
                           "every value%s is missing, so there is nothing to restore from; black "
                           "in a mask, and NaN, mean missing",
                           page->channels > 1 ? " of a channel" : "");
        *count += in_channel;
    }
    return true;
}

static bool find_noise(ac_restorer *restorer, const ac_image *page, ac_error *error) {
    const ac_restore_task *task = &restorer->task;
    double units = page->white ? (double)page->white : 1;
    size_t missing;
    if (!count_missing(page, &missing, error))
        return false;
    restorer->noise = isnan(task->settings.noise) ? 0 : task->settings.noise / units;
    restorer->outcome.is_noise_estimated =
        isnan(task->settings.noise) && !missing && !task->has_mask;
    if (restorer->outcome.is_noise_estimated &&
        !ac_estimate_noise(page, patch_for(task, page), &restorer->noise, error))
        return false;
    restorer->outcome.noise = restorer->noise * units;
    return true;
}

ac_restorer *ac_restorer_fit(const ac_restore_task *task, const ac_image *pages, size_t count,
                             ac_error *error) {
    if (!ac_check_restore_task(task, pages, error))
        return NULL;
    ac_restorer *restorer = calloc(1, sizeof *restorer);
    if (!restorer) {
        ac_report_failed_allocation(error);
        return NULL;
    }
    restorer->task = *task;
    restorer->denoising =
        (ac_restoration){patch_for(task, pages), task->atoms, .learning = task->learning};
    if (!find_noise(restorer, &pages[count / 2], error))
        ac_restorer_free(&restorer);
    return restorer;
}

void ac_restorer_free(ac_restorer **restorer) {
    if (*restorer)
        ac_arena_free(&(*restorer)->arena);
    free(*restorer);
    *restorer = NULL;
}

static bool fill_in(const ac_restorer *restorer, ac_image *page, ac_error *error) {
    const ac_restore_task *task = &restorer->task;
    AC_SCRATCH arena = {0};
    bool *missing = AC_NEW(&arena, bool, ac_image_values(page));
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t i = 0; i < ac_image_values(page); i++)
        missing[i] = isnan(page->pixels[i]);
    ac_restoration filling = {patch_for(task, page), task->atoms, .learning = task->learning};
    return ac_inpaint(&filling, restorer->noise, missing, page, error);
}

static bool learn_atoms(ac_restorer *restorer, const ac_image *page, double noise,
                        ac_error *error) {
    const ac_restore_task *task = &restorer->task;
    ac_restoration *denoising = &restorer->denoising;
    bool may_widen =
        !task->settings.patch && ac_min(page->width, page->height) >= HEAVY_NOISE_PATCH;
    if (may_widen && restorer->noise > HEAVY_NOISE * ac_signal_deviation(page))
        denoising->patch = (ac_shape){HEAVY_NOISE_PATCH, HEAVY_NOISE_PATCH, page->channels};
    denoising->atoms =
        ac_matrix_new(&restorer->arena, task->settings.atoms, ac_shape_values(denoising->patch));
    ac_learning_result learned = {0};
    if (!ac_arena_check(&restorer->arena, error) ||
        !ac_learn_from_patches(page, denoising->patch, noise, task->learning, denoising->atoms,
                               &learned, error))
        return false;
    restorer->outcome.reached_tau = learned.reached_tau;
    if (learned.last.angles.pairs > 0)
        restorer->outcome.atoms = (ac_matrix_angles){
            AC_ATOMS_NAME, denoising->atoms.rows, denoising->atoms.cols,
            ac_tau_for(&task->learning.diversity, AC_ATOMS_NAME), learned.last.angles};
    return true;
}

bool ac_restorer_apply(ac_restorer *restorer, ac_image *page, ac_error *error) {
    size_t count = ac_image_values(page);
    size_t missing;
    if (!count_missing(page, &missing, error) || (missing && !fill_in(restorer, page, error)))
        return false;
    restorer->outcome.missing += missing;
    /* The values that were filled in hold no noise. */
    double noise = restorer->noise * sqrt(1 - (double)missing / (double)count);
    if (!restorer->denoising.atoms.rows && ac_is_worth_denoising(page, noise) &&
        !learn_atoms(restorer, page, noise, error))
        return false;
    if (!ac_denoise(&restorer->denoising, noise, page, error))
        return false;
    return ac_find_nonfinite(page->pixels, count) == count ||
           ac_fail(error, AC_BAD_DATA,
                   "the input's values are too large for float32; rescale them");
}

ac_restore_outcome ac_restorer_outcome(const ac_restorer *restorer) {
    return restorer->outcome;
}

bool ac_restore_page(const ac_restore_task *task, ac_image *page, ac_restore_outcome *outcome,
                     ac_error *error) {
    AC_RESTORER *restorer = ac_restorer_fit(task, page, 1, error);
    if (!restorer || !ac_restorer_apply(restorer, page, error))
        return false;
    *outcome = restorer->outcome;
    return true;
}

void ac_report_restore_outcome(const ac_restore_outcome *outcome, json_t *report) {
    ac_json_set_number(report, "noise", outcome->noise);
    ac_json_set_flag(report, "noise_estimated", outcome->is_noise_estimated);
    ac_json_set_count(report, "missing", outcome->missing);
}
