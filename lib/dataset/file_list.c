#include "dataset/file_list.h"

#include "base/log.h"
#include "base/text.h"
#include "format/audio.h"
#include "format/delimited.h"
#include "format/image.h"
#include "format/labels.h"
#include "format/questions.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FOLDER_DEPTH = 16, MAX_FILE_BYTES = INT_MAX };

/* Pictures that we cannot decode are listed too, so that they are refused by name, not lost. */
static const ac_file_kind image_files = {AC_IMAGE_FILES, "images",
                                         AC_WORDS(".jpg", ".jpeg", ".png", ".pgm", ".ppm", ".pnm",
                                                  ".bmp", ".gif", ".tif", ".tiff", ".webp", ".heic",
                                                  ".avif"),
                                         ac_image_matches};
static const ac_file_kind audio_files = {AC_AUDIO_FILES, "recordings",
                                         AC_WORDS(".wav", ".flac", ".sph"), ac_audio_matches};
static const ac_file_kind question_files = {AC_QUESTIONS, "questions", AC_WORDS(".question"),
                                            ac_question_file_matches};
const ac_file_kind *const ac_file_kinds[] = {&image_files, &audio_files, &question_files, NULL};

typedef struct {
    ac_reader base;
    const ac_file_kind *kind;
    ac_strings paths, labels; /* "" for no label */
    ac_buffer bytes;
    ac_input *single; /* borrowed: the one question file, already open */
    size_t next, labelled;
    size_t label_column; /* from 1, if a list's header names it */
} list_reader;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    list_reader *reader = (list_reader *)base;
    if (reader->next == reader->paths.count)
        return ac_reader_end(base);
    const char *path = ac_strings_at(&reader->paths, reader->next),
               *label = ac_strings_at(&reader->labels, reader->next);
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
    list_reader *reader = (list_reader *)base;
    ac_strings_free(&reader->paths);
    ac_strings_free(&reader->labels);
    ac_buffer_free(&reader->bytes);
}

static list_reader *new_reader(const ac_file_kind *kind, ac_error *error) {
    list_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (reader) {
        reader->kind = kind;
        reader->base.header = kind == &question_files ? ac_question_header()
                                                      : (ac_header){kind->content, .grouped = true};
    }
    return reader;
}

static bool add_file(list_reader *reader, const char *path, const char *label, ac_error *error) {
    reader->base.header.expected++;
    reader->labelled += *label != '\0';
    return ac_strings_add(&reader->paths, path, error) &&
           ac_strings_add_name(&reader->labels, label, strlen(label), error);
}

static ac_reader *finish(list_reader *reader, bool ok, ac_error *error) {
    return ac_reader_if(
        ok && (reader->paths.count > 0 ||
               ac_fail(error, AC_BAD_DATA, "no samples: it holds no %s", reader->kind->plural)),
        &reader->base);
}

static bool has_kind_suffix(const ac_file_kind *kind, const char *path) {
    for (size_t i = 0; kind->suffixes[i]; i++)
        if (ac_has_suffix(path, kind->suffixes[i]))
            return true;
    return false;
}

static bool is_of_kind(const ac_file_kind *kind, const char *path) {
    if (has_kind_suffix(kind, path))
        return true;
    struct stat status;
    ac_error ignored;
    size_t size;
    AC_INPUT *input =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? ac_input_open(path, &ignored) : NULL;
    const char *head = input ? ac_input_peek(input, 256, &size, &ignored) : NULL;
    return head && kind->matches(head, size);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool walk(list_reader *reader, const char *folder, const char *label, int depth,
                 ac_error *error) {
    if (depth > MAX_FOLDER_DEPTH)
        return ac_fail(error, AC_BAD_DATA,
                       "folders nest more than %d deep at %s; is there a loop of links?",
                       MAX_FOLDER_DEPTH, folder);
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, by_bytes);
    if (count < 0)
        return ac_fail(error, AC_BAD_DATA, "cannot list %s: %s", folder, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        AC_BUFFER path = {0};
        struct stat status;
        ac_buffer_printf(&path, "%s%s%s", folder, ac_has_suffix(folder, "/") ? "" : "/",
                         entries[i]->d_name);
        ok = ok && ac_buffer_check(&path, error);
        if (ok && stat(path.data, &status) == 0 && S_ISDIR(status.st_mode))
            ok = walk(reader, path.data, depth == 0 ? entries[i]->d_name : label, depth + 1, error);
        else if (ok && is_of_kind(reader->kind, path.data))
            ok = add_file(reader, path.data, label, error);
        else if (ok)
            ac_detail("passing over %s", path.data);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool require_all_labelled(const list_reader *reader, ac_error *error) {
    for (size_t i = 0; reader->labelled && i < reader->paths.count; i++)
        if (!*ac_strings_at(&reader->labels, i))
            return ac_fail(error, AC_BAD_DATA,
                           "%s has no class, but other %s have; give it one or take it out",
                           ac_strings_at(&reader->paths, i), reader->kind->plural);
    return true;
}

ac_reader *ac_folder_open(const char *folder, ac_error *error) {
    for (const ac_file_kind *const *kind = ac_file_kinds; *kind; kind++) {
        list_reader *reader = new_reader(*kind, error);
        if (!reader)
            return NULL;
        bool ok = walk(reader, folder, "", 0, error) && require_all_labelled(reader, error);
        if (!ok || reader->paths.count)
            return ac_reader_if(ok, &reader->base);
        ac_reader_if(false, &reader->base);
    }
    ac_error_set(error, AC_BAD_DATA,
                 "no samples: the folder holds no images, recordings or questions");
    return NULL;
}

/* Writes where an entry of the list at `list_path` lies, and returns whether it exists. */
static bool locate(const char *entry, const char *list_path, char path[static PATH_MAX]) {
    const char *slash = *entry == '/' ? NULL : strrchr(list_path, '/');
    int length = snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash - list_path) + 1 : 0,
                          list_path, entry);
    if (length < PATH_MAX && access(path, F_OK) == 0)
        return true;
    snprintf(path, PATH_MAX, "%s", entry);
    return access(path, F_OK) == 0;
}

/* Whether any cell of a line ends as such a file's name does. */
static bool has_path_cell(const char *line, const ac_file_kind *kind) {
    for (size_t length; !strchr("\r\n", *line); line += length + strspn(line + length, "\t,;\"")) {
        char ending[16];
        length = strcspn(line, "\t,;\"\r\n");
        size_t kept = ac_min(length, sizeof ending - 1);
        snprintf(ending, sizeof ending, "%.*s", (int)kept, line + length - kept);
        if (has_kind_suffix(kind, ac_trim(ending)))
            return true;
    }
    return false;
}

bool ac_file_list_matches(const char *head, size_t size, const char *path,
                          const ac_file_kind *kind) {
    enum { LINES_TRIED = 12 };
    const char *end = head + size;
    for (int line = 0; head < end && line < LINES_TRIED; line++) {
        char entry[PATH_MAX], located[PATH_MAX];
        bool quoted = *head == '"';
        snprintf(entry, sizeof entry, "%.*s",
                 (int)ac_min(strcspn(head + quoted, quoted ? "\"" : "\t,;\r\n"), PATH_MAX),
                 head + quoted);
        char *name = ac_trim(entry), *space = strrchr(name, ' ');
        if (*name != '#' && (has_kind_suffix(kind, name) ||
                             (*name && locate(name, path, located) && is_of_kind(kind, located))))
            return true;
        if (space)
            *space = '\0';
        if (*name != '#' && (has_kind_suffix(kind, name) || has_path_cell(head, kind)))
            return true;
        head += strcspn(head, "\r\n");
        head += strspn(head, "\r\n");
    }
    return false;
}

/* Names are made valid UTF-8 on reading, which a path of other bytes must not stay. */
static void restore_bytes(char *text) {
    char *to = text;
    for (; *text; text++) {
        bool escaped = strncmp(text, "\\x", 2) == 0 && strspn(text + 2, "89abcdef") >= 1 &&
                       strspn(text + 3, "0123456789abcdef") >= 1;
        *to++ = (char)(escaped ? strtol((char[]){text[2], text[3], '\0'}, NULL, 16) : *text);
        text += escaped ? 3 : 0;
    }
    *to = '\0';
}

/* The first cell that is named as such a file, else the first of all. */
static size_t find_path_cell(const ac_file_kind *kind, const ac_strings *cells) {
    for (size_t i = 0; i < cells->count; i++)
        if (has_kind_suffix(kind, ac_strings_at(cells, i)))
            return i;
    return 0;
}

static bool add_entry(list_reader *reader, const ac_strings *cells, const char *list_path,
                      ac_error *error) {
    char entry[PATH_MAX], path[PATH_MAX];
    size_t path_cell = find_path_cell(reader->kind, cells),
           label_cell = reader->label_column ? reader->label_column - 1 : path_cell == 0;
    snprintf(entry, sizeof entry, "%s", ac_strings_at(cells, path_cell));
    const char *label = label_cell < cells->count ? ac_strings_at(cells, label_cell) : "";
    char *space = strrchr(entry, ' ');
    if (cells->count == 1 && space && !has_kind_suffix(reader->kind, entry) &&
        !locate(entry, list_path, path)) { /* Caffe's "path label" */
        label = ac_strings_at(cells, 0) + (space - entry) + 1;
        *space = '\0';
    }
    restore_bytes(entry);
    bool is_file = locate(ac_trim(entry), list_path, path) || has_kind_suffix(reader->kind, path);
    if (!is_file && reader->paths.count == 0) { /* a title or a header */
        for (size_t i = 0; cells->count > 2 && i < cells->count; i++)
            if (ac_is_label_heading(ac_strings_at(cells, i)))
                reader->label_column = i + 1;
        return true;
    }
    if (cells->count > 2 && !reader->label_column)
        return ac_fail(
            error, AC_BAD_DATA,
            "%zu columns; keep a path and a label, or name the latter `label` in a header",
            cells->count);
    return add_file(reader, path, label, error);
}

static bool read_list(list_reader *reader, ac_input *input, const char *path, ac_error *error) {
    AC_SCOPED(ac_delimited_free) ac_delimited table = {0};
    AC_STRINGS cells = {0};
    if (!ac_delimited_start(&table, input, "\t;,", error))
        return false;
    while (ac_delimited_next(&table, &cells, error)) {
        if (cells.count == 0)
            return require_all_labelled(reader, error);
        if (!add_entry(reader, &cells, path, error))
            return ac_fail_in(error, "line %zu", table.line);
    }
    return false;
}

ac_reader *ac_file_list_open(ac_input *input, const char *path, const ac_file_kind *kind,
                             ac_error *error) {
    list_reader *reader = new_reader(kind, error);
    return reader ? finish(reader, read_list(reader, input, path, error), error) : NULL;
}

ac_reader *ac_single_file_open(ac_input *input, const char *path, const ac_file_kind *kind,
                               ac_error *error) {
    list_reader *reader = new_reader(kind, error);
    if (reader && kind == &question_files)
        reader->single = input;
    return reader ? finish(reader,
                           (reader->single ||
                            ac_input_append_rest(input, &reader->bytes, MAX_FILE_BYTES, error)) &&
                               add_file(reader, path, "", error),
                           error)
                  : NULL;
}

static bool write_entry(ac_writer *writer, const ac_record *record, ac_error *error) {
    char folder[PATH_MAX];
    const char *key = ac_buffer_text(&record->key);
    AC_BUFFER path = {0};
    if (*key != '/' && getcwd(folder, sizeof folder))
        ac_buffer_printf(&path, "%s/", folder);
    ac_buffer_printf(&path, "%s", key);
    ac_delimited_append_cell(&writer->scratch, ac_buffer_text(&path));
    if (record->labels.count) {
        ac_buffer_append(&writer->scratch,
                         ac_has_suffix(ac_output_path(writer->output), ".csv") ? "," : "\t", 1);
        ac_delimited_append_cell(&writer->scratch, ac_record_label(record, 0));
    }
    ac_buffer_append(&writer->scratch, "\n", 1);
    return ac_buffer_check(&path, error) &&
           ac_output_write_buffer(writer->output, &writer->scratch, error);
}

const ac_write_format ac_file_list_format = {"tsv", .is_text = true, .holds_labels = true,
                                             .put = write_entry};

const ac_buffer *ac_record_file(const ac_record *record, ac_buffer *storage, ac_error *error) {
    if (record->file_bytes.size)
        return &record->file_bytes;
    AC_INPUT *input = ac_input_open(ac_buffer_text(&record->key), error);
    ac_buffer_truncate(storage, 0);
    return input && ac_input_append_rest(input, storage, MAX_FILE_BYTES, error) ? storage : NULL;
}
