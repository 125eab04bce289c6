/* Signals: pictures, sounds, and arrays that are one picture or one sequence as a whole. */
#ifndef AC_DATASET_SIGNALS_H
#define AC_DATASET_SIGNALS_H

#include "dataset/source.h"
#include "media/image.h"

/* Like ac_images_open(), but it also takes recordings, and an array of one or two axes as a single
 * signal. */
ac_reader *ac_signals_open(ac_reader *reader, ac_error *error);

enum { AC_MOST_COLOUR_CHANNELS = 4 };

/* The same, but an array of three axes is height x width x channels if its last axis is at most
 * AC_MOST_COLOUR_CHANNELS long. */
ac_reader *ac_signals_with_channels_open(ac_reader *reader, ac_error *error);

/* The same, but if `letters` is not NULL, it names an array's axes as restore.axes does. */
ac_reader *ac_signals_with_axes_open(ac_reader *reader, const char *letters, ac_error *error);

/* Whether such a reader's signals are one pixel high. */
static inline bool ac_has_sequences(const ac_header *header) {
    return header->content == AC_AUDIO_FILES || header->shape.height == 1;
}

#endif
