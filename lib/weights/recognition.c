#include "weights/recognition.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 1024 };

/* The end of a name, after its last dot: "weight". */
static const char *parameter_of(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* Whether the name is `ending`, alone or after a dot. */
static bool ends_in(const ac_tensor *tensor, const char *ending) {
    if (!ac_has_suffix(tensor->name, ending))
        return false;
    size_t start = strlen(tensor->name) - strlen(ending);
    return start == 0 || tensor->name[start - 1] == '.';
}

/* The tensor of the same layer whose parameter's name is `start` followed by `rest`, or NULL. */
static const ac_tensor *find_beside(const ac_weights *weights, const ac_tensor *tensor,
                                    const char *start, const char *rest) {
    char name[NAME_SIZE];
    int layer = (int)(parameter_of(tensor->name) - tensor->name);
    snprintf(name, sizeof name, "%.*s%s%s", layer, tensor->name, start, rest);
    return ac_weights_find(weights, name);
}

/* PyTorch stacks the gates in weight_ih* and weight_hh*. The second is (gates x hidden) by hidden,
 * except in an LSTM with a projection, weight_hr*. */
static ac_unit_layout recurrent_layout(const ac_weights *weights, const ac_tensor *tensor,
                                       const char *suffix) {
    const ac_tensor *hidden = find_beside(weights, tensor, "weight_hh", suffix);
    size_t rows = ac_array_rows(&tensor->array);
    size_t size = hidden ? ac_array_cols(&hidden->array) : 0;
    if (rows == 4 * size || (rows % 4 == 0 && find_beside(weights, tensor, "weight_hr", suffix)))
        return AC_LSTM_LAYOUT;
    return rows == 3 * size ? (ac_unit_layout){AC_UNITS_ARE_ROWS, 3, "rzn"} : AC_PLAIN_LAYOUT;
}

/* A bias has one value for each unit. 0 if there is none. */
static size_t bias_length(const ac_weights *weights, const ac_tensor *tensor) {
    const ac_tensor *bias =
        ends_in(tensor, "weight") ? find_beside(weights, tensor, "bias", "") : NULL;
    return bias && bias->array.rank == 1 ? bias->array.shape[0] : 0;
}

bool ac_is_like_gpt2(const ac_weights *weights) {
    for (size_t i = 0; i < weights->tensor_count; i++) {
        const ac_tensor *tensor = weights->by_name[i];
        if (ends_in(tensor, "c_attn.weight") &&
            ac_array_cols(&tensor->array) == 3 * ac_array_rows(&tensor->array))
            return true;
    }
    return false;
}

static bool has_units_in_columns(const ac_weights *weights, const ac_tensor *tensor,
                                 bool is_like_gpt2) {
    const size_t *shape = tensor->array.shape;
    size_t units = bias_length(weights, tensor);
    if (units && shape[0] != shape[1])
        return units == shape[1];
    return is_like_gpt2 && (ends_in(tensor, "c_attn.weight") || ends_in(tensor, "q_attn.weight") ||
                            ends_in(tensor, "c_proj.weight") || ends_in(tensor, "c_fc.weight"));
}

static ac_unit_layout linear_layout(const ac_weights *weights, const ac_tensor *tensor,
                                    bool is_like_gpt2) {
    bool in_columns = has_units_in_columns(weights, tensor, is_like_gpt2);
    ac_unit_form form = in_columns ? AC_UNITS_ARE_COLUMNS : AC_UNITS_ARE_ROWS;
    size_t units = tensor->array.shape[in_columns ? 1 : 0];
    size_t inputs = tensor->array.shape[in_columns ? 0 : 1];
    bool is_attention = ends_in(tensor, "c_attn.weight") || ends_in(tensor, "in_proj_weight") ||
                        ends_in(tensor, "qkv.weight");
    if (is_attention && units == 3 * inputs)
        return (ac_unit_layout){form, 3, "qkv"};
    if (ends_in(tensor, "crossattention.c_attn.weight") && units == 2 * inputs)
        return (ac_unit_layout){form, 2, "kv"};
    return (ac_unit_layout){form, 1, NULL};
}

/* A transposed convolution is inputs x (units / groups) x kernel. Only a bias shows that, and only
 * if the units differ from the inputs in number. */
static ac_unit_layout convolution_layout(const ac_weights *weights, const ac_tensor *tensor) {
    const size_t *shape = tensor->array.shape;
    size_t units = bias_length(weights, tensor);
    size_t groups = units / shape[1];
    if (units != shape[0] && groups > 0 && units % shape[1] == 0 && shape[0] % groups == 0)
        return (ac_unit_layout){AC_UNITS_ARE_TRANSPOSED_FILTERS, groups, NULL};
    return AC_PLAIN_LAYOUT;
}

ac_unit_layout ac_recognize_unit_layout(const ac_weights *weights, const ac_tensor *tensor,
                                        bool is_like_gpt2) {
    if (tensor->array.rank > 2)
        return convolution_layout(weights, tensor);
    const char *parameter = parameter_of(tensor->name);
    size_t stem = strlen("weight_ih");
    if (strncmp(parameter, "weight_ih", stem) == 0 || strncmp(parameter, "weight_hh", stem) == 0)
        return recurrent_layout(weights, tensor, parameter + stem);
    return linear_layout(weights, tensor, is_like_gpt2);
}

static bool is_embedding(const ac_tensor *tensor) {
    char path[NAME_SIZE];
    snprintf(path, sizeof path, "%s", tensor->name);
    if (ac_has_suffix(path, ".weight"))
        path[strlen(path) - strlen(".weight")] = '\0';
    const char *layer = parameter_of(path);
    bool is_named_so =
        strncmp(layer, "embed_", strlen("embed_")) == 0 || ac_has_suffix(layer, "embed") ||
        ac_has_suffix(layer, "embedding") || ac_has_suffix(layer, "embeddings") ||
        ac_find_word(AC_WORDS("wte", "wpe", "shared", "lm_head", "relative_attention_bias"),
                     layer) >= 0;
    /* Vision transformers store theirs as 1 x positions x width. */
    return is_named_so && (tensor->array.rank == 2 || tensor->array.shape[0] == 1);
}

bool ac_is_lookup_table(const ac_tensor *tensor) {
    const char *parameter = parameter_of(tensor->name);
    return is_embedding(tensor) || strstr(parameter, "bias") || strstr(parameter, "mask") ||
           (tensor->array.rank > 2 && ac_array_cols(&tensor->array) == 1);
}

bool ac_is_quantized_matrix(const ac_tensor *tensor) {
    ac_element type = tensor->array.type;
    if (tensor->array.rank < 2 || !ac_array_rows(&tensor->array) || !ac_array_cols(&tensor->array))
        return false;
    bool is_integer = type.kind == AC_SIGNED || type.kind == AC_UNSIGNED;
    return !type.size || (is_integer && strstr(parameter_of(tensor->name), "weight"));
}
