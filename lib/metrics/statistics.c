#include "metrics/statistics.h"

#include <math.h>

ac_spread ac_spread_of(const double *values, size_t count) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (ac_spread){mean, count > 1 ? sqrt(squares / (double)(count - 1)) : NAN};
}

json_t *ac_spread_json(ac_spread spread) {
    return json_pack("{soso}", "mean", ac_json_number(spread.mean), "deviation",
                     ac_json_number(spread.deviation));
}

/* P(|T| <= sqrt(freedom) tan(angle)): Abramowitz and Stegun 26.7.3 and 26.7.4. */
static double within(double angle, size_t freedom) {
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double ac_student_t(double probability, size_t freedom) {
    double low = 0, high = M_PI_2;
    for (int i = 0; i < 60; i++)
        *(within((low + high) / 2, freedom) < probability ? &low : &high) = (low + high) / 2;
    return sqrt((double)freedom) * tan(low);
}

double ac_paired_margin(const double *differences, size_t folds, size_t seeds, double probability) {
    if (folds == 1)
        return seeds > 1 ? ac_student_t(probability, seeds - 1) *
                               ac_spread_of(differences, seeds).deviation / sqrt((double)seeds)
                         : NAN;
    double mean = ac_spread_of(differences, folds * seeds).mean, squares = 0, count = (double)folds;
    for (size_t fold = 0; fold < folds; fold++)
        squares += pow(ac_spread_of(differences + fold * seeds, seeds).mean - mean, 2);
    return ac_student_t(probability, folds - 1) *
           sqrt((1 / count + 1 / (count - 1)) * squares / (count - 1));
}
