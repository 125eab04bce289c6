#include "weights/recognition.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 1024 };

static const char not_split[] =
    "these weights fuse Q, K and V in an order that their names do not show, so each is capped as "
    "one matrix, which is stricter; project.layout can give the blocks, or rows to accept this";
static const char assumed_thirds[] =
    "these weights are taken as all of Q, then K, then V, but GPTBigCode orders them head by head; "
    "project.layout can confirm that with rows/3, or cap each as one matrix with rows";
static const char assumed_rows[] =
    "these stacks of experts are taken as experts x units x inputs; project.layout can confirm "
    "that with stacked_rows, or change it with stacked_columns";

/* The part of a name after its last dot, such as "weight". */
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
    return rows == 3 * size ? (ac_unit_layout){AC_UNITS_ARE_ROWS, 3, .letters = "rzn"}
                            : AC_PLAIN_LAYOUT;
}

/* The length of the layer's bias, which is its number of units; 0 if it has no bias. */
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

/* The tensor `name` in the module that holds this tensor's layer, or NULL. */
static const ac_tensor *find_sibling(const ac_weights *weights, const ac_tensor *tensor,
                                     const char *ending, const char *name) {
    char path[NAME_SIZE];
    snprintf(path, sizeof path, "%.*s%s", (int)(strlen(tensor->name) - strlen(ending)),
             tensor->name, name);
    return ac_weights_find(weights, path);
}

/* The number of Q's units if the tensor holds all of Q, then all of K, then all of V; else 0. */
static size_t count_queries(const ac_weights *weights, const ac_tensor *tensor, size_t units,
                            size_t inputs) {
    if (ends_in(tensor, "in_proj_weight") || ends_in(tensor, "qkv.weight"))
        return units == 3 * inputs ? inputs : 0;
    /* Under twice the inputs, it is GPTBigCode's, with one K and one V for all heads. */
    if (ends_in(tensor, "c_attn.weight"))
        return units == 3 * inputs || units < 2 * inputs ? inputs : 0;
    if (ends_in(tensor, "Wqkv.weight"))
        return inputs;
    /* Phi-3. CodeGen's qkv_proj, which is in another order, has no o_proj beside it. */
    const ac_tensor *output =
        ends_in(tensor, "qkv_proj.weight")
            ? find_sibling(weights, tensor, "qkv_proj.weight", "o_proj.weight")
            : NULL;
    return output ? ac_array_cols(&output->array) : 0;
}

static bool is_named_as_fused(const ac_tensor *tensor) {
    const char *name = tensor->name;
    return ends_in(tensor, "weight") && !strstr(name, "lora_") &&
           (strstr(name, "qkv") || strstr(name, "query_key_value") || strstr(name, "W_pack") ||
            ends_in(tensor, "c_attn.weight"));
}

static ac_unit_layout linear_layout(const ac_weights *weights, const ac_tensor *tensor,
                                    bool is_like_gpt2) {
    bool in_columns = has_units_in_columns(weights, tensor, is_like_gpt2);
    ac_unit_form form = in_columns ? AC_UNITS_ARE_COLUMNS : AC_UNITS_ARE_ROWS;
    size_t units = tensor->array.shape[in_columns ? 1 : 0];
    size_t inputs = tensor->array.shape[in_columns ? 0 : 1];
    if (ends_in(tensor, "crossattention.c_attn.weight") && units == 2 * inputs)
        return (ac_unit_layout){form, 2, .letters = "kv"};
    size_t queries = count_queries(weights, tensor, units, inputs);
    size_t keys = units > queries ? (units - queries) / 2 : 0;
    if (keys == 0 || keys > queries || queries + 2 * keys != units)
        return (ac_unit_layout){form, 1, .warning = is_named_as_fused(tensor) ? not_split : NULL};
    if (keys < queries)
        return (ac_unit_layout){form, 3, .letters = "qkv", .sizes = {queries, keys, keys}};
    bool may_be_bigcode = !in_columns && ends_in(tensor, "c_attn.weight");
    return (ac_unit_layout){form, 3, .letters = "qkv",
                            .warning = may_be_bigcode ? assumed_thirds : NULL};
}

/* A mixture of experts may keep them in one tensor. A number after "experts." names just one. */
static bool is_stack_of_experts(const ac_tensor *tensor) {
    const char *experts = strstr(tensor->name, "experts.");
    bool is_one_expert = experts && isdigit((unsigned char)experts[strlen("experts.")]);
    return tensor->array.rank == 3 && (experts || strstr(tensor->name, "moe.")) && !is_one_expert &&
           !strstr(tensor->name, "conv");
}

/* gate_up_proj has twice as many units as down_proj has inputs, which shows the units' axis. */
static ac_unit_layout expert_layout(const ac_weights *weights, const ac_tensor *tensor) {
    const ac_tensor *gate_up = find_beside(weights, tensor, "gate_up_proj", "");
    const ac_tensor *down = find_beside(weights, tensor, "down_proj", "");
    ac_unit_layout layout = {AC_UNITS_ARE_STACKED_ROWS, .blocks = tensor->array.shape[0]};
    if (gate_up && down && gate_up->array.rank == 3 && down->array.rank == 3) {
        const size_t *first = gate_up->array.shape;
        const size_t *second = down->array.shape;
        if (first[1] == 2 * second[2] && first[2] == second[1])
            return layout;
        if (first[1] == second[2] && first[2] == 2 * second[1])
            return (ac_unit_layout){AC_UNITS_ARE_STACKED_COLUMNS, .blocks = layout.blocks};
    }
    layout.warning = assumed_rows;
    return layout;
}

/* A transposed convolution is stored as inputs x (units / groups) x kernel. It can be told from an
 * ordinary one only by the length of its bias, and only if its numbers of units and of inputs
 * differ. */
static ac_unit_layout convolution_layout(const ac_weights *weights, const ac_tensor *tensor) {
    const size_t *shape = tensor->array.shape;
    size_t units = bias_length(weights, tensor);
    size_t groups = units / shape[1];
    if (units != shape[0] && groups > 0 && units % shape[1] == 0 && shape[0] % groups == 0)
        return (ac_unit_layout){AC_UNITS_ARE_TRANSPOSED_FILTERS, .blocks = groups};
    return AC_PLAIN_LAYOUT;
}

ac_unit_layout ac_recognize_unit_layout(const ac_weights *weights, const ac_tensor *tensor,
                                        bool is_like_gpt2) {
    if (is_stack_of_experts(tensor))
        return expert_layout(weights, tensor);
    if (tensor->array.rank > 2)
        return convolution_layout(weights, tensor);
    const char *parameter = parameter_of(tensor->name);
    size_t stem = strlen("weight_ih");
    if (strncmp(parameter, "weight_ih", stem) == 0 || strncmp(parameter, "weight_hh", stem) == 0)
        return recurrent_layout(weights, tensor, parameter + stem);
    return linear_layout(weights, tensor, is_like_gpt2);
}

static bool has_one_input_channel(const ac_weights *weights, const ac_tensor *tensor) {
    const ac_array *array = &tensor->array;
    size_t biases = bias_length(weights, tensor);
    return array->rank > 2 && array->shape[0] > 1 && array->shape[1] == 1 &&
           ac_array_cols(array) > 1 && (biases == 0 || biases == array->shape[0]);
}

/* The first layer of a network for grey images or sound has the same shape, so the other layers
 * decide. Such a first layer is the only one that reads 1 or 3 channels, and its outputs go to a
 * convolution with a kernel, or are flattened. A depthwise layer's go to a pointwise layer. */
bool ac_is_depthwise(const ac_weights *weights, const ac_tensor *tensor) {
    if (!has_one_input_channel(weights, tensor))
        return false;
    if (strstr(tensor->name, "dw") || strstr(tensor->name, "depthwise"))
        return true;
    size_t channels = tensor->array.shape[0];
    bool has_neighbour = false;
    bool feeds_kernel = false;
    for (size_t i = 0; i < weights->tensor_count; i++) {
        const ac_tensor *other = weights->by_name[i];
        const size_t *shape = other->array.shape;
        if (other == tensor || other->array.rank < 2)
            continue;
        if (has_one_input_channel(weights, other) || (other->array.rank > 3 && shape[1] == 3))
            return true;
        has_neighbour |= shape[0] == channels || shape[1] == channels;
        feeds_kernel |= shape[1] == channels && ac_array_cols(&other->array) > channels;
    }
    return has_neighbour && !feeds_kernel;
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
