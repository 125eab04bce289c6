/* The text of --help, made from a tool's tables. */
#ifndef AC_CLI_HELP_H
#define AC_CLI_HELP_H

#include "cli/tool.h"

void ac_append_help(ac_buffer *out, const ac_tool *tool);

#endif
