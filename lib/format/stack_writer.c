#include "format/stack_writer.h"

#include "format/csv.h"
#include "format/npy.h"
#include "linalg/vector.h"
#include "record/writer.h"

#include <math.h>

static bool is_table(ac_signal_format format) {
    return format == AC_AS_CSV || format == AC_AS_TSV;
}

/* A table is written at once. */
static size_t pages_in_block(const ac_stack_writer *writer) {
    return is_table(writer->format) ? writer->pages : writer->axes.pages_in_block;
}

bool ac_stack_writer_start(ac_stack_writer *writer, const ac_image *page,
                           const ac_image_metadata *metadata, ac_error *error) {
    ac_signal_format *format = &writer->format;
    ac_axes *axes = &writer->axes;
    if (*format == AC_AS_IT_CAME && metadata->tiff.is_known)
        *format = AC_AS_TIFF;
    if (*format == AC_AS_IT_CAME && (writer->pages > 1 || axes->is_given))
        *format = AC_AS_NPY;
    bool is_matrix = is_table(*format) && axes->is_given && axes->rank == 2;
    if (writer->pages > 1 && *format != AC_AS_TIFF && *format != AC_AS_NPY && !is_matrix)
        return ac_fail(error, AC_BAD_USAGE,
                       "the input has %zu pages, and a .%s file holds one; write .tif or .npy",
                       writer->pages, ac_signal_format_names[*format]);
    if (!ac_fit_signal_format(page, format, error) ||
        (!is_table(*format) && !ac_output_require_binary(writer->output, error)))
        return false;
    writer->writes_blocks =
        is_matrix || (*format == AC_AS_NPY && (writer->pages > 1 || axes->is_given));
    if (!writer->writes_blocks)
        return true;
    size_t sizes[] = {writer->pages, page->height, page->width, page->channels};
    bool has_channels = page->channels > 1;
    if (!axes->rank &&
        !ac_axes_resolve(axes, 3 + has_channels, sizes, has_channels ? "zyxc" : "zyx", error))
        return false;
    writer->block =
        AC_NEW(&writer->arena, float, pages_in_block(writer) * ac_axes_page_values(axes));
    return ac_arena_check(&writer->arena, error);
}

void ac_stack_writer_round(const ac_stack_writer *writer, ac_image *page,
                           const ac_image_metadata *metadata) {
    if (writer->format == AC_AS_PNG && !page->white)
        ac_scale_to_white(page);
    bool has_levels = writer->format == AC_AS_PNG || writer->format == AC_AS_TIFF;
    float levels = page->white > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
    ac_element type = ac_tiff_element_for(page, metadata);
    for (size_t i = 0; i < ac_image_values(page); i++) {
        float *value = &page->pixels[i];
        if (page->white)
            *value = fminf(fmaxf(*value, 0), 1);
        if (has_levels)
            *value = page->white ? rintf(levels * *value) / levels
                                 : (float)ac_nearest_sample(type, *value);
    }
}

static bool put_into_block(ac_stack_writer *writer, size_t index, ac_image *page, ac_error *error) {
    const ac_axes *axes = &writer->axes;
    if (page->height != axes->height || page->width != axes->width ||
        page->channels != axes->channels)
        return ac_fail(error, AC_BAD_USAGE,
                       "page %zu differs in size from the others, so they cannot share an array; "
                       "write .tif",
                       index + 1);
    if (page->white)
        ac_scale(page->pixels, (float)page->white, ac_image_values(page));
    size_t pages = pages_in_block(writer);
    ac_axes_put_page(axes, writer->block, index % pages, page->pixels);
    if ((index + 1) % pages != 0)
        return true;
    if (is_table(writer->format))
        return ac_write_matrix(writer->output,
                               writer->format == AC_AS_CSV ? &ac_csv_format : &ac_tsv_format,
                               (ac_matrix){writer->block, axes->sizes[0], axes->sizes[1]}, error);
    AC_BUFFER header = {0};
    if (index < pages)
        ac_npy_append_header(&header, "<f4", axes->rank, axes->sizes);
    return ac_output_write_buffer(writer->output, &header, error) &&
           ac_output_write(writer->output, writer->block,
                           pages * ac_axes_page_values(axes) * sizeof(float), error);
}

bool ac_stack_writer_put(ac_stack_writer *writer, ac_image *page, ac_image_metadata *metadata,
                         ac_error *error) {
    size_t index = writer->written++;
    if (writer->writes_blocks)
        return put_into_block(writer, index, page, error);
    if (writer->pages == 1)
        return ac_write_signal_with(writer->output, writer->format, page, metadata, error);
    if (!writer->tiff)
        writer->tiff = ac_tiff_writer_open(writer->pages, page, metadata, error);
    return writer->tiff && ac_tiff_writer_put(writer->tiff, page, metadata, error) &&
           (writer->written < writer->pages ||
            ac_tiff_writer_finish(writer->tiff, writer->output, error));
}

void ac_stack_writer_free(ac_stack_writer *writer) {
    ac_tiff_writer_close(&writer->tiff);
    ac_arena_free(&writer->arena);
}
