/* No statistic of a row that is held out may reach the model's encoding. */
#include "dataset/subset.h"
#include "kinds/kinds.h"
#include "model/input.h"
#include "model/model.h"
#include "model/training.h"
#include "support.h"

enum { ROWS = 60, FOLDS = 3 };

/* The rows of fold `changed` get other numbers, other and new towns, other dates, and gaps. */
static const char *write_table(size_t changed) {
    AC_BUFFER text = {0};
    ac_buffer_printf(&text, "size,town,day,age,label\n");
    for (size_t row = 0; row < ROWS; row++) {
        const char *towns[] = {"Oslo", "Rome"};
        const char *other_towns[] = {"Lima", "Rome", "", "Bern"};
        if (row % FOLDS == changed)
            ac_buffer_printf(&text, "%zu.5,%s,1999-01-01,", 1000 * row, other_towns[row % 4]);
        else
            ac_buffer_printf(&text, "%s,%s,2020-01-%02zu,%zu", row % 7 ? "1.25" : "",
                             row == 1 ? "Bern" : towns[row % 2], 1 + row % 28, row * row);
        ac_buffer_printf(&text, ",%zu\n", row / 2 % 2);
    }
    return scratch_file("table.csv", text.data, text.size);
}

/* As a sweep's cell does: the whole table is read, and the kind gets all folds but one. */
static void train_without(size_t fold, const ac_model_kind *kind, const char *path,
                          ac_model *model) {
    uint32_t folds[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        folds[row] = row % FOLDS;
    ac_source source = ac_training_source(kind, (ac_source){&path, .count = 1});
    AC_READER *reader = ac_subset_open(ac_source_open(&source, &failure),
                                       (ac_subset){folds, ROWS, (uint32_t)fold, true}, &failure);
    ac_training training = {
        kind, config_from("{mlp: {hidden: 4}, train: {epochs: 1}, svm: {c: 1}}"), .data = reader};
    AC_TRAINING_RESULT result = {0};
    OK(reader && ac_train(&training, model, &result, &failure));
}

static bool are_same(const ac_model *a, const ac_model *b) {
    return json_equal(a->file.metadata, b->file.metadata) &&
           strcmp(a->file.checksum, b->file.checksum) == 0;
}

REPEATED_TEST(changing_a_folds_validation_rows_leaves_its_model_as_it_is, 2 * FOLDS) {
    const ac_model_kind *kind = round < FOLDS ? &ac_mlp_kind : &ac_svm_kind;
    size_t fold = (size_t)round % FOLDS;
    AC_MODEL plain = {0};
    AC_MODEL changed_outside = {0};
    AC_MODEL changed_inside = {0};
    train_without(fold, kind, write_table(FOLDS), &plain);
    train_without(fold, kind, write_table(fold), &changed_outside);
    train_without(fold, kind, write_table((fold + 1) % FOLDS), &changed_inside);
    ck_assert(are_same(&plain, &changed_outside));
    ck_assert(!json_equal(json_object_get(plain.file.metadata, "encoding"),
                          json_object_get(changed_inside.file.metadata, "encoding")));
}
