/* Chooses between the plain and the vector versions of a hot loop at run time. */
#ifndef AC_LINALG_CPU_H
#define AC_LINALG_CPU_H

#include <stdbool.h>

#if defined(__x86_64__)
#define AC_X86 1
#define AC_AVX2 __attribute__((target("avx2,fma")))
#define AC_AVX512 __attribute__((target("avx2,fma,avx512f,avx512vl,avx512dq,avx512bw")))
#else
#define AC_X86 0
#define AC_AVX2
#define AC_AVX512
#endif

typedef enum { AC_PLAIN_CODE, AC_AVX2_CODE, AC_AVX512_CODE, AC_CODE_LEVELS } ac_code_level;

/* By ac_code_level; NULL-terminated. */
extern const char *const ac_code_level_names[];

/* The highest level that the CPU supports. */
ac_code_level ac_cpu_level(void);

/* That level, unless ac_limit_code() has lowered it. */
ac_code_level ac_code_in_use(void);

/* Tests lower the level to compare the versions. So does ACLSM_CODE=plain or avx2. */
void ac_limit_code(ac_code_level highest);

/* For a plain C body that is compiled once into each version of its caller. */
#define AC_INLINE static inline __attribute__((always_inline))

/* Declares a loop's iterations independent. Unlike `omp simd`, it lets local arrays stay in
 * registers. */
#ifdef __clang__
#define AC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define AC_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* Selects one of three expressions by the level in use. */
#define AC_BY_LEVEL(plain, avx2, avx512)                                                           \
    (ac_code_in_use() == AC_AVX512_CODE ? (avx512)                                                 \
     : ac_code_in_use() == AC_AVX2_CODE ? (avx2)                                                   \
                                        : (plain))

// NOLINTBEGIN(bugprone-macro-parentheses): both lists bring their own parentheses
/* Defines `static void NAME PARAMETERS`, which runs the AC_INLINE function NAME_body compiled for
 * the best instructions that the CPU has. */
#define AC_VECTORIZED(name, parameters, arguments)                                                 \
    static void name##_plain parameters {                                                          \
        name##_body arguments;                                                                     \
    }                                                                                              \
    AC_AVX2 static void name##_avx2 parameters {                                                   \
        name##_body arguments;                                                                     \
    }                                                                                              \
    AC_AVX512 static void name##_avx512 parameters {                                               \
        name##_body arguments;                                                                     \
    }                                                                                              \
    static void name parameters {                                                                  \
        AC_BY_LEVEL(name##_plain, name##_avx2, name##_avx512) arguments;                           \
    }

// NOLINTEND(bugprone-macro-parentheses)

#endif
