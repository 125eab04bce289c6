/* Sounds, through libsndfile. */
#ifndef AC_MEDIA_AUDIO_H
#define AC_MEDIA_AUDIO_H

#include "base/buffer.h"
#include "media/image.h"

#include <stddef.h>

/* Whether the bytes start one of its formats. Those without a signature, such as raw samples, do
 * not count. */
bool ac_audio_matches(const char *head, size_t size);

/* Gives a picture that is one pixel high, with samples from -1 to 1. With `mixes`, it has one
 * channel, the mean of the file's. */
bool ac_audio_decode(ac_image *sound, const void *bytes, size_t size, bool mixes, ac_error *error);

/* Appends a sound as a WAV file: with 16-bit samples if its `bits` is 16, and otherwise floats. */
bool ac_wav_encode(const ac_image *sound, ac_buffer *out, ac_error *error);

#endif
