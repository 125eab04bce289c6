/* The text of --help, made from a tool's tables. */
#ifndef AC_CLI_HELP_H
#define AC_CLI_HELP_H

#include "cli/tool.h"

void ac_append_help(ac_buffer *out, const ac_tool *tool);

/* Its parts, for other layouts. A term is "-o, --output FILE", or "KEY=DEFAULT". */
typedef void ac_entry_writer(ac_buffer *out, const char *term, const char *text);
void ac_list_options(ac_buffer *out, const ac_tool *tool, ac_entry_writer *write);
void ac_list_keys(ac_buffer *out, const ac_tool *tool, ac_entry_writer *write);
extern const char ac_input_note[], ac_exit_statuses[];

#endif
