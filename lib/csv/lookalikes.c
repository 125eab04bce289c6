#include "csv/lookalikes.h"

#include "base/text.h"

#include <string.h>

bool ac_is_arff(const char *head) {
    return strcasestr(head, "@relation") && strcasestr(head, "@attribute");
}

bool ac_fail_arff(ac_error *error) {
    return ac_fail_in(error, "it is an ARFF file; keep the lines after @data, or convert it with "
                             "scipy.io.arff.loadarff and pandas. Read as a table");
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool ac_check_octave_comment(const char *comment, size_t *variables, ac_error *error) {
    *variables += starts_with(comment, "# type: ") &&
                  (ac_has_suffix(comment, " matrix") || ac_has_suffix(comment, " scalar"));
    bool is_plain = !starts_with(comment, "# nnz: ") && !starts_with(comment, "# ndims: ");
    if (*variables == 0 || (*variables == 1 && is_plain))
        return true;
    return ac_fail(error, AC_BAD_DATA,
                   "it is an Octave file %s, which this toolkit does not read; export one matrix "
                   "with csvwrite",
                   is_plain ? "of several variables" : "with a sparse or many-dimensional array");
}
