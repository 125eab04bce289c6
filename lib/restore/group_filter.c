/* Similar patches, stacked, have few large coefficients in a cosine transform over the channels,
 * the patch and the stack. If a clean coefficient is p, the factor that minimizes the expected
 * squared error of the noisy one, y, is Wiener's: y' = y p^2 / (p^2 + noise^2). The pilot stands in
 * for the clean signal, both for p and for finding similar patches. Each filtered patch is added at
 * its own place, weighted by the inverse of the noise that its group lets through. This is the
 * second step of BM3D (Dabov, Foi, Katkovnik and Egiazarian 2007). */
#include "restore/group_filter.h"

#include "linalg/vector.h"
#include "restore/cosines.h"
#include "restore/group_transform.h"
#include "restore/tiles.h"

#include <math.h>
#include <string.h>

/* How far similar patches are looked for, in sides of a patch. */
enum { REACH = 3 };

/* Distances are taken for up to this many vectors of candidates at once. */
enum { LANES = 8, MAX_VECTORS = 8, CANDIDATES_AT_ONCE = LANES * MAX_VECTORS };

/* The distance between the patches that each start a group, in eighths of a side. */
enum { STEP_IN_EIGHTHS = 3 };

typedef struct {
    size_t width, height;
    float *noisy, *pilot; /* a plane for each opponent colour; the first is the brightness */
    ac_shape patch;
    size_t reach;
    float noise;
    /* For each coefficient of a patch: its noise's variance over noise^2, and 1 / its deviation. */
    float *variances, *inverse_deviations;
    ac_group_transform transform;
} filter;

typedef struct {
    float distance;
    size_t left, top;
} member;

typedef struct {
    member members[AC_GROUP_SIZE]; /* nearest first */
    float *distances;              /* of one row of candidates */
    /* Each has a row for each member, which holds one channel after another. */
    ac_matrix values, pilot_values, scratch;
} group;

/* Each vector of sums is its own chain of additions, so several of them keep the CPU busy. */
AC_INLINE void measure_distances(const filter *work, member from, size_t first_left, size_t top,
                                 size_t count, size_t vectors, float *distances) {
    typedef float vector __attribute__((vector_size(LANES * sizeof(float))));
    for (size_t first = 0; first < count; first += vectors * LANES) {
        vector sums[MAX_VECTORS] = {0};
        for (size_t y = 0; y < work->patch.height; y++) {
            const float *own = work->pilot + (from.top + y) * work->width + from.left;
            const float *others = work->pilot + (top + y) * work->width + first_left + first;
            for (size_t x = 0; x < work->patch.width; x++) {
#pragma GCC unroll 8
                for (size_t k = 0; k < vectors; k++) {
                    vector other;
                    memcpy(&other, others + x + k * LANES, sizeof other);
                    vector difference = own[x] - other;
                    sums[k] += difference * difference;
                }
            }
        }
        memcpy(distances + first, sums, vectors * sizeof *sums);
    }
}

AC_INLINE bool any_below(const float *values, float bound) {
    int found = 0;
#pragma omp simd reduction(| : found)
    for (size_t lane = 0; lane < LANES; lane++)
        found |= values[lane] < bound;
    return found;
}

AC_INLINE void insert_member(member *members, member candidate) {
    size_t place = AC_GROUP_SIZE - 1;
    if (!(candidate.distance < members[place].distance))
        return;
    for (; candidate.distance < members[place - 1].distance; place--)
        members[place] = members[place - 1];
    members[place] = candidate;
}

/* The patch itself comes first, and is repeated if there are too few others. */
AC_INLINE void find_members(const filter *work, size_t left, size_t top, group *found) {
    member *members = found->members;
    for (size_t i = 0; i < AC_GROUP_SIZE; i++)
        members[i] = (member){i == 0 ? -1 : INFINITY, left, top};
    size_t first_left = left - ac_min(left, work->reach);
    size_t count = ac_min(left + work->reach, work->width - work->patch.width) + 1 - first_left;
    size_t last_top = ac_min(top + work->reach, work->height - work->patch.height);
    for (size_t y = top - ac_min(top, work->reach); y <= last_top; y++) {
        /* Patches of 8 x 8 have 49 candidates in a row, and those of 10 x 10 have 61. */
        if (count <= (size_t)(MAX_VECTORS - 1) * LANES)
            measure_distances(work, members[0], first_left, y, count, MAX_VECTORS - 1,
                              found->distances);
        else
            measure_distances(work, members[0], first_left, y, count, MAX_VECTORS,
                              found->distances);
        for (size_t first = 0; first < count; first += LANES) {
            if (!any_below(found->distances + first, members[AC_GROUP_SIZE - 1].distance))
                continue;
            for (size_t x = first; x < ac_min(first + LANES, count); x++)
                if (first_left + x != left || y != top)
                    insert_member(members, (member){found->distances[x], first_left + x, y});
        }
    }
}

AC_INLINE void gather(const filter *work, const float *planes, const group *found, float *values) {
    ac_shape patch = work->patch;
    for (size_t i = 0; i < AC_GROUP_SIZE; i++) {
        for (size_t c = 0; c < patch.channels; c++) {
            member from = found->members[i];
            const float *line = planes + (c * work->height + from.top) * work->width + from.left;
            for (size_t y = 0; y < patch.height; y++, line += work->width, values += patch.width) {
                if (patch.width == LANES) /* a constant size saves the call */
                    memcpy(values, line, LANES * sizeof *line);
                else
                    memcpy(values, line, patch.width * sizeof *line);
            }
        }
    }
}

/* Applies Wiener's factors, and returns the variance of the noise that they let through. The mean
 * of each channel is kept whole, since it need not be near zero. */
AC_INLINE float shrink(const filter *work, group *found) {
    for (size_t c = 0; c < work->patch.channels; c++)
        found->pilot_values.data[c * work->patch.height * work->patch.width] = 1e6F * work->noise;
    const float *restrict inverse_deviations = work->inverse_deviations;
    const float *restrict variances = work->variances;
    float *restrict passed = memset(found->scratch.data, 0, found->values.cols * sizeof(float));
    for (size_t i = 0; i < AC_GROUP_SIZE; i++) {
        float *restrict values = ac_row(found->values, i);
        const float *restrict pilot = ac_row(found->pilot_values, i);
        for (size_t k = 0; k < found->values.cols; k++) {
            float ratio = pilot[k] * inverse_deviations[k];
            float factor = 1 - 1 / (1 + ratio * ratio);
            values[k] *= factor;
            passed[k] += factor * factor;
        }
    }
    return ac_dot(passed, variances, found->values.cols);
}

AC_INLINE void add_members(const filter *work, group *found, float weight, ac_tile *tile) {
    size_t channels = work->patch.channels;
    size_t pixels = work->patch.height * work->patch.width;
    for (size_t i = 0; i < AC_GROUP_SIZE; i++) {
        const float *planes = ac_row(found->values, i);
        for (size_t c = 0; channels > 1 && c < channels; c++)
            for (size_t pixel = 0; pixel < pixels; pixel++)
                found->scratch.data[pixel * channels + c] = planes[c * pixels + pixel];
        ac_tile_add(tile, found->members[i].left, found->members[i].top,
                    channels > 1 ? found->scratch.data : planes, weight);
    }
}

AC_INLINE void filter_group_body(const filter *work, size_t left, size_t top, group *found,
                                 ac_tile *tile) {
    find_members(work, left, top, found);
    gather(work, work->noisy, found, found->values.data);
    gather(work, work->pilot, found, found->pilot_values.data);
    ac_transform_group(&work->transform, false, found->values, found->scratch);
    ac_transform_group(&work->transform, false, found->pilot_values, found->scratch);
    float passed = shrink(work, found);
    ac_transform_group(&work->transform, true, found->values, found->scratch);
    add_members(work, found, 1 / passed, tile);
}
AC_VECTORIZED(filter_group,
              (const filter *work, size_t left, size_t top, group *found, ac_tile *tile),
              (work, left, top, found, tile))

static bool filter_tile(void *context, int thread, ac_tile *tile, ac_error *error) {
    (void)thread;
    const filter *work = context;
    AC_SCRATCH arena = {0};
    size_t size = ac_shape_values(work->patch);
    group found = {.distances = AC_NEW(&arena, float, 2 * work->reach + LANES + CANDIDATES_AT_ONCE),
                   .values = ac_matrix_new(&arena, AC_GROUP_SIZE, size),
                   .pilot_values = ac_matrix_new(&arena, AC_GROUP_SIZE, size),
                   .scratch = ac_matrix_new(&arena, AC_GROUP_SIZE, size)};
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t row = tile->down.first; row < tile->down.end; row++)
        for (size_t column = tile->across.first; column < tile->across.end; column++)
            filter_group(work, ac_patch_start(tile->across.axis, column),
                         ac_patch_start(tile->down.axis, row), &found, tile);
    return true;
}

/* `planes` starts as zeros. */
static void split_into_opponents(const ac_image *image, ac_matrix by_channel, float *planes) {
    size_t pixels = image->width * image->height;
    for (size_t c = 0; c < image->channels; c++)
        for (size_t k = 0; k < image->channels; k++)
            for (size_t i = 0; i < pixels; i++)
                planes[c * pixels + i] +=
                    ac_row(by_channel, c)[k] * image->pixels[i * image->channels + k];
}

static void undo_opponents(ac_image *image, ac_matrix by_channel, float *opponents) {
    for (size_t i = 0; image->channels > 1 && i < ac_image_values(image); i += image->channels) {
        memcpy(opponents, image->pixels + i, image->channels * sizeof(float));
        for (size_t k = 0; k < image->channels; k++) {
            float sum = 0;
            for (size_t c = 0; c < image->channels; c++)
                sum += ac_row(by_channel, c)[k] * opponents[c];
            image->pixels[i + k] = sum;
        }
    }
}

bool ac_filter_groups(const ac_image *noisy, const ac_image *pilot, ac_shape patch,
                      ac_group_noise noise, ac_image *result, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix by_channel = ac_cosine_basis(&arena, 1, patch.channels);
    filter work = {
        noisy->width, noisy->height, AC_NEW(&arena, float, ac_image_values(noisy)),
        /* Distances are taken many at once, which may read past the last pixel. */
        AC_NEW(&arena, float, ac_image_values(noisy) + CANDIDATES_AT_ONCE), patch,
        REACH * patch.width, (float)noise.deviation, AC_NEW(&arena, float, ac_shape_values(patch)),
        AC_NEW(&arena, float, ac_shape_values(patch)), ac_group_transform_for(patch, &arena)};
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t k = 0; k < ac_shape_values(patch); k++) {
        work.variances[k] = noise.variances ? noise.variances[k] : 1;
        work.inverse_deviations[k] = 1 / (work.noise * sqrtf(work.variances[k]));
    }
    split_into_opponents(noisy, by_channel, work.noisy);
    split_into_opponents(pilot, by_channel, work.pilot);
    size_t step = ac_max(STEP_IN_EIGHTHS * patch.width / 8, 1);
    if (!ac_average_patches(&(ac_patch_estimator){patch, step, filter_tile, &work}, result, error))
        return false;
    undo_opponents(result, by_channel, work.noisy);
    return true;
}
