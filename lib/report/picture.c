#include "report/picture.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

/* With more features than this, a bar is narrower than two pixels. */
enum { MAX_BARS = 400 };

const char *const ac_picture_names[] = {"bars", "top", "curve", "patch", "gradients", NULL};

static bool parse_shape(const char *text, ac_shape *shape) {
    char *end;
    *shape = (ac_shape){.height = strtoul(text, &end, 10), .channels = 1};
    if (*end == 'x')
        shape->width = strtoul(end + 1, &end, 10);
    if (*end == 'x')
        shape->channels = strtoul(end + 1, &end, 10);
    return *end == '\0' && shape->width > 0 && (shape->channels == 1 || shape->channels == 3);
}

bool ac_parse_picture(const char *text, size_t cols, ac_picture *picture, ac_error *error) {
    int kind = ac_find_word(ac_picture_names, text);
    if (kind >= 0 && kind < AC_PATCH) {
        *picture = (ac_picture){.kind = (ac_picture_kind)kind};
        return true;
    }
    picture->kind = AC_PATCH;
    if (!parse_shape(text, &picture->shape))
        return ac_fail(error, AC_BAD_USAGE,
                       "--picture takes bars, top, curve, or a patch's height and width such as "
                       "8x8, or 8x8x3 in colour; not '%s'",
                       text);
    ac_shape shape = picture->shape;
    size_t values = ac_product(ac_product(shape.height, shape.width), shape.channels);
    return values == cols ||
           ac_fail(error, AC_BAD_USAGE, "--picture %s has %zu values, but an atom has %zu", text,
                   values, cols);
}

/* Whether the features' names are numbers that rise or fall throughout, such as wavelengths. The
 * names 0, 1, 2... are only what a table without names is saved with. */
static bool names_form_axis(const ac_header *header) {
    size_t rises = 0;
    size_t falls = 0;
    bool are_indices = true;
    double last = NAN;
    for (size_t i = 0; i < header->cols; i++) {
        const char *name = ac_value_name(header->columns, i);
        double value;
        if (!name || !ac_parse_number(name, &value))
            return false;
        are_indices &= value == (double)i;
        rises += value > last;
        falls += value < last;
        last = value;
    }
    return !are_indices && ac_max(rises, falls) + 1 == header->cols;
}

/* Whether neighbouring features have a correlation above 0.8 within the atoms. */
static bool are_smooth(ac_matrix atoms) {
    double covariance = 0;
    double variance = 0;
    for (size_t atom = 0; atom < atoms.rows; atom++) {
        const float *values = ac_row(atoms, atom);
        double mean = 0;
        for (size_t i = 0; i < atoms.cols; i++)
            mean += values[i] / (double)atoms.cols;
        for (size_t i = 0; i < atoms.cols; i++) {
            variance += (values[i] - mean) * (values[i] - mean);
            covariance += i > 0 ? (values[i] - mean) * (values[i - 1] - mean) : 0;
        }
    }
    return covariance > 0.8 * variance;
}

ac_picture ac_choose_picture(const ac_header *header, ac_matrix atoms) {
    enum { MIN_CURVE_POINTS = 8 };
    ac_shape shape = header->shape;
    if (header->content == AC_SIFT && atoms.cols == 128)
        return (ac_picture){.kind = AC_GRADIENTS};
    if (shape.height > 1 && (shape.channels == 1 || shape.channels == 3))
        return (ac_picture){AC_PATCH, shape};
    if (shape.height == 1 ||
        (atoms.cols >= MIN_CURVE_POINTS && (names_form_axis(header) || are_smooth(atoms))))
        return (ac_picture){.kind = AC_CURVE};
    return (ac_picture){.kind = atoms.cols <= MAX_BARS ? AC_BARS : AC_TOP_BARS};
}
