#include "dataset/files.h"

#include "base/text.h"
#include "format/questions.h"
#include "media/audio.h"
#include "media/image_file.h"
#include "media/tiff.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = INT_MAX };

static const ac_file_type image_files = {AC_IMAGE_FILES, "images", AC_WORDS(AC_IMAGE_SUFFIXES),
                                         ac_image_matches};
static const ac_file_type audio_files = {AC_AUDIO_FILES, "recordings", AC_WORDS(AC_AUDIO_SUFFIXES),
                                         ac_audio_matches};
static const ac_file_type question_files = {AC_QUESTIONS, "questions", AC_WORDS(".question"),
                                            ac_question_file_matches};
const ac_file_type *const ac_file_types[] = {&image_files, &audio_files, &question_files, NULL};

bool ac_has_type_suffix(const ac_file_type *type, const char *path) {
    for (size_t i = 0; type->suffixes[i]; i++)
        if (ac_has_suffix(path, type->suffixes[i]))
            return true;
    return false;
}

static bool is_regular_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool ac_is_of_type(const ac_file_type *type, const char *path) {
    if (ac_has_type_suffix(type, path))
        return true;
    ac_error ignored;
    size_t size;
    AC_INPUT *input = is_regular_file(path) ? ac_input_open(path, &ignored) : NULL;
    const char *head = input ? ac_input_peek(input, 256, &size, &ignored) : NULL;
    return head && type->matches(head, size);
}

bool ac_files_add(ac_files *files, const char *path, const char *label, ac_error *error) {
    files->labelled += *label != '\0';
    return ac_strings_add(&files->paths, path, error) &&
           ac_strings_add_name(&files->labels, label, strlen(label), error);
}

void ac_files_free(ac_files *files) {
    ac_strings_free(&files->paths);
    ac_strings_free(&files->labels);
}

typedef struct {
    ac_reader base;
    ac_files files;
    ac_buffer bytes;
    ac_input *single; /* borrowed: the one question file, already open */
    size_t next;
} file_reader;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    file_reader *reader = (file_reader *)base;
    if (reader->next == reader->files.paths.count)
        return ac_reader_end(base);
    const char *path = ac_strings_at(&reader->files.paths, reader->next);
    const char *label = ac_strings_at(&reader->files.labels, reader->next);
    reader->next++;
    ac_buffer_append(&record->key, path, strlen(path));
    if (reader->single)
        return ac_question_file_read(reader->single, record, error);
    if (base->header.content == AC_QUESTIONS) {
        AC_INPUT *input = ac_input_open(path, error);
        return (input && ac_question_file_read(input, record, error)) ||
               ac_fail_in(error, "%s", path);
    }
    record->rows = 1;
    ac_buffer_append(&record->file_bytes, reader->bytes.data, reader->bytes.size);
    return ac_buffer_check(&record->key, error) && ac_buffer_check(&record->file_bytes, error) &&
           (!*label || ac_strings_add(&record->labels, label, error));
}

static void release(ac_reader *base) {
    file_reader *reader = (file_reader *)base;
    ac_files_free(&reader->files);
    ac_buffer_free(&reader->bytes);
}

static bool check_files(const ac_files *files, ac_error *error) {
    for (size_t i = 0; files->labelled && i < files->paths.count; i++)
        if (!*ac_strings_at(&files->labels, i))
            return ac_fail(error, AC_BAD_DATA,
                           "%s has no class, but other %s have; give it one or take it out",
                           ac_strings_at(&files->paths, i), files->type->plural);
    return files->paths.count > 0 ||
           ac_fail(error, AC_BAD_DATA, "no samples: it holds no %s", files->type->plural);
}

ac_reader *ac_files_open(ac_files *files, ac_error *error) {
    file_reader *reader =
        check_files(files, error) ? ac_reader_new(sizeof *reader, next, release, error) : NULL;
    if (!reader)
        return NULL;
    reader->base.header = files->type == &question_files
                              ? ac_question_header()
                              : (ac_header){files->type->content, .grouped = true};
    reader->base.header.expected = files->paths.count;
    reader->files = *files;
    *files = (ac_files){0};
    return &reader->base;
}

ac_reader *ac_single_file_open(ac_input *input, const char *path, const ac_file_type *type,
                               ac_error *error) {
    AC_FILES files = {.type = type};
    file_reader *reader =
        ac_files_add(&files, path, "", error) ? (file_reader *)ac_files_open(&files, error) : NULL;
    if (!reader)
        return NULL;
    if (type == &question_files)
        reader->single = input;
    /* A stack may not fit in memory, so it is opened again where that is possible. */
    size_t size;
    const char *head = ac_input_peek(input, 4, &size, error);
    bool reopens = head && ac_tiff_matches(head, size) && is_regular_file(path);
    return ac_reader_if(reader->single || reopens ||
                            ac_input_append_rest(input, &reader->bytes, MAX_FILE_BYTES, error),
                        &reader->base);
}

const ac_buffer *ac_record_file(const ac_record *record, ac_buffer *storage, ac_error *error) {
    if (record->file_bytes.size)
        return &record->file_bytes;
    AC_INPUT *input = ac_input_open(ac_buffer_text(&record->key), error);
    ac_buffer_truncate(storage, 0);
    return input && ac_input_append_rest(input, storage, MAX_FILE_BYTES, error) ? storage : NULL;
}
