/* An autoregressive model predicts each sample from the p before it, with the error
 *     e(t) = x(t) + a_1 x(t - 1) + ... + a_p x(t - p).
 * The problem is to choose a and the missing samples so as to minimize the sum of e(t)^2 around a
 * gap. The two are solved for in turns (Janssen, Veldhuis and Vries 1986): a by Burg's method, and
 * the samples from a banded linear system. They start as the predictions from both sides. */
#include "restore/gaps.h"

#include "linalg/vector.h"

#include <math.h>
#include <string.h>

/* The order p is this many times the longest gap, within bounds. */
enum { ORDER_BY_GAP = 2, MIN_ORDER = 48, MAX_ORDER = 1024 };

/* The model is fitted to this many orders of samples on each side, or at least to MIN_CONTEXT. */
enum { CONTEXT_BY_ORDER = 4, MIN_CONTEXT = 256 };

/* Gaps that begin within this many samples are solved together. Longer ones keep their start. */
enum { CLUSTER = 256, LONGEST_SOLVED = 1024 };

/* Shorter gaps start as a straight line. */
enum { SHORTEST_PREDICTED = 8 };

/* Each sweep over the sound takes this many turns at each cluster. Short gaps start further from
 * their solution. */
enum { SWEEPS = 2, ROUNDS = 3, SHORT_GAP_ROUNDS = 8 };

enum {
    MAX_SPAN = CLUSTER + LONGEST_SOLVED,
    MAX_WINDOW = MAX_SPAN + 2 * CONTEXT_BY_ORDER * MAX_ORDER
};

/* One channel, less its mean, and room to work in. */
typedef struct {
    double *values;
    bool *missing;
    size_t length;
    double *model;              /* 1, a_1, ..., a_p */
    double *correlation;        /* of the model with itself, at the lags 0 to p */
    double *forward, *backward; /* MAX_WINDOW each */
    size_t *places;             /* of the missing samples in a cluster */
    double *factor, *solution;
} bridge;

/* Burg's method: each order's reflection coefficient minimizes the forward and backward errors
 * together, which keeps the model stable. It stops at the rounding of float32. */
static void fit_model(bridge *work, size_t first, size_t count, size_t order) {
    double *model = work->model;
    double *forward = memcpy(work->forward, work->values + first, count * sizeof(double));
    double *backward = memcpy(work->backward, forward, count * sizeof(double));
    memset(model, 0, (order + 1) * sizeof *model);
    model[0] = 1;
    double least = 1e-13 * ac_dot_double(forward, forward, count);
    for (size_t p = 1; p <= order && p < count; p++) {
        size_t size = count - p;
        double *ahead = forward + p;
        double energy = ac_dot_double(ahead, ahead, size) + ac_dot_double(backward, backward, size);
        if (energy <= least)
            break;
        double reflection = -2 * ac_dot_double(ahead, backward, size) / energy;
        for (size_t t = 0; t < size; t++) {
            double own = ahead[t];
            ahead[t] += reflection * backward[t];
            backward[t] += reflection * own;
        }
        for (size_t k = 0; k <= p / 2; k++) {
            double low = model[k];
            double high = model[p - k];
            model[k] = low + reflection * high;
            model[p - k] = high + reflection * low;
        }
    }
}

static size_t order_for(size_t gap) {
    return ac_min(ac_max(ORDER_BY_GAP * gap, MIN_ORDER), MAX_ORDER);
}

static size_t context_for(size_t order) {
    return ac_max(CONTEXT_BY_ORDER * order, MIN_CONTEXT);
}

static size_t end_of_gap(const bridge *work, size_t start) {
    while (start < work->length && work->missing[start])
        start++;
    return start;
}

/* Writes the prediction from one side into the gap. */
static void predict(bridge *work, size_t start, size_t end, bool is_forward) {
    size_t order = order_for(end - start);
    size_t count = ac_min(context_for(order), is_forward ? start : work->length - end);
    order = ac_min(order, count / 2);
    fit_model(work, is_forward ? start - count : end, count, order);
    for (size_t i = 0; i < end - start; i++) {
        size_t t = is_forward ? start + i : end - 1 - i;
        double sum = 0;
        for (size_t k = 1; k <= order; k++)
            sum -= work->model[k] * work->values[is_forward ? t - k : t + k];
        work->values[t] = fabs(sum) > 1e-100 ? sum : 0; /* denormal numbers are slow */
    }
}

/* Fades from the forward prediction to the backward one. */
static bool predict_from_both_sides(bridge *work, size_t start, size_t end, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t count = end - start;
    predict(work, start, end, start > 0);
    if (start == 0 || end == work->length)
        return true;
    double *forward = ac_arena_copy(&arena, work->values + start, count * sizeof(double));
    if (!ac_arena_check(&arena, error))
        return false;
    predict(work, start, end, false);
    for (size_t i = 0; i < count; i++) {
        double weight = (1 + cos(M_PI * ((double)i + 0.5) / (double)count)) / 2;
        work->values[start + i] += weight * (forward[i] - work->values[start + i]);
    }
    return true;
}

/* Sets the sum's derivative by each missing sample to zero: sum over s of b(|t - s|) x(s) = 0,
 * where b is the model's correlation. Cholesky's factor has the band of that system. The samples
 * stay as they are if rounding breaks it down. */
static void solve_samples(bridge *work, size_t count, size_t order) {
    double *b = work->correlation;
    for (size_t lag = 0; lag <= order; lag++)
        b[lag] = ac_dot_double(work->model, work->model + lag, order + 1 - lag);
    double *step = work->solution;
    for (size_t i = 0, first = 0; i < count; i++) {
        size_t t = work->places[i];
        double *row = work->factor + i * count;
        while (t - work->places[first] > order)
            first++;
        memset(row, 0, first * sizeof *row);
        for (size_t k = first; k <= i; k++) {
            const double *other = work->factor + k * count;
            double rest =
                b[t - work->places[k]] - ac_dot_double(row + first, other + first, k - first);
            if (k == i && !(rest > 0))
                return;
            row[k] = k < i ? rest / other[k] : sqrt(rest + 1e-12 * b[0]);
        }
        double slope = b[0] * work->values[t];
        for (size_t lag = 1; lag <= order; lag++)
            slope += b[lag] * (work->values[t - lag] + work->values[t + lag]);
        step[i] = (-slope - ac_dot_double(row + first, step + first, i - first)) / row[i];
    }
    for (size_t i = count; i-- > 0;) {
        step[i] /= work->factor[i * count + i];
        ac_add_scaled_double(step, -step[i], work->factor + i * count, i);
        work->values[work->places[i]] += step[i];
    }
}

/* Solves for the gaps that begin soon after `start`, and returns where they end. The order is cut
 * to the samples that there are on both sides. */
static size_t solve_cluster(bridge *work, size_t start) {
    size_t count = 0;
    size_t longest = 0;
    size_t end = start;
    for (size_t t = start; t < ac_min(start + CLUSTER, work->length); t++) {
        if (!work->missing[t])
            continue;
        size_t after = end_of_gap(work, t);
        bool is_near_end = ac_min(t, work->length - after) < ac_max(after - t, MIN_ORDER / 2);
        if (after - t > LONGEST_SOLVED || is_near_end) {
            end = count ? end : after;
            break;
        }
        longest = ac_max(longest, after - t);
        for (end = after; t < end; t++)
            work->places[count++] = t;
    }
    size_t order = ac_min(order_for(longest), ac_min(start, work->length - end));
    size_t first = start - ac_min(start, context_for(order));
    size_t last = ac_min(end + context_for(order), work->length);
    int rounds = longest < SHORTEST_PREDICTED ? SHORT_GAP_ROUNDS : ROUNDS;
    for (int round = 0; count && round < rounds; round++) {
        fit_model(work, first, last - first, order);
        solve_samples(work, count, order);
    }
    return end;
}

static void draw_line(bridge *work, size_t start, size_t end) {
    double before = work->values[start > 0 ? start - 1 : end];
    double after = end < work->length ? work->values[end] : before;
    for (size_t t = start; t < end; t++)
        work->values[t] =
            before + (after - before) * (double)(t - start + 1) / (double)(end - start + 1);
}

static bool bridge_channel(bridge *work, size_t *longest, ac_error *error) {
    for (int pass = 0; pass < 2; pass++) {
        for (size_t t = 0; t < work->length; t++) {
            size_t end = end_of_gap(work, t);
            bool is_short = end - t < SHORTEST_PREDICTED;
            if (pass == 0 && end > t && is_short)
                draw_line(work, t, end);
            if (pass == 1 && !is_short && !predict_from_both_sides(work, t, end, error))
                return false;
            *longest = ac_max(*longest, end - t);
            t = end;
        }
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t t = 0; t < work->length;)
            t = work->missing[t] ? solve_cluster(work, t) : t + 1;
    return true;
}

/* Returns the mean that was taken out. */
static double load_channel(bridge *work, const ac_image *sound, size_t channel) {
    double sum = 0;
    double count = 0;
    for (size_t t = 0; t < work->length; t++) {
        work->values[t] = ac_pixel(sound, t, 0)[channel];
        work->missing[t] = isnan(work->values[t]);
        sum += work->missing[t] ? 0 : work->values[t];
        count += !work->missing[t];
    }
    for (size_t t = 0; t < work->length; t++)
        work->values[t] = work->missing[t] ? 0 : work->values[t] - sum / count;
    return sum / count;
}

bool ac_bridge_gaps(ac_image *sound, size_t *longest, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t span = ac_min(MAX_SPAN, sound->width);
    bridge work = {AC_NEW(&arena, double, sound->width),
                   AC_NEW(&arena, bool, sound->width),
                   sound->width,
                   AC_NEW(&arena, double, MAX_ORDER + 1),
                   AC_NEW(&arena, double, MAX_ORDER + 1),
                   AC_NEW(&arena, double, MAX_WINDOW),
                   AC_NEW(&arena, double, MAX_WINDOW),
                   AC_NEW(&arena, size_t, span),
                   AC_NEW(&arena, double, span *span),
                   AC_NEW(&arena, double, span)};
    if (!ac_arena_check(&arena, error))
        return false;
    *longest = 0;
    for (size_t c = 0; c < sound->channels; c++) {
        double mean = load_channel(&work, sound, c);
        if (!bridge_channel(&work, longest, error))
            return false;
        for (size_t t = 0; t < work.length; t++)
            if (work.missing[t])
                ac_pixel(sound, t, 0)[c] = (float)(mean + work.values[t]);
    }
    return true;
}
