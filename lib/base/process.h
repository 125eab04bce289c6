/* Running other programs, never through a shell. */
#ifndef AC_BASE_PROCESS_H
#define AC_BASE_PROCESS_H

#include "base/buffer.h"

#include <sys/types.h>

/* Starts a NULL-terminated command, found on PATH, that is killed if this process dies. `output`
 * is the descriptor for its standard output, or -1 to share ours. Returns -1 on failure. */
pid_t ac_process_start(const char *const *command, int output, ac_error *error);

/* Runs a command to its end and appends what it prints. It must exit with 0. */
bool ac_process_capture(const char *const *command, ac_buffer *printed, ac_error *error);

/* Appends text quoted as one word of a shell script. */
void ac_append_shell_word(ac_buffer *out, const char *text);

#endif
