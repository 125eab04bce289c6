/* The innermost loop of int16_rows.c, which includes this once for each instruction set, with:
 * NAME(x), TARGET, LANES of 32 bits, MULTIPLY_PAIRS(a, b), and the WIDTH that the registers hold.
 */

typedef int32_t NAME(whole) __attribute__((vector_size(4 * LANES), may_alias));
typedef float NAME(real) __attribute__((vector_size(4 * LANES)));

/* The empty asm pins the values in a register; otherwise the compiler reloads them for each
 * product. */
TARGET AC_INLINE NAME(whole) NAME(load)(const int16_t *row, size_t index) {
    NAME(whole) values = ((const NAME(whole) *)row)[index];
    __asm__("" : "+v"(values));
    return values;
}

TARGET AC_INLINE void NAME(columns)(const tile *work, size_t first, size_t width, quad *dots) {
    NAME(whole) sums[WIDTH][TILE] = {0};
    for (size_t at = 0; at < work->stride / 2 / LANES; at++) {
        NAME(whole) right[WIDTH];
#pragma GCC unroll 4
        for (size_t j = 0; j < width; j++)
            right[j] = NAME(load)(work->right[first + j], at);
#pragma GCC unroll 4
        for (size_t i = 0; i < TILE; i++) {
            NAME(whole) left = NAME(load)(work->left[i], at);
#pragma GCC unroll 4
            for (size_t j = 0; j < width; j++)
                sums[j][i] += MULTIPLY_PAIRS(left, right[j]);
        }
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < width; j++) {
        __m256 parts[TILE];
#pragma GCC unroll 4
        for (size_t i = 0; i < TILE; i++)
            parts[i] = NAME(narrow)(__builtin_convertvector(sums[j][i], NAME(real)));
        dots[first + j] = add_lanes(parts);
    }
}

TARGET static void NAME(multiply)(const tile *work, quad *dots) {
    if (work->width == 1)
        NAME(columns)(work, 0, 1, dots);
    else
        for (size_t first = 0; first < work->width; first += WIDTH)
            NAME(columns)(work, first, WIDTH, dots);
}

#undef NAME
#undef TARGET
#undef LANES
#undef MULTIPLY_PAIRS
#undef WIDTH
