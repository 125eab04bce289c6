/* How a report draws an atom or a sample. */
#ifndef AC_REPORT_PICTURE_H
#define AC_REPORT_PICTURE_H

#include "linalg/matrix.h"
#include "record/header.h"

typedef enum {
    AC_BARS,      /* a bar for every feature */
    AC_TOP_BARS,  /* bars for the largest features only */
    AC_CURVE,     /* for features that lie in order along an axis */
    AC_PATCH,     /* pixels */
    AC_GRADIENTS, /* the 4 x 4 histograms of a SIFT descriptor */
} ac_picture_kind;

/* Indexed by ac_picture_kind; NULL-terminated. */
extern const char *const ac_picture_names[];

typedef struct {
    ac_picture_kind kind;
    ac_shape shape; /* of a patch */
} ac_picture;

/* Reads "bars", "top", "curve", "HxW" or "HxWxC", for rows of `cols` values. */
bool ac_parse_picture(const char *text, size_t cols, ac_picture *picture, ac_error *error);

/* The picture that suits atoms of data with this header. */
ac_picture ac_choose_picture(const ac_header *header, ac_matrix atoms);

#endif
