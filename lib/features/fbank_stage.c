#include "features/fbank_stage.h"

#include "dataset/files.h"
#include "features/fbank.h"
#include "linalg/vector.h"
#include "media/alignment.h"
#include "media/audio.h"

#include <string.h>

/* An alignment may overrun its audio by this many seconds before it counts as another file's. */
#define MAX_OVERRUN 0.1

typedef struct {
    ac_stage base;
    ac_fbank_settings settings;
    ac_fbank fbank;
    const char *alignments;
} fbank_stage;

static void set_key(ac_buffer *key, const char *path, size_t folders) {
    const char *end = path + strlen(path);
    const char *start = end;
    for (size_t slashes = 0; start > path && (slashes += start[-1] == '/') <= folders;)
        start--;
    const char *dot = strrchr(start, '.');
    if (dot && !strchr(dot, '/'))
        end = dot;
    for (; start < end; start++)
        ac_buffer_append(key, *start == '/' ? "_" : start, 1);
}

/* Labels each frame by the phone at its centre. Frames outside the alignment are left out. */
static bool label_frames(const fbank_stage *stage, const char *audio_path, const ac_image *audio,
                         size_t *first, size_t *count, ac_strings *labels, ac_error *error) {
    AC_BUFFER path = {0};
    AC_SCOPED(ac_alignment_free) ac_alignment alignment = {0};
    if (!ac_alignment_find(stage->alignments, audio_path, &path, error) ||
        !ac_alignment_read(&alignment, path.data, audio->rate, error))
        return false;
    double rate = (double)audio->rate;
    double end = alignment.ends[alignment.phones.count - 1];
    if (end > (double)audio->width / rate + MAX_OVERRUN)
        return ac_fail(error, AC_BAD_DATA,
                       "the audio ends at %.2f s, but its alignment %s at %.2f s",
                       (double)audio->width / rate, path.data, end);
    for (size_t frame = 0, phone = 0; frame < *count; frame++) {
        double centre =
            ((double)(frame * stage->fbank.shift) + (double)stage->fbank.frame / 2) / rate;
        while (phone < alignment.phones.count && alignment.ends[phone] <= centre)
            phone++;
        if (centre < alignment.start)
            *first = frame + 1;
        else if (phone < alignment.phones.count &&
                 !ac_strings_add(labels, ac_strings_at(&alignment.phones, phone), error))
            return false;
    }
    *count = labels->count;
    return *count > 0 || ac_fail(error, AC_BAD_DATA, "its alignment %s covers no frame", path.data);
}

static void subtract_mean(ac_matrix frames) {
    for (size_t k = 0; k < frames.cols; k++) {
        double sum = 0;
        for (size_t t = 0; t < frames.rows; t++)
            sum += ac_row(frames, t)[k];
        for (size_t t = 0; t < frames.rows; t++)
            ac_row(frames, t)[k] -= (float)(sum / (double)frames.rows);
    }
}

static bool make_frames(const fbank_stage *stage, const ac_record *in, ac_record *out,
                        ac_error *error) {
    AC_BUFFER storage = {0};
    AC_IMAGE audio = {0};
    const ac_buffer *file = ac_record_file(in, &storage, error);
    if (!file || !ac_audio_decode(&audio, file->data, file->size, true, error))
        return false;
    if (audio.rate != stage->settings.sample_rate)
        return ac_fail(error, AC_BAD_DATA, "its sample rate is %zu, but fbank.sample_rate is %zu",
                       audio.rate, stage->settings.sample_rate);
    if (ac_find_nonfinite(audio.pixels, audio.width) < audio.width)
        return ac_fail(error, AC_BAD_DATA, "the audio holds NaN or infinity");
    size_t first = 0;
    size_t count = ac_fbank_frames(&stage->fbank, audio.width);
    if (count == 0)
        return ac_fail(error, AC_BAD_DATA, "it has %zu samples, fewer than one frame", audio.width);
    if (stage->alignments
            ? !label_frames(stage, in->key.data, &audio, &first, &count, &out->labels, error)
            : !ac_record_copy_names(out, in, error))
        return false;
    ac_buffer_truncate(&out->key, 0);
    set_key(&out->key, in->key.data, stage->settings.key_folders);
    if (!ac_record_resize(out, count, stage->settings.filters, error) ||
        !ac_fbank_compute(&stage->fbank, audio.pixels + first * stage->fbank.shift,
                          ac_record_matrix(out), error))
        return false;
    if (stage->settings.subtract_mean)
        subtract_mean(ac_record_matrix(out));
    return true;
}

static bool apply(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                  ac_error *error) {
    (void)thread;
    return make_frames((fbank_stage *)base, in, out, error) ||
           ac_fail_in(error, "%s", ac_input_name(in->key.data));
}

bool ac_add_fbank(ac_chain *chain, const ac_config *config, const char *alignments,
                  ac_error *error) {
    const ac_header *input = ac_chain_header(chain);
    if (input->content != AC_AUDIO_FILES)
        return ac_fail(error, AC_BAD_DATA, "the input holds %s, not WAV, FLAC or SPHERE audio",
                       ac_content_names[input->content]);
    ac_fbank_settings settings;
    ac_config_read(config, &ac_fbank_section, &settings);
    json_t *lineage = ac_config_resolve(config, AC_KEYS("fbank"));
    json_object_del(json_object_get(lineage, "fbank"),
                    "key_folders"); /* it does not shape the frames */
    fbank_stage *stage = ac_chain_add(
        chain, sizeof *stage,
        (ac_stage){ac_header_derive(input, AC_FRAMES, settings.filters, lineage), .apply = apply},
        error);
    if (!stage)
        return false;
    stage->settings = settings;
    stage->alignments = alignments;
    return ac_fbank_init(&stage->fbank, &settings, &stage->base.arena, error);
}
