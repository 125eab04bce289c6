#include "restore/find_noise.h"

#include "base/log.h"
#include "restore/denoise.h"
#include "restore/picture_noise.h"
#include "restore/sound_noise.h"

#include <math.h>

/* Rounding to whole numbers is noise of the deviation 0.29. Up to this, there is nothing else. */
#define ROUNDING 0.5

/* As shares of the signal's deviation: correlated noise below FAINT may be the signal's own grain,
 * and above OVERWHELMING it may be the signal itself. */
#define FAINT 0.05
#define OVERWHELMING 0.7

static double units_of(const ac_image *page) {
    return page->white ? (double)page->white : 1;
}

/* The distance between two values that the file can hold; 0 if it holds any. */
static double spacing_of(const ac_image *page) {
    if (page->white)
        return 1 / units_of(page);
    if (page->bits)
        return ldexp(1, 1 - (int)page->bits);
    for (size_t i = 0; i < ac_image_values(page); i++)
        if (!isnan(page->pixels[i]) && page->pixels[i] != rintf(page->pixels[i]))
            return 0;
    return 1;
}

static void drop_noise(ac_noise_model *model, size_t channels, ac_noise_doubt doubt) {
    ac_scale_noise(model, channels, 0);
    *model = (ac_noise_model){.channel_rms = model->channel_rms, .doubt = doubt};
}

static bool estimate(const ac_noisy_pages *input, ac_noise_kind kind, ac_arena *arena,
                     ac_noise_model *model, ac_error *error) {
    const ac_image *pages = input->pages;
    if (input->is_sound
            ? !ac_estimate_sound_noise(pages, kind, arena, model, error)
            : !ac_estimate_picture_noise(pages, input->count, kind, arena, model, error))
        return false;
    double deviation = 0;
    for (size_t i = 0; i < input->count; i++)
        deviation = fmax(deviation, ac_signal_deviation(&pages[i]));
    bool is_correlated = ac_kind_of_noise(model) == AC_NOISE_CORRELATED;
    /* Sparse counts have less noise than rounding would give, but it grows with them. */
    double least = model->grows && !is_correlated ? 0 : ROUNDING * spacing_of(pages);
    if (model->doubt == AC_DOUBT_UNMEASURABLE)
        drop_noise(model, pages->channels, AC_DOUBT_UNMEASURABLE);
    else if (!(model->rms > fmax(least, AC_LEAST_NOISE * deviation)))
        drop_noise(model, pages->channels, AC_DOUBT_NO_NOISE);
    else if (kind != AC_NOISE_AUTO && is_correlated)
        model->doubt = AC_NO_DOUBT;
    else if (model->doubt == AC_DOUBT_ALL_NOISE ||
             (is_correlated && model->rms > OVERWHELMING * deviation))
        drop_noise(model, pages->channels, AC_DOUBT_ALL_NOISE);
    else if (is_correlated && model->rms < FAINT * deviation)
        model->doubt = AC_DOUBT_TEXTURE;
    return true;
}

static void warn_of_doubt(const ac_noisy_pages *input, const ac_noise_model *model) {
    const char *thing = input->is_sound ? "sound" : "picture";
    if (model->doubt == AC_DOUBT_NO_NOISE)
        ac_warn("no noise was found, so none is removed; if there is some, give its deviation as "
                "restore.noise");
    if (model->doubt == AC_DOUBT_UNMEASURABLE)
        ac_warn("the %s has too few complete stretches to measure its noise in, so none is "
                "removed; give its deviation as restore.noise",
                thing);
    if (model->doubt == AC_DOUBT_ALL_NOISE)
        ac_warn("nothing in the %s stands out from what could be correlated noise, so none is "
                "removed; if it is noise, set restore.noise_model=correlated",
                thing);
    if (model->doubt == AC_DOUBT_COLOUR)
        ac_warn("the sound is too short or too tonal to tell it from coloured noise, so only white "
                "noise of deviation %.3g is removed; for more, set restore.noise_model=correlated",
                model->rms);
    if (model->doubt == AC_DOUBT_TEXTURE)
        ac_warn("what was taken for %s noise of deviation %.3g may be part of the %s; check the "
                "result, and settle it with restore.noise or restore.noise_model",
                ac_noise_kind_names[ac_kind_of_noise(model)], model->rms * units_of(input->pages),
                thing);
}

/* The known values stay as they are unless the settings ask for more. Whoever gives a mask expects
 * that, but a few NaNs in a noisy array come as a surprise. */
static bool leave_noise_in(const ac_noisy_pages *input, ac_arena *arena, ac_noise_model *model,
                           ac_error *error) {
    if (input->has_mask)
        return true;
    if (!estimate(input, AC_NOISE_AUTO, arena, model, error))
        return false;
    const char *are = input->missing == 1 ? "value is" : "values are";
    if (model->rms > 0)
        ac_warn("%zu %s NaN and filled in, and the others keep their noise, of deviation %.3g; to "
                "remove it too, set restore.noise_model=%s",
                input->missing, are, model->rms * units_of(input->pages),
                ac_noise_kind_names[ac_kind_of_noise(model)]);
    else if (model->doubt != AC_DOUBT_NO_NOISE)
        ac_warn("%zu %s NaN and filled in, and the others keep any noise; to remove it too, give "
                "its deviation as restore.noise",
                input->missing, are);
    drop_noise(model, input->pages->channels, AC_NO_DOUBT);
    return true;
}

/* A named model keeps the shape that is measured, at the given strength. */
static bool take_given(const ac_noisy_pages *input, const ac_restore_settings *settings,
                       ac_arena *arena, ac_noise_model *model, ac_error *error) {
    size_t channels = input->pages->channels;
    double given = settings->noise / units_of(input->pages);
    ac_noise_kind kind = settings->noise_model;
    if (given > 0 && kind != AC_NOISE_AUTO && kind != AC_NOISE_WHITE) {
        if (!estimate(input, kind, arena, model, error))
            return false;
        if (model->rms > 0) {
            ac_scale_noise(model, channels, given / model->rms);
            return true;
        }
        ac_warn("no %s noise could be measured, so restore.noise is taken to be white",
                ac_noise_kind_names[kind]);
    }
    model->rms = model->deviation = given;
    for (size_t c = 0; c < channels; c++)
        model->channel_rms[c] = given;
    if (!input->is_sound)
        model->clipping = ac_find_clipping(input->pages, input->count);
    return true;
}

bool ac_find_noise(const ac_noisy_pages *input, const ac_restore_settings *settings,
                   ac_arena *arena, ac_noise_model *model, bool *is_estimated, ac_error *error) {
    *model = (ac_noise_model){.channel_rms = AC_NEW(arena, double, input->pages->channels)};
    *is_estimated = false;
    if (!ac_arena_check(arena, error))
        return false;
    if (!isnan(settings->noise))
        return take_given(input, settings, arena, model, error);
    if (settings->noise_model == AC_NOISE_AUTO && (input->missing || input->has_mask))
        return leave_noise_in(input, arena, model, error);
    *is_estimated = true;
    if (!estimate(input, settings->noise_model, arena, model, error))
        return false;
    warn_of_doubt(input, model);
    return true;
}
