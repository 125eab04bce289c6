#include "report/survey.h"

#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

enum { WORST_SAMPLES = 10 };

size_t ac_top_sample_count(size_t atoms) {
    return atoms <= 512 ? 8 : 5;
}

static double unit_weight(const float *atom, size_t cols, bool is_counts) {
    if (!is_counts)
        return ac_dot_exact(atom, atom, cols);
    double sum = 0;
    for (size_t i = 0; i < cols; i++)
        sum += fabsf(atom[i]);
    return sum;
}

bool ac_survey_start(ac_survey *survey, ac_error *error) {
    ac_matrix atoms = survey->atoms;
    survey->usage = AC_NEW(&survey->arena, ac_atom_usage, atoms.rows);
    for (size_t atom = 0; survey->usage && atom < atoms.rows; atom++)
        survey->usage[atom] = (ac_atom_usage){
            .unit_weight = unit_weight(ac_row(atoms, atom), atoms.cols, survey->is_counts),
            .top_samples = ac_ranking_new(&survey->arena, ac_top_sample_count(atoms.rows),
                                          survey->keeps_top_values ? atoms.cols : 0)};
    survey->worst = ac_ranking_new(&survey->arena, WORST_SAMPLES, 2 * atoms.cols);
    survey->fit = AC_NEW(&survey->arena, float, atoms.cols);
    return ac_arena_check(&survey->arena, error);
}

/* A row of a table has its own name. A patch or a frame is named for its file and its place. */
static void append_sample_name(ac_buffer *name, const ac_record *record, size_t row, size_t index) {
    const char *own = row < record->row_keys.count ? ac_strings_at(&record->row_keys, row) : "";
    const char *label = ac_record_label(record, row);
    if (*own && label && !strstr(own, label)) /* one column can serve as both name and label */
        ac_buffer_printf(name, "%s (%s)", own, label);
    else if (*own)
        ac_buffer_printf(name, "%s", own);
    else if (record->key.size == 0 && label)
        ac_buffer_printf(name, "%s (sample %zu)", label, index + 1);
    else if (record->key.size == 0)
        ac_buffer_printf(name, "sample %zu", index + 1);
    else if (record->width)
        ac_buffer_printf(name, "%s at %g, %g", record->key.data, record->positions[row].x,
                         record->positions[row].y);
    else if (record->rows > 1)
        ac_buffer_printf(name, "%s, row %zu", record->key.data, row + 1);
    else
        ac_buffer_printf(name, "%s", record->key.data);
}

static bool describe_sample(ac_ranked_sample *ranked, const ac_survey *survey,
                            const ac_record *record, size_t row, ac_error *error) {
    ranked->index = survey->samples;
    if (ranked->values)
        ac_record_get_row(record, row, ranked->values);
    append_sample_name(&ranked->name, record, row, ranked->index);
    return ac_buffer_check(&ranked->name, error);
}

static double weight_of(const ac_survey *survey, ac_sparse_row code, size_t entry) {
    double amount = fabsf(code.values[entry]);
    return (survey->is_counts ? amount : amount * amount) *
           survey->usage[code.columns[entry]].unit_weight;
}

static bool add_uses(ac_survey *survey, const ac_record *record, size_t row, ac_error *error) {
    ac_sparse_row code = ac_csr_row(&record->csr, row);
    double code_weight = 0;
    for (size_t i = 0; i < code.count; i++)
        code_weight += weight_of(survey, code, i);
    survey->weight += code_weight;
    for (size_t i = 0; i < code.count; i++) {
        ac_atom_usage *usage = &survey->usage[code.columns[i]];
        double weight = weight_of(survey, code, i);
        if (weight == 0)
            continue;
        survey->nonzeros++;
        usage->uses++;
        usage->weight += weight;
        ac_ranked_sample *ranked = ac_ranking_admit(&usage->top_samples, fabsf(code.values[i]));
        if (!ranked)
            continue;
        ranked->amount = code.values[i];
        ranked->share = weight / code_weight;
        if (!describe_sample(ranked, survey, record, row, error))
            return false;
    }
    return true;
}

static bool add_fit(ac_survey *survey, const ac_record *record, size_t row, ac_error *error) {
    size_t cols = survey->atoms.cols;
    ac_sparse_row code = ac_csr_row(&record->csr, row);
    memset(survey->fit, 0, cols * sizeof(float));
    for (size_t i = 0; i < code.count; i++)
        ac_add_scaled(survey->fit, code.values[i], ac_row(survey->atoms, code.columns[i]), cols);
    ac_sample_fit fit =
        ac_measure_fit(ac_row(ac_record_matrix(record), row), survey->fit, cols, survey->is_counts);
    survey->error += fit.error;
    survey->size += fit.size;
    survey->misfits[survey->samples] = (float)fit.misfit;
    ac_ranked_sample *ranked = fit.misfit > 0 ? ac_ranking_admit(&survey->worst, fit.misfit) : NULL;
    if (!ranked)
        return true;
    ranked->fit = fit;
    memcpy(ranked->values + cols, survey->fit, cols * sizeof(float));
    return describe_sample(ranked, survey, record, row, error);
}

static bool add_record(void *context, const ac_record *record, ac_error *error) {
    ac_survey *survey = context;
    if (!AC_GROW(survey->misfits, survey->capacity, survey->samples + record->rows, error))
        return false;
    for (size_t row = 0; row < record->rows; row++, survey->samples++)
        if (!add_uses(survey, record, row, error) || !add_fit(survey, record, row, error))
            return false;
    return true;
}

ac_sink ac_survey_sink(ac_survey *survey) {
    return (ac_sink){add_record, survey};
}

static int ascending(const void *left, const void *right) {
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Interpolates between the sorted misfits. */
static double quantile(const ac_survey *survey, double share) {
    double place = share * (double)(survey->samples - 1);
    double below = survey->misfits[(size_t)floor(place)];
    return below + (place - floor(place)) * (survey->misfits[(size_t)ceil(place)] - below);
}

/* The misfit of counts is a share, whose median shows how much they vary beyond Poisson noise.
 * Other misfits have no such scale, so they are judged by Tukey's outer fence. The tenths keep
 * small errors from counting as faults where most samples fit exactly. */
static double bad_misfit(const ac_survey *survey) {
    if (survey->is_counts)
        return fmax(2 * quantile(survey, 0.5), 0.1);
    double upper = quantile(survey, 0.75);
    double values = (double)survey->samples * (double)survey->atoms.cols;
    return fmax(upper + 3 * (upper - quantile(survey, 0.25)), 0.1 * sqrt(survey->size / values));
}

ac_survey_totals ac_survey_finish(ac_survey *survey) {
    size_t count = survey->samples;
    qsort(survey->misfits, count, sizeof(float), ascending);
    ac_survey_totals totals = {.explained =
                                   survey->size > 0 ? 1 - survey->error / survey->size : NAN,
                               .median_misfit = quantile(survey, 0.5),
                               .bad_misfit = bad_misfit(survey)};
    for (size_t i = 0; i < count; i++)
        totals.badly_fitted += survey->misfits[i] > totals.bad_misfit;
    for (size_t atom = 0; atom < survey->atoms.rows; atom++)
        totals.unused_atoms += survey->usage[atom].uses == 0;
    return totals;
}

void ac_survey_free(ac_survey *survey) {
    for (size_t atom = 0; survey->usage && atom < survey->atoms.rows; atom++)
        ac_ranking_free_names(&survey->usage[atom].top_samples);
    ac_ranking_free_names(&survey->worst);
    free(survey->misfits);
    ac_arena_free(&survey->arena);
}
