#include "format/signal_writer.h"

#include "base/text.h"
#include "format/csv.h"
#include "format/npy.h"
#include "io/extensions.h"
#include "linalg/vector.h"
#include "media/audio.h"
#include "media/png.h"
#include "media/tiff_writer.h"
#include "record/writer.h"

#include <strings.h>

const char *const ac_signal_format_names[] = {"png", "tif", "wav", "npy", "csv", "tsv", NULL};

bool ac_signal_format_for(const char *path, const char *name, ac_signal_format *format,
                          ac_error *error) {
    const char *word = name ? name : ac_extension(path);
    int found = strcasecmp(word, "tiff") == 0
                    ? AC_AS_TIFF
                    : ac_find_word_in_any_case(ac_signal_format_names, word);
    *format = found < 0 ? AC_AS_IT_CAME : (ac_signal_format)found;
    if (found < 0 && name)
        return ac_fail(error, AC_BAD_USAGE,
                       "cannot write a signal as '%s'; choose " AC_SIGNAL_FORMATS, name);
    return found >= 0 || ac_check_extension(path, AC_SIGNAL_FORMATS, error);
}

bool ac_fit_signal_format(const ac_image *signal, ac_signal_format *format, ac_error *error) {
    bool is_picture = signal->height > 1 && (signal->channels == 1 || signal->channels == 3);
    if (*format == AC_AS_IT_CAME && signal->rate)
        *format = AC_AS_WAV;
    if (*format == AC_AS_IT_CAME)
        *format = is_picture && signal->white ? AC_AS_PNG : AC_AS_NPY;
    if (*format == AC_AS_PNG && !is_picture)
        return ac_fail(
            error, AC_BAD_USAGE,
            "a PNG holds a picture with 1 or 3 channels, and this is not one; write .npy or %s",
            signal->rate ? ".wav" : ".tif");
    if (*format == AC_AS_TIFF && signal->rate)
        return ac_fail(error, AC_BAD_USAGE,
                       "a TIFF holds pictures, and this is a sound; write .wav or .npy");
    if (*format == AC_AS_WAV && !signal->rate)
        return ac_fail(error, AC_BAD_USAGE,
                       "a WAV file needs a sample rate, and the input was not a sound; write .npy");
    return true;
}

static void restore_units(ac_image *signal) {
    if (signal->white)
        ac_scale(signal->pixels, (float)signal->white, ac_image_values(signal));
    signal->white = 0;
}

void ac_append_signal_header(ac_buffer *out, const ac_image *signal, size_t count) {
    size_t axes[4];
    size_t rank = 0;
    if (count > 1)
        axes[rank++] = count;
    if (signal->height > 1)
        axes[rank++] = signal->height;
    axes[rank++] = signal->width;
    if (signal->channels > 1)
        axes[rank++] = signal->channels;
    ac_npy_append_header(out, "<f4", rank, axes);
}

bool ac_write_signal_values(ac_output *output, ac_image *signal, ac_error *error) {
    restore_units(signal);
    return ac_output_write(output, signal->pixels, ac_image_values(signal) * sizeof(float), error);
}

/* A line for each row of a picture, or for each sample of a sequence. */
static bool write_table(ac_output *output, const ac_format *format, ac_image *signal,
                        ac_error *error) {
    restore_units(signal);
    size_t lines = signal->height > 1 ? signal->height : signal->width;
    return ac_write_matrix(
        output, format, (ac_matrix){signal->pixels, lines, ac_image_values(signal) / lines}, error);
}

static bool encode_picture(ac_image *picture, const ac_image_metadata *metadata, ac_buffer *out,
                           ac_error *error) {
    if (!picture->white)
        ac_scale_to_white(picture);
    return ac_png_encode_with(picture, metadata, out, error);
}

static bool write_tiff(ac_output *output, ac_image *picture, ac_image_metadata *metadata,
                       ac_error *error) {
    AC_SCOPED(ac_tiff_writer_close)
    ac_tiff_writer *writer = ac_tiff_writer_open(1, picture, metadata, error);
    return writer && ac_tiff_writer_put(writer, picture, metadata, error) &&
           ac_tiff_writer_finish(writer, output, error);
}

bool ac_write_signal(ac_output *output, ac_signal_format format, ac_image *signal,
                     ac_error *error) {
    return ac_write_signal_with(output, format, signal, &(ac_image_metadata){0}, error);
}

bool ac_write_signal_with(ac_output *output, ac_signal_format format, ac_image *signal,
                          ac_image_metadata *metadata, ac_error *error) {
    if (!ac_fit_signal_format(signal, &format, error))
        return false;
    if (format == AC_AS_CSV || format == AC_AS_TSV)
        return write_table(output, format == AC_AS_CSV ? &ac_csv_format : &ac_tsv_format, signal,
                           error);
    if (!ac_output_require_binary(output, error))
        return false;
    if (format == AC_AS_TIFF)
        return write_tiff(output, signal, metadata, error);
    AC_BUFFER bytes = {0};
    if (format == AC_AS_NPY) {
        ac_append_signal_header(&bytes, signal, 1);
        return ac_output_write_buffer(output, &bytes, error) &&
               ac_write_signal_values(output, signal, error);
    }
    bool encoded = format == AC_AS_WAV ? ac_wav_encode(signal, &bytes, error)
                                       : encode_picture(signal, metadata, &bytes, error);
    return encoded && ac_output_write_buffer(output, &bytes, error);
}
