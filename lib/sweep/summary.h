/* From cells' results to statistics, a choice and a verdict. */
#ifndef AC_SWEEP_SUMMARY_H
#define AC_SWEEP_SUMMARY_H

#include "sweep/plan.h"

/* A new object, as summary.json holds it, from an array of every cell's result. The chosen setting
 * and the baseline are "best" and "baseline", each with its "setting" number. */
json_t *ac_summarize(const ac_plan *plan, const json_t *results, ac_error *error);

#endif
