#include "sweep/numbering.h"

static const char *locate_point(const ac_plan *plan, const ac_extent *from, size_t point,
                                const ac_extent *in, size_t *found) {
    json_auto_t *wanted = ac_extent_point(from, point);
    const char *key;
    json_t *values;
    json_object_foreach (from->grid, key, values) {
        if (!json_object_get(in->grid, key) &&
            !json_equal(json_object_get(wanted, key), ac_config_get(&plan->config, key)))
            return key;
    }
    *found = 0;
    json_object_foreach (in->grid, key, values) {
        const json_t *value = json_object_get(wanted, key);
        if (!value)
            value = ac_config_get(&plan->config, key);
        size_t index = 0;
        while (index < json_array_size(values) && !json_equal(json_array_get(values, index), value))
            index++;
        if (index == json_array_size(values))
            return key;
        *found = *found * json_array_size(values) + index;
    }
    return NULL;
}

const char *ac_locate_cell(const ac_plan *plan, const ac_extent *from, ac_cell cell,
                           const ac_extent *in, ac_cell *found) {
    *found = cell;
    if (from == in)
        return NULL;
    size_t tau = 0;
    while (tau < in->taus.count && in->taus.values[tau] != from->taus.values[cell.tau_index])
        tau++;
    if (tau == in->taus.count)
        return "sweep.tau";
    size_t seed = 0;
    while (seed < in->seeds.count && in->seeds.values[seed] != from->seeds.values[cell.seed_index])
        seed++;
    if (seed == in->seeds.count)
        return "sweep.seeds";
    found->tau_index = tau;
    found->seed_index = seed;
    return locate_point(plan, from, cell.point, in, &found->point);
}

/* The number of cells in one fold, which is also the number of final cells. */
static size_t cells_in_fold(const ac_extent *extent) {
    return extent->taus.count * extent->points * extent->seeds.count;
}

static size_t range_of(const ac_plan *plan, const ac_extent *extent) {
    return cells_in_fold(extent) * (plan->folds + 1);
}

size_t ac_number_of_cell(const ac_plan *plan, ac_cell cell) {
    const ac_extent *extent = plan->extents;
    size_t first = 0;
    ac_cell found;
    while (ac_locate_cell(plan, ac_present_extent(plan), cell, extent, &found)) {
        first += range_of(plan, extent);
        extent++;
    }
    size_t setting = found.tau_index * extent->points + found.point;
    if (cell.is_final)
        return first + cells_in_fold(extent) * plan->folds + setting * extent->seeds.count +
               found.seed_index;
    return first + (setting * plan->folds + cell.fold) * extent->seeds.count + found.seed_index;
}

static ac_cell cell_in_range(const ac_plan *plan, const ac_extent *extent, size_t place) {
    ac_cell cell = {.is_final = place >= cells_in_fold(extent) * plan->folds};
    if (cell.is_final)
        place -= cells_in_fold(extent) * plan->folds;
    size_t folds = cell.is_final ? 1 : plan->folds;
    cell.seed_index = place % extent->seeds.count;
    cell.fold = place / extent->seeds.count % folds;
    size_t setting = place / extent->seeds.count / folds;
    cell.point = setting % extent->points;
    cell.tau_index = setting / extent->points;
    return cell;
}

bool ac_find_cell(const ac_plan *plan, size_t number, ac_cell *cell) {
    for (size_t i = 0; i < plan->extent_count; i++) {
        const ac_extent *extent = &plan->extents[i];
        if (number < range_of(plan, extent))
            return !ac_locate_cell(plan, extent, cell_in_range(plan, extent, number),
                                   ac_present_extent(plan), cell);
        number -= range_of(plan, extent);
    }
    return false;
}
