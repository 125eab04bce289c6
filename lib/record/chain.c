#include "record/chain.h"

#include "base/progress.h"
#include "base/threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

const ac_header *ac_chain_header(const ac_chain *chain) {
    return chain->count ? &chain->stages[chain->count - 1]->header : &chain->reader->header;
}

void *ac_chain_add(ac_chain *chain, size_t size, ac_stage stage, ac_error *error) {
    ac_stage *added = chain->count < AC_MAX_STAGES ? calloc(1, size) : NULL;
    if (!added) {
        ac_header_free(&stage.header);
        ac_report_failed_allocation(error);
        return NULL;
    }
    *added = stage;
    chain->stages[chain->count++] = added;
    return added;
}

/* Each thread reads a record, works on it, and waits for its turn to write. Waiting threads sleep,
 * so several tools in a pipeline share the cores without spinning. */
typedef struct {
    ac_chain *chain;
    ac_sink sink;
    pthread_mutex_t read_lock, write_lock;
    pthread_cond_t turn_changed;
    size_t next_ticket, turn;
    size_t rows_read;
    bool drained;
    atomic_bool failed;
    size_t samples_in;
    ac_progress *progress;
    ac_error *error;
} run;

static bool deliver(run *state, const ac_record *record, size_t samples_in, ac_error *error) {
    state->samples_in += samples_in;
    ac_progress_update(state->progress, state->samples_in);
    if (record->rows == 0)
        return true;
    state->chain->samples += ac_record_samples(ac_chain_header(state->chain), record);
    state->chain->rows += record->rows;
    return state->sink.put(state->sink.context, record, error);
}

static void work(run *state, int thread, bool until_first_output) {
    ac_chain *chain = state->chain;
    ac_record records[AC_MAX_STAGES + 1] = {0};
    ac_error error;
    while (!until_first_output || chain->rows == 0) {
        pthread_mutex_lock(&state->read_lock);
        bool stopped = state->drained || state->failed;
        bool ok = !stopped && ac_reader_next(chain->reader, records, &error);
        stopped |= chain->reader->ended;
        state->drained = !ok;
        size_t ticket = stopped ? 0 : state->next_ticket++;
        size_t first_row = state->rows_read;
        state->rows_read += stopped ? 0 : records->rows;
        pthread_mutex_unlock(&state->read_lock);
        if (stopped)
            break;

        ac_record *record = records;
        for (size_t i = 0; ok && i < chain->count && record->rows; i++, record++) {
            record->first_row = first_row;
            ac_record_clear(record + 1);
            ok = chain->stages[i]->apply(chain->stages[i], thread, record, record + 1, &error);
        }

        /* Errors are delivered in order too, so the earliest one in the input is reported. */
        pthread_mutex_lock(&state->write_lock);
        while (state->turn != ticket)
            pthread_cond_wait(&state->turn_changed, &state->write_lock);
        if (ok && !state->failed)
            ok = deliver(state, record, ac_record_samples(&chain->reader->header, records), &error);
        if (!ok && !state->failed) {
            *state->error = error;
            state->failed = true;
        }
        state->turn++;
        pthread_cond_broadcast(&state->turn_changed);
        pthread_mutex_unlock(&state->write_lock);
    }
    for (size_t i = 0; i < AC_COUNT(records); i++)
        ac_record_free(&records[i]);
}

bool ac_chain_run(ac_chain *chain, ac_sink sink, ac_error *error) {
    run state = {chain,
                 sink,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_COND_INITIALIZER,
                 .progress = ac_progress_start("samples", 0, chain->reader->header.expected),
                 .error = error};
    for (size_t i = 0; i < chain->count; i++)
        if (chain->stages[i]->starts_alone)
            work(&state, 0, true);
#pragma omp parallel num_threads(chain->count ? ac_threads() : 1)
    work(&state, omp_get_thread_num(), false);
    ac_progress_end(&state.progress);
    if (state.failed)
        return false;
    if (chain->samples == 0)
        return ac_fail(error, AC_BAD_DATA, "no samples are left of the %zu read", state.samples_in);
    for (size_t i = 0; i < chain->count; i++)
        if (chain->stages[i]->check && !chain->stages[i]->check(chain->stages[i], error))
            return false;
    for (size_t i = 0; i < chain->count; i++)
        if (chain->stages[i]->warn)
            chain->stages[i]->warn(chain->stages[i]);
    return true;
}

bool ac_chain_run_to_writer(ac_chain *chain, ac_sink sink, ac_error *error) {
    if (chain->count)
        chain->stages[chain->count - 1]->feeds_writer = true;
    return ac_chain_run(chain, sink, error);
}

void ac_chain_report(const ac_chain *chain, json_t *report) {
    ac_json_set_count(report, "samples", chain->samples);
    ac_json_set_count(report, "rows", chain->rows);
    for (size_t i = 0; i < chain->count; i++)
        if (chain->stages[i]->report)
            chain->stages[i]->report(chain->stages[i], report);
}

void ac_chain_free(ac_chain *chain) {
    for (; chain->count > 0; chain->count--) {
        ac_stage *stage = chain->stages[chain->count - 1];
        if (stage->release)
            stage->release(stage);
        ac_header_free(&stage->header);
        ac_arena_free(&stage->arena);
        free(stage);
    }
}
