/* If atom j has absorbed some of atom k, then a_k / a_j is the same in all samples that truly lack
 * k. So those ratios are tried as the c of white_pair.h, and the likeliest weights a_k - c a_j win.
 *
 * For most partners, a weight's negative log-likelihood is taken as ln(|a| + s), where s is the
 * sample's deviation. Unlike a count of nonzeros, that also rewards weights that only come nearer
 * to zero. But a wrong mixture can give a very common partner more small weights than the true one
 * does. Such a partner has weights enough for a histogram, which then gives their likelihood. */
#include "discovery/white_unmix.h"

#include "discovery/white_pair.h"
#include "linalg/fast_math.h"
#include "linalg/vector.h"

enum { MOST_RATIOS = 32, BINS = 32, LEAST_HISTOGRAM_USES = 200 };

/* Atom k is a partner of j if it is in this share of j's samples. */
#define PARTNER_SHARE 0.25

/* A partner in this share of all samples is common. */
#define COMMON_SHARE 0.3F

/* A change must lower the negative log-likelihood by this, and by a little for each user. */
#define LEAST_FALL 2.0
#define LEAST_FALL_PER_USER 0.02

/* Atoms may be tied if k is in this share of j's samples. */
#define TIED_SHARE 0.5

/* The density of an atom's weights over all samples: a Gaussian for the zeros, and a histogram. */
typedef struct {
    float zero_share;
    float bin_width; /* the bins are centred on zero; 0 if the atom is not common */
    float densities[BINS];
} weight_density;

static size_t bin_of(const weight_density *density, float weight) {
    return (size_t)fminf(fmaxf(weight / density->bin_width + 0.5F * BINS, 0), BINS - 1);
}

static void measure_density(const ac_white_fit *fit, size_t atom, weight_density *density) {
    ac_sparse_row users = ac_csr_row(&fit->users, atom);
    if (fit->shares[atom] < COMMON_SHARE || users.count < LEAST_HISTOGRAM_USES)
        return;
    /* The bins reach four times the root mean square to each side. */
    density->bin_width =
        (float)(8 * ac_norm(users.values, users.count) / sqrt((double)users.count) / BINS);
    density->zero_share = 1 - fit->shares[atom];
    float step = 1 / ((float)fit->samples.rows * density->bin_width);
    /* The floor keeps a few odd weights from deciding. */
    for (size_t bin = 0; bin < BINS; bin++)
        density->densities[bin] = 0.002F * (float)users.count * step;
    for (size_t i = 0; i < users.count; i++)
        density->densities[bin_of(density, users.values[i])] += step;
}

/* The inverse of the likelihood of one weight, given in deviations, up to a factor. */
static inline float unlikelihood(const weight_density *density, float weight, float deviation,
                                 bool nonnegative) {
    if (density->bin_width > 0)
        return 1 / (density->zero_share * 0.33F * ac_exp(-0.35F * weight * weight) +
                    deviation * density->densities[bin_of(density, weight * deviation)]);
    /* A non-negative code cannot have a negative weight, and would lose it. */
    float loss = nonnegative && weight < -1 ? 0.25F * (weight + 1) * (weight + 1) : 0;
    return (1 + fabsf(weight)) * (1 + loss);
}

static double cost_after(const ac_white_pair *pair, const weight_density *density, float ratio) {
    enum { FACTORS_IN_A_DOUBLE = 16 };
    bool nonnegative = pair->fit->task->coding.nonnegative;
    double sum = 0;
    double product = 1;
    for (size_t i = 0; i < pair->count; i++) {
        product *= unlikelihood(density, pair->partner[i] - ratio * pair->own[i],
                                pair->deviations[i], nonnegative);
        if (i % FACTORS_IN_A_DOUBLE == FACTORS_IN_A_DOUBLE - 1) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

/* The ratio of the least cost, or 0 if that is not clearly below the present one. */
static float best_ratio(const ac_white_pair *pair, const weight_density *density) {
    double least =
        cost_after(pair, density, 0) - LEAST_FALL - LEAST_FALL_PER_USER * (double)pair->count;
    float best = 0;
    for (size_t i = 0, tried = 0; i < pair->count && tried < MOST_RATIOS; i++) {
        if (fabsf(pair->partner[i]) < 2 || pair->own[i] == 0)
            continue;
        float ratio = pair->partner[i] / pair->own[i];
        double cost = cost_after(pair, density, ratio);
        tried++;
        if (cost < least) {
            least = cost;
            best = ratio;
        }
    }
    return best;
}

static void mix(ac_white_fit *fit, const ac_white_pair *pair, size_t partner, float ratio) {
    ac_add_scaled(ac_row(fit->atoms, pair->atom), ratio, ac_row(pair->atoms, partner),
                  fit->atoms.cols);
}

static void normalize(ac_white_fit *fit, size_t atom) {
    ac_unit(ac_row(fit->atoms, atom), ac_row(fit->atoms, atom), fit->atoms.cols);
}

bool ac_white_unmix(ac_white_fit *fit, const float *is_kept, ac_error *error) {
    AC_WHITE_PAIR pair = {0};
    size_t count = fit->atoms.rows;
    bool *has_moved = AC_NEW(&pair.arena, bool, count);
    weight_density *densities = AC_NEW(&pair.arena, weight_density, count);
    if (!ac_white_pair_init(&pair, fit, error))
        return false;
    for (size_t k = 0; k < count; k++)
        measure_density(fit, k, &densities[k]);
    for (size_t j = count; j-- > 0;) {
        ac_white_pair_set_atom(&pair, j);
        for (size_t k = 0; is_kept[j] != 0 && k < count; k++) {
            /* The codes are out of date for a partner that has moved. */
            if (!ac_white_is_partner(&pair, k, PARTNER_SHARE) || is_kept[k] == 0 || has_moved[k])
                continue;
            ac_white_pair_set_partner(&pair, k);
            float ratio = best_ratio(&pair, &densities[k]);
            mix(fit, &pair, k, ratio);
            has_moved[j] |= ratio != 0;
            fit->moves.unmixed += ratio != 0;
        }
        if (has_moved[j])
            normalize(fit, j);
    }
    return true;
}

/* Whether the partner is in far more of the atom's samples than chance would put it, and no users
 * truly lack it. Their weights would crowd around zero, whereas weights that are small by chance
 * are no denser there than a little further out. The inner band holds every weight that a code
 * drops. */
static bool is_tied_to(const ac_white_pair *pair, size_t partner) {
    double share = pair->fit->shares[partner];
    double expected = share * (double)pair->count;
    float width = 4 / sqrtf(pair->remainder);
    double inner = 0;
    double outer = 0;
    for (size_t i = 0; i < pair->count; i++) {
        float size = fabsf(pair->partner[i]);
        inner += size < width;
        outer += size >= width && size < 2 * width;
    }
    return pair->together[partner] > expected + 4 * sqrt(expected * (1 - share)) &&
           inner - outer < 4 * sqrt(inner + outer + 1);
}

bool ac_white_settle_ties(ac_white_fit *fit, size_t *tied, ac_error *error) {
    AC_WHITE_PAIR pair = {0};
    if (!ac_white_pair_init(&pair, fit, error))
        return false;
    *tied = 0;
    for (size_t j = 0; j < fit->atoms.rows; j++) {
        ac_white_pair_set_atom(&pair, j);
        bool is_tied = false;
        for (size_t k = 0; k < fit->atoms.rows; k++) {
            if (!ac_white_is_partner(&pair, k, TIED_SHARE) || fit->shares[k] <= fit->shares[j])
                continue;
            ac_white_pair_set_partner(&pair, k);
            if (!is_tied_to(&pair, k))
                continue;
            is_tied = true;
            mix(fit, &pair, k, ac_white_pair_slope(&pair));
        }
        if (is_tied)
            normalize(fit, j);
        *tied += is_tied;
    }
    return true;
}
