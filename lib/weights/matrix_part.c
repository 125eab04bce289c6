#include "weights/matrix_part.h"

#include "diversity/matrix_angles.h"
#include "linalg/vector.h"

bool ac_tensor_is_matrix(const ac_tensor *tensor) {
    ac_element type = tensor->array.type;
    bool is_floating = type.size && (type.kind == AC_FLOAT || type.kind == AC_BFLOAT);
    return is_floating && tensor->array.rank >= 2 && tensor->bytes;
}

ac_matrix_part ac_block_of(const ac_tensor *tensor, ac_unit_layout layout, size_t block,
                           ac_arena *arena) {
    ac_matrix_part part = {tensor->name, tensor, layout, block, .tau = AC_NO_TAU};
    if (layout.letters)
        part.name = ac_arena_printf(arena, "%s:%c", tensor->name, layout.letters[block]);
    else if (layout.blocks > 1)
        part.name = ac_arena_printf(arena, "%s:%zu", tensor->name, block);
    return part;
}

/* The index, among the tensor's elements, at which one run of a unit starts. */
static size_t run_start(ac_block_place place, size_t unit, size_t run) {
    return place.first + unit * place.unit_stride + run * place.run_stride;
}

static char *element_at(const ac_tensor *tensor, size_t index) {
    return (char *)tensor->data + index * tensor->array.type.size;
}

static bool is_float_rows(const ac_matrix_part *part) {
    return part->layout.form == AC_UNITS_ARE_ROWS &&
           part->tensor->array.type.size == sizeof(float) &&
           (uintptr_t)part->tensor->data % sizeof(float) == 0;
}

bool ac_matrix_part_load(const ac_matrix_part *part, ac_arena *arena, ac_matrix *rows,
                         ac_error *error) {
    const ac_tensor *tensor = part->tensor;
    ac_block_place place = ac_matrix_part_place(part);
    size_t cols = place.runs * place.run_length;
    if (is_float_rows(part)) {
        *rows = (ac_matrix){(float *)tensor->data + place.first, place.units, cols};
    } else {
        *rows = ac_matrix_new(arena, place.units, cols);
        if (!ac_arena_check(arena, error))
            return false;
        for (size_t unit = 0; unit < place.units; unit++)
            for (size_t run = 0; run < place.runs; run++)
                ac_elements_to_float(
                    tensor->array.type, element_at(tensor, run_start(place, unit, run)),
                    place.run_length, ac_row(*rows, unit) + run * place.run_length);
    }
    size_t bad = ac_find_nonfinite(rows->data, ac_matrix_size(*rows));
    if (cols == 0 || bad == ac_matrix_size(*rows))
        return true;
    size_t start = run_start(place, bad / cols, bad % cols / place.run_length);
    return ac_fail_nonfinite_element(tensor, start + bad % place.run_length, error);
}

static void store_run(ac_element type, const float *values, size_t count, char *element) {
    for (size_t i = 0; i < count; i++, element += type.size)
        if ((float)ac_element_value(type, element) != values[i])
            ac_element_store(type, values[i], element);
}

void ac_matrix_part_store(const ac_matrix_part *part, ac_matrix rows) {
    ac_block_place place = ac_matrix_part_place(part);
    if (rows.data == (void *)element_at(part->tensor, place.first))
        return;
    for (size_t unit = 0; unit < place.units; unit++)
        for (size_t run = 0; run < place.runs; run++)
            store_run(part->tensor->array.type, ac_row(rows, unit) + run * place.run_length,
                      place.run_length, element_at(part->tensor, run_start(place, unit, run)));
}
