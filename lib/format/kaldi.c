#include "format/kaldi.h"

#include "base/log.h"
#include "base/text.h"
#include "format/kaldi_object.h"
#include "record/writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_KEY_BYTES = 4096 };

/* Where the text after the first word and its blanks starts; `size` if there is none. */
static size_t after_key(const char *head, size_t size) {
    size_t at = 0;
    while (at < size && isspace((unsigned char)head[at]))
        at++;
    size_t start = at;
    while (at < size && (unsigned char)head[at] > ' ')
        at++;
    if (at == start || at == size || !isblank((unsigned char)head[at]))
        return size;
    while (at < size && isblank((unsigned char)head[at]))
        at++;
    return at;
}

bool ac_kaldi_binary_matches(const char *head, size_t size) {
    size_t at = after_key(head, size);
    return at + 2 <= size && memcmp(head + at, "\0B", 2) == 0;
}

/* Whether the text is PATH:OFFSET, perhaps with a range in brackets. A time of day or a pair of
 * LIBSVM's can look the same, so a path that starts with a digit must be an archive or exist. */
static bool is_place_in_archive(char *text) {
    char *colon = strrchr(text, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (digits == 0 || !strchr("[", colon[1 + digits]))
        return false;
    *colon = '\0';
    if (!strpbrk(text, "./"))
        return false;
    return !isdigit((unsigned char)*text) || ac_has_suffix(text, ".ark") || access(text, F_OK) == 0;
}

static bool is_script(const char *head, size_t size) {
    char place[MAX_KEY_BYTES] = "";
    size_t at = after_key(head, size);
    memcpy(place, head + at,
           ac_min(ac_min(strcspn(head + at, "\r\n"), size - at), sizeof place - 1));
    char *text = ac_trim(place);
    return *head != '#' &&
           (ac_has_suffix(text, " |") || ac_has_suffix(text, ".mat") || is_place_in_archive(text));
}

/* A text archive of matrices or vectors, or a script. */
static bool matches_text(const char *head, size_t size) {
    size_t at = after_key(head, size);
    return (at + 1 < size && head[at] == '[' && isspace((unsigned char)head[at + 1])) ||
           is_script(head, size);
}

bool ac_kaldi_table_matches(const char *head, size_t size) {
    size_t at = after_key(head, size);
    return at < size && head[at] != '\n' && head[at] != '\r';
}

/* Walks the entries of an archive or a script. */
typedef struct {
    ac_input *input;
    bool script;
    ac_input *archive; /* the archive that the script last referred to, kept open */
    ac_buffer archive_path, line;
} entries;

static void free_entries(entries *table) {
    ac_input_close(&table->archive);
    ac_buffer_free(&table->archive_path);
    ac_buffer_free(&table->line);
}

static bool start_entries(entries *table, ac_input *input, ac_error *error) {
    size_t size;
    const char *head = ac_input_peek(input, MAX_KEY_BYTES, &size, error);
    *table = (entries){input, .script = head && is_script(head, size)};
    return head != NULL;
}

/* Leaves `key` empty at the end. */
static bool read_key(ac_input *input, ac_buffer *key, ac_error *error) {
    for (;;) {
        size_t size;
        char byte;
        const char *next = ac_input_peek(input, 1, &size, error);
        if (!next)
            return false;
        if (size == 0)
            return key->size == 0 ||
                   ac_fail(error, AC_BAD_DATA, "the archive is cut short in the middle of a key");
        if (key->size && (*next == '\n' || *next == '\r'))
            return true; /* an empty entry */
        if (!ac_input_read(input, &byte, 1, error))
            return false;
        if (isspace((unsigned char)byte) && key->size)
            return ac_buffer_check(key, error);
        if ((unsigned char)byte > ' ' && key->size < MAX_KEY_BYTES)
            ac_buffer_append(key, &byte, 1);
        else if (!isspace((unsigned char)byte))
            return ac_fail(error, AC_BAD_DATA, "the archive is corrupt where a key should be");
    }
}

static ac_input *follow_script(entries *table, ac_error *error) {
    bool found;
    if (!ac_input_line(table->input, &table->line, &found, error))
        return NULL;
    char empty[] = "";
    char *path = found ? ac_trim(table->line.data) : empty;
    char *colon = strrchr(path, ':');
    if (*path == '|' || ac_has_suffix(path, "|") || ac_has_suffix(path, "]") ||
        strcmp(path, "-") == 0) {
        ac_error_set(error, AC_BAD_DATA,
                     "'%.200s' is a command or a range, and commands are never run; write an "
                     "archive with copy-feats",
                     path);
        return NULL;
    }
    size_t offset = 0;
    if (colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")]) {
        offset = strtoull(colon + 1, NULL, 10);
        *colon = '\0';
    }
    if (!table->archive || strcmp(path, ac_buffer_text(&table->archive_path)) != 0) {
        ac_input_close(&table->archive);
        ac_buffer_truncate(&table->archive_path, 0);
        ac_buffer_printf(&table->archive_path, "%s", path);
        table->archive = ac_input_open_regular(path, error);
    }
    if (table->archive && ac_input_seek(table->archive, offset, error))
        return table->archive;
    ac_error_prefix(error, "%s", path);
    return NULL;
}

/* Reads a key, and sets `object` to where its object comes next; NULL at the end. */
static bool next_entry(entries *table, ac_buffer *key, ac_input **object, ac_error *error) {
    *object = NULL;
    ac_buffer_truncate(key, 0);
    if (!read_key(table->input, key, error))
        return false;
    if (key->size)
        *object = table->script ? follow_script(table, error) : table->input;
    return *object || key->size == 0 || ac_fail_in(error, "%s", key->data);
}

typedef struct {
    ac_reader base;
    entries table;
    ac_record first; /* read early, to learn the width */
} kaldi_reader;

static bool read_record(kaldi_reader *reader, ac_record *record, ac_error *error) {
    for (ac_input *object; next_entry(&reader->table, &record->key, &object, error);) {
        if (!object)
            return ac_reader_end(&reader->base);
        if (!ac_kaldi_read_matrix(object, record, error))
            return ac_fail_in(error, "%s", record->key.data);
        size_t cols = reader->base.header.cols;
        if (record->rows)
            return !cols || record->cols == cols ||
                   ac_fail(error, AC_BAD_DATA, "%s has %zu columns, but the first matrix has %zu",
                           record->key.data, record->cols, cols);
        ac_warn("skipping %s, which is empty", record->key.data);
    }
    return false;
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    kaldi_reader *reader = (kaldi_reader *)base;
    if (reader->first.rows == 0)
        return read_record(reader, record, error);
    ac_record_free(record);
    *record = reader->first;
    reader->first = (ac_record){0};
    return true;
}

static void release(ac_reader *base) {
    free_entries(&((kaldi_reader *)base)->table);
    ac_record_free(&((kaldi_reader *)base)->first);
}

static ac_reader *open_archive(ac_input *input, const ac_read_options *options, ac_error *error) {
    (void)options;
    kaldi_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return NULL;
    bool ok =
        start_entries(&reader->table, input, error) && read_record(reader, &reader->first, error);
    if (reader->base.ended)
        ac_error_set(error, AC_BAD_DATA, "no samples");
    reader->base.header = (ac_header){AC_ROWS, reader->first.cols, .grouped = true};
    return ac_reader_if(ok, &reader->base);
}

bool ac_kaldi_read_table(ac_input *input, json_t *labels, ac_error *error) {
    AC_SCOPED(free_entries) entries table = {0};
    AC_BUFFER key = {0};
    AC_BUFFER words = {0};
    ac_input *object;
    if (!start_entries(&table, input, error))
        return false;
    while (next_entry(&table, &key, &object, error)) {
        if (!object)
            return true;
        ac_buffer_truncate(&words, 0);
        if (json_object_get(labels, key.data))
            return ac_fail(error, AC_BAD_DATA, "the key %s occurs twice", key.data);
        if (!ac_kaldi_read_words(object, &words, error))
            return ac_fail_in(error, "%s", key.data);
        if (json_object_set_new_nocheck(labels, key.data, ac_json_text(ac_buffer_text(&words))) !=
            0)
            return ac_fail_memory(error);
    }
    return false;
}

static void append_word(ac_buffer *out, const char *text) {
    for (; *text; text++)
        ac_buffer_append(out, (unsigned char)*text <= ' ' ? "_" : text, 1);
}

static void append_key(ac_buffer *out, const ac_record *record, size_t first_row) {
    if (record->key.size)
        append_word(out, record->key.data);
    else
        ac_buffer_printf(out, "rows-%09zu", first_row);
}

/* Labels beside an archive are a text archive with the same keys. */
static void append_alignment(ac_buffer *out, const ac_record *record, size_t first_row) {
    append_key(out, record, first_row);
    for (size_t row = 0; row < record->rows; row++) {
        ac_buffer_append(out, " ", 1);
        append_word(out, ac_record_label(record, row));
    }
    ac_buffer_append(out, "\n", 1);
}

static bool write_record(ac_writer *writer, const ac_record *record, ac_error *error) {
    append_key(&writer->scratch, record, writer->rows);
    ac_buffer_append(&writer->scratch, " \0BFM ", 6);
    for (int axis = 0; axis < 2; axis++) {
        ac_buffer_append(&writer->scratch, "\4", 1);
        ac_buffer_append(&writer->scratch,
                         &(int32_t){(int32_t)(axis ? record->cols : record->rows)}, 4);
    }
    return ac_output_write_buffer(writer->output, &writer->scratch, error) &&
           ac_write_dense_rows(writer, record, error);
}

const ac_format ac_kaldi_format = {
    .name = "ark",
    .title = "Kaldi's .ark and .scp",
    .matches_binary = ac_kaldi_binary_matches,
    .matches_text = matches_text,
    .open = open_archive,
    .put = write_record,
    .append_labels = append_alignment,
};

bool ac_kaldi_strip_specifier(const char **path, bool for_writing, ac_error *error) {
    const char *text = *path;
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz,");
    bool is_archive = strncmp(text, "ark", 3) == 0;
    bool is_specifier = (is_archive || strncmp(text, "scp", 3) == 0) && text[length] == ':' &&
                        (length == 3 || text[3] == ',');
    if (!is_specifier || access(text, F_OK) == 0)
        return true;
    *path = text + length + 1;
    if (**path == '|' || ac_has_suffix(*path, "|"))
        return ac_fail(error, AC_BAD_USAGE,
                       "'%.200s' is a command, and commands are never run; use the shell's pipe "
                       "and ark:-",
                       text);
    if (for_writing && !(is_archive && length == 3))
        return ac_fail(error, AC_BAD_USAGE,
                       "cannot write '%.200s': only a binary archive is written; use ark:FILE, or "
                       "pipe ark:- into copy-feats",
                       text);
    return true;
}
