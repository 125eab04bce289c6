/* Lets one command at a time plan or run a sweep. Without it, a second command could change the
 * plan while the first is still starting cells from the old one. */
#ifndef AC_SWEEP_FOLDER_LOCK_H
#define AC_SWEEP_FOLDER_LOCK_H

#include "base/memory.h"

/* Zero-initialize to get one that holds nothing. */
typedef struct {
    const char *folder; /* borrowed */
    int descriptor;
    bool made_folder;
} ac_folder_lock;

#define AC_FOLDER_LOCK AC_SCOPED(ac_unlock_folder) ac_folder_lock

/* Makes the folder if there is none, and waits until no other command holds it. On a file system
 * without locks it does not wait; each file is still written atomically. */
bool ac_lock_folder(ac_folder_lock *lock, const char *folder, ac_error *error);

/* Also removes the folder if ac_lock_folder() made it and it is still empty. */
void ac_unlock_folder(ac_folder_lock *lock);

#endif
