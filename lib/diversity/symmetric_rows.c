/* The rotation acts on each plane of two coordinates by a multiple of pi / order, and keeps or
 * negates each single coordinate. All multiples have one parity, so its power `order` is +-1. */
#include "diversity/symmetric_rows.h"

#include "base/memory.h"

#include <math.h>

static size_t block_size(size_t turn, size_t order) {
    return turn % order == 0 ? 1 : 2;
}

/* Draws the rotation's angle for each plane. An angle that is used more often than there are orbits
 * leaves dimensions that the rows cannot span, so unused angles are preferred. */
static void draw_turns(size_t *turns, size_t cols, size_t order, size_t orbits, ac_random *random) {
    for (size_t k = 0, parity = ac_random_below(random, 2), tries = 0; k < cols; tries++) {
        size_t turn = 2 * ac_random_below(random, (order - parity) / 2 + 1) + parity;
        size_t size = block_size(turn, order);
        size_t uses = 0;
        for (size_t j = 0; j < k; j++)
            uses += turns[j] == turn;
        if (tries < 20 * cols && (k + size > cols || uses >= size * orbits))
            continue;
        turns[k] = k + size > cols ? 0 : turn;
        if (size == 2 && k + 1 < cols)
            turns[++k] = turn;
        k++;
    }
}

/* Draws an orbit of `length` lines. A short orbit uses only the coordinates that `length` rotations
 * map to themselves, all with the same sign. */
static void draw_orbit(double *point, size_t length, size_t cols, const size_t *turns, size_t order,
                       ac_random *random) {
    size_t sign = length * turns[ac_random_below(random, cols)] % (2 * order);
    for (size_t k = 0; k < cols; k += block_size(turns[k], order)) {
        double size = length * turns[k] % (2 * order) == sign && sign % order == 0 ? 1 : 1e-9;
        double x = size * ac_random_normal(random);
        double y = size * ac_random_normal(random);
        for (size_t row = 0; row < length; row++) {
            double angle = M_PI * (double)(row * turns[k]) / (double)order;
            double sine = sin(angle);
            double cosine = cos(angle);
            point[row * cols + k] = x * cosine - y * sine;
            if (block_size(turns[k], order) == 2)
                point[row * cols + k + 1] = x * sine + y * cosine;
        }
    }
}

void ac_symmetric_rows(double *point, size_t rows, size_t cols, size_t *turns, ac_random *random) {
    size_t order = 1 + (size_t)pow((double)rows, ac_random_uniform(random));
    draw_turns(turns, cols, order, rows / order + (rows % order != 0), random);
    for (size_t done = 0, length; done < rows; done += length) {
        length = ac_min(ac_random_below(random, 8) ? order : 1 + ac_random_below(random, order),
                        rows - done);
        while (order % length != 0)
            length--;
        draw_orbit(point + done * cols, length, cols, turns, order, random);
    }
}
