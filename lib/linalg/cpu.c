#include "linalg/cpu.h"

#include "base/text.h"

#include <stdlib.h>

const char *const ac_code_level_names[] = {"plain", "avx2", "avx512", NULL};

static ac_code_level in_use;

ac_code_level ac_cpu_level(void) {
#if AC_X86
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        return AC_AVX512_CODE;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return AC_AVX2_CODE;
#endif
    return AC_PLAIN_CODE;
}

void ac_limit_code(ac_code_level highest) {
    in_use = highest < ac_cpu_level() ? highest : ac_cpu_level();
}

__attribute__((constructor)) static void detect_cpu(void) {
    int asked = ac_find_word(ac_code_level_names, getenv("ACLSM_CODE"));
    ac_limit_code(asked < 0 ? AC_AVX512_CODE : (ac_code_level)asked);
}

ac_code_level ac_code_in_use(void) {
    return in_use;
}
