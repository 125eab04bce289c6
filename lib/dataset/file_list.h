/* The files of one kind in a folder, or in a list of paths and labels. */
#ifndef AC_DATASET_FILE_LIST_H
#define AC_DATASET_FILE_LIST_H

#include "format/reader.h"
#include "format/writer.h"

/* What counts as a file of the kind. */
typedef struct {
    ac_content content;
    const char *plural;          /* "images" */
    const char *const *suffixes; /* NULL-terminated; such a file counts even if it is damaged */
    bool (*matches)(const char *head, size_t size); /* for files with other names */
} ac_file_kind;

/* Images, audio and questions, in that order; NULL-terminated. */
extern const ac_file_kind *const ac_file_kinds[];

/* Each of these readers gives a record for each file, with its path as the key. A question's record
 * holds the question. */

/* The files under a folder, in sorted order, labelled by the subfolder at its top level. Hidden
 * files are passed over, and so are all but those of the first kind that the folder holds. */
ac_reader *ac_folder_open(const char *folder, ac_error *error);

/* Whether text starts like a list of such files. `path` is the list's own. */
bool ac_file_list_matches(const char *head, size_t size, const char *path,
                          const ac_file_kind *kind);

/* Lines of a path and, optionally, a label. A relative path is tried from the list's own folder,
 * then from the working one. */
ac_reader *ac_file_list_open(ac_input *input, const char *path, const ac_file_kind *kind,
                             ac_error *error);

/* The one file in `input`. Its bytes are kept, as a pipe cannot be read again. */
ac_reader *ac_single_file_open(ac_input *input, const char *path, const ac_file_kind *kind,
                               ac_error *error);

/* Writes such records as a list, with absolute paths. */
extern const ac_write_format ac_file_list_format;

/* The bytes of such a record's file, read into `storage` if need be. NULL on failure. */
const ac_buffer *ac_record_file(const ac_record *record, ac_buffer *storage, ac_error *error);

#endif
