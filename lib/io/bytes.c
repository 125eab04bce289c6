/* A CRC is the remainder of the data, read as a polynomial over GF(2), divided by a fixed P. A
 * 128-bit block that stands 512 bits before another can be multiplied by x^512 mod P and added to
 * that one, which leaves the remainder as it was. So carry-less products fold any data into its
 * last 64 bytes (Gopal et al. 2009), several times as fast as zlib 1.2 reads it. */
#include "io/bytes.h"

#include "linalg/cpu.h"

#if AC_X86
#include <immintrin.h>

enum { BLOCKS = 4, STRIDE = BLOCKS * sizeof(__m128i), SHORTEST_FOLDED = 4 * STRIDE };

/* `size` is a multiple of STRIDE. */
__attribute__((target("avx2,pclmul"))) static uint32_t fold(uint32_t so_far, const __m128i *data,
                                                            size_t size) {
    /* x^(512 - 32) and x^(512 + 32) mod P, with their bits reflected, for a block's two halves */
    const __m128i powers = _mm_set_epi64x(0x1C6E41596, 0x154442BD4);
    __m128i sums[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        sums[i] = _mm_loadu_si128(data + i);
    sums[0] ^= _mm_cvtsi32_si128((int)~so_far);
    for (size_t first = BLOCKS; first < size / sizeof *data; first += BLOCKS)
        for (size_t i = 0; i < BLOCKS; i++)
            sums[i] = _mm_clmulepi64_si128(sums[i], powers, 0x00) ^
                      _mm_clmulepi64_si128(sums[i], powers, 0x11) ^
                      _mm_loadu_si128(data + first + i);
    return (uint32_t)crc32_z(UINT32_MAX, (const Bytef *)sums, sizeof sums);
}
#endif

uint32_t ac_checksum(uint32_t so_far, const void *bytes, size_t size) {
    size_t folded = 0;
#if AC_X86
    if (size >= SHORTEST_FOLDED && ac_code_in_use() != AC_PLAIN_CODE &&
        __builtin_cpu_supports("pclmul")) {
        folded = size - size % STRIDE;
        so_far = fold(so_far, bytes, folded);
    }
#endif
    if (folded == size)
        return so_far;
    return (uint32_t)crc32_z(so_far, (const Bytef *)bytes + folded, size - folded);
}
