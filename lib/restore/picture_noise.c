/* Three questions are asked in turn, and each keeps the simpler model unless the evidence is clear:
 * is the noise correlated, does its variance depend on the brightness, and do the channels differ?
 */
#include "restore/picture_noise.h"

#include "linalg/vector.h"
#include "restore/noise_levels.h"
#include "restore/noise_spectrum.h"

#include <math.h>

enum { MIN_BLOCKS = 16 };

/* Noise is correlated if its variances at middle and low frequencies are these multiples of those
 * at high ones, or if the brightness has this multiple of the opponent colours' mean. */
#define FALL_FROM_MIDDLE 1.6
#define FALL_FROM_LOW 2.0
#define SHARED_BY_CHANNELS 1.5

/* The limits of the three signs of a pattern; see looks_regular(). */
#define PATTERN_REGULARITY 0.5
#define PATTERN_PEAK 8.0
#define PATTERN_REST 0.2

/* Misfits of a line through the levels. */
#define CLOSE_FIT 0.12
#define FAIR_FIT 0.25
#define BAD_FIT 0.4

/* With a greater excess, even the flattest blocks hold more than white noise. */
#define FLAT_EXCESS 1.6

/* Correlated noise is stabilized if its deviation varies by more than this factor. */
#define UNEVEN_DEVIATIONS 1.25

/* The transform's bias is measured at levels of this flatness; edges would add their own. */
#define FLAT_ENOUGH 0.5

/* Correlated noise may be texture if its `rise` is above the first of these, or if its variance
 * grows by more than the second as the frequency halves. It is taken for texture if it also has the
 * third as its share of the picture's range, which a camera's noise does not reach. */
#define TEXTURE_RISE 2.1
#define TEXTURE_CLIMB 2.9
#define STRONG_TEXTURE 0.05

/* Beyond this share of the range, it is taken for texture or text in any case. */
#define STRONGEST_NOISE 0.12

/* The most that a variance may be, as a multiple of that at the second frequency of its own scale
 * (slope), and of that at the first frequency of the finer scale (climb). */
#define BRIGHTNESS_SLOPE 1.5
#define BRIGHTNESS_CLIMB 1.3
#define COLOUR_SLOPE 4.0
#define COLOUR_CLIMB 3.0
#define LEAST_COLOUR_SHARE 0.1

typedef struct {
    ac_page_sample sample;
    ac_noise_blocks blocks;
    ac_noise_spectrum spectrum; /* of the pages as they are */
    ac_noise_kind kind;
    ac_noise_model *model;
    ac_arena *arena; /* the model's */
    ac_arena scratch;
} estimation;

static void free_estimation(estimation *work) {
    ac_arena_free(&work->scratch);
}

/* White noise ends in a plateau at high frequencies, whatever texture lies below. It is as strong
 * in the brightness as in the other opponent colours. */
static bool looks_correlated(const ac_noise_spectrum *spectrum) {
    ac_matrix variances = spectrum->variances;
    bool falls = false;
    double mean_high = 0;
    for (size_t c = 0; c < variances.rows; c++) {
        double low = ac_band_variance(ac_row(variances, c), 2, 3);
        double middle = ac_band_variance(ac_row(variances, c), 5, 7);
        double high = ac_band_variance(ac_row(variances, c), 9, 14);
        falls |= middle > FALL_FROM_MIDDLE * high && low > FALL_FROM_LOW * high;
        mean_high += high / (double)variances.rows;
    }
    double brightness = ac_band_variance(variances.data, 9, 14);
    return falls || brightness > SHARED_BY_CHANNELS * mean_high;
}

/* A pattern ties its coefficients together, has a peak that no noise has, or leaves little of its
 * high frequencies unexplained. */
static bool looks_regular(const ac_noise_spectrum *spectrum) {
    const float *variances = spectrum->variances.data;
    double peak = 0;
    for (size_t k = 0; k < AC_BLOCK_PIXELS; k++)
        peak = fmax(peak, ac_block_frequency(k) > 2 ? variances[k] : 0);
    double high = spectrum->unit * ac_band_variance(variances, 9, 14);
    if (spectrum->white_bound < PATTERN_REST * high && !looks_correlated(spectrum))
        return true;
    return spectrum->regularity > PATTERN_REGULARITY ||
           peak > PATTERN_PEAK * ac_band_variance(variances, 1, 2);
}

static void measure_rms(const estimation *work, double stabilized_variance) {
    ac_noise_model *model = work->model;
    size_t channels = work->blocks.channels;
    double total = 0;
    for (size_t c = 0; c < channels; c++) {
        double sum = 0;
        for (size_t i = 0; i < work->blocks.count; i++)
            sum += ac_curve_variance(&model->curves[c], ac_block_mean(&work->blocks, i, c)) -
                   model->curves[c].padding;
        model->channel_rms[c] =
            sqrt(stabilized_variance * fmax(sum, 0) / (double)work->blocks.count);
        total += pow(model->channel_rms[c], 2) / (double)channels;
    }
    model->rms = sqrt(total);
}

static bool measure_biases(estimation *work, const ac_noise_blocks *stabilized, ac_error *error) {
    for (size_t c = 0; c < stabilized->channels; c++) {
        ac_noise_levels found;
        if (!ac_measure_noise_levels(&work->blocks, stabilized, c, &found, error))
            return false;
        for (size_t i = 0; i < found.count; i++)
            if (ac_level_flatness(&found, i) > FLAT_ENOUGH)
                ac_curve_add_bias(&work->model->curves[c], found.levels[i].mean,
                                  found.levels[i].stabilized_mean);
    }
    return true;
}

static ac_variance_curve constant_curve(double least, double variance) {
    ac_variance_curve curve = {0};
    ac_curve_add_knot(&curve, least, variance);
    return curve;
}

/* Returns whether the variance depends on the brightness; otherwise `curve` is left as it is. */
static bool choose_curve(const estimation *work, const ac_noise_levels *found,
                         ac_noise_line constant, ac_variance_curve *curve) {
    ac_noise_line growing = ac_fit_growing_noise(found);
    if (work->kind == AC_NOISE_WHITE || !isfinite(growing.misfit))
        return false;
    bool is_uneven = constant.misfit > CLOSE_FIT;
    if (work->kind == AC_NOISE_POISSON ||
        (is_uneven && growing.gain > 0 && growing.misfit < fmin(constant.misfit / 2, FAIR_FIT)))
        *curve = ac_curve_of_line(found, growing, work->sample.clipping.least);
    else if (constant.misfit > BAD_FIT && growing.excess < FLAT_EXCESS)
        *curve = ac_curve_through_levels(found);
    else
        return false;
    return true;
}

/* Noise that is independent from pixel to pixel. */
static bool fit_uncorrelated(estimation *work, bool has_pattern, ac_error *error) {
    ac_noise_model *model = work->model;
    size_t channels = work->blocks.channels;
    double *variances = AC_NEW(&work->scratch, double, channels);
    if (!ac_arena_check(&work->scratch, error))
        return false;
    double most = 0;
    double excess = INFINITY;
    for (size_t c = 0; c < channels; c++) {
        ac_noise_levels found;
        if (!ac_measure_noise_levels(&work->blocks, &work->blocks, c, &found, error))
            return false;
        ac_noise_line constant = ac_fit_constant_noise(&found);
        variances[c] = constant.offset;
        if (has_pattern)
            variances[c] = fmin(variances[c], work->spectrum.white_bound);
        else
            model->grows |= choose_curve(work, &found, constant, &model->curves[c]);
        if (model->curves[c].count)
            variances[c] = found.levels[found.count / 2].variance;
        most = fmax(most, variances[c]);
        excess = fmin(excess, constant.excess);
    }
    if (!model->grows) {
        model->doubt = excess > FLAT_EXCESS && !has_pattern ? AC_DOUBT_TEXTURE : AC_NO_DOUBT;
        model->clipping = work->sample.clipping;
        return ac_set_channel_noise(model, variances, channels, work->arena, error);
    }
    for (size_t c = 0; c < channels; c++)
        if (!model->curves[c].count)
            model->curves[c] = constant_curve(work->sample.clipping.least,
                                              fmax(variances[c], AC_LEAST_CHANNEL_SHARE * most));
    measure_rms(work, 1);
    model->deviation = 1;
    ac_noise_blocks stabilized;
    return ac_draw_noise_blocks(&work->sample, 0, model->curves, &work->scratch, &stabilized,
                                error) &&
           measure_biases(work, &stabilized, error);
}

/* Shading passes for noise at the lowest frequencies, most of all at coarse scales, so the spectrum
 * may only rise so much towards them. JPEG hides colour noise from the flattest blocks, so the
 * colours are given at least a share of the brightness's. `finer` is NULL at the first scale. */
static void limit_spectrum(ac_matrix spectrum, const ac_matrix *finer) {
    for (size_t c = 0; c < spectrum.rows; c++) {
        float *variances = ac_row(spectrum, c);
        double most = (c ? COLOUR_SLOPE : BRIGHTNESS_SLOPE) * ac_band_variance(variances, 2, 2);
        if (finer)
            most = fmin(most, (c ? COLOUR_CLIMB : BRIGHTNESS_CLIMB) *
                                  ac_band_variance(ac_row(*finer, c), 1, 1) / 4);
        for (size_t k = 0; k < AC_BLOCK_PIXELS; k++) {
            double least = c ? LEAST_COLOUR_SHARE * spectrum.data[k] : 1e-6;
            variances[k] = (float)fmax(fmin(variances[k], most), least);
        }
    }
}

static double mean_of(ac_matrix values) {
    double sum = 0;
    for (size_t k = 0; k < ac_matrix_size(values); k++)
        sum += values.data[k];
    return sum / (double)ac_matrix_size(values);
}

/* The spectrum of noise levels off towards low frequencies, while that of texture climbs on. Noise
 * is also much the same everywhere. */
static void judge_spectra(const estimation *work, const ac_noise_spectrum *measured, double climb) {
    ac_noise_model *model = work->model;
    ac_clipping range = work->sample.clipping;
    double full_range = work->sample.pages->white ? 1 : range.most - range.least;
    if (measured->rise > TEXTURE_RISE || !(climb < TEXTURE_CLIMB))
        model->doubt = AC_DOUBT_TEXTURE;
    if (model->rms >
        (measured->rise > TEXTURE_RISE ? STRONG_TEXTURE : STRONGEST_NOISE) * full_range)
        model->doubt = AC_DOUBT_ALL_NOISE;
}

static bool fit_spectra(estimation *work, ac_error *error) {
    ac_noise_model *model = work->model;
    ac_noise_spectrum first = {0};
    double second_frequency[AC_MAX_RESTORE_SCALES] = {NAN, NAN};
    for (size_t scale = 0; scale < AC_MAX_RESTORE_SCALES; scale++) {
        AC_SCRATCH scratch = {0};
        ac_noise_blocks blocks;
        ac_noise_spectrum measured;
        if (!ac_draw_noise_blocks(&work->sample, scale, model->curves, &scratch, &blocks, error))
            return false;
        if (blocks.count < MIN_BLOCKS)
            break;
        if (!ac_measure_noise_spectrum(&blocks, work->arena, &measured, error) ||
            (scale == 0 && model->grows && !measure_biases(work, &blocks, error)))
            return false;
        ac_matrix variances = measured.variances;
        second_frequency[scale] = measured.unit * ac_band_variance(variances.data, 2, 2);
        if (scale == 0) {
            first = measured;
            limit_spectrum(variances, NULL);
            model->deviation = sqrt(mean_of(variances) * measured.unit);
            measure_rms(work, pow(model->deviation, 2));
        }
        if (!(model->deviation > 0))
            return true;
        ac_scale(variances.data, (float)(measured.unit / pow(model->deviation, 2)),
                 ac_matrix_size(variances));
        limit_spectrum(variances, scale ? &model->spectra[scale - 1] : NULL);
        model->spectra[scale] = variances;
    }
    judge_spectra(work, &first, 4 * second_frequency[1] / second_frequency[0]);
    return true;
}

/* The channels share one curve, as different ones would leak the strong noise of the brightness
 * into the colours. */
static bool fit_correlated(estimation *work, ac_error *error) {
    ac_noise_model *model = work->model;
    ac_noise_levels found;
    if (!ac_measure_noise_levels(&work->blocks, &work->blocks, AC_ALL_CHANNELS, &found, error))
        return false;
    if (found.count == 0)
        return true;
    ac_variance_curve curve = ac_curve_through_levels(&found);
    double least = INFINITY;
    double most = 0;
    for (size_t k = 0; k < curve.count; k++) {
        least = fmin(least, curve.knots[k].deviation);
        most = fmax(most, curve.knots[k].deviation);
    }
    model->grows = most > UNEVEN_DEVIATIONS * least;
    ac_noise_line line = ac_fit_growing_noise(&found);
    if (!model->grows)
        curve = constant_curve(work->sample.clipping.least, least * most);
    else if (line.misfit < CLOSE_FIT && ac_fit_constant_noise(&found).misfit > BAD_FIT)
        curve = ac_curve_of_line(&found, line, work->sample.clipping.least);
    for (size_t c = 0; c < work->blocks.channels; c++)
        model->curves[c] = curve;
    return fit_spectra(work, error);
}

bool ac_estimate_picture_noise(const ac_image *pages, size_t count, ac_noise_kind kind,
                               ac_arena *arena, ac_noise_model *model, ac_error *error) {
    AC_SCOPED(free_estimation)
    estimation work = {{pages, count, ac_find_clipping(pages, count)},
                       .kind = kind,
                       .model = model,
                       .arena = arena};
    model->curves = AC_NEW(arena, ac_variance_curve, pages->channels);
    if (!ac_arena_check(arena, error) ||
        !ac_draw_noise_blocks(&work.sample, 0, NULL, &work.scratch, &work.blocks, error))
        return false;
    if (work.blocks.count < MIN_BLOCKS) {
        bool is_too_small = ac_min(pages->width, pages->height) < AC_BLOCK_SIDE;
        model->doubt =
            is_too_small || work.blocks.incomplete ? AC_DOUBT_UNMEASURABLE : AC_DOUBT_NO_NOISE;
        return true;
    }
    if (!ac_measure_noise_spectrum(&work.blocks, &work.scratch, &work.spectrum, error))
        return false;
    bool has_pattern = looks_regular(&work.spectrum);
    bool is_correlated = looks_correlated(&work.spectrum);
    if (kind == AC_NOISE_AUTO && is_correlated && work.blocks.partly_blank > work.blocks.count) {
        model->doubt = AC_DOUBT_NO_NOISE;
        return true;
    }
    bool needs_spectra =
        kind == AC_NOISE_CORRELATED || (kind == AC_NOISE_AUTO && is_correlated && !has_pattern);
    if (needs_spectra ? !fit_correlated(&work, error)
                      : !fit_uncorrelated(&work, has_pattern, error))
        return false;
    if (work.spectrum.is_sample_small && model->doubt == AC_NO_DOUBT)
        model->doubt = AC_DOUBT_TEXTURE;
    return true;
}
