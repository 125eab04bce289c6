/* Samples that are whole files: images, recordings and questions. */
#ifndef AC_DATASET_FILES_H
#define AC_DATASET_FILES_H

#include "record/reader.h"

/* Pictures that we cannot decode are listed too, so that they are refused by name, not lost. Other
 * sounds are found by their first bytes: more suffixes would turn tables with such a column into
 * lists of files. */
#define AC_IMAGE_SUFFIXES                                                                          \
    ".jpg", ".jpeg", ".png", ".pgm", ".ppm", ".pnm", ".bmp", ".gif", ".tif", ".tiff", ".webp",     \
        ".heic", ".avif"
#define AC_AUDIO_SUFFIXES ".wav", ".flac", ".sph"

/* What counts as a file of the type. */
typedef struct {
    ac_content content;
    const char *plural;          /* "images" */
    const char *const *suffixes; /* NULL-terminated; such a file counts even if it is damaged */
    bool (*matches)(const char *head, size_t size); /* for files with other names */
} ac_file_type;

/* Images, audio and questions, in that order; NULL-terminated. */
extern const ac_file_type *const ac_file_types[];

bool ac_has_type_suffix(const ac_file_type *type, const char *path);

/* Whether a file is of the type, by its suffix or else by its first bytes. */
bool ac_is_of_type(const ac_file_type *type, const char *path);

/* Set `type`, and zero the rest. */
typedef struct {
    const ac_file_type *type;
    ac_strings paths, labels;
    size_t labelled;
    size_t passed_over; /* files of other types in the same folder */
} ac_files;

#define AC_FILES AC_SCOPED(ac_files_free) ac_files

/* `label` is "" for none. */
bool ac_files_add(ac_files *files, const char *path, const char *label, ac_error *error);

void ac_files_free(ac_files *files);

/* Takes the files over, and gives a record for each, with its path as the key. A question's record
 * holds the question. Fails if there are none, or if only some have labels. */
ac_reader *ac_files_open(ac_files *files, ac_error *error);

/* A reader of the one file that `input` is open on. The record holds the file's bytes, since a pipe
 * cannot be read again; a TIFF on disk is only named. */
ac_reader *ac_single_file_open(ac_input *input, const char *path, const ac_file_type *type,
                               ac_error *error);

/* The bytes of such a record's file, read into `storage` if need be. NULL on failure. */
const ac_buffer *ac_record_file(const ac_record *record, ac_buffer *storage, ac_error *error);

#endif
