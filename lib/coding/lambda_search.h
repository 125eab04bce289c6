/* The search for the lambda at which the lasso leaves a given squared residual. That code has the
 * least L1 norm of all that leave no more (Donoho, Elad and Temlyakov 2006).
 *
 * Let b hold the active atoms' signed limits at lambda 1, and G their Gram matrix. While the same
 * atoms stay active, the squared residual is a constant plus lambda^2 b' G^-1 b. Each step goes to
 * where that formula meets the goal. The residual never falls as lambda grows, so every solution
 * also narrows a bracket, which catches the steps that go astray. */
#ifndef AC_CODING_LAMBDA_SEARCH_H
#define AC_CODING_LAMBDA_SEARCH_H

#include <math.h>

enum { AC_MAX_LAMBDA_STEPS = 100 };

typedef struct {
    double goal;      /* the squared residual */
    double low, high; /* the answer lies between them */
} ac_lambda_search;

/* `least_limit` is the atoms' at lambda 1. No correlation is above the sample's length, so no
 * higher lambda changes the code. */
static inline ac_lambda_search ac_start_lambda_search(double goal, double sample_length,
                                                      double least_limit) {
    return (ac_lambda_search){goal, 0, sample_length / least_limit};
}

/* At the answer, the limit is the cosine between the residual and an active atom, times the
 * residual's length. Few such cosines are above a half, and a high lambda is quick to solve. */
static inline double ac_first_lambda(const ac_lambda_search *search, double least_limit) {
    return 0.5 * sqrt(search->goal) / least_limit;
}

/* Takes the solution at `lambda`, with its `slope` b' G^-1 b, and returns the lambda to try next.
 */
static inline double ac_next_lambda(ac_lambda_search *search, double lambda,
                                    double squared_residual, double slope) {
    if (squared_residual > search->goal)
        search->high = lambda;
    else
        search->low = lambda;
    double next = sqrt(lambda * lambda + (search->goal - squared_residual) / slope);
    if (search->low == 0)
        return next > lambda / 3 ? next : lambda / 3; /* a lambda far too low costs a dense code */
    return next > search->low && next < search->high ? next : sqrt(search->low * search->high);
}

#endif
