#include "format/element.h"

#include "format/bytes.h"

#include <math.h>
#include <string.h>

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 0   ? ldexp(fraction, -24)
                  : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                  : fraction == 0 ? INFINITY
                                  : NAN;
    return bits >> 15 ? -size : size;
}

double ac_element_value(ac_element type, const void *bytes) {
    union {
        uint64_t bits;
        double as_double;
        float as_float;
    } number = {type.big_endian ? ac_big_endian(bytes, type.size)
                                : ac_little_endian(bytes, type.size)};
    if (type.kind == AC_UNSIGNED)
        return (double)number.bits;
    if (type.kind == AC_SIGNED) {
        size_t unused = (64 - 8 * type.size) % 64;
        return (double)((int64_t)(number.bits << unused) >> unused);
    }
    if (type.kind == AC_BFLOAT)
        number.bits <<= 16;
    else if (type.size == 2)
        return half_value(number.bits);
    return type.size == 8 ? number.as_double : number.as_float;
}

void ac_elements_to_float(ac_element type, const void *bytes, size_t count, float *values) {
    const unsigned char *source = bytes;
    if (type.kind == AC_FLOAT && type.size == 4 && !type.big_endian) {
        memcpy(values, bytes, count * sizeof *values);
    } else if (type.kind == AC_UNSIGNED && type.size == 1) {
        for (size_t i = 0; i < count; i++)
            values[i] = source[i];
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = (float)ac_element_value(type, source + i * type.size);
    }
}
