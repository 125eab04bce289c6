/* The end of a search under white noise: meeting what the user asked for. */
#ifndef AC_DISCOVERY_WHITE_FINISH_H
#define AC_DISCOVERY_WHITE_FINISH_H

#include "discovery/white_fit.h"

/* Brings the atoms to the task's number and tau, and fills the result. It needs current codes. */
bool ac_white_finish(ac_white_fit *fit, ac_search_result *result, ac_error *error);

#endif
