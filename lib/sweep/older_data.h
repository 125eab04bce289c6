/* Recognizing the data of a sweep that another release planned.
 *
 * A plan's checksums are of the data as it was read, and releases read some tables differently: one
 * drops a column of ids or percentages that another keeps. The cells train on the copy in the
 * sweep's folder, so the sweep can go on if the input still gives that copy when its columns are
 * read as the copy describes them. */
#ifndef AC_SWEEP_OLDER_DATA_H
#define AC_SWEEP_OLDER_DATA_H

#include "sweep/shared_data.h"

/* Reads a source as ac_shared_read() does, for a plan of another release. If the data is the
 * plan's, `checksum` is the one that the plan has for that role. */
bool ac_read_as_planned(ac_collection *data, const ac_source *given, const ac_plan *plan,
                        ac_data_role role, uint32_t *checksum, ac_error *error);

#endif
