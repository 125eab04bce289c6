#include "dataset/pages.h"

#include "base/log.h"
#include "io/extensions.h"
#include "media/image_file.h"
#include "media/tiff.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    ac_reader base;
    ac_reader *files;
    ac_record file;
    ac_tiff *stack; /* on `file`, while it has pages left */
    size_t next_page;
    ac_image page;
    bool has_warned_of_alpha;
} page_reader;

/* NULL unless the file is a TIFF. A damaged one gives NULL too, and is refused or skipped later,
 * when it is decoded like any other image. */
static ac_tiff *open_if_tiff(const ac_record *file) {
    ac_error ignored;
    const ac_buffer *held = &file->file_bytes;
    if (held->size)
        return ac_tiff_matches(held->data, held->size)
                   ? ac_tiff_open_memory(held->data, held->size, &ignored)
                   : NULL;
    size_t size;
    const char *path = ac_buffer_text(&file->key);
    AC_INPUT *input = ac_input_open_regular(path, &ignored);
    const char *head = input ? ac_input_peek(input, 4, &size, &ignored) : NULL;
    return head && ac_tiff_matches(head, size) ? ac_tiff_open(input, path, &ignored) : NULL;
}

/* The number goes before the extension, so that a folder of outputs sorts in the stack's order. */
static void append_page_key(ac_buffer *key, const char *path, size_t page, size_t pages) {
    size_t extension = strlen(ac_extension(path));
    int stem = (int)(strlen(path) - (extension ? extension + 1 : 0));
    ac_buffer_printf(key, "%.*s-page%0*zu%s", stem, path, snprintf(NULL, 0, "%zu", pages), page + 1,
                     path + stem);
}

static bool hold_pixels(page_reader *reader, ac_image_metadata *metadata, ac_record *record,
                        ac_error *error) {
    ac_image *page = &reader->page;
    if (!ac_record_resize(record, 1, ac_image_values(page), error))
        return false;
    ac_image_resolve_alpha(page, metadata);
    if (page->lost_transparency && !reader->has_warned_of_alpha)
        ac_warn("%s has transparent pixels, whose stored colours are used",
                ac_input_name(ac_buffer_text(&reader->file.key)));
    reader->has_warned_of_alpha |= page->lost_transparency;
    memcpy(record->values, page->pixels, record->cols * sizeof *page->pixels);
    record->width = (uint32_t)page->width;
    record->height = (uint32_t)page->height;
    record->units = (ac_signal_units){.white = (uint32_t)page->white};
    return true;
}

/* A damaged page carries its error in `file_bytes`, so that it fails in ac_image_of_page(), where
 * image.skip_bad applies. */
static bool hold_error(const ac_error *damage, ac_record *record, ac_error *error) {
    ac_buffer_printf(&record->file_bytes, "%s", damage->message);
    return ac_buffer_check(&record->file_bytes, error) && ac_record_resize(record, 1, 1, error);
}

static bool next_page(page_reader *reader, ac_record *record, ac_error *error) {
    const char *path = ac_buffer_text(&reader->file.key);
    size_t pages = ac_tiff_contents_of(reader->stack).pages;
    AC_IMAGE_METADATA metadata = {0};
    ac_error damage;
    bool ok = ac_tiff_read_page(reader->stack, reader->next_page, &reader->page, &metadata, &damage)
                  ? hold_pixels(reader, &metadata, record, error)
                  : hold_error(&damage, record, error);
    if (!ok)
        return false;
    append_page_key(&record->key, strcmp(path, "-") == 0 ? "stack" : path, reader->next_page,
                    pages);
    if (++reader->next_page == pages)
        ac_tiff_close(&reader->stack);
    return ac_buffer_check(&record->key, error) &&
           ac_strings_add_all(&record->labels, &reader->file.labels, 0, error);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    page_reader *reader = (page_reader *)base;
    if (reader->stack)
        return next_page(reader, record, error);
    if (!ac_reader_next(reader->files, &reader->file, error))
        return reader->files->ended && ac_reader_end(base);
    reader->stack = open_if_tiff(&reader->file);
    reader->next_page = 0;
    if (reader->stack) {
        ac_tiff_warn_of_contents(reader->stack, ac_input_name(ac_buffer_text(&reader->file.key)));
        if (ac_tiff_contents_of(reader->stack).pages > 1)
            return next_page(reader, record, error);
        ac_tiff_close(&reader->stack);
    }
    ac_record empty = *record;
    *record = reader->file;
    reader->file = empty;
    return true;
}

static void release(ac_reader *base) {
    page_reader *reader = (page_reader *)base;
    ac_tiff_close(&reader->stack);
    ac_reader_close(&reader->files);
    ac_record_free(&reader->file);
    ac_image_free(&reader->page);
}

ac_reader *ac_pages_open(ac_reader *files, ac_error *error) {
    page_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return ac_reader_if(false, files);
    reader->files = files;
    reader->base.header = ac_header_copy(&files->header);
    return &reader->base;
}

bool ac_image_of_page(const ac_record *page, size_t channels, ac_image *image, ac_error *error) {
    if (page->file_bytes.size)
        return ac_fail(error, AC_BAD_DATA, "%s", page->file_bytes.data);
    if (!ac_image_allocate(image, page->width, page->height,
                           page->cols / page->width / page->height, error))
        return false;
    memcpy(image->pixels, page->values, page->cols * sizeof *page->values);
    image->white = page->units.white;
    return ac_image_flatten(image, &(ac_image_metadata){0}, channels, error);
}
