/* package_one_row ATOMS SAMPLES: times aclsm_encode() on one row at a time, and prints JSON. */
#include "api/aclsm.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static aclsm_error error;

static void require(int status) {
    if (status == ACLSM_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(status);
}

int main(int argc, char **argv) {
    float *atoms;
    float *samples;
    size_t atom_count;
    size_t count;
    size_t cols;
    aclsm_coder *coder;
    aclsm_codes codes;
    if (argc != 3)
        return ACLSM_BAD_USAGE;
    require(aclsm_load(argv[1], &atoms, &atom_count, &cols, &error));
    require(aclsm_load(argv[2], &samples, &count, &cols, &error));
    require(aclsm_coder_new(&coder, atoms, atom_count, cols, NULL, &error));
    require(aclsm_encode_sparse(coder, samples, count, &codes, &error));

    float *code = atoms; /* the coder has its own copy, and one code fits */
    clock_t started = clock();
    for (size_t row = 0; row < count; row++)
        require(aclsm_encode(coder, samples + row * cols, 1, code, &error));
    double seconds = (double)(clock() - started) / CLOCKS_PER_SEC;
    printf("{\"dense\": %g, \"nonzeros\": %.9f}\n", seconds / (double)count,
           (double)codes.starts[count] / (double)count);
    aclsm_codes_free(&codes);
    aclsm_coder_free(coder);
    free(samples);
    free(atoms);
    return 0;
}
