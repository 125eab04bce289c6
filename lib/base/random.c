#include "base/random.h"

#include <math.h>

ac_random ac_random_for(uint64_t seed, const char *purpose, uint64_t index) {
    ac_random random = {seed};
    for (; *purpose; purpose++)
        random.state = ac_random_bits(&random) ^ (unsigned char)*purpose;
    random.state = ac_random_bits(&random) ^ index;
    random.state = ac_random_bits(&random);
    return random;
}

double ac_random_normal(ac_random *random) {
    double radius = sqrt(-2 * log(1 - ac_random_uniform(random)));
    return radius * cos(2 * M_PI * ac_random_uniform(random));
}

void ac_random_fill(ac_random *random, float *values, size_t count, double deviation) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(deviation * ac_random_normal(random));
}

void ac_random_order(ac_random *random, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = ac_random_below(random, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
