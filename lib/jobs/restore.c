/* A stack is read twice: a few pages to fit a restorer to, and then every page in turn. Each
 * channel of a hyperstack has its own restorer, since it has its own detector and shows other
 * things. */
#include "jobs/restore.h"

#include "base/log.h"
#include "base/progress.h"
#include "format/stack_writer.h"
#include "jobs/restore_mask.h"
#include "linalg/vector.h"
#include "media/image_file.h"
#include "restore/trial.h"

#include <math.h>

typedef struct {
    ac_restorer *restorer;
    ac_image form; /* the size and depth of the pages that it suits, without pixels */
} channel_fit;

typedef struct {
    const ac_restore_request *request;
    ac_restore_task task;
    ac_stack input, reference;
    ac_restore_mask mask;
    ac_stack_writer writer;
    channel_fit *fits; /* by channel */
    ac_image page, clean;
    ac_image_metadata metadata;
    size_t missing_elsewhere; /* in pages that no channel's restorer suits */
    double squared_error, values, peak;
    bool has_warned_of_alpha;
    ac_arena arena;
} restore_job;

static void free_job(restore_job *job) {
    for (size_t channel = 0; job->fits && channel < job->input.channels; channel++)
        ac_restorer_free(&job->fits[channel].restorer);
    ac_stack_free(&job->input);
    ac_stack_free(&job->reference);
    ac_restore_mask_free(&job->mask);
    ac_stack_writer_free(&job->writer);
    ac_image_free(&job->page);
    ac_image_free(&job->clean);
    ac_image_metadata_free(&job->metadata);
    ac_arena_free(&job->arena);
}

static bool fail_in_page(const restore_job *job, size_t index, ac_error *error) {
    if (job->input.pages > 1)
        ac_error_prefix(error, "page %zu", index + 1);
    return ac_fail_in(error, "%s", job->input.name);
}

/* Replaces the job's metadata too. */
static bool read_page(restore_job *job, size_t index, ac_image *page, ac_error *error) {
    if (!ac_stack_read(&job->input, index, page, &job->metadata, error))
        return false;
    ac_image_resolve_alpha(page, &job->metadata);
    if (page->lost_transparency && !job->task.has_mask && !job->has_warned_of_alpha) {
        ac_warn("%s has transparent pixels, whose stored colours are used; to fill them in, give "
                "--mask %s",
                job->input.name, job->input.name);
        job->has_warned_of_alpha = true;
    }
    return !job->task.has_mask ||
           ac_restore_mask_apply(&job->mask, index, page, &job->metadata.opacity, error);
}

static bool read_clean_page(restore_job *job, size_t index, ac_error *error) {
    const char *name = job->reference.name;
    ac_image *clean = &job->clean;
    AC_IMAGE_METADATA metadata = {0};
    if (!name)
        return true;
    if (!ac_stack_read(&job->reference, index, clean, &metadata, error) ||
        !ac_require_size_of_input(name, clean, &job->page, error))
        return false;
    ac_image_resolve_alpha(clean, &metadata);
    if (clean->channels != job->page.channels)
        return ac_fail(error, AC_BAD_DATA, "%s has %zu channels, but the input has %zu", name,
                       clean->channels, job->page.channels);
    size_t count = ac_image_values(clean);
    return ac_find_nonfinite(clean->pixels, count) == count ||
           ac_fail(error, AC_BAD_DATA, "%s holds NaN or infinity", name);
}

static bool adopt_dictionary(ac_model *model, ac_restore_task *task, ac_error *error) {
    if (model->normalizer.mean)
        return ac_fail(error, AC_BAD_DATA,
                       "the dictionary was learned from standardized rows, not from plain patches");
    return ac_tensors_get_matrix(&model->file.tensors, model->kind->main_tensor, &model->arena,
                                 &task->atoms, error);
}

static bool open_inputs(restore_job *job, ac_error *error) {
    const ac_restore_request *request = job->request;
    const char *letters = job->task.settings.axes;
    ac_stack *input = &job->input;
    if (!ac_stack_open(input, &request->source, letters, error))
        return false;
    if (letters && !input->array.axes.rank)
        ac_warn("%s is not an array, so restore.axes has no effect", input->name);
    job->task.has_mask = request->mask.count > 0;
    if (job->task.has_mask &&
        !ac_restore_mask_open(&job->mask, &request->mask, request->mask_sense, input, error))
        return false;
    if (request->reference.count &&
        !ac_stack_open_beside(&job->reference, &request->reference, input, error))
        return false;
    if (request->reference.count && job->reference.pages != input->pages)
        return ac_fail(error, AC_BAD_DATA, "%s has %zu pages, but the input has %zu",
                       job->reference.name, job->reference.pages, input->pages);
    return !request->dictionary || adopt_dictionary(request->dictionary, &job->task, error);
}

/* Reads the first page, and refuses whatever can be refused before the work. */
static bool start(restore_job *job, ac_output *output, ac_error *error) {
    job->writer = (ac_stack_writer){output, job->request->format, job->input.pages,
                                    .axes = job->input.array.axes};
    job->fits = AC_NEW(&job->arena, channel_fit, job->input.channels);
    if (!ac_arena_check(&job->arena, error) || !read_page(job, 0, &job->page, error) ||
        !ac_stack_writer_start(&job->writer, &job->page, &job->metadata, error) ||
        !read_clean_page(job, 0, error))
        return false;
    job->task.is_sound = job->page.height == 1;
    if (ac_check_restore_task(&job->task, &job->page, error))
        return true;
    ac_axes_add_advice(&job->input.array.axes, error);
    return fail_in_page(job, 0, error);
}

static bool has_form(const ac_image *page, const ac_image *form) {
    return page->width == form->width && page->height == form->height &&
           page->channels == form->channels && page->white == form->white;
}

static bool fit_to_pages(restore_job *job, size_t channel, const ac_image *pages, size_t count,
                         ac_error *error) {
    job->fits[channel] =
        (channel_fit){ac_restorer_fit(&job->task, pages, count, error),
                      {pages->width, pages->height, pages->channels, .white = pages->white}};
    return job->fits[channel].restorer || ac_fail_in(error, "%s", job->input.name);
}

/* Takes the middle page of each of a few equal parts of the channel. */
static bool fit_channel(restore_job *job, size_t channel, ac_error *error) {
    if (job->input.pages == 1)
        return fit_to_pages(job, channel, &job->page, 1, error);
    size_t pages = job->input.pages / job->input.channels;
    size_t parts = ac_min(pages, AC_PAGES_TO_FIT);
    ac_image samples[AC_PAGES_TO_FIT] = {0};
    size_t count = 0;
    bool ok = true;
    for (size_t part = 0; ok && part < parts; part++) {
        size_t index = ac_stack_page_of(&job->input, channel, (2 * part + 1) * pages / (2 * parts));
        ok = read_page(job, index, &samples[count], error);
        count += ok && has_form(&samples[count], samples);
    }
    ok = ok && fit_to_pages(job, channel, samples, count, error);
    for (size_t part = 0; part < parts; part++)
        ac_image_free(&samples[part]);
    return ok;
}

/* A page of another size or depth than its channel's is restored by itself. */
static bool restore_page(restore_job *job, size_t index, ac_error *error) {
    const channel_fit *fit = &job->fits[ac_stack_channel_of(&job->input, index)];
    if (has_form(&job->page, &fit->form))
        return ac_restorer_apply(fit->restorer, &job->page, error);
    ac_restore_task task = job->task;
    ac_restore_outcome outcome;
    task.is_sound = job->page.height == 1;
    if (!ac_restore_page(&task, &job->page, &outcome, error))
        return false;
    job->missing_elsewhere += outcome.missing;
    return true;
}

/* Each page of floats guesses its own peak, so errors are summed in the reference's units, and the
 * largest peak counts. */
static void add_to_score(restore_job *job) {
    ac_signal_score score = ac_score_signal(&job->page, &job->clean);
    double values = (double)ac_image_values(&job->page);
    job->squared_error += score.squared_error * score.peak * score.peak * values;
    job->values += values;
    job->peak = fmax(job->peak, score.peak);
}

static bool restore_pages(restore_job *job, ac_error *error) {
    bool is_stack = job->input.pages > 1;
    AC_PROGRESS *progress = is_stack ? ac_progress_start("pages", 0, job->input.pages) : NULL;
    for (size_t index = 0; index < job->input.pages; index++) {
        if (is_stack &&
            (!read_page(job, index, &job->page, error) || !read_clean_page(job, index, error)))
            return false;
        if (!restore_page(job, index, error))
            return fail_in_page(job, index, error);
        ac_stack_writer_round(&job->writer, &job->page, &job->metadata);
        if (job->reference.name)
            add_to_score(job);
        if (!ac_stack_writer_put(&job->writer, &job->page, &job->metadata, error))
            return false;
        ac_progress_update(progress, index + 1);
    }
    return true;
}

static void log_noise(const ac_stack *input, size_t channel, const ac_restore_outcome *outcome) {
    AC_BUFFER sentence = {0};
    if (input->channels > 1)
        ac_buffer_printf(&sentence, "channel %zu: ", channel + 1);
    ac_describe_restore_outcome(outcome, &sentence);
    ac_info("%s: %s", input->name, ac_buffer_text(&sentence));
}

/* A hyperstack's noise is the root mean square of its channels', which are listed too. */
static void report_noise(const restore_job *job, json_t *report) {
    size_t channels = job->input.channels;
    json_auto_t *list = json_array();
    double variance = 0;
    size_t missing = job->missing_elsewhere;
    bool is_estimated = false;
    for (size_t channel = 0; channel < channels; channel++) {
        ac_restore_outcome outcome = ac_restorer_outcome(job->fits[channel].restorer);
        log_noise(&job->input, channel, &outcome);
        json_array_append_new(list, json_object());
        ac_report_restore_outcome(&outcome, channels > 1 ? json_array_get(list, channel) : report);
        variance += outcome.noise * outcome.noise / (double)channels;
        missing += outcome.missing;
        is_estimated |= outcome.is_noise_estimated;
    }
    if (channels > 1) {
        ac_json_set_number(report, "noise", sqrt(variance));
        ac_json_set_flag(report, "noise_estimated", is_estimated);
        json_object_set(report, "stack_channels", list);
    }
    ac_json_set_count(report, "missing", missing);
}

static void report_job(const restore_job *job, json_t *report) {
    const ac_image *form = &job->fits[0].form;
    ac_json_set_count(report, "height", form->height);
    ac_json_set_count(report, "width", form->width);
    ac_json_set_count(report, "channels", form->channels);
    ac_json_set_count(report, "pages", job->input.pages);
    if (job->input.array.axes.rank)
        ac_json_set_text(report, "axes", job->input.array.axes.letters);
    report_noise(job, report);
    if (!job->reference.name)
        return;
    ac_json_set_number(report, "psnr",
                       10 * log10(job->peak * job->peak * job->values / job->squared_error));
    ac_json_set_number(report, "peak", job->peak);
}

bool ac_restore_file(const ac_restore_request *request, ac_output *output, json_t *report,
                     ac_error *error) {
    AC_SCOPED(free_job) restore_job job = {request, .task = ac_read_restore_task(request->config)};
    if (!open_inputs(&job, error) || !start(&job, output, error))
        return false;
    for (size_t channel = 0; channel < job.input.channels; channel++)
        if (!fit_channel(&job, channel, error))
            return false;
    if (!restore_pages(&job, error))
        return false;
    report_job(&job, report);
    return true;
}
