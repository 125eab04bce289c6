/* Chooses between the plain and the vector version of a hot loop at run time. */
#ifndef AC_LINALG_CPU_H
#define AC_LINALG_CPU_H

#include <stdbool.h>

#if defined(__x86_64__)
#define AC_X86 1
#define AC_AVX2 __attribute__((target("avx2,fma")))
#else
#define AC_X86 0
#define AC_AVX2
#endif

/* For a plain C body that is compiled once into each version of its caller. */
#define AC_INLINE static inline __attribute__((always_inline))

/* Defines `static void NAME PARAMETERS`, which runs the AC_INLINE function NAME_body compiled for
 * the best instructions that the CPU has. */
#define AC_VECTORIZED(name, parameters, arguments)                                                 \
    AC_AVX2 static void name##_avx2 parameters {                                                   \
        name##_body arguments;                                                                     \
    }                                                                                              \
    static void name parameters {                                                                  \
        if (ac_use_avx2())                                                                         \
            name##_avx2 arguments;                                                                 \
        else                                                                                       \
            name##_body arguments;                                                                 \
    }

/* Whether the CPU has AVX2 and FMA, and they are allowed. */
bool ac_use_avx2(void);

/* Tests forbid vector code to compare it with the plain code. So does ACLSM_PLAIN=1. */
void ac_allow_vector_code(bool allowed);

#endif
