/* The noise is what the quietest frames hold, apart from their peaks: a steady tone is signal. The
 * bins are divided into two interleaved halves, and each half is measured in the frames that are
 * quietest in the other, which does not bias it. */
#include "restore/sound_noise.h"

#include "linalg/ranked.h"
#include "restore/denoise.h"
#include "restore/frames.h"
#include "restore/noise_blocks.h"

#include <math.h>

/* A frame lasts about 128 ms. Without a sample rate it has the length that suits 16 kHz. */
#define FRAME_SECONDS 0.128
enum { USUAL_RATE = 16000, MIN_FRAME = 16, MAX_FRAME = 8192, FRAMES_IN_SOUND = 8 };
enum { MAX_FRAMES = 2048, MIN_QUIET_FRAMES = 8, BINS_IN_GROUP = 12, TURNS = 4 };
enum { FRAMES_FOR_MEDIAN = 64 };

/* Shorter frames do not tell the harmonics of a voice from coloured noise. */
enum { LEAST_COLOURED_FRAME = 1024 };

/* A floor that fluctuates less than this is made of tones. */
#define LEAST_FLUCTUATION 1.7

/* A floor that stays within this factor of its lower quartile is flat. */
#define PLATEAU 2.0

/* With a greater rise, the quietest frames are not alike, and so hold more than steady noise. */
#define UNSTEADY_RISE 1.4

/* A floor is faint below this share of the sound's power. */
#define FAINT_POWER 0.01

#define QUIET_SHARE 0.1

/* The floor under a bin is the mean of the bins within REACH of it, without those that are over
 * PEAK times their lower quartile. */
#define REACH ((size_t)8)
#define PEAK 5.0

/* The filter that whitens the noise is limited to this range of powers. */
#define LEAST_POWER 1e-5

static size_t frame_length(const ac_image *sound) {
    double wanted = FRAME_SECONDS * (double)(sound->rate ? sound->rate : USUAL_RATE);
    size_t length = MIN_FRAME;
    while (M_SQRT2 * (double)length < wanted && length < MAX_FRAME &&
           2 * length * FRAMES_IN_SOUND <= sound->width)
        length *= 2;
    return length;
}

/* Whether a frame is complete, and free of digital silence: noise seldom repeats a value. */
static bool is_usable(const ac_image *sound, size_t channel, size_t start, size_t length,
                      bool *has_missing) {
    size_t run = 0;
    size_t repeats = 0;
    for (size_t t = start; t < start + length; t++) {
        float value = ac_pixel(sound, t, 0)[channel];
        *has_missing |= isnan(value) != 0;
        run = t > start && value == ac_pixel(sound, t - 1, 0)[channel] ? run + 1 : 0;
        repeats += run > 0;
        if (isnan(value) || run >= ac_max(length / 16, MIN_FRAME / 2))
            return false;
    }
    return 2 * repeats < length;
}

typedef struct {
    ac_frames frames;
    size_t bins, count; /* `count` frames were usable */
    double *powers;     /* frames x bins */
    double *quiet;      /* each bin's mean in the quietest frames */
    ac_ranked *order;   /* room for the frames, or for the bins */
    double rise;        /* as in ac_noise_spectrum */
    double variance;    /* of the whole sound */
    bool has_missing, is_doubtful, is_unresolved;
} spectrogram;

static void measure_frames(spectrogram *work, const ac_image *sound, size_t channel) {
    size_t length = work->frames.length;
    size_t hop = ac_max(length / 4, (sound->width + MAX_FRAMES - 1) / MAX_FRAMES);
    work->count = 0;
    for (size_t start = 0; start + length <= sound->width; start += hop) {
        if (!is_usable(sound, channel, start, length, &work->has_missing))
            continue;
        ac_transform_frame(&work->frames, sound, channel, (ptrdiff_t)start);
        for (size_t k = 0; k < work->bins; k++)
            work->powers[work->count * work->bins + k] = ac_bin_power(work->frames.bins[k]);
        work->count++;
    }
}

static size_t half_of(const spectrogram *work, size_t bin) {
    return bin / ac_min(BINS_IN_GROUP, work->bins / 4) % 2;
}

/* A frame's mean power in one half of the bins, relative to the quiet frames found so far. */
static double loudness(const spectrogram *work, size_t frame, size_t half) {
    double sum = 0;
    double count = 0;
    for (size_t k = 0; k < work->bins; k++) {
        if (half_of(work, k) == half && work->quiet[k] > 0) {
            sum += work->powers[frame * work->bins + k] / work->quiet[k];
            count++;
        }
    }
    return count ? sum / count : 1;
}

static void average_half(spectrogram *work, size_t half, size_t used) {
    for (size_t k = 0; k < work->bins; k++) {
        if (half_of(work, k) != half)
            continue;
        work->quiet[k] = 0;
        for (size_t i = 0; i < used; i++)
            work->quiet[k] += work->powers[work->order[i].index * work->bins + k] / (double)used;
    }
}

static void average_quiet_frames(spectrogram *work) {
    size_t used =
        ac_min(ac_max((size_t)(QUIET_SHARE * (double)work->count), MIN_QUIET_FRAMES), work->count);
    for (size_t i = 0; i < work->count; i++)
        work->order[i].index = i;
    average_half(work, 0, work->count);
    average_half(work, 1, work->count);
    for (size_t turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < work->count; i++)
            work->order[i] = (ac_ranked){loudness(work, i, turn % 2), i};
        ac_sort_ranked(work->order, work->count);
        average_half(work, 1 - turn % 2, used);
    }
    /* The last turn ranked the frames by half 1. */
    size_t compared = ac_max(used / 2, 1);
    double difference = 0;
    for (size_t i = 0; i < compared && i + 2 * compared < work->count; i++)
        difference += log(loudness(work, work->order[i + 2 * compared].index, 0) /
                          loudness(work, work->order[i].index, 0));
    work->rise = exp(difference / (double)compared);
}

/* A gliding tone passes through the quiet frames too, but is in no bin for long. So no bin counts
 * for more than a few times its median over the whole sound. */
static void limit_to_medians(spectrogram *work) {
    size_t count = ac_min(work->count, FRAMES_FOR_MEDIAN);
    for (size_t k = 0; k < work->bins; k++) {
        for (size_t i = 0; i < count; i++)
            work->order[i] = (ac_ranked){work->powers[i * work->count / count * work->bins + k], i};
        ac_sort_ranked(work->order, count);
        work->quiet[k] = fmin(work->quiet[k], PEAK * work->order[count / 2].key);
    }
}

/* The mean of power^2 / (mean power)^2 in the bins that hold the floor's energy. It is at least 2
 * for noise, and nearer 1 for steady tones that are too dense to tell apart. */
static double fluctuation(const spectrogram *work, const double *spectrum) {
    double sum = 0;
    double total = 0;
    for (size_t k = 0; k < work->bins; k++) {
        double powers = 0;
        double squares = 0;
        for (size_t i = 0; i < work->count; i++) {
            double power = work->powers[i * work->bins + k];
            powers += power;
            squares += power * power;
        }
        if (powers > 0 && work->quiet[k] < PEAK * spectrum[k]) {
            sum += spectrum[k] * squares * (double)work->count / (powers * powers);
            total += spectrum[k];
        }
    }
    return total > 0 ? sum / total : 0;
}

/* The mean of the values that are at most `most` times their lower quartile. Leaves them sorted in
 * `order`. */
static double floor_of(const double *values, size_t count, double most, ac_ranked *order) {
    for (size_t i = 0; i < count; i++)
        order[i] = (ac_ranked){values[i], i};
    ac_sort_ranked(order, count);
    double sum = 0;
    size_t used = 0;
    for (; used < count && order[used].key <= most * order[count / 4].key; used++)
        sum += order[used].key;
    return sum / (double)used;
}

/* White noise can be measured more exactly, in every frame whose bins are, apart from their peaks,
 * as faint as a first estimate says. */
static double refined_white(const spectrogram *work, double first) {
    double most = first * (1 + 3 / sqrt((double)work->bins / 2)); /* three standard errors */
    double total = 0;
    double frames = 0;
    for (size_t i = 0; i < work->count; i++) {
        double sum = 0;
        double count = 0;
        for (size_t k = 0; k < work->bins; k++) {
            double power = work->powers[i * work->bins + k];
            sum += power < PEAK * first ? power : 0;
            count += power < PEAK * first;
        }
        /* The mean of an exponential variable below PEAK is 1 - PEAK / (e^PEAK - 1). */
        double level = count ? sum / count / (1 - PEAK / expm1(PEAK)) : INFINITY;
        total += level < most ? level : 0;
        frames += level < most;
    }
    return frames ? total / frames : first;
}

/* Writes the noise's spectrum, and its variance if it is white. Returns whether it is coloured. A
 * sound without pauses raises parts of its own floor, but faintly and unsteadily. Only the lowest
 * part of the floor is then surely noise. */
static bool find_floor(spectrogram *work, double *spectrum, double *white) {
    size_t width = ac_min(2 * REACH + 1, work->bins);
    double mean = 0;
    for (size_t k = 0; k < work->bins; k++) {
        size_t first = ac_min(k - ac_min(k, REACH), work->bins - width);
        spectrum[k] = floor_of(work->quiet + first, width, PEAK, work->order);
        mean += spectrum[k] / (double)work->bins;
    }
    *white = floor_of(spectrum, work->bins, PLATEAU, work->order);
    double lowest = work->order[work->bins / 20].key;
    bool is_flat = mean < PLATEAU * lowest;
    bool is_steady = work->rise < UNSTEADY_RISE;
    if (is_flat || (is_steady && mean < PLATEAU * *white && *white < 2 * PLATEAU * lowest)) {
        work->is_doubtful |= fluctuation(work, spectrum) < LEAST_FLUCTUATION;
        *white = refined_white(work, refined_white(work, *white));
        return false;
    }
    bool is_unresolved = work->frames.length < LEAST_COLOURED_FRAME ||
                         fluctuation(work, spectrum) < LEAST_FLUCTUATION;
    bool is_faint = mean < FAINT_POWER * work->variance;
    work->is_unresolved |= is_unresolved && !is_faint;
    if (is_unresolved || (is_faint && !is_steady)) {
        *white = lowest;
        return false;
    }
    work->is_doubtful |= !is_steady;
    return true;
}

static void set_levels(ac_noise_model *model, const double *variances, size_t channels) {
    double sum = 0;
    for (size_t c = 0; c < channels; c++) {
        model->channel_rms[c] = sqrt(variances[c]);
        sum += variances[c];
    }
    model->rms = model->deviation = sqrt(sum / (double)channels);
}

static bool make_coloured(ac_noise_model *model, const double *spectra, size_t channels,
                          size_t bins, ac_arena *arena, ac_error *error) {
    double *variances = AC_NEW(arena, double, channels);
    model->spectra[0] = ac_matrix_new(arena, channels, bins);
    if (!ac_arena_check(arena, error))
        return false;
    for (size_t i = 0; i < channels * bins; i++)
        variances[i / bins] += spectra[i] / (double)bins;
    set_levels(model, variances, channels);
    for (size_t i = 0; model->rms > 0 && i < channels * bins; i++)
        model->spectra[0].data[i] = (float)fmax(spectra[i] / pow(model->rms, 2), LEAST_POWER);
    return true;
}

bool ac_estimate_sound_noise(const ac_image *sound, ac_noise_kind kind, ac_arena *arena,
                             ac_noise_model *model, ac_error *error) {
    AC_SCRATCH scratch = {0};
    size_t length = frame_length(sound);
    size_t bins = length / 2 + 1;
    spectrogram work = {.bins = bins,
                        .variance = pow(ac_signal_deviation(sound), 2),
                        .powers = AC_NEW(&scratch, double,
                                         ac_min(MAX_FRAMES, 4 * sound->width / length + 1) * bins),
                        .quiet = AC_NEW(&scratch, double, bins),
                        .order = AC_NEW(&scratch, ac_ranked, ac_max(MAX_FRAMES, bins))};
    double *spectra = AC_NEW(&scratch, double, sound->channels *bins);
    double *whites = AC_NEW(&scratch, double, sound->channels);
    if (!ac_frames_init(&work.frames, length, AC_BLACKMAN_HARRIS_WINDOW, &scratch, error))
        return false;
    bool is_coloured = false;
    bool is_measured = false;
    for (size_t c = 0; c < sound->channels; c++) {
        measure_frames(&work, sound, c);
        if (work.count < MIN_QUIET_FRAMES)
            continue;
        average_quiet_frames(&work);
        limit_to_medians(&work);
        is_coloured |= find_floor(&work, spectra + c * bins, &whites[c]);
        is_measured = true;
    }
    if (!is_measured) {
        bool is_hidden = work.has_missing || sound->width < 3 * length;
        model->doubt = is_hidden ? AC_DOUBT_UNMEASURABLE : AC_DOUBT_NO_NOISE;
        return true;
    }
    if (work.is_unresolved && kind == AC_NOISE_AUTO && !is_coloured)
        model->doubt = AC_DOUBT_COLOUR;
    else if (work.is_doubtful && kind == AC_NOISE_AUTO)
        model->doubt = AC_DOUBT_TEXTURE;
    if (kind == AC_NOISE_CORRELATED || (kind == AC_NOISE_AUTO && is_coloured))
        return make_coloured(model, spectra, sound->channels, bins, arena, error);
    return ac_set_channel_noise(model, whites, sound->channels, arena, error);
}
