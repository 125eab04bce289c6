/* The AC-LSM toolkit's library: angle-constrained dictionaries, exact sparse codes, and projection.
 * Build with `pkg-config --cflags --libs aclsm`, or `aclsm-shared` for libaclsm.so.
 *
 * A matrix is `count` rows of `cols` finite floats, one after another. `settings` is YAML with the
 * tools' config keys, such as "coding: {method: omp, k: 5}", or NULL for the defaults. With
 * "input: {missing: mask}", NaN in a sample is a value that was not observed.
 *
 * A function that returns an int gives ACLSM_OK, or else another status with its message in
 * `error`, which may be NULL. Nothing prints or exits. The library installs no signal handler, and
 * leaves the thread counts of OpenMP and OpenBLAS as it found them. */
#ifndef ACLSM_H
#define ACLSM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same as the tools' exit statuses. */
enum { ACLSM_OK, ACLSM_BAD_DATA, ACLSM_BAD_USAGE, ACLSM_TAU_UNMET };

typedef struct {
    char message[2048];
} aclsm_error;

const char *aclsm_version(void);

/* Sets the number of threads, which starts at 1; 0 takes all CPUs. No other call may be running. */
void aclsm_set_threads(int count);

/* The same for the calling thread alone, and at any time. A count of -1 returns to the common one.
 * A coder keeps the count under which it was made. */
void aclsm_set_caller_threads(int count);

/* The calling thread's long calls fail soon after any thread sets `*flag`. NULL stops watching. */
void aclsm_set_cancel_flag(const int *flag);

/* Gives `handler` the calling thread's warnings, which the tools would print. NULL drops them. */
void aclsm_set_warning_handler(void (*handler)(const char *message, void *context), void *context);

/* free(), for a caller in another language. */
void aclsm_free(void *block);

/* Reads a matrix in any of the tools' formats. The caller gives `*rows` to free(). */
int aclsm_load(const char *path, float **rows, size_t *count, size_t *cols, aclsm_error *error);

/* Writes the largest |cos| between two rows. */
int aclsm_coherence(const float *rows, size_t count, size_t cols, double *coherence,
                    aclsm_error *error);

typedef struct {
    double coherence, mean_abs_cosine;
    double welch_bound; /* no matrix of this shape has a lower coherence */
    size_t pairs;
    size_t tight_pairs; /* those with |cos| >= tau - 0.001; 0 if tau is 1 */
} aclsm_angles;

int aclsm_measure(const float *rows, size_t count, size_t cols, double tau, aclsm_angles *angles,
                  aclsm_error *error);

/* Turns the rows as little as it can, keeping their lengths, until every |cos| <= tau + 1e-6. On
 * failure they stay as they were. */
int aclsm_project(float *rows, size_t count, size_t cols, double tau, aclsm_error *error);

typedef enum { ACLSM_FLOAT32, ACLSM_FLOAT16, ACLSM_BFLOAT16 } aclsm_type;

/* The same for rows that will be stored in `type`: it writes values that the type holds exactly. */
int aclsm_project_as(float *rows, size_t count, size_t cols, double tau, aclsm_type type,
                     aclsm_error *error);

/* The constraint on one matrix of weights in a training loop. Project the weights, step after each
 * step of the optimizer, and project again at the end. A step depends on the weights alone, so a
 * checkpoint needs nothing of the constraint. It holds two more matrices of the same size. */
typedef struct aclsm_constraint aclsm_constraint;

/* Value k of row i is at i row_stride + (k / run) run_stride + k % run. Where the units are the
 * columns of a matrix that is `count` wide, that is {1, 1, count}. */
typedef struct {
    size_t run;
    ptrdiff_t row_stride, run_stride;
} aclsm_layout;

/* Fails with ACLSM_TAU_UNMET if tau is below the Welch bound. */
int aclsm_constraint_new(aclsm_constraint **constraint, size_t count, size_t cols, double tau,
                         aclsm_error *error);

/* Turns apart, in place, the rows whose |cos| passed tau + 0.001, as the trainers do. `layout` is
 * NULL for rows that lie one after another. `turned`, which may be NULL, gets the number of rows
 * that changed. A constraint serves one call at a time. */
int aclsm_constraint_step(aclsm_constraint *constraint, float *weights, const aclsm_layout *layout,
                          size_t *turned, aclsm_error *error);

/* A loop may call aclsm_constraint_step() less often than its optimizer steps. This returns how
 * many steps our trainers would wait after the last call, from the number of rows and of pairs over
 * tau. */
size_t aclsm_constraint_interval(const aclsm_constraint *constraint);

/* NULL is allowed. */
void aclsm_constraint_free(aclsm_constraint *constraint);

/* Learns `atom_count` atoms of `cols` values from all of the samples. It reads `seed`, and the
 * sections `diversity`, `coding` and `dictionary` apart from `atoms`, `samples` and `init`. */
int aclsm_learn(const float *samples, size_t count, size_t cols, const char *settings, float *atoms,
                size_t atom_count, aclsm_error *error);

/* The same from the atoms `start`, and with `weights` that multiply each atom's lambda. Either may
 * be NULL. */
int aclsm_learn_from(const float *samples, size_t count, size_t cols, const char *settings,
                     const float *start, const float *weights, float *atoms, size_t atom_count,
                     aclsm_error *error);

/* Learns from one batch after another, in memory that does not grow. A learner serves one call at a
 * time, and codes on as many threads as were set when it was made or loaded. */
typedef struct aclsm_learner aclsm_learner;

/* The arguments are those of aclsm_learn_from(), but the samples only give the first atoms; they
 * are usually the first batch. `dictionary.steps` and `dictionary.batch` are not read. */
int aclsm_learner_new(aclsm_learner **learner, const float *samples, size_t count, size_t cols,
                      const char *settings, const float *start, const float *weights,
                      size_t atom_count, aclsm_error *error);

typedef struct {
    double objective; /* the batch's mean, with the atoms from before the step */
    double change;    /* the Frobenius norm of the atoms' change */
} aclsm_step;

/* Takes one step on `count` samples. `step` may be NULL, which saves measuring it. */
int aclsm_learner_update(aclsm_learner *learner, const float *batch, size_t count, aclsm_step *step,
                         aclsm_error *error);

/* Writes the present atoms, which obey tau. Later steps do not depend on this call. */
int aclsm_learner_atoms(const aclsm_learner *learner, float *atoms, aclsm_error *error);

/* Gives the warnings that aclsm_learn() gives at its end: of near-copies among the atoms, and of
 * codes that did not converge or were all zero. */
int aclsm_learner_check(const aclsm_learner *learner, aclsm_error *error);

typedef struct {
    size_t atom_count, cols;
    size_t steps, samples;
    size_t moved_atoms; /* by dictionary.repair */
} aclsm_learner_summary;

void aclsm_learner_describe(const aclsm_learner *learner, aclsm_learner_summary *summary);

/* Writes the settings and the state to a safetensors file. A loaded learner goes on bit for bit. */
int aclsm_learner_save(aclsm_learner *learner, const char *path, aclsm_error *error);
int aclsm_learner_load(aclsm_learner **learner, const char *path, aclsm_error *error);

/* NULL is allowed. */
void aclsm_learner_free(aclsm_learner *learner);

/* What a dictionary's file holds. All pointers but `atoms` may be NULL. */
typedef struct {
    float *atoms;
    size_t count, cols;
    float *mean, *scale; /* of each column, for input.normalize=standardize */
    float *weights;      /* by which the lasso multiplies each atom's lambda */
    char *settings;      /* YAML; loading gives JSON */
    char *input; /* JSON that describes the training data, by which the tools check theirs */
} aclsm_dictionary;

/* Reads whatever `ac-encode -m` takes as a dictionary. */
int aclsm_dictionary_load(const char *path, aclsm_dictionary *dictionary, aclsm_error *error);

/* Writes a safetensors file. It fails if the atoms do not obey the tau of the settings. */
int aclsm_dictionary_save(const char *path, const aclsm_dictionary *dictionary, aclsm_error *error);

/* Frees what loading allocated. */
void aclsm_dictionary_free(aclsm_dictionary *dictionary);

/* A named value for each atom. */
typedef struct {
    char *name;
    float *values;
} aclsm_tensor;

/* What else a dictionary's file may hold. A discovered one has the tensors "uses", "stability",
 * "nearest" and "nearest_cosine". Every function below also takes NULL for extras. */
typedef struct {
    aclsm_tensor *tensors;
    size_t count;
    /* NULL, or a JSON object. "atom_names" is an array of strings, and "samples" the number of
     * samples that "uses" was counted on. */
    char *metadata;
} aclsm_extras;

/* As aclsm_dictionary_load(). The section `input` of the settings says how to read a table. */
int aclsm_dictionary_load_with(const char *path, const char *settings, aclsm_dictionary *dictionary,
                               aclsm_extras *extras, aclsm_error *error);

int aclsm_dictionary_save_with(const char *path, const aclsm_dictionary *dictionary,
                               const aclsm_extras *extras, aclsm_error *error);

/* The values of the tensor with this name, or NULL if there is none. */
const float *aclsm_extras_find(const aclsm_extras *extras, const char *name);

/* Frees what loading or discovering allocated. */
void aclsm_extras_free(aclsm_extras *extras);

/* Finds the atoms, their number and the noise, with the keys and the result of ac-discover. The
 * caller frees the dictionary and the extras. Unless `report` is NULL, it gets the tool's report as
 * JSON, for free(). */
int aclsm_discover(const float *samples, size_t count, size_t cols, const char *settings,
                   aclsm_dictionary *dictionary, aclsm_extras *extras, char **report,
                   aclsm_error *error);

/* Fails on an unknown key or a bad value, and warns of coding keys that would have no effect. */
int aclsm_check_settings(const char *settings, aclsm_error *error);

typedef struct aclsm_coder aclsm_coder;

/* Makes a coder by the section `coding`. It keeps what it needs of the atoms. */
int aclsm_coder_new(aclsm_coder **coder, const float *atoms, size_t atom_count, size_t cols,
                    const char *settings, aclsm_error *error);

/* Makes one that normalizes and codes as the dictionary's settings say, like ac-encode. `settings`
 * override those. It keeps what it needs of the dictionary. */
int aclsm_coder_for(aclsm_coder **coder, const aclsm_dictionary *dictionary, const char *settings,
                    aclsm_error *error);

/* The same with the extras, since stepwise codes prefer the atoms with many "uses". */
int aclsm_coder_with(aclsm_coder **coder, const aclsm_dictionary *dictionary,
                     const aclsm_extras *extras, const char *settings, aclsm_error *error);

/* Makes the lasso multiply each atom's lambda by its weight: `count` is 1, or the number of samples
 * in each later call. The coder borrows the array. NULL restores the weights that it was made with.
 */
int aclsm_coder_set_weights(aclsm_coder *coder, const float *weights, size_t count,
                            aclsm_error *error);

/* The same for stepwise codes, which may only use the atoms whose entry is 1 and not 0. */
int aclsm_coder_set_candidates(aclsm_coder *coder, const float *candidates, size_t count,
                               aclsm_error *error);

/* Gives the warnings of this coder's calls to `handler`, on whichever thread makes them. Such a
 * call leaves its thread with no handler of its own. NULL ends that. */
void aclsm_coder_set_warning_handler(aclsm_coder *coder,
                                     void (*handler)(const char *message, void *context),
                                     void *context);

/* Writes a row of `atom_count` weights for each sample. A coder serves one call at a time. */
int aclsm_encode(aclsm_coder *coder, const float *samples, size_t count, float *codes,
                 aclsm_error *error);

/* Compressed sparse rows: code i has the entries from starts[i] up to starts[i + 1]. */
typedef struct {
    size_t count;
    size_t *starts;
    uint32_t *atoms; /* ascending within a code */
    float *values;
} aclsm_codes;

/* Writes the same codes without their zeros. The caller gives them to aclsm_codes_free(). */
int aclsm_encode_sparse(aclsm_coder *coder, const float *samples, size_t count, aclsm_codes *codes,
                        aclsm_error *error);

void aclsm_codes_free(aclsm_codes *codes);

/* The noise's deviation, or for counts the dispersion, in the last call of a stepwise coder. Unless
 * the settings or the dictionary give it, each call estimates it from its first samples. */
double aclsm_coder_noise(const aclsm_coder *coder);

/* How many samples so far may be off by more than 1e-4 of their length. */
size_t aclsm_unconverged(const aclsm_coder *coder);

/* NULL is allowed. */
void aclsm_coder_free(aclsm_coder *coder);

typedef struct {
    double noise;         /* the root mean square of the noise that was removed, or 0 */
    char noise_model[16]; /* "white", "poisson", "correlated" or "none" */
    int noise_estimated;  /* 0 if it was given, or was left in because values are missing */
    size_t missing;       /* the values that were filled in */
} aclsm_restoration;

/* Removes the noise from a picture, a stack of them or a sound, in place, and fills in every NaN,
 * as ac-restore does. `values` is a row-major array of `rank` axes with the given `sizes`. `known`
 * is NULL, or has a byte for each value that is 0 where it is missing. `rate` is the samples per
 * second of a sound, or 0. It reads `seed`, `diversity.tau` and the section `restore`, whose `axes`
 * names the axes. `found` may be NULL. A failure may leave the values partly changed. */
int aclsm_restore(float *values, size_t rank, const size_t *sizes, const unsigned char *known,
                  size_t rate, const char *settings, aclsm_restoration *found, aclsm_error *error);

#ifdef __cplusplus
}
#endif

#endif
