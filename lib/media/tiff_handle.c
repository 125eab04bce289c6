#include "media/tiff_handle.h"

#include "base/memory.h"

#include <string.h>

static tmsize_t on_read(thandle_t context, void *bytes, tmsize_t size) {
    ac_tiff_handle *handle = context;
    bool is_placed = handle->at < handle->size &&
                     fseeko(handle->file, (off_t)(handle->at + handle->shift), SEEK_SET) == 0;
    size_t got = is_placed ? fread(bytes, 1, (size_t)size, handle->file) : 0;
    handle->at += got;
    handle->is_cut |= got < (size_t)size;
    return (tmsize_t)got;
}

static tmsize_t on_write(thandle_t context, void *bytes, tmsize_t size) {
    ac_tiff_handle *handle = context;
    bool is_placed = fseeko(handle->file, (off_t)handle->at, SEEK_SET) == 0;
    size_t put = is_placed ? fwrite(bytes, 1, (size_t)size, handle->file) : 0;
    handle->at += put;
    handle->size = ac_max(handle->size, handle->at);
    return (tmsize_t)put;
}

static toff_t on_seek(thandle_t context, toff_t offset, int whence) {
    ac_tiff_handle *handle = context;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? handle->at : handle->size;
    return handle->at = offset;
}

static toff_t on_size(thandle_t context) {
    return ((ac_tiff_handle *)context)->size;
}

static int on_close(thandle_t context) {
    (void)context;
    return 0;
}

static int on_error(TIFF *tiff, void *context, const char *module, const char *format,
                    va_list arguments) {
    (void)tiff, (void)module;
    ac_tiff_handle *handle = context;
    if (!handle->complaint[0])
        vsnprintf(handle->complaint, sizeof handle->complaint, format, arguments);
    return 1;
}

/* Most warnings are about private tags. The JPEG and fax codecs, though, only warn about damaged
 * pixels. */
static int on_warning(TIFF *tiff, void *context, const char *module, const char *format,
                      va_list arguments) {
    if (!module || (strcmp(module, "JPEGLib") != 0 && strncmp(module, "Fax", 3) != 0))
        return 1;
    ((ac_tiff_handle *)context)->has_bad_pixels = true;
    return on_error(tiff, context, module, format, arguments);
}

bool ac_tiff_handle_open(ac_tiff_handle *handle, FILE *file, const char *mode, ac_error *error) {
    off_t size = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : 0;
    *handle = (ac_tiff_handle){.file = file, .size = size > 0 ? (size_t)size : 0};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return ac_fail_memory(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
    handle->tiff = TIFFClientOpenExt("TIFF", mode, handle, on_read, on_write, on_seek, on_close,
                                     on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return handle->tiff || ac_fail_tiff(handle, error);
}

void ac_tiff_handle_close(ac_tiff_handle *handle) {
    if (handle->tiff)
        TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

bool ac_fail_tiff(const ac_tiff_handle *handle, ac_error *error) {
    if (handle->is_cut)
        return ac_fail(error, AC_BAD_DATA, "the TIFF is cut short");
    return ac_fail(error, AC_BAD_DATA, "corrupt or unsupported TIFF: %s",
                   handle->complaint[0] ? handle->complaint : "its pages cannot be followed");
}
