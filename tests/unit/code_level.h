/* Rounds of a test that are meant for one instruction set. */
#ifndef AC_TESTS_UNIT_CODE_LEVEL_H
#define AC_TESTS_UNIT_CODE_LEVEL_H

#include "linalg/cpu.h"

/* Limits the library to a level. If the CPU lacks it, the round goes on at a lower one, and the
 * summary of the run reports the level as skipped. */
void use_code_level(int level);

/* Reports the round as skipped at this level, for a CPU that lacks some other part of it. */
void skip_code_level(int level);

#endif
