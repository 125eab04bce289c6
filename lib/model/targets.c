#include "model/targets.h"

#include "base/json.h"
#include "csv/amount_text.h"
#include "record/label.h"

#include <math.h>
#include <stdlib.h>

static const char offsets_key[] = "target_offsets";

size_t ac_target_numbers(const char *label, double *values, size_t limit) {
    size_t count = ac_label_numbers(label, NULL, 0);
    const char *at = label;
    for (size_t i = 0; i < ac_min(count, limit); i++) {
        char *end;
        values[i] = strtod(at, &end);
        at = end;
    }
    ac_amount amount;
    double value;
    if (count > 0 || !ac_cell_amount(label, &amount) ||
        !ac_amount_value(&amount, AC_DECIMAL_POINT, &value) || !isfinite((float)value))
        return count;
    if (limit > 0)
        values[0] = value;
    return 1;
}

bool ac_read_target(const char *label, double *values, size_t count, ac_error *error) {
    return ac_target_numbers(label, values, count) == count ||
           ac_fail(error, AC_BAD_DATA,
                   "the target '%.60s' is not %zu finite number%s; if it marks a missing one, name "
                   "it in input.missing_words",
                   label, count, count == 1 ? "" : "s");
}

void ac_store_target_offsets(ac_model_file *file, const double *offsets, size_t count) {
    json_auto_t *list = json_array();
    bool is_needed = false;
    for (size_t k = 0; k < count; k++) {
        json_array_append_new(list, json_real(offsets[k]));
        is_needed |= offsets[k] != 0;
    }
    if (is_needed)
        json_object_set(file->metadata, offsets_key, list);
}

double ac_target_offset(const ac_model_file *file, size_t output) {
    return json_number_value(json_array_get(json_object_get(file->metadata, offsets_key), output));
}
