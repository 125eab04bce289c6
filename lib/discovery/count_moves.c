#include "discovery/count_moves.h"

#include "base/cancel.h"
#include "discovery/count_fitting.h"
#include "discovery/count_proposals.h"
#include "linalg/ranked.h"

#include <math.h>
#include <string.h>

enum { MOST_TURNS = 20 };

/* A move is given up once it is more than this many of its last turn's gains behind. */
#define PATIENCE 5.0

/* Two halves of one atom lose a few times as much by a removal as by a merger. An atom whose
 * removal loses more than this many times its own cost is not tried as a half. */
#define HOPELESS 3.0

/* A shear must gain this much, since any refitting gains a little. */
#define LEAST_GAIN 5.0

/* An atom is refitted with a move if the move changed its amounts by this share. */
#define TOUCHED 0.1

/* Recodes the users of an atom that was changed or removed, and returns the cost. */
static double recode_users(ac_count_model *model, size_t atom, bool *marked) {
    memset(marked, 0, model->state.atoms.count * sizeof *marked);
    marked[atom] = true;
    ac_count_select(model, marked);
    return ac_count_recode(model);
}

/* Refits the atoms that a move touched, until the cost is below `goal` or clearly will not be. */
static double refit_touched(ac_count_trials *trials, bool *marked, double goal) {
    ac_count_model *model = &trials->model;
    for (size_t atom = 0; atom < model->state.atoms.count; atom++) {
        double before = trials->before.usage[atom].share_sum;
        marked[atom] |= fabs(model->state.usage[atom].share_sum - before) > TOUCHED * before;
    }
    ac_count_select(model, marked);
    double cost = ac_count_recode(model);
    double last_gain = 0;
    for (size_t turn = 0; turn < MOST_TURNS; turn++) {
        double gain = cost;
        cost = ac_count_refit(model, turn);
        gain -= cost;
        if (cost < goal ? gain < 2 : turn > 0 && cost - goal > PATIENCE * (gain + last_gain) / 2)
            break;
        last_gain = turn ? gain : gain / 2;
    }
    return cost;
}

/* Ranks the living atoms by how much the cost rises if one is removed and no other moves. */
static size_t rank_removals(ac_count_trials *trials, ac_ranked *removals, bool *marked) {
    ac_count_model *model = &trials->model;
    double cost = ac_count_model_cost(model);
    size_t count = 0;
    for (size_t atom = 0; atom < model->state.atoms.count; atom++) {
        if (!model->state.usage[atom].is_alive)
            continue;
        ac_count_remove_atom(model, atom);
        removals[count++] = (ac_ranked){recode_users(model, atom, marked) - cost, atom};
        ac_count_model_restore(model, &trials->before);
    }
    ac_sort_ranked(removals, count);
    return count;
}

bool ac_count_prune(ac_count_trials *trials, ac_count_pruning *pruning, ac_error *error) {
    ac_count_model *model = &trials->model;
    AC_SCRATCH scratch = {0};
    ac_ranked *removals = AC_NEW(&scratch, ac_ranked, model->state.atoms.count);
    bool *marked = AC_NEW(&scratch, bool, model->state.atoms.count);
    if (!ac_arena_check(&scratch, error) || !ac_count_model_save(model, &trials->before, error))
        return false;
    size_t living = ac_count_living_atoms(model);
    size_t count = living > 1 ? rank_removals(trials, removals, marked) : 0;
    pruning->paying_removed = pruning->unpaying_left = 0;
    for (size_t place = 0; place < count && living > 1; place++) {
        size_t atom = removals[place].index;
        double hopeless = HOPELESS * model->state.usage[atom].cost;
        if (removals[place].key > hopeless)
            continue;
        double goal = ac_count_model_cost(model);
        ac_count_remove_atom(model, atom);
        double cost = recode_users(model, atom, marked);
        bool is_merger = cost >= goal;
        if (cost - goal < hopeless && trials->before.usage[atom].uses > 0)
            cost = refit_touched(trials, marked, goal);
        if (cost < goal && living > pruning->least) {
            living--;
            *(is_merger ? &trials->moves.merged : &trials->moves.pruned) += 1;
            if (!ac_count_model_save(model, &trials->before, error))
                return false;
        } else {
            pruning->unpaying_left += cost < goal;
            ac_count_model_restore(model, &trials->before);
        }
        if (!ac_check_not_cancelled(error))
            return false;
    }
    for (; living > pruning->most; living--) {
        rank_removals(trials, removals, marked);
        double goal = ac_count_model_cost(model);
        ac_count_remove_atom(model, removals[0].index);
        recode_users(model, removals[0].index, marked);
        pruning->paying_removed += refit_touched(trials, marked, INFINITY) > goal;
        trials->moves.pruned++;
        if (!ac_count_model_save(model, &trials->before, error) || !ac_check_not_cancelled(error))
            return false;
    }
    return true;
}

bool ac_count_unmix(ac_count_trials *trials, size_t most, ac_random *random, ac_error *error) {
    ac_count_model *model = &trials->model;
    AC_SCRATCH scratch = {0};
    ac_count_shear *shears = AC_NEW(&scratch, ac_count_shear, most);
    bool *marked = AC_NEW(&scratch, bool, model->state.atoms.count);
    bool *is_sheared = AC_NEW(&scratch, bool, model->state.atoms.count);
    size_t count;
    if (!ac_arena_check(&scratch, error) || !ac_count_model_save(model, &trials->before, error) ||
        !ac_count_propose_shears(model, random, shears, most, &count, error))
        return false;
    for (size_t place = 0; place < count; place++) {
        ac_count_shear shear = shears[place];
        if (is_sheared[shear.atom])
            continue;
        double goal = ac_count_model_cost(model) - LEAST_GAIN;
        ac_count_apply_shear(model, shear);
        recode_users(model, shear.atom, marked);
        double cost = refit_touched(trials, marked, goal);
        if (cost < goal) {
            is_sheared[shear.atom] = true;
            trials->moves.unmixed++;
            if (!ac_count_model_save(model, &trials->before, error))
                return false;
        } else {
            ac_count_model_restore(model, &trials->before);
        }
        if (!ac_check_not_cancelled(error))
            return false;
    }
    return true;
}
