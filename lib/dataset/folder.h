/* A folder of images, recordings or questions, with a subfolder for each class. */
#ifndef AC_DATASET_FOLDER_H
#define AC_DATASET_FOLDER_H

#include "dataset/files.h"

bool ac_is_folder(const char *path);

/* Whether an output's path means a folder: one that exists, or a name that ends in a slash. */
bool ac_names_folder(const char *path);

/* Adds the files of their type under a folder, in sorted order. Hidden files are ignored. */
bool ac_folder_list(ac_files *files, const char *folder, ac_error *error);

/* The files under a folder, in sorted order, labelled by the subfolder at its top level. Hidden
 * files are passed over, and so are all but those of the first kind that the folder holds. */
ac_reader *ac_folder_open(const char *folder, ac_error *error);

#endif
