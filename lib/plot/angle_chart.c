#include "plot/angle_chart.h"

#include "plot/svg.h"

#include <math.h>
#include <stdio.h>

enum { PAGE_WIDTH = 720, CHART_HEIGHT = 290 };

static double degrees(double cosine) {
    return acos(cosine) * 180 / M_PI;
}

static void draw_chart(ac_buffer *out, const ac_angle_chart *chart, double top) {
    double most = 10;
    for (size_t bin = 0; bin < AC_ANGLE_BINS; bin++)
        most = fmax(most, chart->counts[bin]);
    /* The few closest pairs matter most, and a linear axis would hide them. */
    ac_panel panel = {out,
                      85,
                      top + 36,
                      PAGE_WIDTH - 110,
                      CHART_HEIGHT - 86,
                      {0, 90, "angle between two rows, acos |cos|, in degrees", false},
                      {-0.3, log10(most) + 0.5, "pairs", true}};
    char text[256];
    snprintf(text, sizeof text, "%.120s: coherence %.4f (%.1f degrees)", chart->name,
             chart->coherence, degrees(chart->coherence));
    ac_panel_draw_axes(&panel, text);
    for (size_t bin = 0; bin < AC_ANGLE_BINS; bin++)
        if (chart->counts[bin] > 0)
            ac_panel_bar(&panel, (double)bin, (double)bin + 1, log10(chart->counts[bin]), AC_BLUE);
    if (chart->tau < 0 || chart->tau >= 1)
        return;

    double limit = degrees(chart->tau);
    ac_panel_line(&panel, (double[]){limit, limit}, (double[]){panel.y.low, panel.y.high}, 2,
                  AC_RED, true);
    snprintf(text, sizeof text, "tau = %g", chart->tau);
    ac_svg_text(out, ac_panel_x(&panel, limit) + (limit > 20 ? -6 : 6), panel.top + 14,
                limit > 20 ? "end" : "start", AC_RED, text);
}

void ac_draw_angle_charts(ac_buffer *out, const ac_angle_chart *charts, size_t count) {
    ac_svg_begin(out, PAGE_WIDTH, (double)(CHART_HEIGHT * count));
    for (size_t i = 0; i < count; i++)
        draw_chart(out, &charts[i], (double)(CHART_HEIGHT * i));
    ac_svg_end(out);
}
