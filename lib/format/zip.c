#include "format/zip.h"

#include <string.h>
#include <unistd.h>
#include <unzip.h>
#include <zip.h>

enum { BLOCK = 1 << 16, MAX_MEMBERS = 1 << 16, END_RECORD_BYTES = 22 };

bool ac_zip_matches(const char *head, size_t size) {
    return size >= 4 && memcmp(head, "PK\3\4", 4) == 0;
}

/* minizip's "path" is a stream that is already open, and stays so. */
static voidpf borrow(voidpf context, const void *stream, int mode) {
    (void)context;
    (void)mode;
    return (voidpf)stream;
}

static int give_back(voidpf context, voidpf stream) {
    (void)context;
    (void)stream;
    return 0;
}

static zlib_filefunc64_def stream_functions(void) {
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = borrow;
    functions.zclose_file = give_back;
    return functions;
}

static void close_reading(unzFile *zip) {
    if (*zip)
        unzClose(*zip);
}

static bool fail_corrupt(ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "the ZIP archive is corrupt, cut short or encrypted");
}

/* No CRC covers a name, but it is stored twice; damage must not hide a member. */
static bool has_name_twice(unzFile zip, FILE *archive, const char *name) {
    char local[UINT8_MAX + 1] = "";
    if (unzOpenCurrentFile(zip) != UNZ_OK)
        return false;
    size_t length = strlen(name),
           end = unzGetCurrentFileZStreamPos64(zip) - (size_t)unzGetLocalExtrafield(zip, NULL, 0);
    return length == UINT8_MAX ||
           (pread(fileno(archive), local, length, (off_t)(end - length)) > 0 &&
            strcmp(local, name) == 0);
}

/* minizip reads the missing bytes of a cut end record as zeros. */
static bool ends_early(FILE *archive) {
    char tail[END_RECORD_BYTES - 1];
    return fseek(archive, -(long)sizeof tail, SEEK_END) != 0 ||
           fread(tail, sizeof tail, 1, archive) != 1 || memmem(tail, sizeof tail, "PK\5\6", 4);
}

bool ac_zip_names(FILE *archive, ac_strings *names, ac_error *error) {
    zlib_filefunc64_def functions = stream_functions();
    if (!ac_spool_rewind(archive, error))
        return false;
    if (ends_early(archive))
        return fail_corrupt(error);
    AC_SCOPED(close_reading) unzFile zip = unzOpen2_64(archive, &functions);
    int status = unzGoToFirstFile(zip);
    for (; status == UNZ_OK && names->count < MAX_MEMBERS; status = unzGoToNextFile(zip)) {
        char name[UINT8_MAX + 1] = "";
        if (unzGetCurrentFileInfo64(zip, NULL, name, UINT8_MAX, NULL, 0, NULL, 0) != UNZ_OK ||
            !has_name_twice(zip, archive, name))
            return fail_corrupt(error);
        if (!ac_strings_add(names, name, error))
            return false;
    }
    return status == UNZ_END_OF_LIST_OF_FILE || fail_corrupt(error);
}

static bool unpack(FILE *archive, const char *name, FILE *spool, ac_error *error) {
    zlib_filefunc64_def functions = stream_functions();
    AC_SCOPED(close_reading) unzFile zip = unzOpen2_64(archive, &functions);
    unz_file_info64 info;
    if (unzLocateFile(zip, name, 1) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        unzOpenCurrentFile(zip) != UNZ_OK)
        return fail_corrupt(error);
    char block[BLOCK];
    int size;
    while ((size = unzReadCurrentFile(zip, block, BLOCK)) > 0)
        if (!ac_spool_write(spool, block, (size_t)size, error))
            return false;
    /* minizip checks the CRC only of a member that had all of its bytes. */
    return (size == 0 && unztell64(zip) == info.uncompressed_size &&
            unzCloseCurrentFile(zip) == UNZ_OK) ||
           fail_corrupt(error);
}

ac_input *ac_zip_member(FILE *archive, const char *name, ac_error *error) {
    AC_SPOOL *spool = ac_spool_open(error);
    return spool && unpack(archive, name, spool, error) ? ac_spool_input(spool, error) : NULL;
}

static bool pack(zipFile zip, const ac_zip_entry *entry, ac_error *error) {
    const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    if (!ac_buffer_check(&entry->start, error) ||
        (entry->rest && !ac_spool_rewind(entry->rest, error)))
        return false;
    bool ok = zipOpenNewFileInZip64(zip, entry->name, &info, NULL, 0, NULL, 0, NULL, 0, 0, true) ==
              ZIP_OK;
    for (size_t at = 0; ok && at < entry->start.size; at += BLOCK)
        ok = zipWriteInFileInZip(zip, entry->start.data + at,
                                 (unsigned)ac_min(BLOCK, entry->start.size - at)) == ZIP_OK;
    char block[BLOCK];
    for (size_t size; ok && entry->rest && (size = fread(block, 1, BLOCK, entry->rest)) > 0;)
        ok = zipWriteInFileInZip(zip, block, (unsigned)size) == ZIP_OK;
    return (ok && !(entry->rest && ferror(entry->rest)) && zipCloseFileInZip(zip) == ZIP_OK) ||
           ac_fail_spool(error);
}

bool ac_zip_write(ac_output *output, const ac_zip_entry *entries, size_t count, ac_error *error) {
    zlib_filefunc64_def functions = stream_functions();
    AC_SPOOL *archive = ac_spool_open(error);
    zipFile zip = archive ? zipOpen2_64(archive, APPEND_STATUS_CREATE, NULL, &functions) : NULL;
    if (!zip)
        return ac_fail_spool(error);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = pack(zip, &entries[i], error);
    bool closed = zipClose(zip, NULL) == ZIP_OK;
    return ok && (closed || ac_fail_spool(error)) && ac_output_write_spool(output, archive, error);
}
