#include "dataset/stack.h"

#include "base/log.h"
#include "dataset/folder.h"
#include "format/foreign.h"
#include "media/audio.h"
#include "media/image_file.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool adopt_tiff(ac_stack *stack, ac_input *input, const char *path, ac_error *error) {
    stack->tiff = ac_tiff_open(input, path, error);
    if (!stack->tiff)
        return false;
    ac_tiff_warn_of_contents(stack->tiff, stack->name);
    ac_tiff_contents contents = ac_tiff_contents_of(stack->tiff);
    stack->pages = contents.pages;
    stack->channels = contents.channels;
    stack->channel_stride = contents.channel_stride;
    return true;
}

/* Opens the file, and takes it as the stack if it is a TIFF. Otherwise it stays in `input`. */
static bool try_tiff(ac_stack *stack, const char *path, ac_input **input, ac_error *error) {
    size_t size;
    *input = ac_input_open(path, error);
    const char *head = *input ? ac_input_peek(*input, 16, &size, error) : NULL;
    return head && (!ac_tiff_matches(head, size) || (ac_refuse_foreign_format(head, size, error) &&
                                                     adopt_tiff(stack, *input, path, error)));
}

static bool decode_file(ac_stack *stack, ac_content content, const ac_record *record,
                        ac_error *error) {
    AC_BUFFER storage = {0};
    AC_INPUT *input = NULL;
    if (!record->file_bytes.size && !try_tiff(stack, record->key.data, &input, error))
        return false;
    if (stack->tiff)
        return true;
    const ac_buffer *file = ac_record_file(record, &storage, error);
    if (file && content == AC_AUDIO_FILES)
        return ac_audio_decode(&stack->only_page, file->data, file->size, false, error);
    return file && ac_refuse_foreign_format(file->data, file->size, error) &&
           ac_image_decode_as_stored(&stack->only_page, &stack->only_metadata, file->data,
                                     file->size, error);
}

static bool fail_several(const ac_stack *stack, ac_error *error) {
    return ac_fail(error, AC_BAD_USAGE,
                   "%s holds several signals; give one at a time, or restore files or a folder "
                   "with -o FOLDER/",
                   stack->name);
}

/* The source would first complain of the classes of a folder's files, which do not matter here. */
static bool refuse_several_files(const ac_stack *stack, const char *folder, ac_error *error) {
    AC_FILES images = {.type = ac_file_types[0]};
    return ac_folder_list(&images, folder, error) &&
           (images.paths.count <= 1 || fail_several(stack, error));
}

/* The reader may be of a folder or a list, if that has a single file. */
static bool load_only_file(ac_stack *stack, ac_reader *files, ac_error *error) {
    AC_RECORD record = {0};
    AC_RECORD another = {0};
    if (!ac_reader_next(files, &record, error))
        return false;
    if (ac_reader_next(files, &another, error))
        return fail_several(stack, error);
    return files->ended && (decode_file(stack, files->header.content, &record, error) ||
                            ac_fail_in(error, "%s", stack->name));
}

static void remove_letter(char *letters, char letter) {
    char *found = strchr(letters, letter);
    if (found)
        memmove(found, found + 1, strlen(found));
}

static void drop_axes(char *letters, size_t rank) {
    if (strlen(letters) > rank)
        remove_letter(letters, 'c');
    if (strlen(letters) <= rank)
        return;
    remove_letter(letters, 'z');
    if (strchr(letters, 'x'))
        remove_letter(letters, 't');
}

static bool open_stack(ac_stack *stack, const ac_source *source, const char *letters,
                       bool may_lack_axes, ac_error *error) {
    *stack = (ac_stack){ac_source_name(source), .pages = 1, .channels = 1, .channel_stride = 1};
    bool is_folder = ac_is_folder(source->paths[0]);
    if (is_folder && !refuse_several_files(stack, source->paths[0], error))
        return false;
    AC_INPUT *input = NULL;
    if (source->count == 1 && !is_folder && !try_tiff(stack, source->paths[0], &input, error))
        return ac_fail_in(error, "%s", stack->name);
    if (stack->tiff)
        return true;
    ac_source with_gaps = *source;
    with_gaps.allows_nan = true;
    AC_READER *reader = ac_source_open_with(&with_gaps, &input, error);
    if (!reader)
        return false;
    ac_content content = reader->header.content;
    if (content == AC_IMAGE_FILES || content == AC_AUDIO_FILES)
        return load_only_file(stack, reader, error);
    if (content != AC_ROWS)
        return ac_fail(error, AC_BAD_DATA, "%s holds %s, not an image, a sound or an array",
                       stack->name, ac_content_names[content]);
    char fewer[AC_MAX_AXES + 1] = "";
    if (letters && may_lack_axes) {
        snprintf(fewer, sizeof fewer, "%s", letters);
        drop_axes(fewer, ac_rank_of_rows(&reader->header));
    }
    if (!ac_stack_array_load(&stack->array, reader, stack->name, *fewer ? fewer : letters, error))
        return false;
    stack->pages = stack->array.axes.pages;
    return true;
}

bool ac_stack_open(ac_stack *stack, const ac_source *source, const char *letters, ac_error *error) {
    return open_stack(stack, source, letters, false, error);
}

bool ac_stack_open_beside(ac_stack *stack, const ac_source *source, const ac_stack *input,
                          ac_error *error) {
    const ac_axes *axes = &input->array.axes;
    return open_stack(stack, source, axes->is_given ? axes->letters : NULL, true, error);
}

static bool read_from_array(ac_stack *stack, size_t page, ac_image *image,
                            ac_image_metadata *metadata, ac_error *error) {
    const ac_axes *axes = &stack->array.axes;
    if (!ac_image_allocate(image, axes->width, axes->height, axes->channels, error) ||
        !ac_stack_array_get(&stack->array, page, image->pixels, error))
        return false;
    if (stack->pages == 1)
        ac_stack_array_free(&stack->array);
    metadata->element = stack->array.element;
    image->white = ac_white_of(metadata->element);
    for (size_t i = 0; image->white && i < ac_image_values(image); i++)
        image->pixels[i] /= (float)image->white;
    return true;
}

static bool check_values(ac_stack *stack, size_t page, const ac_image *image, ac_element type,
                         ac_error *error) {
    bool is_integer = type.kind == AC_SIGNED || type.kind == AC_UNSIGNED;
    for (size_t i = 0; !image->white && i < ac_image_values(image); i++) {
        size_t pixel = i / image->channels;
        if (isinf(image->pixels[i]))
            return ac_fail(error, AC_BAD_DATA,
                           "page %zu, row %zu, column %zu: infinity, or a number too large for "
                           "float32",
                           page + 1, pixel / image->width + 1, pixel % image->width + 1);
        if (is_integer && !stack->has_warned_of_rounding &&
            fabsf(image->pixels[i]) > 1 << FLT_MANT_DIG) {
            ac_warn("%s has integers above 2^24, which are rounded to float32", stack->name);
            stack->has_warned_of_rounding = true;
        }
    }
    return true;
}

bool ac_stack_read(ac_stack *stack, size_t page, ac_image *image, ac_image_metadata *metadata,
                   ac_error *error) {
    ac_image_metadata_free(metadata);
    if (!stack->tiff && !stack->array.axes.rank) {
        ac_image_free(image);
        *image = stack->only_page;
        *metadata = stack->only_metadata;
        stack->only_page = (ac_image){0};
        stack->only_metadata = (ac_image_metadata){0};
        return true;
    }
    bool ok = stack->tiff ? ac_tiff_read_page(stack->tiff, page, image, metadata, error)
                          : read_from_array(stack, page, image, metadata, error);
    return (ok && check_values(stack, page, image, metadata->element, error)) ||
           ac_fail_in(error, "%s", stack->name);
}

size_t ac_stack_channel_of(const ac_stack *stack, size_t page) {
    return page / stack->channel_stride % stack->channels;
}

size_t ac_stack_page_of(const ac_stack *stack, size_t channel, size_t index) {
    size_t stride = stack->channel_stride;
    return (index / stride * stack->channels + channel) * stride + index % stride;
}

void ac_stack_free(ac_stack *stack) {
    ac_tiff_close(&stack->tiff);
    ac_stack_array_free(&stack->array);
    ac_image_free(&stack->only_page);
    ac_image_metadata_free(&stack->only_metadata);
}
