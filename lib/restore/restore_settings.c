#include "restore/restore_settings.h"

#include "restore/noise_model.h"

const char *const ac_noise_kind_names[] = {"auto", "white", "poisson", "correlated", NULL};

#define AT(member) offsetof(ac_restore_settings, member)
static const ac_field fields[] = {
    {"restore.noise", AC_NUMBER_FIELD, AT(noise), NULL, 0, 1e30,
     .help = "The standard deviation of the noise, in the file's own units: 0 to 255 for an 8-bit "
             "image, and -1 to 1 for a sound. Unset: it is estimated, or taken as 0 if values are "
             "missing"},
    {"restore.noise_model", AC_CHOICE_FIELD, AT(noise_model), "auto",
     .choices = ac_noise_kind_names,
     .help = "The kind of noise: white, poisson (its variance grows with the signal), correlated "
             "(it is stronger at some frequencies), or auto, which finds any mixture of these. "
             "With restore.noise, auto means white"},
    {"restore.axes", AC_TEXT_FIELD, AT(axes),
     .help = "An array's axes, in the letters t, z, y, x and c: tc is a sound with channels, and "
             "zyx a stack of pages. Unset: they follow from its shape"},
    {"restore.patch", AC_COUNT_FIELD, AT(patch), NULL, 2, 1024,
     .help = "The side of a patch, or the length of a window. Unset: the dictionary's, or else 8 "
             "for an image and up to 256 for a sound"},
    {"restore.atoms", AC_COUNT_FIELD, AT(atoms), "512", 1, 4096,
     .help = "The number of atoms that are learned from the input"},
    {"restore.steps", AC_COUNT_FIELD, AT(steps), "60", 0, 1e6,
     .help = "The number of mini-batches that they are learned from"},
    {"restore.scales", AC_COUNT_FIELD, AT(scales), NULL, 1, AC_MAX_RESTORE_SCALES,
     .help =
         "The number of sizes at which a picture is denoised, each half of the last. Smaller ones "
         "remove blotches that are larger than a patch. Unset: 1 for white noise, and otherwise 3"},
};
const ac_section ac_restoration_section = AC_SECTION(fields);
