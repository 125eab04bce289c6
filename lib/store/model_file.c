#include "store/model_file.h"

#include "base/text.h"
#include "io/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1 };

/* Every other entry of the metadata is JSON text. */
static const char *const own_keys[] = {"kind", "format_version", "checksum", "aclsm_checksum",
                                       NULL};

ac_model_file ac_model_file_new(const char *kind) {
    ac_model_file file = {.metadata = json_object()};
    snprintf(file.kind, sizeof file.kind, "%s", kind);
    return file;
}

json_t *ac_checksum_json(uint32_t checksum) {
    return json_sprintf("crc32:%08x", checksum);
}

static uint32_t checksum_text(uint32_t so_far, const char *text) {
    return text ? ac_checksum(so_far, text, strlen(text) + 1) : so_far;
}

/* Both checksums are sums over entries, so that another writer may reorder those. */
void ac_model_file_seal(ac_model_file *file) {
    uint32_t sum = 0;
    for (size_t i = 0; i < file->tensors.count; i++) {
        const ac_tensor *tensor = &file->tensors.items[i];
        uint32_t checksum = checksum_text(checksum_text(0, tensor->name), tensor->type);
        checksum =
            ac_checksum(checksum, tensor->array.shape, tensor->array.rank * sizeof(uint64_t));
        sum += ac_checksum(checksum, tensor->data, tensor->bytes);
    }
    json_auto_t *text = ac_checksum_json(sum);
    snprintf(file->checksum, sizeof file->checksum, "%s", text ? json_string_value(text) : "");
}

static json_t *metadata_checksum(json_t *metadata) {
    uint32_t sum = 0;
    const char *key;
    json_t *value;
    json_object_foreach (metadata, key, value) {
        if (strcmp(key, "aclsm_checksum") != 0)
            sum += checksum_text(checksum_text(0, key), json_string_value(value));
    }
    return ac_checksum_json(sum);
}

bool ac_model_file_write(ac_model_file *file, ac_output *output, ac_error *error) {
    ac_model_file_seal(file);
    json_t *metadata = json_pack("{sssoss}", "kind", file->kind, "format_version",
                                 json_sprintf("%d", VERSION), "checksum", file->checksum);
    json_decref(file->tensors.metadata);
    file->tensors.metadata = metadata;
    const char *key;
    json_t *entry;
    json_object_foreach (file->metadata, key, entry) {
        AC_BUFFER text = {0};
        ac_json_append(&text, entry);
        if (text.failed || json_object_set_new(metadata, key, json_string(text.data)) != 0)
            return ac_fail_memory(error);
    }
    if (json_object_set_new(metadata, "aclsm_checksum", metadata_checksum(metadata)) != 0)
        return ac_fail_memory(error);
    return ac_tensors_write(&file->tensors, output, error);
}

/* Either sign is enough, so that damage to one cannot make our file pass as someone else's. */
bool ac_is_our_model(const ac_tensors *tensors) {
    const json_t *metadata = tensors->metadata;
    return json_object_get(metadata, "aclsm_checksum") ||
           (json_object_get(metadata, "format_version") &&
            strncmp(ac_json_get_text(metadata, "checksum"), "crc32:", 6) == 0);
}

bool ac_model_file_read(ac_model_file *file, ac_input *input, ac_error *error) {
    *file = ac_model_file_new("");
    if (!ac_tensors_read(&file->tensors, input, error))
        return false;
    ac_model_file_seal(file);
    json_t *metadata = file->tensors.metadata;
    if (!ac_is_our_model(&file->tensors))
        return true;

    long version = strtol(ac_json_get_text(metadata, "format_version"), NULL, 10);
    if (version > VERSION)
        return ac_fail(error, AC_BAD_DATA,
                       "has format version %ld, and this toolkit reads up to %d", version, VERSION);
    json_auto_t *expected = metadata_checksum(metadata);
    if (AC_CHECKSUM_FAILS(!json_equal(expected, json_object_get(metadata, "aclsm_checksum"))))
        return ac_fail(error, AC_BAD_DATA, "the file is corrupt: its metadata fails its checksum");
    if (AC_CHECKSUM_FAILS(strcmp(file->checksum, ac_json_get_text(metadata, "checksum")) != 0))
        return ac_fail(error, AC_BAD_DATA,
                       "the file is corrupt: its tensors fail their checksum (if you edited them "
                       "on purpose, save them without the file's metadata)");

    snprintf(file->kind, sizeof file->kind, "%s", ac_json_get_text(metadata, "kind"));
    const char *key;
    json_t *text;
    json_object_foreach (metadata, key, text) {
        if (ac_find_word(own_keys, key) < 0 && json_is_string(text))
            json_object_set_new(file->metadata, key,
                                json_loads(json_string_value(text), JSON_DECODE_ANY, NULL));
    }
    return true;
}

bool ac_model_file_load(ac_model_file *file, const char *path, ac_error *error) {
    AC_INPUT *input = ac_input_open(path, error);
    bool is_tensors;
    bool ok = input && ac_peek_safetensors(input, &is_tensors, error) &&
              (is_tensors || ac_fail(error, AC_BAD_DATA, "not a safetensors file")) &&
              ac_model_file_read(file, input, error);
    return ok || ac_fail_in(error, "%s", ac_input_name(path));
}

void ac_model_file_free(ac_model_file *file) {
    ac_tensors_free(&file->tensors);
    json_decref(file->metadata);
    *file = (ac_model_file){0};
}
