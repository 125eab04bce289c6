#include "dataset/file_list.h"

#include "base/text.h"
#include "csv/delimited.h"
#include "io/output.h"
#include "record/label.h"
#include "record/writer.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Resolves a path from the list, first against the list's folder. Returns whether it exists. */
static bool locate(const char *entry, const char *list_path, char path[static PATH_MAX]) {
    const char *slash = *entry == '/' ? NULL : strrchr(list_path, '/');
    int length = snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash - list_path) + 1 : 0,
                          list_path, entry);
    if (length < PATH_MAX && access(path, F_OK) == 0)
        return true;
    snprintf(path, PATH_MAX, "%s", entry);
    return access(path, F_OK) == 0;
}

/* Whether any cell of the line ends in one of the type's suffixes. */
static bool has_path_cell(const char *line, const ac_file_type *type) {
    for (size_t length; !strchr("\r\n", *line); line += length + strspn(line + length, "\t,;\"")) {
        char ending[16];
        length = strcspn(line, "\t,;\"\r\n");
        size_t kept = ac_min(length, sizeof ending - 1);
        snprintf(ending, sizeof ending, "%.*s", (int)kept, line + length - kept);
        if (ac_has_type_suffix(type, ac_trim(ending)))
            return true;
    }
    return false;
}

bool ac_file_list_matches(const char *head, size_t size, const char *path,
                          const ac_file_type *type) {
    enum { LINES_TRIED = 12 };
    const char *end = head + size;
    for (int line = 0; head < end && line < LINES_TRIED; line++) {
        char entry[PATH_MAX];
        char located[PATH_MAX];
        bool quoted = *head == '"';
        snprintf(entry, sizeof entry, "%.*s",
                 (int)ac_min(strcspn(head + quoted, quoted ? "\"" : "\t,;\r\n"), PATH_MAX),
                 head + quoted);
        char *name = ac_trim(entry);
        char *space = strrchr(name, ' ');
        if (*name != '#' &&
            (ac_has_type_suffix(type, name) ||
             (*name && locate(name, path, located) && ac_is_of_type(type, located))))
            return true;
        if (space)
            *space = '\0';
        if (*name != '#' && (ac_has_type_suffix(type, name) || has_path_cell(head, type)))
            return true;
        head += strcspn(head, "\r\n");
        head += strspn(head, "\r\n");
    }
    return false;
}

/* The table reader spells bytes that are not UTF-8 as \xNN. A path needs the bytes back. */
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

/* The index of the first cell with one of the type's suffixes, or 0. */
static size_t find_path_cell(const ac_file_type *type, const ac_strings *cells) {
    for (size_t i = 0; i < cells->count; i++)
        if (ac_has_type_suffix(type, ac_strings_at(cells, i)))
            return i;
    return 0;
}

/* `label_column` counts from 1, and stays 0 unless a header names it. */
static bool add_entry(ac_files *files, const ac_strings *cells, const char *list_path,
                      size_t *label_column, ac_error *error) {
    char entry[PATH_MAX];
    char path[PATH_MAX];
    size_t path_cell = find_path_cell(files->type, cells);
    size_t label_cell = *label_column ? *label_column - 1 : path_cell == 0;
    snprintf(entry, sizeof entry, "%s", ac_strings_at(cells, path_cell));
    const char *label = label_cell < cells->count ? ac_strings_at(cells, label_cell) : "";
    char *space = strrchr(entry, ' ');
    if (cells->count == 1 && space && !ac_has_type_suffix(files->type, entry) &&
        !locate(entry, list_path, path)) { /* Caffe's "path label" */
        label = ac_strings_at(cells, 0) + (space - entry) + 1;
        *space = '\0';
    }
    restore_bytes(entry);
    bool is_file = locate(ac_trim(entry), list_path, path) || ac_has_type_suffix(files->type, path);
    if (!is_file && files->paths.count == 0) { /* a title or a header */
        for (size_t i = 0; cells->count > 2 && i < cells->count; i++)
            if (ac_is_label_heading(ac_strings_at(cells, i)))
                *label_column = i + 1;
        return true;
    }
    if (cells->count > 2 && !*label_column)
        return ac_fail(error, AC_BAD_DATA,
                       "the list has %zu columns; keep only a path and a label, or add a header "
                       "that names the label's column `label`",
                       cells->count);
    return ac_files_add(files, path, label, error);
}

ac_reader *ac_file_list_open(ac_input *input, const char *path, const ac_file_type *type,
                             ac_error *error) {
    AC_SCOPED(ac_delimited_free) ac_delimited table = {0};
    AC_STRINGS cells = {0};
    AC_FILES files = {.type = type};
    size_t label_column = 0;
    if (!ac_delimited_start(&table, input, "\t;,", error))
        return NULL;
    while (ac_delimited_next(&table, &cells, error)) {
        if (cells.count == 0)
            return ac_files_open(&files, error);
        if (!add_entry(&files, &cells, path, &label_column, error)) {
            ac_error_prefix(error, "line %zu", table.line);
            break;
        }
    }
    return NULL;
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

const ac_format ac_file_list_format = {
    .name = "tsv", .is_text = true, .holds_labels = true, .put = write_entry};
