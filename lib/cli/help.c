#include "cli/help.h"

#include "cli/arguments.h"

#include <string.h>

enum { PAGE_WIDTH = 96, TERM_WIDTH = 32 };

/* Appends a paragraph that starts at column `indent` and keeps that margin. */
static void append_wrapped(ac_buffer *out, const char *text, int indent) {
    for (int column = indent; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            ac_buffer_printf(out, "\n%*s", indent, "");
            column = indent;
        }
        ac_buffer_printf(out, "%s%.*s", column > indent ? " " : "", length, text);
        column += length + (column > indent);
        text += length;
    }
    ac_buffer_printf(out, "\n");
}

static void append_entry(ac_buffer *out, const ac_buffer *term, const char *text) {
    ac_buffer_printf(out, "  %-*s", TERM_WIDTH - 2, ac_buffer_text(term));
    if (term->size > TERM_WIDTH - 4)
        ac_buffer_printf(out, "\n%*s", TERM_WIDTH, "");
    append_wrapped(out, text, TERM_WIDTH);
}

static void append_options(ac_buffer *out, const ac_tool *tool, ac_keys keys) {
    const ac_option *option;
    for (size_t i = 0; (option = ac_tool_option(tool, i)); i++) {
        if (strcmp(option->name, "tau") == 0 && !ac_keys_include(keys, "diversity.tau"))
            continue;
        AC_BUFFER term = {0};
        if (option->letter)
            ac_buffer_printf(&term, "-%c, ", option->letter);
        ac_buffer_printf(&term, "--%s %s", option->name, option->argument ? option->argument : "");
        append_entry(out, &term, option->help);
    }
}

static void append_keys(ac_buffer *out, ac_keys keys) {
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(ac_all_sections, i)); i++) {
        if (!ac_keys_include(keys, field->key))
            continue;
        AC_BUFFER term = {0}, text = {0};
        ac_buffer_printf(&term, "%s%s%s", field->key, field->preset ? "=" : "",
                         field->preset ? field->preset : "");
        ac_buffer_printf(&text, "%s", field->help);
        if (field->type == AC_CHOICE_FIELD) {
            ac_buffer_printf(&text, " (");
            ac_field_describe(field, &text);
            ac_buffer_printf(&text, ")");
        }
        append_entry(out, &term, ac_buffer_text(&text));
    }
}

void ac_append_help(ac_buffer *out, const ac_tool *tool) {
    AC_SCRATCH arena = {0};
    ac_keys keys = ac_tool_keys(tool, &arena);
    ac_buffer_printf(out, "%s: %s\n\nUsage: %s [OPTION]... [INPUT]...\n\n", tool->name,
                     tool->summary, tool->name);
    append_wrapped(out, tool->description, 0);
    ac_buffer_printf(out, "\nExamples:\n");
    for (const char *line = tool->examples; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        ac_buffer_printf(out, "  %.*s\n", length, line);
        line += length;
    }
    ac_buffer_printf(out, "\nOptions:\n");
    append_options(out, tool, keys);
    ac_buffer_printf(out, "\nKeys for -s and -c, with their defaults:\n");
    append_keys(out, keys);
    ac_buffer_printf(
        out,
        "\nAn INPUT of - or none is standard input.\n"
        "Exit status: 0 done, 1 bad data or I/O, 2 bad usage or config, 3 tau cannot be met.\n");
}
