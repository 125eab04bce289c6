#include "jobs/restore_mask.h"

#include "base/log.h"

#include <math.h>
#include <stdlib.h>

/* Above this share of holes, the mask is more likely the wrong way round. The margin over a half is
 * for masks that drop every other pixel at random. */
#define SUSPICIOUS_SHARE 0.55

bool ac_require_size_of_input(const char *name, const ac_image *page, const ac_image *input,
                              ac_error *error) {
    return (page->width == input->width && page->height == input->height) ||
           ac_fail(error, AC_BAD_DATA,
                   "%s is %zu x %zu (width x height), but the input is %zu x %zu", name,
                   page->width, page->height, input->width, input->height);
}

bool ac_restore_mask_open(ac_restore_mask *mask, const ac_source *source, ac_mask_sense sense,
                          const ac_stack *input, ac_error *error) {
    mask->sense = sense;
    if (!ac_stack_open_beside(&mask->stack, source, input, error))
        return false;
    return mask->stack.pages == 1 || mask->stack.pages == input->pages ||
           ac_fail(error, AC_BAD_DATA,
                   "%s has %zu pages, but the input has %zu; a mask has one page for all, or one "
                   "for each",
                   mask->stack.name, mask->stack.pages, input->pages);
}

/* Returns whether it warned. */
static bool warn_if_odd(const ac_restore_mask *mask, bool has_two_tones) {
    const char *name = mask->stack.name;
    bool marks_black = mask->sense == AC_BLACK_MARKS_HOLES;
    const char *other = marks_black ? "white marks its holes, give it as --holes"
                                    : "black or transparency marks its holes, give it as --mask";
    size_t pixels = mask->page.width * mask->page.height;
    size_t holes = 0;
    for (size_t i = 0; i < pixels; i++)
        holes += mask->holes[i];
    double share = (double)holes / (double)pixels;
    if (share > SUSPICIOUS_SHARE)
        ac_warn("%s marks %.0f%% of the input as missing; if %s", name, 100 * share, other);
    else if (holes == 0 && mask->stack.pages == 1)
        ac_warn("%s marks nothing as missing; if %s", name, other);
    else if (!has_two_tones)
        ac_warn("%s has many greys, so only its pure %s marks holes; paint it in black and white",
                name, marks_black ? "black" : "white");
    else
        return false;
    return true;
}

static bool find_holes(ac_restore_mask *mask, size_t index, const ac_image *page, ac_error *error) {
    AC_IMAGE_METADATA metadata = {0};
    if (!ac_stack_read(&mask->stack, index, &mask->page, &metadata, error) ||
        !ac_require_size_of_input(mask->stack.name, &mask->page, page, error) ||
        !AC_GROW(mask->holes, mask->capacity, page->width * page->height, error))
        return false;
    bool has_two_tones =
        ac_find_holes(&mask->page, &metadata.opacity, mask->sense, page, mask->holes);
    mask->has_warned = mask->has_warned || warn_if_odd(mask, has_two_tones);
    /* Only the size is needed from here on. */
    ac_image size = {.width = page->width, .height = page->height};
    ac_image_free(&mask->page);
    mask->page = size;
    return true;
}

bool ac_restore_mask_apply(ac_restore_mask *mask, size_t index, ac_image *page, ac_image *opacity,
                           ac_error *error) {
    bool is_shared = mask->stack.pages == 1;
    if ((!is_shared || !mask->holes) && !find_holes(mask, is_shared ? 0 : index, page, error))
        return false;
    if (!ac_require_size_of_input(mask->stack.name, &mask->page, page, error))
        return false;
    for (size_t pixel = 0; pixel < page->width * page->height; pixel++) {
        if (!mask->holes[pixel])
            continue;
        for (size_t c = 0; c < page->channels; c++)
            page->pixels[pixel * page->channels + c] = NAN;
        if (opacity->width)
            opacity->pixels[pixel] = 1;
    }
    return true;
}

void ac_restore_mask_free(ac_restore_mask *mask) {
    ac_stack_free(&mask->stack);
    ac_image_free(&mask->page);
    free(mask->holes);
}
