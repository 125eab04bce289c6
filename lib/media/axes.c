#include "media/axes.h"

#include "base/buffer.h"

#include <string.h>

static void append_shape(ac_buffer *out, size_t rank, const size_t *sizes) {
    for (size_t axis = 0; axis < rank; axis++)
        ac_buffer_printf(out, "%s%zu", axis ? " x " : "", sizes[axis]);
}

/* NULL if the shape is ambiguous. */
static const char *usual_letters(size_t rank, const size_t *sizes) {
    if (rank < 1 || rank > 4)
        return NULL;
    bool ends_in_channels = sizes[rank - 1] <= AC_MAX_CHANNELS;
    if (rank == 1)
        return "t";
    if (rank == 2)
        return sizes[1] == 1 ? "tc" : "yx";
    if (rank == 3 && ends_in_channels)
        return sizes[1] == 1 ? "xyc" : "yxc";
    if (rank == 3)
        return "zyx";
    return ends_in_channels ? "zyxc" : NULL;
}

static bool check_letters(const char *letters, ac_error *error) {
    for (const char *letter = letters; *letter; letter++)
        if (!strchr("tzyxc", *letter) || strchr(letter + 1, *letter))
            return ac_fail(error, AC_BAD_USAGE,
                           "restore.axes is '%s'; use each of t, z, y, x and c at most once",
                           letters);
    return strchr(letters, 'x') || (strchr(letters, 't') && !strchr(letters, 'y')) ||
           ac_fail(error, AC_BAD_USAGE,
                   "restore.axes is '%s'; a picture needs y and x, and a sound needs t", letters);
}

typedef enum { PAGE, ROW, COLUMN, CHANNEL, ROLES } axis_role;

static axis_role role_of(const ac_axes *axes, size_t axis) {
    char letter = axes->letters[axis];
    if (letter == 'x' || (letter == 't' && !strchr(axes->letters, 'x')))
        return COLUMN;
    if (letter == 'y')
        return ROW;
    return letter == 'c' ? CHANNEL : PAGE;
}

static void measure(ac_axes *axes) {
    size_t lengths[ROLES] = {1, 1, 1, 1};
    bool is_inside_page = false;
    axes->pages_in_block = 1;
    for (size_t axis = 0; axis < axes->rank; axis++) {
        axis_role role = role_of(axes, axis);
        lengths[role] = ac_product(lengths[role], axes->sizes[axis]);
        is_inside_page |= role != PAGE;
        if (role == PAGE && is_inside_page)
            axes->pages_in_block *= axes->sizes[axis];
    }
    axes->pages = lengths[PAGE];
    axes->height = lengths[ROW];
    axes->width = lengths[COLUMN];
    axes->channels = lengths[CHANNEL];
    axes->is_sequence = axes->height == 1;
}

bool ac_axes_resolve(ac_axes *axes, size_t rank, const size_t *sizes, const char *given,
                     ac_error *error) {
    if (given && !check_letters(given, error))
        return false;
    AC_BUFFER shape = {0};
    append_shape(&shape, rank, sizes);
    const char *letters = given ? given : usual_letters(rank, sizes);
    if (!letters)
        return ac_fail(error, AC_BAD_DATA,
                       "the axes of an array of %s are ambiguous; name up to five with "
                       "restore.axes, such as zcyx for a stack with channels",
                       rank ? ac_buffer_text(&shape) : "one number");
    if (strlen(letters) != rank)
        return ac_fail(error, AC_BAD_USAGE,
                       "restore.axes is '%s', but the array is %s; give one letter for each axis",
                       letters, ac_buffer_text(&shape));
    *axes = (ac_axes){.rank = rank, .is_given = given != NULL};
    memcpy(axes->sizes, sizes, rank * sizeof *sizes);
    memcpy(axes->letters, letters, rank);
    measure(axes);
    if (!axes->pages || !axes->height || !axes->width || !axes->channels)
        return ac_fail(error, AC_BAD_DATA, "the array of %s has no samples",
                       ac_buffer_text(&shape));
    return axes->channels <= AC_MAX_CHANNELS ||
           ac_fail(error, AC_BAD_DATA,
                   "with restore.axes=%s the array has %zu channels, and the limit is %d; z makes "
                   "them pages",
                   letters, axes->channels, AC_MAX_CHANNELS);
}

void ac_axes_add_advice(const ac_axes *axes, ac_error *error) {
    if (axes->is_given || axes->rank < 2 || axes->rank > 3 || axes->is_sequence ||
        ac_min(axes->height, axes->width) > AC_MAX_CHANNELS)
        return;
    const char *advice = "if it is a stack of pages, give restore.axes=zyx";
    if (axes->rank == 2 && axes->width < axes->height)
        advice = "if it is a sound with channels, give restore.axes=tc";
    else if (axes->rank == 2)
        advice = "if it is a sound with channels, give restore.axes=ct";
    else if (axes->letters[0] == 'z')
        advice = "restore.axes names other axes";
    ac_error cause = *error;
    ac_error_set(error, cause.status, "%s. The array's axes were taken as %s; %s", cause.message,
                 axes->letters, advice);
}

/* Sets the distance between neighbours along each role, and returns the page's first index. */
static size_t locate_page(const ac_axes *axes, size_t page, size_t strides[static ROLES]) {
    size_t first = 0;
    size_t stride = 1;
    for (size_t axis = axes->rank; axis-- > 0; stride *= axes->sizes[axis]) {
        axis_role role = role_of(axes, axis);
        strides[role] = stride;
        if (role == PAGE) {
            first += page % axes->sizes[axis] * stride;
            page /= axes->sizes[axis];
        }
    }
    return first;
}

void ac_axes_get_page(const ac_axes *axes, const float *array, size_t page, float *pixels) {
    size_t strides[ROLES] = {0};
    array += locate_page(axes, page, strides);
    for (size_t y = 0; y < axes->height; y++)
        for (size_t x = 0; x < axes->width; x++)
            for (size_t c = 0; c < axes->channels; c++)
                *pixels++ = array[y * strides[ROW] + x * strides[COLUMN] + c * strides[CHANNEL]];
}

void ac_axes_put_page(const ac_axes *axes, float *array, size_t page, const float *pixels) {
    size_t strides[ROLES] = {0};
    array += locate_page(axes, page, strides);
    for (size_t y = 0; y < axes->height; y++)
        for (size_t x = 0; x < axes->width; x++)
            for (size_t c = 0; c < axes->channels; c++)
                array[y * strides[ROW] + x * strides[COLUMN] + c * strides[CHANNEL]] = *pixels++;
}
