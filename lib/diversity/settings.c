#include "diversity/settings.h"

#include "config/name_map.h"

#define AT(member) offsetof(ac_diversity_settings, member)
static const ac_field fields[] = {
    {"diversity.tau", AC_NUMBER_FIELD, AT(tau), "1", 0, 1,
     .help = "The largest |cos| allowed between two components; 1 is no constraint"},
    {"diversity.layer_tau", AC_NUMBER_MAP_FIELD, AT(layer_tau), "{}", 0, 1,
     .help = "Another tau for particular matrices, by name or glob"},
    {"diversity.solver", AC_CHOICE_FIELD, AT(solver), "dual", .choices = AC_WORDS("dual", "admm"),
     .help = "How the constraint is enforced: dual keeps one multiplier for each pair, and admm is "
             "the paper's algorithm"},
    {"diversity.every", AC_COUNT_FIELD, AT(every), NULL, 1, 1e6, .former = "1",
     .help = "The number of steps between two turns of a network's units by the dual solver. "
             "Unset: chosen for each matrix from its numbers of units and of pairs over tau"},
    {"diversity.rho", AC_NUMBER_FIELD, AT(rho), "1", 1e-6, 1e6,
     .help = "ADMM's penalty, relative to the curvature of the loss"},
    {"diversity.pairs", AC_CHOICE_FIELD, AT(pairs), "tight", .choices = AC_WORDS("tight", "all"),
     .help = "Which pairs ADMM keeps state for: tight is those near tau, and all is every pair, as "
             "in the paper"},
    {"diversity.penalty", AC_CHOICE_FIELD, AT(penalty), "none",
     .choices = AC_WORDS("none", "dcm", "cs", "dpp", "ic", "ma", "dc", "op"),
     .help = "Another regularizer that encourages diversity. It is added to the loss, and can be "
             "used together with tau"},
    {"diversity.weight", AC_NUMBER_FIELD, AT(weight), "0.001", 0, 1e12,
     .help = "The weight of diversity.penalty, relative to the mean loss of a sample"},
    {"diversity.kernel", AC_CHOICE_FIELD, AT(kernel), "auto",
     .choices = AC_WORDS("auto", "linear", "rbf"),
     .help = "The kernel of dpp; auto is rbf where rows outnumber columns"},
    {"diversity.signed", AC_BOOLEAN_FIELD, AT(signed_cosines), "false",
     .help = "Whether cs sums the cosines themselves, not their squares"},
};
const ac_section ac_diversity_section = AC_SECTION(fields);

double ac_decorrelation_weight(const ac_config *config) {
    ac_diversity_settings settings;
    ac_config_read(config, &ac_diversity_section, &settings);
    return settings.penalty == AC_PENALTY_DC ? settings.weight : 0;
}

double ac_tau_for(const ac_diversity_settings *settings, const char *name) {
    const json_t *tau = ac_name_map_find(settings->layer_tau, name, name);
    return tau ? json_number_value(tau) : settings->tau;
}

const char *ac_gate_name(ac_arena *arena, const char *tensor, size_t gate) {
    return ac_arena_printf(arena, "%s:%c", tensor, "ifgo"[gate]);
}

bool ac_check_layer_tau(const ac_diversity_settings *settings, const ac_strings *names,
                        ac_error *error) {
    return ac_name_map_check(settings->layer_tau, "diversity.layer_tau", names, error);
}
