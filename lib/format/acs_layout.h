/* What the reader and the writer of .acs streams share. Only they include this. */
#ifndef AC_FORMAT_ACS_LAYOUT_H
#define AC_FORMAT_ACS_LAYOUT_H

#include "record/writer.h"

/* A stream gets the lowest version that can hold it, so that older releases read it if they can.
 * Version 3 has row names, offsets, or a header above the earlier limit. */
enum { FIRST_VERSION = 1, VERSION_WITH_UNDO = 2, VERSION_WITH_NAMES = 3 };
enum { MAGIC_SIZE = 8, SMALL_HEADER_BYTES = 1 << 20, MAX_HEADER_BYTES = 1 << 28 };
enum { IS_SPARSE = 1, HAS_UNDO = 2, HAS_NAMES = 4 };
static const char magic[] = "\x89"
                            "ACS\r\n\x1A\n";

/* These structs are stored byte for byte. */
typedef struct {
    char type[4];
    uint32_t size;
    uint32_t checksum; /* of the two above, so that a damaged size is never believed */
} chunk_head;

typedef struct {
    uint32_t rows, flags, entries, width, height, key_bytes, label_count, label_bytes;
} record_head;

typedef struct {
    uint64_t records, rows;
} totals;

_Static_assert(sizeof(chunk_head) == 12 && sizeof(record_head) == 32 && sizeof(ac_position) == 12 &&
                   sizeof(ac_signal_units) == 12 && sizeof(ac_row_undo) == 8,
               "no padding");

bool ac_acs_write_start(ac_writer *writer, ac_error *error);
bool ac_acs_write_record(ac_writer *writer, const ac_record *record, ac_error *error);
bool ac_acs_write_end(ac_writer *writer, ac_error *error);

#endif
