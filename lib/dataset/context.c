#include "dataset/context.h"

#include <string.h>

static const ac_field fields[] = {
    {"input.context", AC_COUNT_FIELD, 0, "0", 0, 1000,
     .help = "Frames on each side that a network sees with each frame"},
};
const ac_section ac_context_section = AC_SECTION(fields);

void ac_splice(ac_matrix utterance, size_t frame, size_t context, float *out) {
    for (size_t i = 0; i <= 2 * context; i++) {
        size_t source = ac_min(ac_max(frame + i, context) - context, utterance.rows - 1);
        memcpy(out + i * utterance.cols, ac_row(utterance, source), utterance.cols * sizeof *out);
    }
}
