#include "restore/restorer.h"

#include "base/log.h"
#include "features/patches.h"
#include "linalg/vector.h"
#include "restore/denoise.h"
#include "restore/find_noise.h"
#include "restore/gaps.h"
#include "restore/inpaint.h"
#include "restore/patch_coding.h"
#include "restore/sound_filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A picture whose noise is above this share of its whole deviation gets larger patches. */
#define HEAVY_NOISE 0.58

enum { BATCH = 1024, MAX_PATCH_PIXELS = 1024 };
enum { PICTURE_PATCH = 8, HEAVY_NOISE_PATCH = 10 };
enum { MIN_WINDOW = 16, MAX_WINDOW = 256, WINDOWS_IN_SOUND = 32 };

/* A stack's atoms are learned from the middles of its pages, of up to this side. */
enum { LEARNED_SIDE = 1024 };

/* In a longer gap of a sound, only steady tones go on. */
#define LONG_GAP_SECONDS 0.05
enum { LONG_GAP_SAMPLES = 1024 };

enum { REAL_NOISE_SCALES = 3 };

/* Correlated noise is itself somewhat sparse, so learning assumes this multiple of it. */
#define LUMPY_NOISE 1.5

/* For coloured noise in a sound: the multiples of its deviation that the two passes and the Wiener
 * filter assume, since a room is louder than its quietest moments, and the share of the former. */
#define CODED_STRENGTH 1.2
#define FILTERED_STRENGTH 1.4
#define CODED_SHARE 0.4F
enum { LEAST_WIENER_FRAME = 512 };

struct ac_restorer {
    ac_restore_task task;
    ac_noise_model model;
    ac_shape patch;
    ac_matrix atoms; /* without rows until some page needs them */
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
    if (task->is_sound && task->settings.noise_model == AC_NOISE_POISSON)
        return ac_fail(error, AC_BAD_USAGE,
                       "restore.noise_model=poisson is for pictures; the noise of a sound or a "
                       "sequence is white or correlated");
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

static void describe_noise(ac_restorer *restorer, const ac_image *page) {
    const ac_noise_model *model = &restorer->model;
    ac_restore_outcome *outcome = &restorer->outcome;
    double units = page->white ? (double)page->white : 1;
    outcome->noise = model->rms * units;
    outcome->kind = ac_kind_of_noise(model);
    outcome->varies = model->grows;
    outcome->channels = page->channels <= AC_REPORTED_CHANNELS ? page->channels : 0;
    for (size_t c = 0; c < outcome->channels; c++) {
        outcome->channel_noise[c] = model->channel_rms[c] * units;
        if (outcome->kind == AC_NOISE_POISSON)
            outcome->gains[c] =
                ac_curve_slope(&model->curves[c]) * pow(model->deviation, 2) * units;
    }
}

/* `signal` is stabilized, or whitened, and has noise of this deviation. */
static bool learn_atoms(ac_restorer *restorer, const ac_image *signal, double noise,
                        ac_error *error) {
    const ac_restore_task *task = &restorer->task;
    if (restorer->atoms.rows || !ac_is_worth_denoising(signal, noise))
        return true;
    bool may_widen =
        !task->settings.patch && ac_min(signal->width, signal->height) >= HEAVY_NOISE_PATCH;
    if (may_widen && noise > HEAVY_NOISE * ac_signal_deviation(signal))
        restorer->patch = (ac_shape){HEAVY_NOISE_PATCH, HEAVY_NOISE_PATCH, signal->channels};
    restorer->atoms =
        ac_matrix_new(&restorer->arena, task->settings.atoms, ac_shape_values(restorer->patch));
    bool is_lumpy = !task->is_sound && restorer->outcome.kind == AC_NOISE_CORRELATED;
    ac_learning_result learned = {0};
    if (!ac_arena_check(&restorer->arena, error) ||
        !ac_learn_from_patches(signal, restorer->patch, is_lumpy ? LUMPY_NOISE * noise : noise,
                               task->learning, restorer->atoms, &learned, error))
        return false;
    restorer->outcome.reached_tau = learned.reached_tau;
    if (learned.last.angles.pairs > 0)
        restorer->outcome.atoms = (ac_matrix_angles){
            AC_ATOMS_NAME, restorer->atoms.rows, restorer->atoms.cols,
            ac_tau_for(&task->learning.diversity, AC_ATOMS_NAME), learned.last.angles};
    return true;
}

/* The first page of a stack is often blank, so all of the given ones are put one below another. */
static bool learn_from_stack(ac_restorer *restorer, const ac_image *pages, size_t count,
                             ac_error *error) {
    size_t width = ac_min(pages->width, LEARNED_SIDE);
    size_t height = ac_min(pages->height, LEARNED_SIDE);
    AC_IMAGE joined = {0};
    if (!ac_image_allocate(&joined, width, count * height, pages->channels, error))
        return false;
    for (size_t y = 0; y < joined.height; y++)
        memcpy(ac_pixel(&joined, 0, y),
               ac_pixel(&pages[y / height], (pages->width - width) / 2,
                        (pages->height - height) / 2 + y % height),
               width * pages->channels * sizeof(float));
    if (restorer->model.curves)
        ac_stabilize(restorer->model.curves, &joined);
    return learn_atoms(restorer, &joined, restorer->model.deviation, error);
}

static bool fit(ac_restorer *restorer, const ac_image *pages, size_t count, ac_error *error) {
    const ac_restore_task *task = &restorer->task;
    ac_noisy_pages input = {pages, count, task->is_sound, .has_mask = task->has_mask};
    for (size_t i = 0; i < count; i++) {
        size_t missing;
        if (!count_missing(&pages[i], &missing, error))
            return false;
        input.missing += missing;
    }
    ac_restore_settings settings = task->settings;
    if (!ac_find_noise(&input, &settings, &restorer->arena, &restorer->model,
                       &restorer->outcome.is_noise_estimated, error))
        return false;
    describe_noise(restorer, pages);
    return count == 1 || task->is_sound || input.missing ||
           learn_from_stack(restorer, pages, count, error);
}

ac_restorer *ac_restorer_fit(const ac_restore_task *task, const ac_image *pages, size_t count,
                             ac_error *error) {
    if (!ac_check_restore_task(task, pages, error))
        return NULL;
    ac_restorer *restorer = malloc(sizeof *restorer);
    if (!restorer) {
        ac_report_failed_allocation(error);
        return NULL;
    }
    *restorer = (ac_restorer){*task, .patch = patch_for(task, pages), .atoms = task->atoms};
    if (!fit(restorer, pages, count, error))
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
    if (!task->is_sound || task->atoms.rows)
        return ac_inpaint(&(ac_inpainting){patch_for(task, page), task->atoms, task->learning,
                                           restorer->model.rms},
                          page, error);
    size_t longest;
    if (!ac_bridge_gaps(page, &longest, error))
        return false;
    if ((double)longest > (page->rate ? LONG_GAP_SECONDS * (double)page->rate : LONG_GAP_SAMPLES))
        ac_warn("a gap has %zu samples, and across so many only steady tones go on", longest);
    return true;
}

static bool run_passes(ac_restorer *restorer, double noise, ac_noise_kind kind, ac_image *signal,
                       ac_error *error) {
    size_t scales = restorer->task.settings.scales;
    if (scales == 0)
        scales = kind == AC_NOISE_WHITE ? 1 : REAL_NOISE_SCALES;
    return learn_atoms(restorer, signal, noise, error) &&
           ac_denoise(&(ac_denoising){restorer->patch, restorer->atoms, noise, scales, kind,
                                      restorer->model.spectra},
                      signal, error);
}

/* The noise is made white, and found by the two passes and by a Wiener filter, whose errors differ.
 * Only the blend of those findings is given its colour back, so that filtering alters nothing else.
 */
static bool remove_coloured_noise(ac_restorer *restorer, double noise, ac_image *sound,
                                  ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix spectra = restorer->model.spectra[0];
    size_t count = ac_image_values(sound);
    size_t measured_frame = 2 * (spectra.cols - 1);
    size_t frame = ac_max(measured_frame / 4, ac_min(measured_frame, LEAST_WIENER_FRAME));
    ac_image white = *sound;
    ac_image coded = *sound;
    ac_image filtered = *sound;
    white.pixels = ac_arena_copy(&arena, sound->pixels, count * sizeof(float));
    if (!ac_arena_check(&arena, error) || !ac_shape_sound(&white, spectra, -0.5, error))
        return false;
    coded.pixels = ac_arena_copy(&arena, white.pixels, count * sizeof(float));
    filtered.pixels = ac_arena_copy(&arena, white.pixels, count * sizeof(float));
    if (!ac_arena_check(&arena, error) ||
        !run_passes(restorer, CODED_STRENGTH * noise, AC_NOISE_WHITE, &coded, error) ||
        !ac_wiener_filter_sound(&filtered, FILTERED_STRENGTH * noise, frame, error))
        return false;
    for (size_t i = 0; i < count; i++)
        white.pixels[i] -= CODED_SHARE * coded.pixels[i] + (1 - CODED_SHARE) * filtered.pixels[i];
    if (!ac_shape_sound(&white, spectra, 0.5, error))
        return false;
    ac_add_scaled(sound->pixels, -1, white.pixels, count);
    return true;
}

/* The values that were filled in hold no noise, so the rest count for `known_share` of it. */
static bool remove_noise(ac_restorer *restorer, double known_share, ac_image *page,
                         ac_error *error) {
    const ac_noise_model *model = &restorer->model;
    double noise = model->deviation * sqrt(known_share);
    ac_noise_kind kind = ac_kind_of_noise(model);
    if (!ac_is_worth_denoising(page, model->rms))
        return true;
    if (restorer->task.is_sound && kind == AC_NOISE_CORRELATED)
        return remove_coloured_noise(restorer, noise, page, error);
    if (model->curves)
        ac_stabilize(model->curves, page);
    if (!run_passes(restorer, noise, kind, page, error))
        return false;
    if (model->curves)
        ac_unstabilize(model->curves, page);
    for (size_t c = 0; c < page->channels; c++)
        ac_unclip(model->clipping, model->channel_rms[c], page, c);
    return true;
}

bool ac_restorer_apply(ac_restorer *restorer, ac_image *page, ac_error *error) {
    size_t count = ac_image_values(page);
    size_t missing;
    if (!count_missing(page, &missing, error) || (missing && !fill_in(restorer, page, error)) ||
        !remove_noise(restorer, 1 - (double)missing / (double)count, page, error))
        return false;
    restorer->outcome.missing += missing;
    return ac_find_nonfinite(page->pixels, count) == count ||
           ac_fail(error, AC_BAD_DATA,
                   "the input's values are too large for float32; rescale them");
}

ac_restore_outcome ac_restorer_outcome(const ac_restorer *restorer) {
    return restorer->outcome;
}

bool ac_restore_page(const ac_restore_task *task, ac_image *page, ac_restore_outcome *outcome,
                     ac_error *error) {
    ac_restorer *restorer = ac_restorer_fit(task, page, 1, error);
    bool ok = restorer && ac_restorer_apply(restorer, page, error);
    if (ok)
        *outcome = restorer->outcome;
    ac_restorer_free(&restorer);
    return ok;
}
