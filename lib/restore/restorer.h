/* Restoring signals that are in memory. A page is one picture, or one whole sound. A restorer is
 * fitted to one or a few pages, and then restores any number of pages with the same noise model and
 * dictionary. NaN marks a missing value. */
#ifndef AC_RESTORE_RESTORER_H
#define AC_RESTORE_RESTORER_H

#include "learning/learn.h"
#include "media/image.h"
#include "restore/outcome.h"

/* The most pages that are worth fitting to. Those of a stack should be spread evenly over it. */
enum { AC_PAGES_TO_FIT = 4 };

typedef struct {
    ac_restore_settings settings;
    ac_learning_task learning;
    bool is_sound; /* or any other sequence: a page's width is time, and its height is 1 */
    /* The user gave a mask, so the known values stay as they are unless the settings ask for more.
     */
    bool has_mask;
    ac_matrix atoms; /* borrowed; without rows, the atoms are learned from the pages */
} ac_restore_task;

/* The task for a picture, without a mask or atoms. It borrows from the config. */
ac_restore_task ac_read_restore_task(const ac_config *config);

/* Fails unless the task suits pages of this size. The message does not name the page. */
bool ac_check_restore_task(const ac_restore_task *task, const ac_image *page, ac_error *error);

typedef struct ac_restorer ac_restorer;

void ac_restorer_free(ac_restorer **restorer);
#define AC_RESTORER AC_SCOPED(ac_restorer_free) ac_restorer

/* Estimates the noise and learns the atoms from `count` pages of one size and depth, which it does
 * not keep. Warns of whatever it cannot tell. NULL on failure. */
ac_restorer *ac_restorer_fit(const ac_restore_task *task, const ac_image *pages, size_t count,
                             ac_error *error);

/* Restores such a page in place. The result is neither rounded nor clipped. */
bool ac_restorer_apply(ac_restorer *restorer, ac_image *page, ac_error *error);

ac_restore_outcome ac_restorer_outcome(const ac_restorer *restorer);

/* Fits a restorer to one page, and applies it to that page. */
bool ac_restore_page(const ac_restore_task *task, ac_image *page, ac_restore_outcome *outcome,
                     ac_error *error);

#endif
