#include "cli/streaming.h"
#include "cli/tool.h"
#include "dataset/signals.h"
#include "features/image_stages.h"
#include "features/patches.h"

static bool run_patches(ac_run *run, ac_error *error) {
    /* An array's last axis is channels only if it is too short to be the side of a patch. */
    ac_patch_settings settings;
    ac_config_read(&run->config, &ac_patches_section, &settings);
    bool may_have_channels = settings.size > AC_MOST_COLOUR_CHANNELS;
    return ac_run_stage(run, may_have_channels ? ac_signals_with_channels_open : ac_signals_open,
                        ac_add_patches, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-patches",
        .summary = "patches of images, or windows of sounds",
        .description =
            "Writes square patches on a regular grid, with their positions and means; black is 0 "
            "and white is 1. The input is images, folders of them, a list of paths and labels, or "
            "an array of height x width or n x height x width, with or without channels. A sound, "
            "or an array with one axis, "
            "is cut into windows. ac-unpatch puts the pieces back together.",
        .examples = "ac-patches -s patches.size=8 photos/ | ac-sc-train -s input.normalize=l2 -o "
                    "dict.safetensors\nac-patches -s patches.size=128 speech.wav | ac-sc-train -s "
                    "input.normalize=l2 -o dict.safetensors",
        .keys = AC_KEYS("image", "patches"),
        .options = AC_OPTIONS(ac_data_output_options),
        .needs_no_blas = true,
        .run = run_patches,
    };
    return ac_tool_main(&tool, argc, argv);
}
