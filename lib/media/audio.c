#include "media/audio.h"

#include "base/memory.h"
#include "io/bytes.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_VALUES = 1 << 14 };

static bool starts_with(const char *head, size_t size, const char *signature) {
    return size >= strlen(signature) && memcmp(head, signature, strlen(signature)) == 0;
}

static bool is_sphere(const char *head, size_t size) {
    return starts_with(head, size, "NIST_1A");
}

/* A tag, or the header of a frame of layer II or III with a valid bit rate and sample rate. */
static bool is_mpeg(const unsigned char *head) {
    unsigned layer = head[1] >> 1 & 3;
    unsigned bit_rate = head[2] >> 4;
    return (memcmp(head, "ID3", 3) == 0 && head[3] <= 4) ||
           (head[0] == 0xFF && head[1] >= 0xE0 && (layer == 1 || layer == 2) && bit_rate > 0 &&
            bit_rate < 15 && (head[2] >> 2 & 3) != 3);
}

bool ac_audio_matches(const char *head, size_t size) {
    /* A container's signature, and the kind of content that it names at byte 8. */
    static const char *const containers[][2] = {
        {"RIFF", "WAVE"}, {"RIFX", "WAVE"}, {"RF64", "WAVE"}, {"FORM", "AIFF"},
        {"FORM", "AIFC"}, {"FORM", "8SVX"}, {"FORM", "16SV"}};
    static const char *const signatures[] = {"fLaC", "NIST_1A", "PVF1\n", "Creative Voice File\x1A",
                                             "Extended Instrument: "};
    /* A table could begin with one of these, but it would have no NUL. */
    static const char *const binary_signatures[] = {
        "OggS",         "caff",         ".snd",        "dns.",          "riff.\x91",
        " paf",         "fap ",         "2BIT",        "ALawSoundFile", "\x64\xA3\x01",
        "\x64\xA3\x02", "\x64\xA3\x03", "\x64\xA3\x04"};
    enum { HEAD_BYTES = 24 };
    for (size_t i = 0; i < AC_COUNT(signatures); i++)
        if (starts_with(head, size, signatures[i]))
            return true;
    if (size < 12)
        return false;
    for (size_t i = 0; i < AC_COUNT(containers); i++)
        if (memcmp(head, containers[i][0], 4) == 0 && memcmp(head + 8, containers[i][1], 4) == 0)
            return true;
    for (size_t i = 0; i < AC_COUNT(binary_signatures); i++)
        if (starts_with(head, size, binary_signatures[i]) &&
            memchr(head, '\0', ac_min(size, HEAD_BYTES)))
            return true;
    return is_mpeg((const unsigned char *)head);
}

typedef struct {
    const char *bytes;
    sf_count_t size, at;
    ac_buffer *written; /* in place of `bytes`, for a file that is being made */
    /* From the size of an MP3 that does not state its length, libsndfile would guess one, and stop
     * there. Without the size it reads on to the end. */
    bool hides_size;
} memory_file;

static sf_count_t file_size(void *context) {
    return ((memory_file *)context)->size;
}

static sf_count_t file_tell(void *context) {
    return ((memory_file *)context)->at;
}

static sf_count_t file_seek(sf_count_t offset, int whence, void *context) {
    memory_file *file = context;
    if (whence == SEEK_END && file->hides_size)
        return -1;
    if (whence == SEEK_CUR)
        offset += file->at;
    else if (whence == SEEK_END)
        offset += file->size;
    if (offset < 0)
        offset = 0;
    file->at = offset < file->size ? offset : file->size;
    return file->at;
}

static sf_count_t file_read(void *target, sf_count_t count, void *context) {
    memory_file *file = context;
    count = count < file->size - file->at ? count : file->size - file->at;
    memcpy(target, file->bytes + file->at, (size_t)count);
    file->at += count;
    return count;
}

static sf_count_t file_write(const void *source, sf_count_t count, void *context) {
    memory_file *file = context;
    sf_count_t end = file->at + count;
    if (end > file->size) {
        if (!ac_buffer_extend(file->written, (size_t)(end - file->size)))
            return 0;
        file->size = end;
    }
    char *start = file->written->data + file->written->size - file->size;
    memcpy(start + file->at, source, (size_t)count);
    file->at = end;
    return count;
}

/* The least size that the header gives the file, or 0. */
static size_t claimed_size(const char *bytes, size_t size) {
    if (starts_with(bytes, size, "RIFF"))
        return ac_little_endian(bytes + 4, 4);
    if (starts_with(bytes, size, "RIFX") || starts_with(bytes, size, "FORM"))
        return ac_big_endian(bytes + 4, 4);
    if (starts_with(bytes, size, ".snd"))
        return ac_big_endian(bytes + 8, 4);
    if (size >= 28 && starts_with(bytes, size, "RF64"))
        return ac_little_endian(bytes + 20, 8);
    return size >= 24 && starts_with(bytes, size, "riff") ? ac_little_endian(bytes + 16, 8) : 0;
}

/* Whether the last page of an Ogg stream lacks the flag that ends it, or some of its bytes. */
static bool is_cut_ogg(const unsigned char *bytes, size_t size) {
    enum { FLAGS_AT = 5, END_OF_STREAM = 4, PAGE_HEADER = 27 };
    size_t at = 0;
    bool has_ended = false;
    while (at + PAGE_HEADER <= size && memcmp(bytes + at, "OggS", 4) == 0) {
        size_t table = at + PAGE_HEADER;
        size_t segments = bytes[table - 1];
        has_ended = bytes[at + FLAGS_AT] & END_OF_STREAM;
        at = table + segments;
        for (size_t i = table; i < ac_min(table + segments, size); i++)
            at += bytes[i];
    }
    return at > size || !has_ended;
}

/* Whether a chunk of a CAF file runs past its end. A size of -1 means "up to the end". */
static bool is_cut_caf(const char *bytes, size_t size) {
    enum { FILE_HEADER = 8, CHUNK_HEADER = 12 };
    for (size_t at = FILE_HEADER; at + CHUNK_HEADER <= size;) {
        size_t length = ac_big_endian(bytes + at + 4, 8);
        at += CHUNK_HEADER;
        if (length > size - at)
            return length != UINT64_MAX;
        at += length;
    }
    return false;
}

/* libsndfile shortens most cut files in silence, so compare with what the header says. */
static bool is_cut(const char *bytes, size_t size, const SF_INFO *info) {
    static const char key[] = "sample_count -i ";
    const char *count =
        is_sphere(bytes, size) && size > 1024 ? memmem(bytes, 1000, key, strlen(key)) : NULL;
    if (count)
        return strtoll(count + strlen(key), NULL, 10) > info->frames;
    if (starts_with(bytes, size, "OggS"))
        return is_cut_ogg((const unsigned char *)bytes, size);
    if (starts_with(bytes, size, "caff"))
        return is_cut_caf(bytes, size);
    size_t claimed = size >= 12 ? claimed_size(bytes, size) : 0;
    return claimed > size && claimed < 0x7F000000; /* larger sizes mean "unknown", as from a pipe */
}

static bool read_samples(SNDFILE *file, const SF_INFO *info, ac_image *sound, ac_error *error) {
    float block[BLOCK_VALUES];
    size_t channels = (size_t)info->channels;
    for (sf_count_t frames;
         (frames = sf_readf_float(file, block, BLOCK_VALUES / info->channels)) > 0;) {
        size_t first = sound->width;
        sound->width += (size_t)frames;
        if (!AC_GROW(sound->pixels, sound->capacity, ac_image_values(sound), error))
            return false;
        if (sound->channels == channels) {
            memcpy(ac_pixel(sound, first, 0), block, (size_t)frames * channels * sizeof *block);
            continue;
        }
        for (size_t i = 0; i < (size_t)frames; i++) {
            float sum = 0;
            for (size_t channel = 0; channel < channels; channel++)
                sum += block[i * channels + channel];
            sound->pixels[first + i] = sum / (float)channels;
        }
    }
    bool whole = sf_error(file) == SF_ERR_NO_ERROR &&
                 (info->frames == SF_COUNT_MAX || sound->width == (size_t)info->frames);
    return whole || ac_fail(error, AC_BAD_DATA,
                            "the audio is corrupt or cut short after %zu samples", sound->width);
}

static size_t bits_of(const SF_INFO *info) {
    switch (info->format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_FLOAT:
    case SF_FORMAT_DOUBLE:
        return 0;
    case SF_FORMAT_PCM_24:
        return 24;
    case SF_FORMAT_PCM_32:
        return 32;
    default:
        return 16; /* the others all decode to at most that */
    }
}

static SNDFILE *open_file(memory_file *file, int mode, SF_INFO *info, ac_error *error) {
    SF_VIRTUAL_IO access = {file_size, file_seek, file_read, file_write, file_tell};
    SNDFILE *opened;
#pragma omp critical(sndfile) /* its error text on opening is global */
    {
        opened = sf_open_virtual(&access, mode, info, file);
        if (!opened)
            ac_error_set(error, AC_BAD_DATA, "corrupt or unsupported audio: %s", sf_strerror(NULL));
    }
    return opened;
}

bool ac_audio_decode(ac_image *sound, const void *bytes, size_t size, bool mixes, ac_error *error) {
    SF_INFO info = {0};
    memory_file memory = {bytes, (sf_count_t)size, .hides_size = size >= 4 && is_mpeg(bytes)};
    SNDFILE *file = open_file(&memory, SFM_READ, &info, error);
    if (!file)
        return false;
    *sound = (ac_image){.height = 1,
                        .channels = mixes ? 1 : (size_t)info.channels,
                        .pixels = sound->pixels,
                        .capacity = sound->capacity,
                        .rate = (size_t)info.samplerate,
                        .bits = bits_of(&info)};
    bool ok = is_cut(bytes, size, &info) ? ac_fail(error, AC_BAD_DATA, "the audio is cut short")
                                         : read_samples(file, &info, sound, error);
    sf_close(file);
    return ok;
}

bool ac_wav_encode(const ac_image *sound, ac_buffer *out, ac_error *error) {
    SF_INFO info = {.samplerate = (int)sound->rate,
                    .channels = (int)sound->channels,
                    .format =
                        SF_FORMAT_WAV | (sound->bits == 16 ? SF_FORMAT_PCM_16 : SF_FORMAT_FLOAT)};
    memory_file memory = {.written = out};
    SNDFILE *file = open_file(&memory, SFM_WRITE, &info, error);
    if (!file)
        return false;
    /* The PEAK chunk has a time stamp, and the same input must give the same bytes. */
    sf_command(file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    /* libsndfile divides by 32768 when it reads, but would multiply by 32767 here. */
    sf_command(file, SFC_SET_NORM_FLOAT, NULL, SF_FALSE);
    float block[BLOCK_VALUES];
    size_t block_frames = BLOCK_VALUES / sound->channels;
    for (size_t first = 0; first < sound->width; first += block_frames) {
        size_t frames = ac_min(block_frames, sound->width - first);
        memcpy(block, ac_pixel(sound, first, 0), frames * sound->channels * sizeof *block);
        for (size_t i = 0; sound->bits == 16 && i < frames * sound->channels; i++)
            block[i] = fminf(fmaxf(rintf(32768 * block[i]), INT16_MIN), INT16_MAX);
        sf_writef_float(file, block, (sf_count_t)frames);
    }
    sf_close(file);
    return ac_buffer_check(out, error);
}
