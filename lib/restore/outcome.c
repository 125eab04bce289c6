#include "restore/outcome.h"

const char *ac_noise_found(const ac_restore_outcome *outcome) {
    return outcome->noise > 0 ? ac_noise_kind_names[outcome->kind] : "none";
}

static json_t *list_of(const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, ac_json_number(numbers[i]));
    return list;
}

void ac_report_restore_outcome(const ac_restore_outcome *outcome, json_t *report) {
    ac_json_set_number(report, "noise", outcome->noise);
    ac_json_set_flag(report, "noise_estimated", outcome->is_noise_estimated);
    ac_json_set_text(report, "noise_model", ac_noise_found(outcome));
    ac_json_set_flag(report, "noise_varies", outcome->varies);
    if (outcome->channels > 1)
        json_object_set_new(report, "channel_noise",
                            list_of(outcome->channel_noise, outcome->channels));
    if (outcome->channels && outcome->kind == AC_NOISE_POISSON)
        json_object_set_new(report, "noise_gain", list_of(outcome->gains, outcome->channels));
    ac_json_set_count(report, "missing", outcome->missing);
}

void ac_describe_restore_outcome(const ac_restore_outcome *outcome, ac_buffer *sentence) {
    if (!(outcome->noise > 0)) {
        ac_buffer_printf(sentence, "removed no noise");
        return;
    }
    static const char *const kinds[] = {"", "white", "Poisson", "correlated"};
    ac_buffer_printf(sentence, "removed %s noise of the %s deviation %.3g", kinds[outcome->kind],
                     outcome->is_noise_estimated ? "estimated" : "given", outcome->noise);
    bool differ = false;
    for (size_t c = 1; c < outcome->channels; c++)
        differ |= outcome->channel_noise[c] != outcome->channel_noise[0];
    for (size_t c = 0; differ && c < outcome->channels; c++)
        ac_buffer_printf(sentence, "%s%.3g%s",
                         c ? ", " : " (by channel: ", outcome->channel_noise[c],
                         c + 1 == outcome->channels ? ")" : "");
    if (outcome->varies)
        ac_buffer_printf(sentence, ", which varies with the brightness");
}
