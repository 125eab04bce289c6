#include "format/idx.h"

#include "format/array_reader.h"
#include "io/bytes.h"

/* By the third byte of the file. */
static const ac_element types[] = {
    [0x08] = {AC_UNSIGNED, 1, true}, [0x09] = {AC_SIGNED, 1, true}, [0x0B] = {AC_SIGNED, 2, true},
    [0x0C] = {AC_SIGNED, 4, true},   [0x0D] = {AC_FLOAT, 4, true},  [0x0E] = {AC_FLOAT, 8, true},
};

bool ac_idx_matches(const char *head, size_t size) {
    const unsigned char *bytes = (const unsigned char *)head;
    return size >= 4 && bytes[0] == 0 && bytes[1] == 0 && bytes[2] < AC_COUNT(types) &&
           types[bytes[2]].size && bytes[3] >= 1 && bytes[3] <= 4;
}

bool ac_idx_read_header(ac_input *input, ac_array *array, ac_error *error) {
    char word[4];
    if (!ac_input_read(input, word, sizeof word, error))
        return false;
    if (!ac_idx_matches(word, sizeof word))
        return ac_fail(error, AC_BAD_DATA, "not an IDX file");
    *array = (ac_array){types[(size_t)word[2]], .rank = (size_t)word[3]};
    for (size_t axis = 0; axis < array->rank; axis++) {
        if (!ac_input_read(input, word, sizeof word, error))
            return false;
        array->shape[axis] = ac_big_endian(word, sizeof word);
    }
    return true;
}

static ac_reader *open_array(ac_input *input, const ac_read_options *options, ac_error *error) {
    (void)options;
    ac_array array;
    return ac_idx_read_header(input, &array, error) ? ac_array_open(input, &array, error) : NULL;
}

const ac_format ac_idx_format = {
    .alias = "idx", .title = "IDX", .matches_binary = ac_idx_matches, .open = open_array};
