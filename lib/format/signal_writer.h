/* Writing a picture, a sound or a sequence as a file. */
#ifndef AC_FORMAT_SIGNAL_WRITER_H
#define AC_FORMAT_SIGNAL_WRITER_H

#include "io/output.h"
#include "media/image_metadata.h"

typedef enum {
    AC_AS_PNG,
    AC_AS_TIFF,
    AC_AS_WAV,
    AC_AS_NPY,
    AC_AS_CSV,
    AC_AS_TSV,
    AC_AS_IT_CAME
} ac_signal_format;

/* By ac_signal_format, as extensions; NULL-terminated. */
extern const char *const ac_signal_format_names[];
#define AC_SIGNAL_FORMATS "png, tif, wav, npy, csv or tsv"

/* The format that `name` gives, or if that is NULL, the path's extension. */
bool ac_signal_format_for(const char *path, const char *name, ac_signal_format *format,
                          ac_error *error);

/* Replaces AC_AS_IT_CAME with WAV for a sound, PNG for a picture of whole numbers, and otherwise
 * .npy. Fails if the format cannot hold the signal. */
bool ac_fit_signal_format(const ac_image *signal, ac_signal_format *format, ac_error *error);

/* Arrays get the units that the signal was stored in. The signal may be rescaled on the way. */
bool ac_write_signal(ac_output *output, ac_signal_format format, ac_image *signal, ac_error *error);

/* The same, keeping as much of the metadata as the format holds. */
bool ac_write_signal_with(ac_output *output, ac_signal_format format, ac_image *signal,
                          ac_image_metadata *metadata, ac_error *error);

/* The two parts of a .npy file that holds `count` signals of one size. With a count above 1, that
 * is its first axis. */
void ac_append_signal_header(ac_buffer *out, const ac_image *signal, size_t count);
bool ac_write_signal_values(ac_output *output, ac_image *signal, ac_error *error);

#endif
