/* What a kind of model provides. kinds/kinds.c lists the kinds, and everything else asks them. */
#ifndef AC_MODEL_KIND_H
#define AC_MODEL_KIND_H

#include "config/config.h"
#include "dataset/normalizer.h"
#include "diversity/bounds.h"
#include "diversity/matrix_angles.h"
#include "metrics/scores.h"
#include "record/chain.h"
#include "store/journal.h"

typedef struct ac_model_kind ac_model_kind;

/* A NULL-terminated list. */
typedef const ac_model_kind *const *ac_kind_list;

/* A model that is ready for use. Zero-initialize to get an empty one. */
typedef struct {
    const ac_model_kind *kind;
    ac_model_file file;
    ac_header input;        /* of its training data */
    const json_t *encoding; /* of a table's columns, which the file owns; NULL if it has none */
    ac_normalizer normalizer;
    ac_config *config;         /* borrowed; it has adopted the model's settings */
    bool force;                /* accept data of another lineage */
    bool writes_probabilities; /* beside its predictions */
    ac_arena arena;
} ac_model;

typedef struct {
    const ac_model_kind *kind;
    const ac_config *config;
    ac_reader *data;
    ac_reader *validation; /* may be NULL */
    bool force;
    ac_journal_options journal;
} ac_training;

typedef struct {
    ac_matrix_angles measured;
    bool reached_tau; /* some pair of rows reached tau at some time in training */
} ac_trained_matrix;

/* Zero-initialize to get an empty one. */
typedef struct {
    void *details;               /* the kind's own struct, of its `details_size` */
    ac_strings reached_tau;      /* the kind adds the names of the matrices that reached tau */
    ac_trained_matrix *matrices; /* all that have a tau, measured on the final weights */
    size_t matrix_count;
    ac_arena arena;
} ac_training_result;

typedef enum { AC_TAKES_ROWS, AC_TAKES_PICTURES, AC_TAKES_QUESTIONS } ac_input_form;

/* Members that a kind does not need stay zero, where their comment allows it. */
struct ac_model_kind {
    const char *name; /* in its files */
    const char *noun; /* in messages: "a dictionary" */

    /* Its settings. */
    ac_schema sections;    /* the config keys that it brings */
    ac_keys training_keys; /* those that are stored with the model */
    ac_keys adopted_keys;  /* those that apply when it is used */
    /* Optional: refuses contradictory settings before any data is read. */
    bool (*check)(const ac_config *config, ac_error *error);

    /* Its input. */
    ac_input_form input;
    bool needs_labels;
    bool uses_sparse_rows; /* in use, sparse rows reach it as they are, unless they are standardized
                            */
    bool encodes_tables;   /* it takes categories, dates and missing cells, by ac_encode_tables() */
    /* For a kind that takes pictures: turns image files into rows like those that it was trained
     * on, or with `trained_on` NULL, as its `decoding_keys` say. It takes `reader` over. */
    ac_reader *(*decode_images)(ac_reader *reader, const ac_config *config,
                                const ac_header *trained_on, ac_error *error);
    ac_keys decoding_keys;

    /* Its matrices. */
    const char *main_tensor;  /* optional: what an export as a plain matrix holds */
    const char *lookup_table; /* optional: a tensor whose rows are far too many to compare */

    /* Training adds tensors and metadata to an empty file, whose tensors' arena owns their data. */
    bool (*train)(const ac_training *training, ac_model_file *file, ac_training_result *result,
                  ac_error *error);
    bool trains_with_validation;
    size_t details_size;
    void (*report_details)(const void *details, json_t *report);

    /* Use. Both get a chain whose rows are checked, dense and normalized. The first is optional,
     * and `predictions` may be NULL. */
    bool (*add_encoder)(ac_model *model, ac_chain *chain, ac_error *error);
    bool (*evaluate)(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                     ac_error *error);

    /* Optional: appends the stage that turns a chain of codes back into rows. A code has a value
     * for each row of the main tensor. */
    bool (*add_decoder)(ac_model *model, ac_chain *chain, ac_error *error);

    /* Optional: says which of the paper's theorems cover a model, and measures their constants. */
    bool (*pose_bounds)(const ac_model_file *file, const ac_config *config, ac_bound_task *task,
                        ac_error *error);

    /* Sweeps. */
    const ac_metric *(*default_metric)(const ac_config *config);
    const char *sweep_name; /* optional: its value of sweep.model */
    /* Optional: the kind that is trained on its codes to score them against labels. Images then
     * become local features, whose codes are pooled. */
    const ac_model_kind *classifier;
};

/* The values in a code that the model can decode; 0 if it has no main tensor. */
static inline size_t ac_model_code_size(const ac_model *model) {
    const char *name = model->kind->main_tensor;
    const ac_tensor *tensor = name ? ac_tensors_find(&model->file.tensors, name) : NULL;
    return tensor ? ac_array_rows(&tensor->array) : 0;
}

#endif
