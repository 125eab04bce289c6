/* Histograms of the angles between rows, with tau marked. */
#ifndef AC_PLOT_ANGLE_CHART_H
#define AC_PLOT_ANGLE_CHART_H

#include "base/buffer.h"

enum { AC_ANGLE_BINS = 90 };

typedef struct {
    const char *name;
    double counts[AC_ANGLE_BINS]; /* pairs, by whole degrees */
    double coherence;
    double tau; /* negative or 1 where there is no constraint */
} ac_angle_chart;

/* Appends an SVG page with the charts one below another. */
void ac_draw_angle_charts(ac_buffer *out, const ac_angle_chart *charts, size_t count);

#endif
