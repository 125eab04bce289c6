#include "sweep/folder_lock.h"

#include "base/log.h"
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool ac_lock_folder(ac_folder_lock *lock, const char *folder, ac_error *error) {
    for (;;) {
        bool is_new = access(folder, F_OK) != 0;
        if (!ac_make_folders(folder, error))
            return false;
        int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return ac_fail(error, AC_BAD_DATA, "cannot open %s: %s", folder, strerror(errno));
        *lock = (ac_folder_lock){folder, descriptor, is_new};
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        lock->made_folder = false;
        ac_warn("another command is working on the sweep in %s; waiting until it ends", folder);
        flock(descriptor, LOCK_EX);
        /* If the other command failed and removed the folder, this is a lock on nothing. */
        struct stat status;
        if (fstat(descriptor, &status) != 0 || status.st_nlink > 0)
            return true;
        ac_unlock_folder(lock);
    }
}

void ac_unlock_folder(ac_folder_lock *lock) {
    if (lock->made_folder)
        rmdir(lock->folder);
    if (lock->folder)
        close(lock->descriptor);
    *lock = (ac_folder_lock){0};
}
