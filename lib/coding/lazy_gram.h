/* A Gram matrix whose rows are computed when they are first asked for. A code needs only a few. */
#ifndef AC_CODING_LAZY_GRAM_H
#define AC_CODING_LAZY_GRAM_H

#include "linalg/matrix.h"

#include <string.h>

typedef void ac_gram_source(const void *context, size_t atom, float *row);

typedef struct {
    ac_gram_source *compute;
    const void *context;
    ac_matrix rows;   /* those that are known, in the order of asking */
    uint32_t *places; /* of each atom's row in `rows`, counting from 1; 0 if it is not known */
    uint32_t known;
} ac_lazy_gram;

static inline ac_lazy_gram ac_lazy_gram_new(ac_arena *arena, size_t count, size_t padded) {
    return (ac_lazy_gram){.rows = ac_matrix_new(arena, count, padded),
                          .places = AC_NEW(arena, uint32_t, count)};
}

/* Forgets all rows, and switches to `count` other atoms. */
static inline void ac_lazy_gram_reset(ac_lazy_gram *gram, size_t count, ac_gram_source *compute,
                                      const void *context) {
    gram->compute = compute;
    gram->context = context;
    gram->known = 0;
    memset(gram->places, 0, count * sizeof *gram->places);
}

/* The row stays valid until the next reset. */
static inline const float *ac_lazy_gram_row(ac_lazy_gram *gram, size_t atom) {
    if (gram->places[atom] == 0) {
        gram->compute(gram->context, atom, ac_row(gram->rows, gram->known));
        gram->places[atom] = ++gram->known;
    }
    return ac_row(gram->rows, gram->places[atom] - 1);
}

#endif
