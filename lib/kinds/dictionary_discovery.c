#include "kinds/dictionary_discovery.h"

#include "base/cancel.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "discovery/evidence.h"
#include "diversity/coherence.h"
#include "kinds/count_samples.h"
#include "kinds/dictionary_weights.h"
#include "kinds/kinds.h"
#include "learning/learning_task.h"
#include "model/training.h"

typedef struct {
    size_t rows_seen;
    ac_discovery_summary summary;
} discovery_details;

static const char *level_name(ac_coding_noise model) {
    return ac_noise_level_name(&(ac_coding_settings){.noise_model = model});
}

static bool check_config(const ac_config *config, ac_error *error) {
    ac_discovery_task task;
    ac_normalization normalization = AC_NORMALIZE_NONE;
    ac_config_read(config, &ac_normalize_section, &normalization);
    return ac_read_discovery_task(config, &task, error) &&
           (task.search.coding.noise_model != AC_COUNT_NOISE ||
            normalization == AC_NORMALIZE_NONE ||
            ac_fail(error, AC_BAD_USAGE,
                    "the size of a count tells its noise, so coding.noise_model=counts takes no "
                    "input.normalize"));
}

static bool save_restarts(void *restarts, ac_tensors *tensors, ac_error *error) {
    return ac_restarts_save(restarts, tensors, error);
}

static bool note_restart(void *journal, ac_restarts *restarts, ac_error *error) {
    size_t index = restarts->finished - 1;
    const ac_search_result *found = &restarts->items[index].found;
    json_t *entry = json_object();
    ac_json_set_count(entry, "search", index + 1);
    ac_json_set_count(entry, "atoms", found->atoms.rows);
    ac_json_set_number(entry, "cost", found->cost);
    ac_json_set_number(entry, level_name(restarts->search.coding.noise_model),
                       ac_restart_noise(restarts, index));
    ac_json_set_number(entry, "mean_nonzeros", found->mean_nonzeros);
    ac_json_set_count(entry, "rounds", found->moves.rounds);
    ac_json_set_count(entry, "added", found->moves.added);
    ac_json_set_count(entry, "pruned", found->moves.pruned);
    ac_json_set_count(entry, "merged", found->moves.merged);
    ac_json_set_count(entry, "unmixed", found->moves.unmixed);
    return ac_journal_log(journal, entry, error) &&
           ac_journal_step(journal, restarts->finished, restarts->finished == restarts->count,
                           save_restarts, restarts, error);
}

/* A checkpoint holds whole searches. A signal cancels those under way, and saves the others. */
static bool run_restarts(ac_restarts *restarts, ac_journal *journal, ac_error *error) {
    if (ac_journal_resumed(journal) && !ac_restarts_restore(restarts, &journal->resumed.tensors,
                                                            ac_journal_first_step(journal), error))
        return false;
    if (restarts->finished < restarts->count)
        ac_journal_begin_steps(journal);
    const int *callers_flag = ac_cancel_flag();
    if (journal->options.checkpoint_path)
        ac_watch_cancel_flag(ac_interrupt_flag());
    bool ok = ac_restarts_run(restarts, note_restart, journal, error);
    ac_watch_cancel_flag(callers_flag);
    if (!ok && ac_interrupt_signal())
        ac_journal_step(journal, restarts->finished, false, save_restarts, restarts, error);
    return ok;
}

/* The settings by which the atoms code. */
static void put_settings(json_t *config, const ac_discovery_task *task,
                         const ac_discovery_summary *summary) {
    ac_config_put(config, "dictionary.atoms", json_integer((json_int_t)summary->atoms));
    ac_config_put(config, "dictionary.nonnegative", json_boolean(task->search.nonnegative_atoms));
    ac_config_put(config, "discover.restarts", json_integer((json_int_t)summary->restarts));
    ac_config_put(config, "coding.method", json_string(task->search.coding.method->name));
    ac_config_put(config, "coding.nonnegative", json_boolean(task->search.coding.nonnegative));
    ac_config_put(config,
                  summary->noise_model == AC_COUNT_NOISE ? "coding.dispersion" : "coding.noise",
                  json_real(summary->noise));
}

static bool store(const ac_config *config, const ac_discovery_task *task,
                  const ac_discovery *discovery, ac_model_file *file, ac_error *error) {
    AC_STRINGS names = {0};
    if (!ac_strings_add(&names, AC_ATOMS_NAME, error))
        return false;
    ac_learning_task shared = ac_read_learning_task(config);
    ac_store_constraints(file, &shared.diversity, &names);
    put_settings(json_object_get(file->metadata, "config"), task, &discovery->summary);
    ac_json_set_count(file->metadata, "samples", discovery->summary.samples);
    ac_tensors *tensors = &file->tensors;
    size_t count = discovery->atoms.rows;
    return ac_tensors_add_matrix(tensors, AC_ATOMS_NAME, discovery->atoms, error) &&
           ac_tensors_add_vector(tensors, AC_USES_NAME, discovery->uses, count, error) &&
           ac_tensors_add_vector(tensors, "nearest", discovery->nearest, count, error) &&
           ac_tensors_add_vector(tensors, "nearest_cosine", discovery->nearest_cosines, count,
                                 error) &&
           (!discovery->stability ||
            ac_tensors_add_vector(tensors, "stability", discovery->stability, count, error));
}

static bool discover(const ac_training *training, ac_model_file *file, ac_training_result *result,
                     ac_error *error) {
    const ac_header *header = &training->data->header;
    ac_discovery_task task;
    AC_TABLE table = {0};
    ac_normalizer normalizer;
    if (!ac_read_discovery_task(training->config, &task, error) ||
        !ac_check_welch_bound(task.search.atoms, header->cols, task.search.tau, error) ||
        !ac_require_discovery_memory(&task, ac_min(header->expected, task.max_samples),
                                     header->cols, error) ||
        !(task.search.coding.noise_model == AC_COUNT_NOISE ? ac_sample_counts : ac_table_sample)(
            &table, training->data, task.max_samples, task.search.seed, error) ||
        !ac_prepare_table(training, AC_NORMALIZE_NONE, &table, &normalizer, file, error))
        return false;
    /* The default number of atoms is no setting of this run. */
    if (task.search.atoms == 0)
        ac_config_put(json_object_get(file->metadata, "config"), "dictionary.atoms", json_null());
    task.search.samples = table.rows;

    AC_JOURNAL journal = {0};
    AC_RESTARTS restarts = {0};
    ac_discovery discovery;
    if (!ac_open_journal(&journal, training, file, &table, NULL, error) ||
        !ac_restarts_begin(&restarts, &task, error) || !run_restarts(&restarts, &journal, error) ||
        !ac_conclude_discovery(&restarts, &file->tensors.arena, &discovery, error))
        return false;
    *(discovery_details *)result->details = (discovery_details){table.rows_seen, discovery.summary};
    bool is_tight = false;
    for (size_t j = 0; j < discovery.atoms.rows; j++)
        is_tight |= discovery.nearest_cosines[j] >= task.search.tau - AC_TIGHT_MARGIN;
    return store(training->config, &task, &discovery, file, error) &&
           (!is_tight || ac_strings_add(&result->reached_tau, AC_ATOMS_NAME, error));
}

static void report_details(const void *details, json_t *report) {
    const discovery_details *own = details;
    const ac_discovery_summary *summary = &own->summary;
    ac_json_set_count(report, "rows_seen", own->rows_seen);
    ac_json_set_count(report, "rows_used", summary->samples);
    ac_json_set_count(report, "atoms", summary->atoms);
    if (summary->restarts > 1)
        ac_json_set_count(report, "stable_atoms", summary->stable_atoms);
    ac_json_set_number(report, level_name(summary->noise_model), summary->noise);
    ac_json_set_number(report, "mean_nonzeros", summary->mean_nonzeros);
    ac_json_set_number(report, "explained", summary->explained);
    ac_json_set_count(report, "restarts", summary->restarts);
    ac_json_set_count(report, "tied_atoms", summary->tied_atoms);
    ac_json_set_flag(report, "reached_limit", summary->reached_limit);
}

ac_model_kind ac_discovered_dictionary_kind(void) {
    ac_model_kind kind = ac_dictionary_kind;
    kind.training_keys = ac_discovery_keys;
    kind.check = check_config;
    kind.train = discover;
    kind.trains_with_validation = false;
    kind.details_size = sizeof(discovery_details);
    kind.report_details = report_details;
    return kind;
}
