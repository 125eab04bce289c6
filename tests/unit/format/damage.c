/* No cut and no flipped bit of one of our files may pass as whole. */
#include "dataset/source.h"
#include "dataset/table.h"
#include "store/model_file.h"
#include "support.h"

static bool ignore(void *context, const ac_record *record, ac_error *error) {
    (void)context, (void)record, (void)error;
    return true;
}

static bool is_accepted(const char *bytes, size_t size, bool is_model) {
    const char *path = scratch_file("damaged", bytes, size);
    AC_MODEL_FILE file = {0};
    if (is_model)
        return ac_model_file_load(&file, path, &failure);
    AC_READER *reader = ac_source_open(&(ac_source){&path, .count = 1}, &failure);
    return reader && ac_reader_drain(reader, (ac_sink){ignore, NULL}, &failure);
}

static const char *const files[] = {"tests/fixtures/v1/codes.acs", "tests/fixtures/v1/pooled.acs",
                                    "tests/fixtures/v1/dictionary.safetensors",
                                    "tests/fixtures/v1/svm.safetensors",
                                    "tests/fixtures/v3/named-codes.acs"};

REPEATED_TEST(every_cut_and_flipped_bit_is_refused, 5) {
    AC_BUFFER file = {0};
    bool is_model = round == 2 || round == 3;
    OK(ac_read_file(files[round], &file, SIZE_MAX, &failure) &&
       is_accepted(file.data, file.size, is_model));
    for (size_t at = 0; at < file.size; at++) {
        if (is_accepted(file.data, at, is_model) || failure.status != AC_BAD_DATA)
            ck_abort_msg("a cut at byte %zu passed", at);
        for (int bit = 0; bit < 8; bit++) {
            file.data[at] ^= (char)(1 << bit);
            if (is_accepted(file.data, file.size, is_model))
                ck_abort_msg("bit %d of byte %zu passed", bit, at);
            file.data[at] ^= (char)(1 << bit);
        }
    }
}

static bool load_table(const char *bytes, size_t size, ac_table *table) {
    const char *path = scratch_file("damaged", bytes, size);
    AC_READER *reader = ac_source_open(&(ac_source){&path, .count = 1}, &failure);
    return reader && ac_table_load(table, reader, &failure);
}

/* Other people's containers have bytes that nothing reads, such as dates. */
REPEATED_TEST(damage_to_an_archive_is_refused_or_harmless, 2) {
    AC_BUFFER file = {0};
    AC_TABLE whole = {0};
    OK(ac_read_file(round ? "tests/fuzz/seeds/npz/dense.npz" : "tests/fixtures/v1/codes.npz", &file,
                    SIZE_MAX, &failure) &&
       load_table(file.data, file.size, &whole));
    for (size_t at = 0; at < file.size; at++) {
        AC_TABLE cut = {0};
        AC_TABLE flipped = {0};
        if (load_table(file.data, at, &cut))
            ck_abort_msg("a cut at byte %zu passed", at);
        file.data[at] ^= (char)(1 << at % 8);
        if (load_table(file.data, file.size, &flipped) &&
            (ac_matrix_size(flipped.rows) != ac_matrix_size(whole.rows) ||
             flipped.labels.count != whole.labels.count ||
             largest_difference(flipped.rows.data, whole.rows.data, ac_matrix_size(whole.rows)) !=
                 0))
            ck_abort_msg("a bit of byte %zu changed the data", at);
        file.data[at] ^= (char)(1 << at % 8);
    }
}

TEST(a_newer_version_is_named) {
    AC_BUFFER stream = {0};
    AC_BUFFER model = {0};
    OK(ac_read_file(files[0], &stream, SIZE_MAX, &failure) &&
       ac_read_file(files[2], &model, SIZE_MAX, &failure));
    stream.data[8] = 4;
    FAILS(is_accepted(stream.data, stream.size, false), AC_BAD_DATA, "format version 4");
    strstr(model.data + 8, "format_version")[strlen("format_version\": \"")] = '2';
    FAILS(is_accepted(model.data, model.size, true), AC_BAD_DATA, "format version 2");
}
