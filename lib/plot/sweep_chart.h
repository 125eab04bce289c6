/* Training and validation scores against tau, with their spread and the baseline. */
#ifndef AC_PLOT_SWEEP_CHART_H
#define AC_PLOT_SWEEP_CHART_H

#include "base/buffer.h"

typedef struct {
    const double *means, *deviations; /* by tau; a NaN mean is a setting without a result */
} ac_sweep_series;

typedef struct {
    const char *title, *metric;
    size_t count;
    const double *taus; /* falling from 1, which is the baseline */
    ac_sweep_series train, validation;
    size_t best; /* the index to mark, or SIZE_MAX */
} ac_sweep_chart;

/* Appends an SVG page with a row of two panels for each chart. */
void ac_draw_sweep_charts(ac_buffer *out, const ac_sweep_chart *charts, size_t count);

#endif
