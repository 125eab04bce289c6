#include "report/page_data.h"

#include "base/version.h"
#include "discovery/evidence.h"
#include "linalg/ranked.h"
#include "report/page_values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { HISTOGRAM_BINS = 40, LISTED_FEATURES = 8 };

/* Samples, features and known atoms are referred to by index, and each is described only once, in
 * an object whose keys are those indices. */
typedef struct {
    const ac_findings *findings;
    json_t *samples, *features, *known;
    float *scratch; /* a value for each feature */
} page_tables;

static bool has_entry(const json_t *table, size_t index, char key[static 24]) {
    snprintf(key, 24, "%zu", index);
    return json_object_get(table, key) != NULL;
}

static json_t *refer_to_feature(const page_tables *page, size_t index) {
    const char *name = ac_value_name(page->findings->features, index);
    char key[24];
    if (name && !has_entry(page->features, index, key))
        json_object_set_new(page->features, key, ac_short_name(name));
    return json_integer((json_int_t)index);
}

static json_t *refer_to_sample(const page_tables *page, const ac_ranked_sample *sample) {
    char key[24];
    if (!has_entry(page->samples, sample->index, key)) {
        json_t *entry = json_pack("{so}", "name", ac_short_name(ac_buffer_text(&sample->name)));
        if (sample->values)
            json_object_set_new(
                entry, "values",
                ac_quantized_vector(sample->values, page->findings->survey->atoms.cols));
        json_object_set_new(page->samples, key, entry);
    }
    return json_integer((json_int_t)sample->index);
}

static void describe_known_atom(const page_tables *page, size_t index, bool is_drawn) {
    const ac_findings *findings = page->findings;
    char key[24];
    if (!has_entry(page->known, index, key))
        json_object_set_new(
            page->known, key,
            json_pack("{so}", "name",
                      index < findings->known_names->count
                          ? ac_short_name(ac_strings_at(findings->known_names, index))
                          : json_sprintf("atom%zu", index + 1)));
    if (is_drawn)
        json_object_set_new(
            json_object_get(page->known, key), "values",
            ac_quantized_vector(ac_row(findings->known, index), findings->known.cols));
}

static json_t *neighbour_to_json(ac_neighbour neighbour) {
    if (neighbour.index == AC_NO_NEIGHBOUR)
        return NULL;
    return json_pack("{sIso}", "index", (json_int_t)neighbour.index, "cosine",
                     ac_short_number(neighbour.cosine));
}

static bool is_matched(const ac_findings *findings, size_t atom) {
    return findings->matches[atom].index != AC_NO_NEIGHBOUR &&
           fabs(findings->matches[atom].cosine) >= findings->match_cosine;
}

/* Sets every value to 0 whose |value| is not a local maximum. */
static void keep_peaks(float *values, size_t count) {
    float before = 0;
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(values[i]);
        if (size <= before || (i + 1 < count && size < fabsf(values[i + 1])))
            values[i] = 0;
        before = size;
    }
}

/* The features at which the scratch vector is largest. On a curve those would all lie on its
 * highest peak, so there each peak counts once. */
static size_t find_top_features(const page_tables *page, size_t limit, size_t *indices) {
    size_t cols = page->findings->survey->atoms.cols;
    if (page->findings->picture.kind == AC_CURVE)
        keep_peaks(page->scratch, cols);
    return ac_largest_values(page->scratch, cols, limit, indices);
}

/* An array of [feature, value]. */
static json_t *list_top_features(const page_tables *page, const float *atom, size_t limit) {
    memcpy(page->scratch, atom, page->findings->survey->atoms.cols * sizeof(float));
    size_t indices[AC_MAX_TOP_FEATURES];
    size_t count = find_top_features(page, limit, indices);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("[oo]", refer_to_feature(page, indices[i]),
                                              ac_short_number(atom[indices[i]])));
    return list;
}

/* An array of [sample, amount, share of the sample's code]. */
static json_t *list_top_samples(const page_tables *page, const ac_ranking *ranking) {
    json_t *list = json_array();
    for (size_t i = 0; i < ranking->count; i++) {
        const ac_ranked_sample *sample = &ranking->samples[i];
        json_array_append_new(list, json_pack("[ooo]", refer_to_sample(page, sample),
                                              ac_short_number(sample->amount),
                                              ac_short_number(sample->share)));
    }
    return list;
}

static json_t *atom_to_json(const page_tables *page, size_t atom, bool is_drawn) {
    const ac_findings *findings = page->findings;
    const ac_survey *survey = findings->survey;
    const ac_atom_usage *usage = &survey->usage[atom];
    const float *values = ac_row(survey->atoms, atom);
    json_t *entry = json_pack(
        "{sosIsosososo*}", "name", ac_short_name(ac_strings_at(findings->atom_names, atom)), "uses",
        (json_int_t)usage->uses, "share",
        ac_short_number(usage->uses ? usage->weight / survey->weight : 0), "features",
        list_top_features(page, values, is_drawn ? LISTED_FEATURES : AC_MAX_TOP_FEATURES),
        "samples", list_top_samples(page, &usage->top_samples), "nearest",
        neighbour_to_json(findings->nearest[atom]));
    if (is_drawn)
        json_object_set_new(entry, "values", ac_quantized_vector(values, survey->atoms.cols));
    if (findings->stability && !isnan(findings->stability[atom])) {
        json_object_set_new(entry, "stability", ac_short_number(findings->stability[atom]));
        ac_json_set_flag(entry, "stable", findings->stability[atom] >= AC_STABLE_SHARE);
    }
    if (findings->known_name && findings->matches[atom].index != AC_NO_NEIGHBOUR) {
        describe_known_atom(page, findings->matches[atom].index, is_drawn);
        json_object_set_new(entry, "match", neighbour_to_json(findings->matches[atom]));
        ac_json_set_flag(entry, "matched", is_matched(findings, atom));
    }
    return entry;
}

/* Marks the atoms with the most weight, as many as the budget has room for. NULL on failure. */
static bool *choose_drawn_atoms(const ac_findings *findings, ac_arena *arena, ac_error *error) {
    const ac_survey *survey = findings->survey;
    size_t atoms = survey->atoms.rows;
    bool *is_drawn = AC_NEW(arena, bool, atoms);
    ac_ranked *order = AC_NEW(arena, ac_ranked, atoms);
    if (!ac_arena_check(arena, error))
        return NULL;
    for (size_t atom = 0; atom < atoms; atom++)
        order[atom] = (ac_ranked){-survey->usage[atom].weight, atom};
    ac_sort_ranked(order, atoms);
    size_t room =
        findings->picture.kind == AC_TOP_BARS ? 0 : AC_PICTURE_BUDGET / survey->atoms.cols;
    for (size_t i = 0; i < ac_min(atoms, room); i++)
        is_drawn[order[i].index] = true;
    return is_drawn;
}

/* "features" is an array of [feature, value, fitted value], where the two differ most. */
static json_t *bad_fit_to_json(const page_tables *page, const ac_ranked_sample *sample) {
    size_t cols = page->findings->survey->atoms.cols;
    const float *fit = sample->values + cols;
    for (size_t i = 0; i < cols; i++)
        page->scratch[i] = sample->values[i] - fit[i];
    size_t indices[LISTED_FEATURES];
    size_t count = find_top_features(page, LISTED_FEATURES, indices);
    json_t *features = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(features, json_pack("[ooo]", refer_to_feature(page, indices[i]),
                                                  ac_short_number(sample->values[indices[i]]),
                                                  ac_short_number(fit[indices[i]])));
    json_t *entry =
        json_pack("{sosIsososososo}", "name", ac_short_name(ac_buffer_text(&sample->name)), "index",
                  (json_int_t)sample->index, "misfit", ac_short_number(sample->fit.misfit),
                  "unexplained", ac_short_number(sample->fit.error / sample->fit.size), "cosine",
                  ac_short_number(sample->fit.cosine), "total",
                  ac_json_number(round(sample->fit.total)), "features", features);
    if (page->findings->picture.kind != AC_TOP_BARS && cols <= AC_PICTURE_BUDGET / 20) {
        json_object_set_new(entry, "values", ac_quantized_vector(sample->values, cols));
        json_object_set_new(entry, "fit", ac_quantized_vector(fit, cols));
    }
    return entry;
}

static json_t *misfits_to_json(const ac_findings *findings) {
    const ac_survey *survey = findings->survey;
    double largest = survey->misfits[survey->samples - 1];
    size_t counts[HISTOGRAM_BINS] = {0};
    for (size_t i = 0; i < survey->samples; i++) {
        double place = isfinite(largest) && largest > 0 ? survey->misfits[i] / largest : 0;
        counts[ac_min((size_t)(place * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)]++;
    }
    json_t *histogram = json_array();
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        json_array_append_new(histogram, json_integer((json_int_t)counts[bin]));
    return json_pack("{sosososo}", "histogram", histogram, "largest", ac_short_number(largest),
                     "median", ac_short_number(findings->totals.median_misfit), "bad",
                     ac_short_number(findings->totals.bad_misfit));
}

void ac_report_findings(const ac_findings *findings, json_t *report) {
    const ac_survey *survey = findings->survey;
    size_t stable = 0;
    size_t matched = 0;
    for (size_t atom = 0; atom < survey->atoms.rows; atom++) {
        stable += findings->stability && findings->stability[atom] >= AC_STABLE_SHARE;
        matched += findings->known_name && is_matched(findings, atom);
    }
    ac_json_set_count(report, "atoms", survey->atoms.rows);
    ac_json_set_count(report, "features", survey->atoms.cols);
    ac_json_set_count(report, "samples", survey->samples);
    ac_json_set_number(report, "mean_nonzeros", (double)survey->nonzeros / (double)survey->samples);
    ac_json_set_number(report, "explained", findings->totals.explained);
    ac_json_set_count(report, "unused_atoms", findings->totals.unused_atoms);
    ac_json_set_count(report, "badly_fitted", findings->totals.badly_fitted);
    if (findings->stability)
        ac_json_set_count(report, "stable_atoms", stable);
    if (findings->known_name)
        ac_json_set_count(report, "matched_atoms", matched);
}

/* What the page says about its inputs, and how it draws. */
static json_t *describe_inputs(const ac_findings *findings) {
    json_t *data = json_object();
    ac_json_set_text(data, "version", AC_VERSION);
    ac_json_set_text(data, "dictionary", findings->dictionary_name);
    ac_json_set_text(data, "data", findings->data_name);
    json_object_set_new(data, "coding", json_deep_copy(findings->coding));
    ac_json_set_text(data, "normalization", findings->normalization);
    ac_json_set_flag(data, "counts", findings->survey->is_counts);
    ac_shape shape = findings->picture.shape;
    json_object_set_new(data, "picture",
                        json_pack("{sssIsIsI}", "kind", ac_picture_names[findings->picture.kind],
                                  "height", (json_int_t)shape.height, "width",
                                  (json_int_t)shape.width, "channels", (json_int_t)shape.channels));
    json_t *warnings = json_array();
    for (size_t i = 0; i < findings->warnings->count; i++)
        json_array_append_new(warnings, ac_json_text(ac_strings_at(findings->warnings, i)));
    json_object_set_new(data, "warnings", warnings);
    if (findings->known_name)
        json_object_set_new(data, "match",
                            json_pack("{sosIsf}", "name", ac_json_text(findings->known_name),
                                      "atoms", (json_int_t)findings->known.rows, "cosine",
                                      findings->match_cosine));
    return data;
}

json_t *ac_page_data(const ac_findings *findings, ac_error *error) {
    const ac_survey *survey = findings->survey;
    AC_SCRATCH arena = {0};
    float *scratch = AC_NEW(&arena, float, survey->atoms.cols);
    const bool *is_drawn = choose_drawn_atoms(findings, &arena, error);
    if (!is_drawn)
        return NULL;
    page_tables page = {findings, json_object(), json_object(), json_object(), .scratch = scratch};
    bool has_axis = findings->picture.kind == AC_BARS || findings->picture.kind == AC_CURVE;
    for (size_t feature = 0; has_axis && feature < survey->atoms.cols; feature++)
        json_decref(refer_to_feature(&page, feature));
    json_t *atoms = json_array();
    for (size_t atom = 0; atom < survey->atoms.rows; atom++)
        json_array_append_new(atoms, atom_to_json(&page, atom, is_drawn[atom]));
    json_t *worst = json_array();
    for (size_t i = 0; i < survey->worst.count; i++)
        json_array_append_new(worst, bad_fit_to_json(&page, &survey->worst.samples[i]));
    json_t *summary = json_object();
    ac_report_findings(findings, summary);

    bool is_whole = json_array_size(atoms) == survey->atoms.rows;
    json_auto_t *data = describe_inputs(findings);
    json_t *parts = json_pack("{sososososososo}", "summary", summary, "atoms", atoms, "worst",
                              worst, "misfits", misfits_to_json(findings), "samples", page.samples,
                              "features", page.features, "known", page.known);
    if (json_object_update_new(data, parts) == 0 && is_whole)
        return json_incref(data);
    ac_report_failed_allocation(error);
    return NULL;
}
