#include "report/page_values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *ac_short_number(double value) {
    if (fabs(value) >= 1e3 && fabs(value) < 1e9)
        return json_real(round(value));
    char text[32];
    snprintf(text, sizeof text, "%.4g", value);
    return ac_json_number(strtod(text, NULL));
}

/* Moves a place in UTF-8 text back to the start of its character. */
static size_t character_start(const char *text, size_t place) {
    for (int i = 0; i < 3 && ((unsigned char)text[place] & 0xC0) == 0x80; i++)
        place--;
    return place;
}

json_t *ac_short_name(const char *name) {
    enum { HEAD_BYTES = 180, TAIL_BYTES = 60 };
    size_t size = strlen(name);
    if (size <= HEAD_BYTES + TAIL_BYTES)
        return ac_json_text(name);
    AC_BUFFER text = {0};
    ac_buffer_append(&text, name, character_start(name, HEAD_BYTES));
    ac_buffer_printf(&text, "\u2026%s", name + character_start(name, size - TAIL_BYTES));
    return ac_json_text(ac_buffer_text(&text));
}

static uint8_t level_of(float value, double peak) {
    return (uint8_t)(isnan(value) ? -128 : peak > 0 ? lround(127.0 * value / peak) : 0);
}

json_t *ac_quantized_vector(const float *values, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    float peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmaxf(peak, fabsf(values[i]));
    AC_BUFFER text = {0};
    for (size_t first = 0; first < count; first += 3) {
        size_t bytes = ac_min(3, count - first);
        uint32_t group = 0;
        for (size_t i = 0; i < bytes; i++)
            group |= (uint32_t)level_of(values[first + i], peak) << (16 - 8 * i);
        for (size_t i = 0; i <= bytes; i++)
            ac_buffer_append(&text, &digits[group >> (18 - 6 * i) & 63], 1);
    }
    return json_pack("{soss}", "peak", ac_short_number(peak), "levels", ac_buffer_text(&text));
}

size_t ac_largest_values(const float *values, size_t count, size_t limit, size_t *indices) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(values[i]);
        size_t place = found;
        while (place > 0 && fabsf(values[indices[place - 1]]) < size)
            place--;
        if (place == limit || !(size > 0))
            continue;
        found = ac_min(found + 1, limit);
        memmove(indices + place + 1, indices + place, (found - 1 - place) * sizeof *indices);
        indices[place] = i;
    }
    return found;
}
