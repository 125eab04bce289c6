#include "jobs/restore.h"

#include "dataset/signals.h"
#include "linalg/vector.h"

#include <math.h>

static bool load_beside(const ac_source *source, const ac_image *signal, ac_image *other,
                        ac_error *error) {
    if (!ac_signal_load(source, other, error))
        return false;
    if (other->width == signal->width && other->height == signal->height)
        return true;
    return ac_fail(
        error, AC_BAD_DATA, "%s is %zu x %zu (width x height), but the input is %zu x %zu",
        ac_source_name(source), other->width, other->height, signal->width, signal->height);
}

static bool apply_mask(const ac_source *source, ac_image *signal, ac_error *error) {
    AC_IMAGE mask = {0};
    if (!load_beside(source, signal, &mask, error))
        return false;
    for (size_t pixel = 0; pixel < signal->width * signal->height; pixel++) {
        bool is_known = false;
        for (size_t c = 0; c < mask.channels; c++)
            is_known |= fabsf(mask.pixels[pixel * mask.channels + c]) > 0;
        for (size_t c = 0; !is_known && c < signal->channels; c++)
            signal->pixels[pixel * signal->channels + c] = NAN;
    }
    return true;
}

/* Gives a picture the values that its file will hold, so that its score is the file's. */
static void limit_to_format(ac_image *signal, ac_signal_format format) {
    if (format == AC_AS_PNG && !signal->white)
        ac_scale_to_white(signal);
    float levels = signal->white > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
    for (size_t i = 0; signal->white && i < ac_image_values(signal); i++) {
        float value = fminf(fmaxf(signal->pixels[i], 0), 1);
        signal->pixels[i] = format == AC_AS_PNG ? rintf(levels * value) / levels : value;
    }
}

static bool load_reference(const ac_source *source, const ac_image *signal, ac_image *reference,
                           ac_error *error) {
    if (!load_beside(source, signal, reference, error))
        return false;
    if (reference->channels != signal->channels)
        return ac_fail(error, AC_BAD_DATA, "%s has %zu channels, but the input has %zu",
                       ac_source_name(source), reference->channels, signal->channels);
    size_t count = ac_image_values(reference);
    return ac_find_nonfinite(reference->pixels, count) == count ||
           ac_fail(error, AC_BAD_DATA, "%s holds NaN or infinity", ac_source_name(source));
}

static bool adopt_dictionary(ac_model *model, ac_restore_task *task, ac_error *error) {
    if (model->normalizer.mean)
        return ac_fail(error, AC_BAD_DATA,
                       "the dictionary was learned from standardized rows, not from plain patches");
    return ac_tensors_get_matrix(&model->file.tensors, model->kind->main_tensor, &model->arena,
                                 &task->atoms, error);
}

bool ac_restore_file(const ac_restore_request *request, ac_restore_result *result,
                     ac_error *error) {
    AC_IMAGE signal = {0};
    AC_IMAGE reference = {0};
    ac_signal_format format = request->format;
    *result = (ac_restore_result){.has_reference = request->reference.count > 0};
    if (!ac_signal_load(&request->source, &signal, error) ||
        !ac_fit_signal_format(&signal, &format, error))
        return false;
    if (request->mask.count && !apply_mask(&request->mask, &signal, error))
        return false;
    if (result->has_reference && !load_reference(&request->reference, &signal, &reference, error))
        return false;

    ac_restore_task task = ac_read_restore_task(request->config);
    task.is_sound = signal.height == 1;
    task.has_mask = request->mask.count > 0;
    if (request->dictionary && !adopt_dictionary(request->dictionary, &task, error))
        return false;
    if (!ac_check_restore_task(&task, &signal, error))
        return ac_fail_in(error, "%s", ac_source_name(&request->source));
    if (!ac_restore_page(&task, &signal, &result->outcome, error))
        return false;

    result->size = (ac_shape){signal.height, signal.width, signal.channels};
    limit_to_format(&signal, format);
    if (result->has_reference)
        result->score = ac_score_signal(&signal, &reference);
    return ac_write_signal(request->output, format, &signal, error);
}

void ac_report_restoration(const ac_restore_result *result, json_t *report) {
    ac_json_set_count(report, "height", result->size.height);
    ac_json_set_count(report, "width", result->size.width);
    ac_json_set_count(report, "channels", result->size.channels);
    ac_report_restore_outcome(&result->outcome, report);
    if (!result->has_reference)
        return;
    ac_json_set_number(report, "psnr", result->score.psnr);
    ac_json_set_number(report, "peak", result->score.peak);
}
