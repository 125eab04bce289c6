/* From audio files to labelled frames. */
#ifndef AC_FEATURES_FBANK_STAGE_H
#define AC_FEATURES_FBANK_STAGE_H

#include "config/config.h"
#include "record/chain.h"

/* `alignments` is a folder, which must outlive the chain, or NULL. */
bool ac_add_fbank(ac_chain *chain, const ac_config *config, const char *alignments,
                  ac_error *error);

#endif
