#include "features/image_stages.h"

#include "base/log.h"
#include "base/threads.h"
#include "dataset/images.h"
#include "dataset/signals.h"
#include "features/patches.h"
#include "features/sift.h"

#include <stdatomic.h>
#include <string.h>

/* A writer gets the rows of a larger image as they are made, so that they are never all held. */
enum { MOST_HELD_BYTES = 64 << 20 };

typedef struct {
    ac_image image;
    ac_arena maker;
} thread_state;

typedef struct {
    ac_stage base;
    const ac_header *input;
    ac_image_settings image;
    ac_sift_settings sift;
    ac_patch_settings patches;
    thread_state *threads;
    atomic_size_t skipped;
} image_stage;

static bool describe_image(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                           ac_error *error) {
    image_stage *stage = (image_stage *)base;
    ac_image *image = &stage->threads[thread].image;
    ac_arena *arena = &stage->threads[thread].maker;
    size_t most_bytes = base->feeds_writer ? MOST_HELD_BYTES : SIZE_MAX;
    ac_arena_free(arena);
    bool ok = ac_image_of_record(&stage->image, stage->input, in, stage->patches.color ? 3 : 1,
                                 image, error);
    if (ok && base->header.content == AC_SIFT)
        ok = ac_sift_within(&stage->sift, image, most_bytes, arena, out, error);
    else if (ok)
        ok = ac_patches_within(&stage->patches, base->header.patch, image, most_bytes, arena, out,
                               error);
    if (ok)
        return ac_record_copy_names(out, in, error);

    ac_error_prefix(error, "%s", ac_input_name(ac_buffer_text(&in->key)));
    if (!stage->image.skip_bad) {
        ac_error cause = *error;
        return ac_fail(error, cause.status, "%s (-s image.skip_bad=true skips such images)",
                       cause.message);
    }
    ac_warn("skipping %s", error->message);
    stage->skipped++;
    out->rows = 0;
    return true;
}

static void report_images(ac_stage *base, json_t *report) {
    ac_json_set_count(report, "skipped", ((image_stage *)base)->skipped);
}

static void release_images(ac_stage *base) {
    image_stage *stage = (image_stage *)base;
    for (int thread = 0; stage->threads && thread < ac_threads(); thread++) {
        ac_image_free(&stage->threads[thread].image);
        ac_arena_free(&stage->threads[thread].maker);
    }
}

static image_stage *add_image_stage(ac_chain *chain, const ac_config *config, ac_content content,
                                    size_t cols, ac_error *error) {
    const ac_header *input = ac_chain_header(chain);
    json_t *lineage = ac_lineage_entry(config, ac_content_names[content],
                                       AC_KEYS("sift.mirror", "patches.cover"));
    json_t *max_side = ac_config_get(config, "image.max_side");
    if (!json_is_null(max_side))
        json_object_set(json_object_get(lineage, ac_content_names[content]), "max_side", max_side);
    ac_stage base = {ac_header_derive(input, content, cols, lineage), describe_image,
                     .report = report_images, .release = release_images};
    image_stage *stage = ac_chain_add(chain, sizeof *stage, base, error);
    if (!stage)
        return NULL;
    stage->input = input;
    ac_config_read(config, &ac_image_section, &stage->image);
    stage->threads = AC_NEW(&stage->base.arena, thread_state, (size_t)ac_threads());
    return ac_arena_check(&stage->base.arena, error) ? stage : NULL;
}

bool ac_add_sift(ac_chain *chain, const ac_config *config, ac_error *error) {
    image_stage *stage = add_image_stage(chain, config, AC_SIFT, AC_SIFT_SIZE, error);
    if (!stage)
        return false;
    ac_config_read(config, &ac_sift_section, &stage->sift);
    stage->base.header.scales = stage->sift.patch.count;
    return ac_sift_check(&stage->sift, error);
}

bool ac_add_patches(ac_chain *chain, const ac_config *config, ac_error *error) {
    ac_patch_settings settings;
    ac_config_read(config, &ac_patches_section, &settings);
    bool is_sequence = ac_has_sequences(ac_chain_header(chain));
    if (is_sequence && settings.color)
        return ac_fail(error, AC_BAD_USAGE,
                       "patches.color is for images, and the input is a sound or a sequence");
    ac_shape shape = {is_sequence ? 1 : settings.size, settings.size, settings.color ? 3 : 1};
    image_stage *stage = add_image_stage(chain, config, AC_PATCHES, ac_shape_values(shape), error);
    if (!stage)
        return false;
    stage->patches = settings;
    stage->base.header.shape = shape;
    stage->base.header.patch = shape;
    stage->base.header.has_undo = true;
    stage->base.header.scales = 1;
    return true;
}
