#include "report/ranking.h"

#include <string.h>

ac_ranking ac_ranking_new(ac_arena *arena, size_t capacity, size_t width) {
    ac_ranked_sample *samples = AC_NEW(arena, ac_ranked_sample, capacity);
    float *values = width ? AC_NEW(arena, float, ac_product(capacity, width)) : NULL;
    for (size_t i = 0; samples && values && i < capacity; i++)
        samples[i].values = values + i * width;
    return (ac_ranking){samples, .capacity = samples ? capacity : 0};
}

ac_ranked_sample *ac_ranking_admit(ac_ranking *ranking, double score) {
    ac_ranked_sample *samples = ranking->samples;
    size_t place = ranking->count;
    while (place > 0 && samples[place - 1].score < score)
        place--;
    if (place == ranking->capacity)
        return NULL;
    ranking->count = ac_min(ranking->count + 1, ranking->capacity);
    ac_ranked_sample recycled = samples[ranking->count - 1];
    memmove(samples + place + 1, samples + place, (ranking->count - 1 - place) * sizeof *samples);
    ac_buffer_truncate(&recycled.name, 0);
    samples[place] = (ac_ranked_sample){score, .name = recycled.name, .values = recycled.values};
    return &samples[place];
}

void ac_ranking_free_names(ac_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++)
        ac_buffer_free(&ranking->samples[i].name);
}
