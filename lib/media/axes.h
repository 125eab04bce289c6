/* The one rule for what an array's axes mean. Each axis has a letter: y and x are a picture's rows
 * and columns, c is channels, z counts pages, and t is time. Time counts pages if there is an x,
 * and is otherwise the length of a sequence, such as a sound. */
#ifndef AC_MEDIA_AXES_H
#define AC_MEDIA_AXES_H

#include "media/image.h"

enum { AC_MAX_AXES = 5 };

/* A row-major array, seen as pages of one size. */
typedef struct {
    size_t rank, sizes[AC_MAX_AXES];
    char letters[AC_MAX_AXES + 1];
    bool is_given; /* the user named the axes */
    size_t pages, height, width, channels;
    bool is_sequence; /* its pages are one value high */
    /* The fewest consecutive pages whose values are contiguous: 1 if t and z come first. */
    size_t pages_in_block;
} ac_axes;

/* `given` is the text of restore.axes. If it is NULL, the rank decides: t, yx, yxc or zyxc, where c
 * is at most AC_MAX_CHANNELS long. Three axes with a longer last one are zyx, and a picture that is
 * one pixel wide or high is a sequence. Fails for any other shape, naming the key. */
bool ac_axes_resolve(ac_axes *axes, size_t rank, const size_t *sizes, const char *given,
                     ac_error *error);

/* After a page was refused for its size: adds the value of restore.axes that the user may have
 * meant to the message, if there is one. */
void ac_axes_add_advice(const ac_axes *axes, ac_error *error);

static inline size_t ac_axes_page_values(const ac_axes *axes) {
    return axes->height * axes->width * axes->channels;
}

/* Copy a page out of the array, as height x width x channels, and back into it. */
void ac_axes_get_page(const ac_axes *axes, const float *array, size_t page, float *pixels);
void ac_axes_put_page(const ac_axes *axes, float *array, size_t page, const float *pixels);

#endif
