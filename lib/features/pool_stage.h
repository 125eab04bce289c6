/* The stage that pools an image's rows over a spatial pyramid. */
#ifndef AC_FEATURES_POOL_STAGE_H
#define AC_FEATURES_POOL_STAGE_H

#include "features/lineage.h"

ac_stage_adder ac_add_pool;

#endif
