/* The stages that describe pictures. Both take what ac_images_open() gives, and patches also what
 * ac_signals_open() does. */
#ifndef AC_FEATURES_IMAGE_STAGES_H
#define AC_FEATURES_IMAGE_STAGES_H

#include "features/lineage.h"

ac_stage_adder ac_add_sift, ac_add_patches;

#endif
