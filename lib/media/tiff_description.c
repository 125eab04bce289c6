#include "media/tiff_description.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

/* The positive number after the first `key`, or 1. */
static size_t count_after(const char *text, const char *key) {
    const char *found = strstr(text, key);
    return found ? ac_max(strtoul(found + strlen(key), NULL, 10), 1) : 1;
}

/* DimensionOrder lists the axes from the fastest to the slowest, as in XYZCT. */
static void read_ome(const char *pixels, ac_tiff_description *description) {
    static const char key[] = "DimensionOrder=\"XY";
    const char *order = strstr(pixels, key);
    if (!order)
        return;
    description->channels =
        ac_max(count_after(pixels, " SizeC=\"") / count_after(pixels, " SamplesPerPixel=\""), 1);
    for (order += strlen(key); *order == 'Z' || *order == 'T'; order++)
        description->channel_stride =
            ac_product(description->channel_stride,
                       count_after(pixels, *order == 'Z' ? " SizeZ=\"" : " SizeT=\""));
}

/* {"shape": [5, 2, 64, 64], "axes": "ZCYX", "truncated": true}, where the last two are optional. */
static void read_tifffile(const char *text, size_t page_values, ac_tiff_description *description) {
    json_auto_t *object = json_loads(text, 0, NULL);
    const json_t *shape = json_object_get(object, "shape");
    const char *axes = ac_json_get_text(object, "axes");
    size_t values = 1;
    for (size_t axis = json_array_size(shape); axis-- > 0;) {
        size_t size = ac_max((size_t)json_integer_value(json_array_get(shape, axis)), 1);
        if (axis < strlen(axes) && axes[axis] == 'C' && values >= page_values) {
            description->channels = size;
            description->channel_stride = values / page_values;
        }
        values = ac_product(values, size);
    }
    if (json_is_true(json_object_get(object, "truncated")))
        description->pages = values / page_values;
}

ac_tiff_description ac_parse_tiff_description(const char *text, size_t page_values) {
    ac_tiff_description description = {.channels = 1, .channel_stride = 1};
    const char *ome_pixels = strstr(text, "<Pixels ");
    if (strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0) {
        description.is_imagej = true;
        description.pages = strstr(text, "\nimages=") ? count_after(text, "\nimages=") : 0;
        description.channels = count_after(text, "\nchannels=");
    } else if (ome_pixels) {
        read_ome(ome_pixels, &description);
    } else if (*text == '{') {
        read_tifffile(text, page_values, &description);
    }
    return description;
}

void ac_append_tiff_description(ac_buffer *out, const char *text) {
    json_auto_t *object = *text == '{' ? json_loads(text, 0, NULL) : NULL;
    if (json_object_get(object, "shape") && json_object_del(object, "truncated") == 0)
        ac_json_append(out, object);
    else
        ac_buffer_append(out, text, strlen(text));
}
