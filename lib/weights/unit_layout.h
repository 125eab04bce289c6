/* Which values of a tensor make one unit, and which units are compared with each other. */
#ifndef AC_WEIGHTS_UNIT_LAYOUT_H
#define AC_WEIGHTS_UNIT_LAYOUT_H

#include "store/safetensors.h"

typedef enum {
    AC_UNITS_ARE_ROWS,               /* units x inputs x ... */
    AC_UNITS_ARE_COLUMNS,            /* inputs x units */
    AC_UNITS_ARE_TRANSPOSED_FILTERS, /* inputs x units x kernel */
    AC_UNITS_ARE_STACKED_ROWS,       /* blocks x units x inputs */
    AC_UNITS_ARE_STACKED_COLUMNS,    /* blocks x inputs x units */
} ac_unit_form;

enum { AC_MAX_UNEQUAL_BLOCKS = 8 };

/* Each block is a matrix of its own. Blocks of rows or of columns divide the units. A transposed
 * convolution's blocks are its groups, and divide the first axis. */
typedef struct {
    ac_unit_form form;
    size_t blocks;
    const char *letters;                 /* that name the blocks; NULL numbers them from 0 */
    size_t sizes[AC_MAX_UNEQUAL_BLOCKS]; /* of the blocks; all 0 if they are equal */
    const char *warning;                 /* for the user, if the layout is only a guess; or NULL */
} ac_unit_layout;

#define AC_PLAIN_LAYOUT ((ac_unit_layout){AC_UNITS_ARE_ROWS, .blocks = 1})
#define AC_LSTM_LAYOUT ((ac_unit_layout){AC_UNITS_ARE_ROWS, 4, .letters = "ifgo"})

/* Reads "columns", "columns/3", "rows/8+2+2", or "4" for "rows/4". */
bool ac_parse_unit_layout(const char *text, ac_unit_layout *layout, ac_error *error);

/* The layout in that syntax, as text that the arena owns. */
const char *ac_unit_layout_name(ac_unit_layout layout, ac_arena *arena);

/* Fails unless the tensor divides into the layout's blocks. For a stack, it sets their number. */
bool ac_fit_unit_layout(ac_unit_layout *layout, const ac_tensor *tensor, ac_error *error);

/* Where a block lies among its tensor's elements. A unit is `runs` stretches of `run_length`. */
typedef struct {
    size_t first;
    size_t units, unit_stride;
    size_t runs, run_stride, run_length;
} ac_block_place;

ac_block_place ac_place_block(ac_unit_layout layout, const ac_array *array, size_t block);

#endif
