#include "report/coded_rows.h"

#include "base/threads.h"
#include "model/input.h"

/* A chain passes a record through all its stages on one thread. So the stage before the coder
 * notes its output for the thread, and the stage after the coder picks it up. */
typedef struct {
    ac_stage base;
    const ac_record **samples; /* indexed by thread; the two stages share the array */
} sample_stage;

static bool copy_record(ac_record *to, const ac_record *from, ac_error *error) {
    if (!ac_record_resize(to, from->rows, from->cols, error))
        return false;
    for (size_t row = 0; row < from->rows; row++)
        ac_record_get_row(from, row, ac_row(ac_record_matrix(to), row));
    return ac_record_copy_tags(to, from, error);
}

static bool note_samples(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                         ac_error *error) {
    ((sample_stage *)base)->samples[thread] = out;
    return copy_record(out, in, error);
}

static bool join_samples(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                         ac_error *error) {
    return copy_record(out, ((sample_stage *)base)->samples[thread], error) &&
           ac_csr_append(&out->csr, &in->csr, error);
}

bool ac_add_rows_and_codes(ac_model *model, ac_chain *chain, ac_error *error) {
    if (!ac_add_input_stage(model, chain, error))
        return false;
    const ac_header *rows = ac_chain_header(chain);
    sample_stage *before = ac_chain_add(
        chain, sizeof *before, (ac_stage){ac_header_copy(rows), .apply = note_samples}, error);
    if (!before)
        return false;
    before->samples = AC_NEW(&before->base.arena, const ac_record *, (size_t)ac_threads());
    if (!ac_arena_check(&before->base.arena, error) ||
        !model->kind->add_encoder(model, chain, error))
        return false;
    sample_stage *after = ac_chain_add(
        chain, sizeof *after, (ac_stage){ac_header_copy(rows), .apply = join_samples}, error);
    if (after)
        after->samples = before->samples;
    return after != NULL;
}
