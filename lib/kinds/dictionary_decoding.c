#include "kinds/dictionary_decoding.h"

#include "base/log.h"
#include "base/text.h"
#include "learning/learn.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    ac_stage base;
    ac_matrix atoms;
    ac_normalizer normalizer;
    bool needs_means; /* the rows were patches, and each had its mean subtracted */
    atomic_bool lacked_undo;
} decoding_stage;

bool ac_get_atoms(ac_model *model, ac_matrix *atoms, ac_error *error) {
    if (!ac_tensors_get_matrix(&model->file.tensors, AC_ATOMS_NAME, &model->arena, atoms, error))
        return false;
    return atoms->cols == model->input.cols ||
           ac_fail(error, AC_BAD_DATA, "the model's atoms do not match its description");
}

static void multiply(const ac_record *codes, ac_matrix atoms, ac_matrix rows) {
    if (!codes->sparse) {
        ac_multiply(
            ac_gemm_of(rows, ac_plain(ac_record_matrix(codes)), ac_plain(atoms), atoms.rows));
        return;
    }
    memset(rows.data, 0, ac_matrix_bytes(rows));
    for (size_t row = 0; row < rows.rows; row++) {
        ac_sparse_row code = ac_csr_row(&codes->csr, row);
        for (size_t i = 0; i < code.count; i++)
            ac_add_scaled(ac_row(rows, row), code.values[i], ac_row(atoms, code.columns[i]),
                          rows.cols);
    }
}

static bool decode(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                   ac_error *error) {
    (void)thread;
    decoding_stage *stage = (decoding_stage *)base;
    const ac_normalizer *normalizer = &stage->normalizer;
    if (!ac_record_resize(out, in->rows, stage->atoms.cols, error) ||
        !ac_record_copy_tags(out, in, error))
        return false;
    ac_matrix rows = ac_record_matrix(out);
    multiply(in, stage->atoms, rows);
    for (size_t i = 0; normalizer->mean && i < rows.rows; i++)
        for (size_t k = 0; k < rows.cols; k++)
            ac_row(rows, i)[k] = normalizer->mean[k] + normalizer->scale[k] * ac_row(rows, i)[k];
    if (!out->has_undo)
        stage->lacked_undo = true;
    for (size_t i = 0; out->has_undo && i < rows.rows; i++) {
        for (size_t k = 0; k < rows.cols; k++)
            ac_row(rows, i)[k] = out->undo[i].offset + out->undo[i].scale * ac_row(rows, i)[k];
        out->undo[i] = (ac_row_undo){0, 1};
    }
    return ac_find_nonfinite(rows.data, ac_matrix_size(rows)) == ac_matrix_size(rows) ||
           ac_fail(error, AC_BAD_DATA, "a decoded row is too large for float32");
}

static void warn_of_losses(ac_stage *base) {
    decoding_stage *stage = (decoding_stage *)base;
    const char *remedy = "to keep them, pass the codes on as an .acs stream";
    if (stage->lacked_undo && stage->normalizer.method == AC_NORMALIZE_L2)
        ac_warn("the input does not hold the lengths that input.normalize=l2 took from the rows, "
                "so they come back with a length near 1; %s",
                remedy);
    if (stage->lacked_undo && stage->needs_means)
        ac_warn(
            "the input does not hold the patches' means, so they come back with a mean near 0; %s",
            remedy);
}

static json_t *last_stage(const ac_header *header, const char *name) {
    return json_object_get(json_array_get(header->lineage, json_array_size(header->lineage) - 1),
                           name);
}

static bool check_codes(const ac_model *model, const ac_header *codes, size_t atom_count,
                        ac_error *error) {
    if (codes->content != AC_CODES && codes->content != AC_ROWS)
        return ac_fail(error, AC_BAD_DATA, "the input holds %s, not codes",
                       ac_content_names[codes->content]);
    if (codes->cols != atom_count)
        return ac_fail(error, AC_BAD_DATA,
                       "the codes have %zu values, but the dictionary has %zu atoms", codes->cols,
                       atom_count);
    const char *coded_with = ac_json_get_text(last_stage(codes, "encode"), "dictionary");
    return model->force || !*coded_with || strcmp(coded_with, model->file.checksum) == 0 ||
           ac_fail(error, AC_BAD_DATA,
                   "the codes come from a different dictionary; --force decodes them anyway");
}

/* The header of the rows that were coded, as far as the codes and the model tell it. */
static ac_header decoded_header(const ac_model *model, const ac_header *codes) {
    ac_header header = {codes->patch.height ? AC_PATCHES : AC_ROWS,
                        model->input.cols,
                        .grouped = codes->grouped,
                        .scales = codes->scales,
                        .expected = codes->expected,
                        .has_undo = codes->patch.height > 0,
                        .patch = codes->patch,
                        .columns = ac_column_info_share(model->input.columns)};
    header.shape = ac_shape_values(codes->patch) == header.cols ? codes->patch : model->input.shape;
    ac_inherit_row_names(&header, codes);
    header.names_on_request = model->input.names_on_request;
    header.white = model->input.white;
    if (last_stage(codes, "encode")) {
        header.lineage = json_copy(codes->lineage);
        json_array_remove(header.lineage, json_array_size(header.lineage) - 1);
    }
    return header;
}

bool ac_add_dictionary_decoder(ac_model *model, ac_chain *chain, ac_error *error) {
    const ac_header *codes = ac_chain_header(chain);
    ac_matrix atoms;
    if (!ac_get_atoms(model, &atoms, error) || !check_codes(model, codes, atoms.rows, error))
        return false;
    ac_stage base = {decoded_header(model, codes), decode, .warn = warn_of_losses};
    decoding_stage *stage = ac_chain_add(chain, sizeof *stage, base, error);
    if (!stage)
        return false;
    stage->atoms = atoms;
    stage->needs_means =
        json_is_true(json_object_get(last_stage(&model->input, "patches"), "center"));
    /* ac-encode may have been told to normalize differently from the model. */
    int recorded = ac_find_word(ac_normalization_names,
                                ac_json_get_text(last_stage(codes, "encode"), "normalize"));
    ac_normalization method = recorded < 0 ? model->normalizer.method : (ac_normalization)recorded;
    return ac_normalizer_load(&stage->normalizer, method, atoms.cols, &model->file.tensors,
                              &stage->base.arena, error);
}
