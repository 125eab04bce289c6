#include "features/pool_stage.h"

#include "features/pool.h"

typedef struct {
    ac_stage base;
    ac_pool_settings settings;
    size_t scales;
} pool_stage;

static bool pool_image(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                       ac_error *error) {
    (void)thread;
    pool_stage *stage = (pool_stage *)base;
    if (in->labels.count > 1)
        return ac_fail(error, AC_BAD_DATA,
                       "%s: its rows have labels of their own, so they cannot be pooled",
                       ac_buffer_text(&in->key));
    return ac_record_resize(out, 1, base->header.cols, error) &&
           ac_pool(&stage->settings, stage->scales, in, out->values, error) &&
           ac_record_copy_names(out, in, error);
}

bool ac_add_pool(ac_chain *chain, const ac_config *config, ac_error *error) {
    const ac_header *input = ac_chain_header(chain);
    if (!input->scales)
        return ac_fail(error, AC_BAD_DATA,
                       "the input holds %s without positions; pooling needs an .acs stream that "
                       "began at ac-sift or ac-patches",
                       ac_content_names[input->content]);
    ac_pool_settings settings;
    ac_config_read(config, &ac_pool_section, &settings);
    size_t cols = ac_pooled_size(&settings, input->scales, input->cols);
    if (cols > AC_MAX_COLS)
        return ac_fail(error, AC_BAD_USAGE,
                       "pool.levels gives vectors of %zu values; the limit is %d", cols,
                       AC_MAX_COLS);
    pool_stage *stage = ac_chain_add(
        chain, sizeof *stage,
        (ac_stage){ac_header_derive(
                       input, AC_POOLED, cols,
                       ac_lineage_entry(config, "pool", AC_KEYS("pool.method", "pool.balance"))),
                   .apply = pool_image},
        error);
    if (!stage)
        return false;
    stage->settings = settings;
    stage->scales = input->scales;
    stage->base.header.scales = 0;
    return true;
}
