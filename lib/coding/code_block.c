#include "coding/code_block.h"

#include "base/cancel.h"
#include "linalg/vector.h"

void ac_block_correlate(ac_code_block *block) {
    if (!block->is_correlated)
        ac_correlate(block->atoms, block->samples, block->correlations);
    block->is_correlated = true;
}

ac_code_block ac_block_part(const ac_code_block *block, size_t row, size_t count) {
    ac_code_block part = *block;
    part.samples = ac_row_range(block->samples, row, count);
    part.lengths += row;
    part.correlations = ac_row_range(block->correlations, row, count);
    part.first += row;
    part.views = block->views ? block->views + row : NULL;
    part.coded = 0;
    return part;
}

bool ac_block_add_code(ac_code_block *block, ac_unit_code code, ac_error *error) {
    const float *lengths = ac_block_atoms(block, block->coded++)->lengths;
    ac_csr *codes = block->codes;
    if (!ac_check_not_cancelled(error) ||
        !ac_csr_reserve(codes, codes->rows + 1, codes->entries + code.count, error))
        return false;
    uint32_t *columns = codes->columns + codes->entries;
    float *values = codes->values + codes->entries;
    for (size_t i = 0; i < code.count; i++) {
        uint32_t atom = code.atoms[i];
        uint32_t rank = 0;
        for (size_t other = 0; other < code.count; other++)
            rank += code.atoms[other] < atom;
        columns[rank] = atom;
        values[rank] = (float)(code.weights[i] / lengths[atom]);
    }
    codes->entries += code.count;
    codes->ends[codes->rows++] = (uint32_t)codes->entries;

    block->totals->samples++;
    block->totals->nonzeros += code.count;
    block->totals->unconverged += !code.converged;
    if (ac_find_nonfinite(values, code.count) < code.count)
        return ac_fail(error, AC_BAD_DATA,
                       "a code is too large for float32; rescale the data or the atoms");
    return true;
}
