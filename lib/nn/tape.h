/* One forward pass, recorded so that it can be differentiated. Operators are coarse: a whole layer
 * is one. An operator that lacks memory, or is given NULL, returns NULL, and ac_tape_check() then
 * fails, so a model needs no checks of its own. */
#ifndef AC_NN_TAPE_H
#define AC_NN_TAPE_H

#include "base/random.h"
#include "linalg/blas.h"

typedef struct {
    ac_matrix data;
    float *gradient; /* valid if `has_gradient` */
    bool has_gradient;
    bool is_constant; /* needs no gradient */
} ac_value;

typedef struct ac_tape ac_tape;
typedef struct ac_node ac_node;

/* An operator's record has this as its first member. */
struct ac_node {
    void (*backward)(ac_tape *tape, ac_node *node);
    ac_value output; /* has no rows for a loss or a penalty */
    ac_node *previous;
};

/* Zero-initialize to get an empty one. Its memory is reused from pass to pass. */
struct ac_tape {
    bool training; /* dropout and penalties act, and batch statistics are used */
    ac_random random;
    double loss, penalty; /* means over the batch */
    size_t correct;
    ac_node *last;
    struct ac_tape_block {
        void *memory;
        size_t size;
        bool taken;
    } * blocks;
    size_t block_count, block_capacity;
    bool failed;
};

#define AC_TAPE AC_SCOPED(ac_tape_free) ac_tape

/* Forgets the last pass and its values. */
void ac_tape_start(ac_tape *tape, bool training, ac_random random);

/* A constant of this shape for the caller to fill. */
ac_value *ac_tape_input(ac_tape *tape, size_t rows, size_t cols);

/* Gives every parameter that took part its gradient of loss + penalty. The pass's own values are
 * gone afterwards. */
void ac_tape_backward(ac_tape *tape);

bool ac_tape_check(const ac_tape *tape, ac_error *error);
void ac_tape_free(ac_tape *tape);

/* For operators. */

/* Records a zeroed node of `size` bytes with an uninitialized output. NULL on failure. */
void *ac_tape_record(ac_tape *tape, size_t size, void (*backward)(ac_tape *, ac_node *),
                     size_t rows, size_t cols);

/* Uninitialized memory until the pass ends or it is given back. NULL on failure. */
void *ac_tape_take(ac_tape *tape, size_t count, size_t size);
void ac_tape_give_back(ac_tape *tape, const void *memory);

static inline ac_matrix ac_tape_matrix(ac_tape *tape, size_t rows, size_t cols) {
    return (ac_matrix){ac_tape_take(tape, ac_product(rows, cols), sizeof(float)), rows, cols};
}

/* Where to put a value's gradient: add to it if `keep` is 1, overwrite it if 0. NULL if it needs
 * none. */
float *ac_gradient_of(ac_tape *tape, ac_value *value, float *keep);

/* The same, always for adding to. */
float *ac_gradient_to_add(ac_tape *tape, ac_value *value);

/* Adds the product a * b to a value's gradient. */
void ac_add_product_gradient(ac_tape *tape, ac_value *value, ac_factor a, ac_factor b,
                             size_t depth);

/* Adds a node's gradient, which it needs no more, to a value of the same shape. */
void ac_pass_gradient(ac_tape *tape, ac_value *from, ac_value *to);

static inline ac_matrix ac_gradient_matrix(const ac_value *value) {
    return (ac_matrix){value->gradient, value->data.rows, value->data.cols};
}

#endif
