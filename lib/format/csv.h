/* Tables of numbers as text, with an optional column of labels. */
#ifndef AC_FORMAT_CSV_H
#define AC_FORMAT_CSV_H

#include "record/format.h"

/* The first reads any separator. */
extern const ac_format ac_csv_format, ac_tsv_format;

#endif
