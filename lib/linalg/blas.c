#include "linalg/blas.h"

#include "base/threads.h"
#include "linalg/blas_runtime.h"
#include "linalg/cpu.h"
#include "linalg/tiled_product.h"

#include <cblas.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>

/* OpenBLAS has LAPACK but, in Debian, no header for it. Fortran appends each string's length. */
void dpotrf_(const char *half, const blasint *size, double *matrix, const blasint *stride,
             blasint *status, size_t length);
void dtrtri_(const char *half, const char *diagonal, const blasint *size, double *matrix,
             const blasint *stride, blasint *status, size_t half_length, size_t diagonal_length);
void dlauum_(const char *half, const blasint *size, double *matrix, const blasint *stride,
             blasint *status, size_t length);

/* Multiplications below which starting threads costs more than it saves. */
#define PARALLEL_WORK 2e6
#define SMALL_WORK 1e7

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool has_old_kernel;

/* The dynamic linker binds a BLAS name to the first library in the process that has it. In Python
 * that may be NumPy's MKL, whose threads we do not control, so the functions are taken from the
 * library that has OpenBLAS's own names. */
static struct {
    __typeof__(cblas_sgemm) *sgemm;
    __typeof__(cblas_dgemm) *dgemm;
    __typeof__(dpotrf_) *dpotrf;
    __typeof__(dtrtri_) *dtrtri;
    __typeof__(dlauum_) *dlauum;
} openblas;

/* `linked` is right where OpenBLAS is linked statically, and so is no library of its own. */
static void *find_in(void *library, const char *name, void *linked) {
    void *function = library ? dlsym(library, name) : NULL;
    return function ? function : linked;
}

static void set_up(void) {
    Dl_info place;
    void *library = dladdr(openblas_get_config(), &place)
                        ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    openblas.sgemm = find_in(library, "cblas_sgemm", cblas_sgemm);
    openblas.dgemm = find_in(library, "cblas_dgemm", cblas_dgemm);
    openblas.dpotrf = find_in(library, "dpotrf_", dpotrf_);
    openblas.dtrtri = find_in(library, "dtrtri_", dtrtri_);
    openblas.dlauum = find_in(library, "dlauum_", dlauum_);
    has_old_kernel = ac_better_blas_kernel() != NULL;
}

static enum CBLAS_TRANSPOSE orientation(bool transposed) {
    return transposed ? CblasTrans : CblasNoTrans;
}

void ac_multiply(ac_gemm product) {
    pthread_once(&once, set_up);
    /* With AVX2, OpenBLAS is as fast on large products; with AVX-512, ours is faster on all but
     * tiny transposed ones. */
    bool is_ours = ac_code_in_use() == AC_AVX512_CODE || has_old_kernel ||
                   (double)product.rows * (double)product.cols * (double)product.depth < SMALL_WORK;
    if (product.rows && product.cols && !(is_ours && ac_tiled_product(&product)))
        ac_multiply_by_blas(product);
}

void ac_multiply_by_blas(ac_gemm product) {
    if (product.rows == 0 || product.cols == 0)
        return;
    pthread_once(&once, set_up);
    int openmp_threads = ac_enter_blas();
    openblas.sgemm(CblasRowMajor, orientation(product.a.transposed),
                   orientation(product.b.transposed), (int)product.rows, (int)product.cols,
                   (int)product.depth, product.alpha, product.a.data, (int)product.a.stride,
                   product.b.data, (int)product.b.stride, product.beta, product.out,
                   (int)product.out_stride);
    ac_leave_blas(openmp_threads);
}

static int threads_for(size_t rows, size_t cols, size_t depth) {
    return (double)rows * (double)cols * (double)depth < PARALLEL_WORK ? 1 : ac_threads();
}

void ac_multiply_parallel(ac_gemm product) {
    int threads = threads_for(product.rows, product.cols, product.depth);
    /* Cutting the longer side repeats the packing of the smaller factor only. */
    bool by_rows = product.rows >= product.cols;
    size_t length = by_rows ? product.rows : product.cols;
    size_t share = ac_round_up(length / (size_t)threads + (length % (size_t)threads != 0), 16);
    if (length == 0)
        return;
#pragma omp parallel for num_threads(threads)
    for (size_t first = 0; first < length; first += share) {
        ac_gemm part = product;
        if (by_rows) {
            part.rows = ac_min(share, length - first);
            part.a.data += first * (part.a.transposed ? 1 : part.a.stride);
            part.out += first * part.out_stride;
        } else {
            part.cols = ac_min(share, length - first);
            part.b.data += first * (part.b.transposed ? part.b.stride : 1);
            part.out += first;
        }
        ac_multiply(part);
    }
}

static void mirror_band(ac_matrix gram, size_t first, size_t count) {
    enum { TILE = 8 }; /* few rows at a time: a power-of-two stride maps them to one cache set */
    for (size_t tile = first; tile < first + count; tile += TILE) {
        size_t end = ac_min(tile + TILE, first + count);
        for (size_t j = 0; j < end; j++)
            for (size_t i = ac_max(tile, j + 1); i < end; i++)
                ac_row(gram, j)[i] = ac_row(gram, i)[j];
    }
}

void ac_gram(ac_matrix gram, ac_matrix rows) {
    enum { BAND = 128 }; /* fixed, so that the result does not depend on the thread count */
    size_t bands = (rows.rows + BAND - 1) / BAND;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(rows.rows, rows.rows, rows.cols))
    for (size_t band = 0; band < bands; band++) {
        size_t first = (bands - 1 - band) * BAND; /* the widest first */
        ac_matrix part = ac_row_range(rows, first, BAND);
        ac_gemm product = ac_gemm_of(ac_row_range(gram, first, part.rows), ac_plain(part),
                                     ac_transposed(rows), rows.cols);
        product.cols = first + part.rows;
        ac_multiply(product);
        mirror_band(gram, first, part.rows);
    }
}

void ac_multiply_double(double *out, size_t rows, size_t cols, size_t depth, const double *a,
                        bool transpose_a, const double *b, bool transpose_b, double beta) {
    pthread_once(&once, set_up);
    int openmp_threads = ac_enter_blas();
    openblas.dgemm(CblasRowMajor, orientation(transpose_a), orientation(transpose_b), (int)rows,
                   (int)cols, (int)depth, 1, a, (int)(transpose_a ? rows : depth), b,
                   (int)(transpose_b ? depth : cols), beta, out, (int)cols);
    ac_leave_blas(openmp_threads);
}

bool ac_invert_symmetric(double *matrix, size_t size, double *log_determinant) {
    blasint order = (blasint)size;
    blasint status;
    *log_determinant = 0;
    pthread_once(&once, set_up);
    int openmp_threads = ac_enter_blas();
    openblas.dpotrf("U", &order, matrix, &order, &status, 1);
    for (size_t i = 0; status == 0 && i < size; i++)
        *log_determinant += 2 * log(matrix[i * size + i]);
    /* These are the two steps of dpotri_(), which would reach them through the dynamic linker. */
    if (status == 0)
        openblas.dtrtri("U", "N", &order, matrix, &order, &status, 1, 1);
    if (status == 0)
        openblas.dlauum("U", &order, matrix, &order, &status, 1);
    ac_leave_blas(openmp_threads);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            matrix[j * size + i] = matrix[i * size + j];
    return status == 0;
}
