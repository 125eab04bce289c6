/* ac-restore on many files, each by itself, into a folder. */
#ifndef AC_JOBS_RESTORE_FOLDER_H
#define AC_JOBS_RESTORE_FOLDER_H

#include "jobs/restore.h"

/* The request's inputs are files and folders, and a result keeps its file's path within its folder.
 * The mask and the reference may be folders with the same paths. Before any work, it refuses a
 * result that would replace another result, an input, or the file `dictionary_path`, which may be
 * NULL. */
bool ac_restore_into_folder(const ac_restore_request *request, const char *folder,
                            const char *dictionary_path, json_t *report, ac_error *error);

#endif
