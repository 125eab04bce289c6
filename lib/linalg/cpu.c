#include "linalg/cpu.h"

#include <stdlib.h>
#include <string.h>

static bool use_avx2;

void ac_allow_vector_code(bool allowed) {
#if AC_X86
    __builtin_cpu_init();
    use_avx2 = allowed && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    (void)allowed;
#endif
}

__attribute__((constructor)) static void detect_cpu(void) {
    const char *plain = getenv("ACLSM_PLAIN");
    ac_allow_vector_code(!plain || strcmp(plain, "1") != 0);
}

bool ac_use_avx2(void) {
    return use_avx2;
}
