/* White noise puts the same, independent energy into every coefficient of an orthonormal transform.
 * So the blocks with the least energy at low frequencies are the flattest, and choosing them does
 * not bias their high frequencies, which then hold almost nothing but noise (Ponomarenko and others
 * 2007). Doing that for each brightness gives the variance as a function of the signal. */
#include "restore/noise_levels.h"
#include "linalg/ranked.h"

#include <math.h>

/* The frequencies from HIGH on measure the noise, and the lower ones say how flat a block is. */
enum { HIGH = 8, HIGHEST = 10, LAST = 2 * (AC_BLOCK_SIDE - 1) };

/* A level ends when it has 1 / LEVELS of the blocks, or of their range of brightness. */
enum { LEVELS = 12, MIN_LEVEL_BLOCKS = 64, MIN_FLAT_BLOCKS = 12 };

/* At least this share of a level's blocks count as flat. So do all whose energy at low frequencies
 * is at most FLAT_EXCESS times the variance. */
#define FLAT_SHARE 0.05
#define FLAT_EXCESS 1.05

/* A level's whiteness is 1 / 2 if the logarithm of its highest variances falls by this much. */
#define HALF_WHITE_FALL 0.3

/* A level with more clipped values says little about the noise before clipping. */
#define MOST_CLIPPED 0.65

/* A level has half its weight in a fit at these relative errors. */
#define OUTLIER_ABOVE 0.1
#define OUTLIER_BELOW 0.3

/* The counts that are added before the square root. Anscombe's 3 / 8 leaves too little variance in
 * the darkest parts, which are then smoothed too much. */
#define ADDED_COUNT 0.1

/* Sorts the rows by flatness. */
static ac_noise_level measure_level(const ac_noise_blocks *blocks,
                                    const ac_noise_blocks *stabilized, ac_ranked *rows,
                                    size_t count) {
    for (size_t i = 0; i < count; i++)
        rows[i].key = ac_band_energy(ac_row(blocks->coefficients, rows[i].index), 1, HIGH - 1);
    ac_sort_ranked(rows, count);
    double least = fmax(FLAT_SHARE * (double)count, MIN_FLAT_BLOCKS);
    ac_noise_level sum = {0};
    double upper = 0;
    double highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (sum.blocks >= least && rows[i].key * sum.blocks > FLAT_EXCESS * sum.variance)
            break;
        const float *coefficients = ac_row(blocks->coefficients, rows[i].index);
        sum.blocks++;
        sum.mean += coefficients[0];
        sum.stabilized_mean += ac_row(stabilized->coefficients, rows[i].index)[0];
        sum.variance += ac_band_energy(coefficients, HIGH, LAST);
        sum.low_share += ac_row(blocks->clipped, rows[i].index)[0];
        sum.high_share += ac_row(blocks->clipped, rows[i].index)[1];
        sum.excess += rows[i].key;
        upper += ac_band_energy(coefficients, HIGH, HIGHEST - 1);
        highest += ac_band_energy(coefficients, HIGHEST, LAST);
    }
    double fall = upper > highest ? log(upper / highest) / HALF_WHITE_FALL : 0;
    return (ac_noise_level){sum.mean / sum.blocks / AC_BLOCK_SIDE,
                            sum.stabilized_mean / sum.blocks / AC_BLOCK_SIDE,
                            sum.variance / sum.blocks,
                            sum.low_share / sum.blocks,
                            sum.high_share / sum.blocks,
                            sum.blocks,
                            1 / (1 + fall * fall),
                            sum.excess / sum.variance};
}

bool ac_measure_noise_levels(const ac_noise_blocks *blocks, const ac_noise_blocks *stabilized,
                             size_t channel, ac_noise_levels *found, ac_error *error) {
    AC_SCRATCH arena = {0};
    bool is_pooled = channel == AC_ALL_CHANNELS;
    size_t count = is_pooled ? blocks->coefficients.rows : blocks->count;
    ac_ranked *rows = AC_NEW(&arena, ac_ranked, count);
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t row = is_pooled ? i : i * blocks->channels + channel;
        rows[i] = (ac_ranked){ac_row(blocks->coefficients, row)[0], row};
    }
    ac_sort_ranked(rows, count);
    found->count = 0;
    double width = count ? (rows[count - 1].key - rows[0].key) / LEVELS : 0;
    for (size_t first = 0, end = 0; first < count && found->count < AC_MAX_KNOTS; first = end) {
        end = ac_min(first + MIN_LEVEL_BLOCKS, count);
        while (end < count && end - first < count / LEVELS &&
               rows[end].key - rows[first].key < width)
            end++;
        if (count - end < MIN_LEVEL_BLOCKS)
            end = count;
        ac_noise_level level = measure_level(blocks, stabilized, rows + first, end - first);
        if (level.variance > 0)
            found->levels[found->count++] = level;
    }
    return true;
}

double ac_level_flatness(const ac_noise_levels *found, size_t level) {
    double least = INFINITY;
    for (size_t i = 0; i < found->count; i++)
        least = fmin(least, found->levels[i].excess);
    return fmin(fmax(least, 1) / found->levels[level].excess, 1);
}

typedef struct {
    double mean, variance, weight, excess;
} point;

/* The levels, with their variances as they were before clipping. No level weighs so much that a
 * wide background would outvote the rest. */
static size_t points_of(const ac_noise_levels *found, bool is_low_clipped, point *points) {
    enum { ENOUGH_BLOCKS = 150 };
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        ac_noise_level level = found->levels[i];
        double low_share = is_low_clipped ? level.low_share : 0;
        if (low_share + level.high_share > MOST_CLIPPED)
            continue;
        double kept = ac_clipped_variance(low_share, level.high_share);
        double weight = 1 / (1 / level.blocks + 1.0 / ENOUGH_BLOCKS) * level.whiteness * kept;
        if (weight > 0)
            points[count++] = (point){level.mean, level.variance / kept, weight, level.excess};
    }
    return count;
}

static double relative_error(point at, ac_noise_line line) {
    return log(at.variance / fmax(line.gain * at.mean + line.offset, 1e-3 * at.variance));
}

/* Least squares of the relative errors, reweighted to resist outliers. Texture only ever adds to a
 * variance, so points above the line lose their weight sooner than those below. */
static ac_noise_line fit_line(const point *points, size_t count, bool may_grow) {
    enum { ROUNDS = 12 };
    ac_noise_line line = {0};
    for (int round = 0; count && round < ROUNDS; round++) {
        double sum = 0;
        double x = 0;
        double y = 0;
        double xx = 0;
        double xy = 0;
        for (size_t i = 0; i < count; i++) {
            double off = round ? relative_error(points[i], line) : 0;
            double outlying = off / (off > 0 ? OUTLIER_ABOVE : OUTLIER_BELOW);
            double weight =
                points[i].weight / pow(points[i].variance, 2) / (1 + outlying * outlying);
            double mean = points[i].mean - points[0].mean;
            sum += weight;
            x += weight * mean;
            y += weight * points[i].variance;
            xx += weight * mean * mean;
            xy += weight * mean * points[i].variance;
        }
        double spread = xx - x * x / sum;
        line.gain = may_grow && spread > 0 ? fmax((xy - x * y / sum) / spread, 0) : 0;
        line.offset = y / sum - line.gain * (x / sum + points[0].mean);
    }
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += points[i].weight;
    for (size_t i = 0; i < count; i++) {
        line.misfit += points[i].weight / total * fabs(relative_error(points[i], line));
        line.excess += points[i].weight / total * log(points[i].excess);
    }
    line.excess = exp(line.excess);
    if (count == 0)
        line.misfit = INFINITY;
    return line;
}

ac_noise_line ac_fit_constant_noise(const ac_noise_levels *found) {
    point points[AC_MAX_KNOTS];
    return fit_line(points, points_of(found, true, points), false);
}

ac_noise_line ac_fit_growing_noise(const ac_noise_levels *found) {
    point points[AC_MAX_KNOTS];
    return fit_line(points, points_of(found, false, points), true);
}

ac_variance_curve ac_curve_of_line(const ac_noise_levels *found, ac_noise_line line, double least) {
    double lowest = INFINITY;
    for (size_t i = 0; i < found->count; i++)
        lowest = fmin(lowest, found->levels[i].variance);
    double padding = ADDED_COUNT * line.gain * line.gain;
    double smallest = fmax(padding, lowest / 4);
    double offset = line.offset + padding;
    ac_variance_curve curve = {.padding = padding};
    double start = line.gain > 0 ? fmax((smallest - offset) / line.gain, least) : least;
    ac_curve_add_knot(&curve, start, fmax(line.gain * start + offset, smallest));
    curve.knots[0].slope = line.gain;
    return curve;
}

/* Each knot is a weighted mean of the logarithms of the nearby variances, in which levels without
 * flat blocks hardly count. */
ac_variance_curve ac_curve_through_levels(const ac_noise_levels *found) {
    ac_variance_curve curve = {0};
    const ac_noise_level *levels = found->levels;
    double reach = (levels[found->count - 1].mean - levels[0].mean) / LEVELS;
    for (size_t i = 0; i < found->count; i++) {
        double sum = 0;
        double total = 0;
        for (size_t k = 0; k < found->count; k++) {
            double distance = k == i ? 0 : (levels[k].mean - levels[i].mean) / reach;
            double weight =
                levels[k].blocks * pow(ac_level_flatness(found, k), 2) / (1 + pow(distance, 4));
            sum += weight * log(levels[k].variance);
            total += weight;
        }
        ac_curve_add_knot(&curve, levels[i].mean, exp(sum / total));
    }
    curve.knots[curve.count - 1].slope = 0;
    return curve;
}
