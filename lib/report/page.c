#include "report/page.h"

#include <string.h>

/* Declares a string that the assembler fills with a file of report/page/. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"lib/report/page/" file "\"\n"              \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] __attribute__((visibility("hidden"))) // NOLINT: a declarator

EMBED(page_head, "head.html");
EMBED(page_style, "style.css");
EMBED(page_body, "body.html");
EMBED(page_basics, "basics.js");
EMBED(page_pictures, "pictures.js");
EMBED(page_cards, "cards.js");
EMBED(page_main, "main.js");

/* In JSON, "<" occurs only inside strings. Escaping it keeps any name from ending the script. */
static void append_inert_json(ac_buffer *out, const json_t *data) {
    AC_BUFFER json = {0};
    ac_json_append(&json, data);
    out->failed |= json.failed;
    for (const char *text = ac_buffer_text(&json); *text;) {
        size_t length = strcspn(text, "<");
        ac_buffer_append(out, text, length);
        text += length;
        if (*text) {
            ac_buffer_printf(out, "\\u003c");
            text++;
        }
    }
}

void ac_append_report_page(ac_buffer *out, const json_t *data) {
    ac_buffer_printf(out, "%s<style>\n%s</style>\n%s", page_head, page_style, page_body);
    ac_buffer_printf(out, "<script id=\"data\" type=\"application/json\">");
    append_inert_json(out, data);
    ac_buffer_printf(out, "</script>\n<script>\n%s\n%s\n%s\n%s</script>\n", page_basics,
                     page_pictures, page_cards, page_main);
}
