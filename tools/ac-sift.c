#include "cli/streaming.h"
#include "cli/tool.h"
#include "dataset/images.h"
#include "features/image_stages.h"

static bool run_sift(ac_run *run, ac_error *error) {
    return ac_run_stage(run, ac_images_open, ac_add_sift, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-sift",
        .summary = "dense SIFT descriptors of images",
        .description = "Writes descriptors of length 1 on a regular grid, with their positions. "
                       "The input is images, folders of them, a list of paths and labels, or an "
                       "array of n x height x width.",
        .examples =
            "ac-sift train.tsv | ac-sc-train --tau 0.7 -o dict.safetensors\n"
            "ac-sift -s sift.root=true -s 'sift.patch=[16,24]' photo.jpg -o descriptors.npy",
        .keys = AC_KEYS("image", "sift"),
        .options = AC_OPTIONS(ac_data_output_options),
        .needs_no_blas = true,
        .run = run_sift,
    };
    return ac_tool_main(&tool, argc, argv);
}
