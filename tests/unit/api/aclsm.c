#include "api/aclsm.h"
#include "support.h"

#include <string.h>

TEST(projection_obeys_tau_or_leaves_the_rows) {
    ac_matrix rows = random_matrix(7, 3);
    ac_matrix before = copy_matrix(rows);
    aclsm_error error;
    ck_assert_int_eq(aclsm_project(rows.data, 7, 3, 0.5, &error), ACLSM_TAU_UNMET);
    ck_assert(strstr(error.message, "0.5773") &&
              largest_difference(rows.data, before.data, 21) == 0);
    ck_assert_int_eq(aclsm_project(rows.data, 7, 3, NAN, NULL), ACLSM_BAD_USAGE);
    double coherence;
    OK(!aclsm_project(rows.data, 7, 3, 0.7, NULL) &&
       !aclsm_coherence(rows.data, 7, 3, &coherence, NULL));
    NEAR(coherence, plain_coherence(rows), 1e-9);
    OK(coherence <= 0.7 + 1e-6 && coherence > 0.699);
}

TEST(a_learner_is_saved_and_goes_on_alike) {
    enum { ATOMS = 5, COLS = 6 };
    ac_matrix batch = random_matrix(40, COLS);
    ac_matrix atoms = random_matrix(ATOMS, COLS);
    ac_matrix loaded_atoms = random_matrix(ATOMS, COLS);
    aclsm_learner *learner;
    aclsm_learner *loaded;
    aclsm_step first;
    aclsm_step last;
    OK(!aclsm_learner_new(&learner, batch.data, batch.rows, COLS, "diversity: {tau: 0.3}", NULL,
                          (float[]){1, 1, 2, 2, 3}, ATOMS, NULL));
    OK(!aclsm_learner_update(learner, batch.data, batch.rows, &first, NULL));
    OK(!aclsm_learner_save(learner, scratch_path("learner"), NULL) &&
       !aclsm_learner_load(&loaded, scratch_path("learner"), NULL));
    for (int step = 0; step < 20; step++)
        OK(!aclsm_learner_update(learner, batch.data, batch.rows, NULL, NULL) &&
           !aclsm_learner_update(loaded, batch.data, batch.rows, &last, NULL));
    OK(last.objective < first.objective && last.change < first.change);
    OK(!aclsm_learner_atoms(learner, atoms.data, NULL) &&
       !aclsm_learner_atoms(loaded, loaded_atoms.data, NULL));
    ck_assert_mem_eq(atoms.data, loaded_atoms.data, ac_matrix_bytes(atoms));
    ck_assert_double_le(plain_coherence(atoms), 0.3 + 1e-6);
    aclsm_learner_summary summary;
    aclsm_learner_describe(loaded, &summary);
    OK(summary.steps == 21 && summary.samples == 21 * batch.rows && summary.cols == COLS);
    aclsm_learner_free(loaded);
    aclsm_learner_free(learner);
    OK(aclsm_learner_load(&loaded, scratch_path("none"), NULL) == ACLSM_BAD_DATA && !loaded);
}

TEST(a_dictionary_keeps_its_extras) {
    aclsm_dictionary dictionary = {(float[]){1, 0, 0, 1}, .count = 2, .cols = 2};
    aclsm_tensor tensor = {"uses", (float[]){7, 9}};
    aclsm_extras extras = {&tensor, 1, "{\"atom_names\": [\"a\", \"b\"], \"samples\": 12}"};
    aclsm_dictionary loaded;
    aclsm_extras kept;
    OK(!aclsm_dictionary_save_with(scratch_path("atoms"), &dictionary, &extras, NULL) &&
       !aclsm_dictionary_load_with(scratch_path("atoms"), NULL, &loaded, &kept, NULL));
    OK(kept.count == 1 && aclsm_extras_find(&kept, "uses")[1] == 9);
    OK(!aclsm_extras_find(&kept, "stability"));
    ck_assert_str_eq(kept.metadata, extras.metadata);
    aclsm_extras_free(&kept);
    aclsm_dictionary_free(&loaded);
    tensor.name = "atoms";
    ck_assert_int_eq(aclsm_dictionary_save_with(scratch_path("atoms"), &dictionary, &extras, NULL),
                     ACLSM_BAD_USAGE);
}

TEST(the_lasso_on_axes_is_soft_thresholding) {
    const float axes[] = {1, 0, 0, 1};
    float codes[4];
    aclsm_coder *coder;
    aclsm_error error;
    ck_assert_int_eq(aclsm_coder_new(&coder, axes, 2, 2, "coding: {lamda: 1}", &error),
                     ACLSM_BAD_USAGE);
    OK(!coder && strstr(error.message, "coding.lambda"));
    OK(!aclsm_coder_new(&coder, axes, 2, 2, "coding: {lambda: 1}", NULL));
    OK(!aclsm_encode(coder, (float[]){3, 0.5F, -2, -4}, 2, codes, NULL) &&
       aclsm_unconverged(coder) == 0);
    NEAR(largest_difference(codes, (float[]){2, 0, -1, -3}, 4), 0, 1e-6);
    ck_assert_int_eq(aclsm_encode(coder, (float[]){3, NAN}, 1, codes, NULL), ACLSM_BAD_DATA);
    aclsm_coder_free(coder);
}

TEST(sparse_codes_are_the_dense_ones_with_a_row_of_weights_for_each_sample) {
    enum { SAMPLES = 400, ATOMS = 6, COLS = 4 };
    ac_matrix atoms = random_matrix(ATOMS, COLS);
    ac_matrix samples = random_matrix(SAMPLES, COLS);
    ac_matrix weights = random_matrix(SAMPLES, ATOMS);
    ac_matrix dense = random_matrix(SAMPLES, ATOMS);
    for (size_t i = 0; i < ac_matrix_size(weights); i++)
        weights.data[i] = i % ATOMS == i / ATOMS % ATOMS ? 0 : 1e6F;
    aclsm_coder *coder;
    aclsm_codes codes;
    OK(!aclsm_coder_new(&coder, atoms.data, ATOMS, COLS, NULL, NULL));
    OK(!aclsm_coder_set_weights(coder, weights.data, SAMPLES, NULL));
    OK(!aclsm_encode(coder, samples.data, SAMPLES, dense.data, NULL));
    OK(!aclsm_encode_sparse(coder, samples.data, SAMPLES, &codes, NULL));
    for (size_t i = 0; i < SAMPLES; i++) {
        OK(codes.starts[i + 1] == i + 1 && codes.atoms[i] == i % ATOMS);
        OK(codes.values[i] == ac_row(dense, i)[i % ATOMS]);
    }
    aclsm_codes_free(&codes);
    ck_assert_int_eq(aclsm_encode_sparse(coder, samples.data, 5, &codes, NULL), ACLSM_BAD_DATA);
    OK(!codes.starts);
    aclsm_coder_free(coder);
}

TEST(a_saved_dictionary_normalizes_and_weights_as_it_was_told) {
    const char *path = scratch_path("dictionary.safetensors");
    aclsm_dictionary given = {(float[]){1, 0, 0, 1},
                              2,
                              2,
                              .mean = (float[]){1, 1},
                              .scale = (float[]){2, 4},
                              .weights = (float[]){1, 2},
                              .settings = "{coding: {lambda: 1}, input: {normalize: standardize}}"};
    aclsm_dictionary loaded;
    aclsm_coder *coder;
    OK(!aclsm_dictionary_save(path, &given, NULL) && !aclsm_dictionary_load(path, &loaded, NULL));
    OK(!aclsm_coder_for(&coder, &loaded, "coding: {lambda: 0.5}", NULL));
    aclsm_dictionary_free(&loaded);
    float code[2];
    OK(!aclsm_encode(coder, (float[]){7, 13}, 1, code, NULL));
    NEAR(largest_difference(code, (float[]){2.5F, 2}, 2), 0, 1e-6);
    aclsm_coder_free(coder);
}

TEST(a_constraint_turns_columns_as_it_turns_rows) {
    enum { UNITS = 21, COLS = 12 };
    ac_matrix rows = random_matrix(UNITS, COLS);
    ac_matrix columns = random_matrix(COLS, UNITS);
    for (size_t i = 0; i < ac_matrix_size(rows); i++)
        ac_row(columns, i % COLS)[i / COLS] = rows.data[i];
    aclsm_constraint *of_rows;
    aclsm_constraint *of_columns;
    size_t turned;
    OK(!aclsm_constraint_new(&of_rows, UNITS, COLS, 0.5, NULL));
    OK(!aclsm_constraint_new(&of_columns, UNITS, COLS, 0.5, NULL));
    OK(!aclsm_constraint_step(of_rows, rows.data, NULL, &turned, NULL) && turned > 0);
    OK(!aclsm_constraint_step(of_columns, columns.data, &(aclsm_layout){1, 1, UNITS}, NULL, NULL));
    OK(plain_coherence(rows) < 0.5011);
    for (size_t i = 0; i < ac_matrix_size(rows); i++)
        OK(ac_row(columns, i % COLS)[i / COLS] == rows.data[i]);
    ck_assert_int_eq(
        aclsm_constraint_step(of_rows, rows.data, &(aclsm_layout){5, 1, 1}, NULL, NULL),
        ACLSM_BAD_USAGE);
    aclsm_constraint_free(of_rows);
    aclsm_constraint_free(of_columns);
    ck_assert_int_eq(aclsm_constraint_new(&of_rows, UNITS, COLS, 0.1, NULL), ACLSM_TAU_UNMET);
}

TEST(a_set_flag_cancels_learning) {
    ac_matrix samples = random_matrix(20, 4);
    float atoms[2 * 4];
    aclsm_error error;
    aclsm_set_cancel_flag(&(int){1});
    int status = aclsm_learn(samples.data, 20, 4, NULL, atoms, 2, &error);
    aclsm_set_cancel_flag(NULL);
    OK(status != ACLSM_OK && strstr(error.message, "cancelled"));
    OK(!aclsm_learn(samples.data, 20, 4, "dictionary: {steps: 2}", atoms, 2, NULL));
}
