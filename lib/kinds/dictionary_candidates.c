#include "kinds/dictionary_candidates.h"

#include "dataset/side_table.h"
#include "model/atom_names.h"

#include <stdlib.h>
#include <string.h>

#define KEY "coding.candidates"

static int by_name(const void *a, const void *b) {
    return strcmp(((const ac_named_place *)a)->name, ((const ac_named_place *)b)->name);
}

/* Copies the names into the arena, and indexes them. */
static bool index_names(const ac_strings *names, ac_named_candidates *index, ac_arena *arena,
                        ac_error *error) {
    const char *text = ac_arena_copy(arena, names->text.data, names->text.size);
    index->names = AC_NEW(arena, const char *, names->count);
    index->sorted = AC_NEW(arena, ac_named_place, names->count);
    if (!ac_arena_check(arena, error))
        return false;
    for (size_t i = 0; i < names->count; i++) {
        index->names[i] = text + names->starts[i];
        index->sorted[i] = (ac_named_place){index->names[i], i};
    }
    qsort(index->sorted, names->count, sizeof *index->sorted, by_name);
    return true;
}

/* Finds a name among `count`. One that stands at `*place` stays there, even if it is repeated. */
static bool find(const ac_named_candidates *index, size_t count, const char *noun, const char *name,
                 size_t *place, ac_error *error) {
    if (*place < count && strcmp(index->names[*place], name) == 0)
        return true;
    const ac_named_place *found =
        bsearch(&(ac_named_place){name, 0}, index->sorted, count, sizeof *found, by_name);
    if (!found)
        return ac_fail(error, AC_BAD_DATA, KEY " has no %s named '%s'; its first is '%s'", noun,
                       name, index->names[0]);
    if ((found > index->sorted && by_name(found, found - 1) == 0) ||
        (found + 1 < index->sorted + count && by_name(found, found + 1) == 0))
        return ac_fail(error, AC_BAD_DATA, KEY " has more than one %s named '%s'", noun, name);
    *place = found->place;
    return true;
}

/* Puts the columns in the order of the atoms. Atoms without stored names are matched by name only
 * if the file uses the names that they are given. */
static bool match_atoms(const ac_model *model, const ac_strings *columns, ac_matrix *candidates,
                        ac_arena *arena, ac_error *error) {
    AC_STRINGS atoms = {0};
    AC_SCRATCH scratch = {0};
    ac_named_candidates index;
    if (!ac_atom_names(model, &atoms, error) || !index_names(columns, &index, &scratch, error))
        return false;
    if (!ac_has_atom_names(model) && !ac_strings_contain(columns, ac_strings_at(&atoms, 0)))
        return true;
    ac_matrix matched = ac_matrix_new(arena, candidates->rows, atoms.count);
    if (!ac_arena_check(arena, error))
        return false;
    for (size_t atom = 0; atom < atoms.count; atom++) {
        size_t column = atom;
        if (!find(&index, columns->count, "atom", ac_strings_at(&atoms, atom), &column, error))
            return false;
        for (size_t row = 0; row < matched.rows; row++)
            ac_row(matched, row)[atom] = ac_row(*candidates, row)[column];
    }
    *candidates = matched;
    return true;
}

bool ac_read_candidates(const ac_model *model, ac_coding_settings *settings,
                        ac_named_candidates *named, ac_arena *arena, ac_error *error) {
    if (!settings->candidates_path || settings->candidates.rows)
        return true;
    ac_read_options options = {.samples = ac_read_options_from(model->config).samples};
    AC_TABLE table = {0};
    if (!ac_table_read(&table, settings->candidates_path, &options, error))
        return ac_fail_in(error, KEY);
    ac_matrix candidates = table.rows;
    const ac_strings *atoms =
        ac_has_column_names(table.header.columns) ? &table.header.columns->names : NULL;
    /* A list with a line for each atom, or a 1-D array, is one row for all samples. */
    if (candidates.cols == 1 && candidates.rows > 1) {
        candidates = (ac_matrix){candidates.data, 1, candidates.rows};
        atoms = table.row_names.count ? &table.row_names : NULL;
    }
    candidates.data = ac_arena_copy(arena, candidates.data, ac_matrix_bytes(candidates));
    if (!ac_arena_check(arena, error) ||
        (atoms && model->kind && !match_atoms(model, atoms, &candidates, arena, error)))
        return false;
    settings->candidates = candidates;
    if (!named || candidates.rows == 1 || table.row_names.count == 0)
        return true;
    named->in_use = named->in_file = candidates;
    named->in_file.data = ac_arena_copy(arena, candidates.data, ac_matrix_bytes(candidates));
    return index_names(&table.row_names, named, arena, error);
}

bool ac_place_candidates(const ac_named_candidates *named, const ac_record *record,
                         ac_error *error) {
    size_t count = named->in_file.rows;
    for (size_t row = 0; count > 0 && row < record->row_keys.count; row++) {
        size_t place = record->first_row + row;
        size_t source = place;
        if (!find(named, count, "sample", ac_strings_at(&record->row_keys, row), &source, error))
            return false;
        if (place < count) /* the coder refuses more samples than that */
            memcpy(ac_row(named->in_use, place), ac_row(named->in_file, source),
                   named->in_use.cols * sizeof(float));
    }
    return true;
}
