/* Stages that turn records into records, run on all threads with the order kept. */
#ifndef AC_RECORD_CHAIN_H
#define AC_RECORD_CHAIN_H

#include "record/reader.h"

typedef struct ac_stage ac_stage;

/* A stage's own struct has this as its first member. */
struct ac_stage {
    ac_header header; /* of its output */
    /* Fills the empty `out`; left without rows, the record is dropped. Calls run at once, each
     * with its own `thread` below ac_threads(). */
    bool (*apply)(ac_stage *stage, int thread, const ac_record *in, ac_record *out,
                  ac_error *error);
    /* Optional. `check`, `warn` and `report` are called after a run; `check` can still fail it. */
    void (*warn)(ac_stage *stage);
    void (*report)(ac_stage *stage, json_t *report);
    bool (*check)(ac_stage *stage, ac_error *error);
    void (*release)(ac_stage *stage);
    ac_arena arena;
    /* Set by the chain if the sink is a writer. `out` may then use a row maker, which must stay
     * valid until the thread calls `apply` again. */
    bool feeds_writer;
    /* A stage sets this if its first call must end before any other begins. */
    bool starts_alone;
};

enum { AC_MAX_STAGES = 8 };

/* Set `reader`, which it borrows, and zero the rest. */
typedef struct {
    ac_reader *reader;
    ac_stage *stages[AC_MAX_STAGES];
    size_t count;
    size_t samples, rows; /* that reached the sink */
} ac_chain;

#define AC_CHAIN AC_SCOPED(ac_chain_free) ac_chain

/* The header of what comes out of the chain as it stands. */
const ac_header *ac_chain_header(const ac_chain *chain);

/* Appends a zeroed stage of `size` bytes, whose base is `stage`. The chain takes over its header,
 * also on failure, when it returns NULL. */
void *ac_chain_add(ac_chain *chain, size_t size, ac_stage stage, ac_error *error);

/* Passes every record through the stages to the sink. */
bool ac_chain_run(ac_chain *chain, ac_sink sink, ac_error *error);

/* The same, for a sink that reads the rows' values only through a writer. */
bool ac_chain_run_to_writer(ac_chain *chain, ac_sink sink, ac_error *error);

/* After a run, adds "samples", "rows" and what the stages counted to a tool's report. */
void ac_chain_report(const ac_chain *chain, json_t *report);

void ac_chain_free(ac_chain *chain);

#endif
