/* The AC-LSM toolkit's library: angle-constrained dictionaries, exact sparse codes, and projection.
 * Build with `pkg-config --cflags --libs aclsm`.
 *
 * A matrix is `count` rows of `cols` finite floats, one after another. `settings` is YAML with the
 * tools' config keys, such as "coding: {method: omp, k: 5}", or NULL for the defaults. A function
 * that returns an int gives ACLSM_OK, or else another status with its message in `error`, which may
 * be NULL. Nothing prints or exits. The library sets OpenBLAS to one thread. */
#ifndef ACLSM_H
#define ACLSM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same as the tools' exit statuses. */
enum { ACLSM_OK, ACLSM_BAD_DATA, ACLSM_BAD_USAGE, ACLSM_TAU_UNMET };

typedef struct {
    char message[2048];
} aclsm_error;

const char *aclsm_version(void);

/* It starts at 1, and 0 takes all CPUs. Set it while no other call runs. */
void aclsm_set_threads(int count);

/* Reads a matrix in any of the tools' formats. The caller gives `*rows` to free(). */
int aclsm_load(const char *path, float **rows, size_t *count, size_t *cols, aclsm_error *error);

/* Writes the largest |cos| between two rows. */
int aclsm_coherence(const float *rows, size_t count, size_t cols, double *coherence,
                    aclsm_error *error);

/* Turns the rows as little as it can, keeping their lengths, until every |cos| <= tau + 1e-6. On
 * failure they stay as they were. */
int aclsm_project(float *rows, size_t count, size_t cols, double tau, aclsm_error *error);

/* Learns `atom_count` atoms of `cols` values from all of the samples. It reads `seed`, and the
 * sections `diversity`, `coding` and `dictionary` apart from `atoms`, `samples` and `init`. */
int aclsm_learn(const float *samples, size_t count, size_t cols, const char *settings, float *atoms,
                size_t atom_count, aclsm_error *error);

typedef struct aclsm_coder aclsm_coder;

/* Makes a coder by the section `coding`. It keeps what it needs of the atoms. */
int aclsm_coder_new(aclsm_coder **coder, const float *atoms, size_t atom_count, size_t cols,
                    const char *settings, aclsm_error *error);

/* Writes a row of `atom_count` weights for each sample. A coder serves one call at a time. */
int aclsm_encode(aclsm_coder *coder, const float *samples, size_t count, float *codes,
                 aclsm_error *error);

/* How many samples so far may be off by more than 1e-4 of their length. */
size_t aclsm_unconverged(const aclsm_coder *coder);

/* NULL is allowed. */
void aclsm_coder_free(aclsm_coder *coder);

#ifdef __cplusplus
}
#endif

#endif
