#include "model/input.h"

#include "base/log.h"
#include "dataset/corpus.h"
#include "dataset/encoding.h"
#include "dataset/images.h"

#include <string.h>

ac_reader *ac_adapt_input(const ac_model_kind *kind, ac_reader *reader, const ac_config *config,
                          const ac_header *trained_on, ac_error *error) {
    return kind->decode_images ? kind->decode_images(reader, config, trained_on, error) : reader;
}

ac_source ac_training_source(const ac_model_kind *kind, ac_source source) {
    source.options.encodes = kind->encodes_tables;
    source.options.announces = true;
    source.drops_unlabelled |= kind->needs_labels;
    return source;
}

/* Masking needs a model that can decode. Codes are let through, since one config may serve both a
 * dictionary and the classifier of its codes. */
bool ac_check_mask(const ac_model_kind *kind, const ac_config *config, const ac_header *data,
                   ac_error *error) {
    return ac_read_options_from(config).missing != AC_MISSING_MASK || kind->add_decoder ||
           ac_is_derived(data->content) ||
           ac_fail(
               error, AC_BAD_USAGE,
               "input.missing=mask is for a dictionary, which can code a row from a part of its "
               "values; for an MLP or SVM, use input.missing=fill");
}

bool ac_require_input_form(const ac_model_kind *kind, const ac_header *data, ac_error *error) {
    if (ac_has_types(data) && !kind->encodes_tables)
        return ac_fail(error, AC_BAD_DATA, "the data has categories or dates, which %s cannot take",
                       kind->noun);
    if (kind->input == AC_TAKES_QUESTIONS)
        return ac_require_questions(data, error);
    if (kind->input == AC_TAKES_PICTURES)
        return data->content == AC_IMAGE_FILES || ac_require_pictures(data, error);
    return ac_require_numbers(data, error);
}

/* A copy of the stage that is `back` from the end of a lineage, for comparison. For a model of
 * single patches, the grid settings are dropped, since they do not change what a patch is. */
static json_t *comparable_stage(const ac_header *header, size_t back) {
    json_t *stage =
        json_deep_copy(json_array_get(header->lineage, json_array_size(header->lineage) - back));
    if (header->content == AC_PATCHES && back == 1) {
        json_object_del(json_object_get(stage, "patches"), "step");
        json_object_del(json_object_get(stage, "patches"), "cover");
    }
    return stage;
}

bool ac_require_compatible(const ac_header *data, const ac_header *trained_on, bool force,
                           ac_error *error) {
    if (trained_on->content == AC_QUESTIONS)
        return ac_require_questions(data, error);
    if (!ac_require_numbers(data, error))
        return false;
    if (data->cols != trained_on->cols)
        return ac_fail(error, AC_BAD_DATA,
                       "the data has %zu values in a row (%s), but the model takes %zu (%s)",
                       data->cols, ac_content_names[data->content], trained_on->cols,
                       ac_content_names[trained_on->content]);
    if (!force && !ac_require_same_columns(data, trained_on, error))
        return false;
    size_t here = json_array_size(data->lineage);
    size_t there = json_array_size(trained_on->lineage);
    for (size_t back = ac_min(here, there); back > 0; back--) {
        AC_BUFFER difference = {0};
        json_auto_t *own = comparable_stage(data, back);
        json_auto_t *expected = comparable_stage(trained_on, back);
        if (!ac_json_describe_difference(&difference, "", own, expected,
                                         "in the model's training data"))
            continue;
        const char *cause = strncmp(ac_buffer_text(&difference), "encode.dictionary", 17) == 0
                                ? "the codes come from a different dictionary"
                                : "a setting differs";
        if (!force)
            return ac_fail(error, AC_BAD_DATA,
                           "the data's lineage, which is how it was made, does not match the "
                           "model's, since %s: %s; --force uses it anyway",
                           cause, ac_buffer_text(&difference));
        ac_warn("%s: %s", cause, ac_buffer_text(&difference));
        break;
    }
    return true;
}

typedef struct {
    ac_stage base;
    const ac_normalizer *normalizer;
    bool keeps_sparse;
    ac_encoder encoder; /* empty if the model has no encoding */
    const json_t *encoding;
    ac_encoding_counts counts;
} input_stage;

static bool prepare_sparse_rows(const input_stage *stage, const ac_record *in, ac_record *out,
                                ac_error *error) {
    for (size_t row = 0; row < in->rows; row++)
        if (!ac_record_append_row(out, in, row, error))
            return false;
    if (stage->normalizer->method == AC_NORMALIZE_L2)
        ac_csr_make_unit(&out->csr);
    return ac_record_copy_tags(out, in, error);
}

static void add_counts(ac_encoding_counts *total, const ac_encoding_counts *part, size_t cols) {
    total->rows += part->rows;
    total->filled += part->filled;
    total->others += part->others;
    for (size_t k = 0; k < cols; k++) {
        total->by_column[k].missing += part->by_column[k].missing;
        total->by_column[k].novel += part->by_column[k].novel;
    }
}

static bool encode_rows(input_stage *stage, const ac_record *in, ac_record *out, ac_error *error) {
    AC_SCRATCH scratch = {0};
    float *values = AC_NEW(&scratch, float, in->cols);
    ac_encoding_counts counts = {.by_column = AC_NEW(&scratch, ac_novelty, in->cols)};
    if (!ac_arena_check(&scratch, error))
        return false;
    for (size_t row = 0; row < in->rows; row++) {
        ac_record_get_row(in, row, values);
        ac_encode_row(&stage->encoder, values, ac_row(ac_record_matrix(out), row), &counts);
    }
#pragma omp critical(ac_encoding_counts)
    add_counts(&stage->counts, &counts, in->cols);
    return true;
}

static bool prepare_rows(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                         ac_error *error) {
    (void)thread;
    input_stage *stage = (input_stage *)base;
    if (in->sparse && stage->keeps_sparse)
        return prepare_sparse_rows(stage, in, out, error);
    if (!ac_record_resize(out, in->rows, base->header.cols, error) ||
        (stage->encoder.count && !encode_rows(stage, in, out, error)))
        return false;
    for (size_t row = 0; !stage->encoder.count && row < in->rows; row++)
        ac_record_get_row(in, row, ac_row(ac_record_matrix(out), row));
    return ac_record_copy_tags(out, in, error) &&
           ac_normalize_record(stage->normalizer, out, error);
}

static void say_encoded(ac_stage *base) {
    input_stage *stage = (input_stage *)base;
    if (stage->counts.filled || stage->counts.others)
        ac_info("missing cells filled in: %zu; cells with a rare or new category: %zu",
                stage->counts.filled, stage->counts.others);
    ac_warn_of_novel_columns(stage->encoding, &stage->counts);
}

static void release(ac_stage *base) {
    ac_encoder_free(&((input_stage *)base)->encoder);
}

bool ac_add_input_stage(ac_model *model, ac_chain *chain, ac_error *error) {
    const ac_header *data = ac_chain_header(chain);
    if (data->streams_names && data->cols != model->input.cols &&
        data->cols == ac_model_code_size(model))
        return ac_fail(
            error, AC_BAD_DATA,
            "the data has %zu values in a row, but the model takes %zu, and has %zu atoms; is the "
            "dictionary transposed? input.samples applies to both files",
            data->cols, model->input.cols, data->cols);
    if (!ac_check_mask(model->kind, model->config, data, error) ||
        !ac_require_compatible(data, &model->input, model->force, error))
        return false;
    input_stage *stage = ac_chain_add(
        chain, sizeof *stage,
        (ac_stage){ac_header_copy(data), prepare_rows, say_encoded, .release = release}, error);
    if (!stage)
        return false;
    stage->normalizer = &model->normalizer;
    stage->keeps_sparse = model->kind->uses_sparse_rows && !model->encoding &&
                          model->normalizer.method != AC_NORMALIZE_STANDARDIZE;
    stage->base.header.has_undo |= model->normalizer.method == AC_NORMALIZE_L2;
    if (!model->encoding)
        return true;
    if (!ac_encoder_init(&stage->encoder, model->encoding, data, error))
        return false;
    stage->base.header.cols = stage->encoder.width;
    stage->base.header.has_gaps = false;
    stage->encoding = model->encoding;
    stage->counts.by_column = AC_NEW(&stage->base.arena, ac_novelty, stage->encoder.count);
    return ac_arena_check(&stage->base.arena, error);
}
