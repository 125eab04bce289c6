#include "kinds/qa_training.h"

#include "base/log.h"
#include "format/glove.h"
#include "io/bytes.h"
#include "model/network_training.h"
#include "model/training.h"
#include "networks/bidaf.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ac_corpus corpus;
    ac_bidaf reader;
    ac_question_batch batch;
    ac_sample_order samples;
    size_t *lengths; /* by sample */
    float *vectors;  /* from a file, by row */
    size_t vector_size, vector_capacity;
    ac_arena arena;
} qa_run;

static void free_run(qa_run *run) {
    ac_corpus_free(&run->corpus);
    ac_bidaf_free(&run->reader);
    ac_question_batch_free(&run->batch);
    free(run->vectors);
    ac_arena_free(&run->arena);
}

bool ac_check_qa_config(const ac_config *config, ac_error *error) {
    AC_BIDAF reader = {0};
    ac_bidaf_declare(&reader, config, 1, 1);
    return ac_check_network_taus(&reader.parameters, config, error);
}

static bool run_batch(void *context, ac_tape *tape, const size_t *samples, size_t count,
                      ac_error *error) {
    qa_run *run = context;
    size_t *indices = ac_tape_take(tape, count, sizeof *indices);
    if (!indices)
        return ac_tape_check(tape, error);
    for (size_t i = 0; i < count; i++)
        indices[i] = run->samples.rows[samples[i]];
    if (!ac_question_batch_fill(
            &run->batch, &run->corpus, indices, count,
            tape->training && run->reader.settings.shuffle_entities ? &tape->random : NULL, error))
        return false;
    ac_bidaf_run(&run->reader, tape, &run->batch);
    return true;
}

static bool load_questions(qa_run *run, const ac_training *training, ac_error *error) {
    ac_corpus *corpus = &run->corpus;
    if (!ac_chain_run(&(ac_chain){.reader = training->data}, ac_corpus_sink(corpus), error))
        return false;
    size_t own = corpus->count;
    size_t longest = 0;
    if (training->validation &&
        !(ac_require_questions(&training->validation->header, error) &&
          ac_reader_drain(training->validation, ac_corpus_sink(corpus), error)))
        return false;
    for (size_t i = 0; i < corpus->count; i++) {
        if (corpus->questions[i].answer == AC_NO_WORD)
            return ac_fail(error, AC_BAD_DATA, "%s question %zu has no answer",
                           i < own ? "training" : "validation", i < own ? i + 1 : i - own + 1);
        longest = ac_max(longest, (size_t)corpus->questions[i].passage_length +
                                      corpus->questions[i].question_length);
    }
    uint32_t *parts = AC_NEW(&run->arena, uint32_t, corpus->count);
    uint32_t *words = AC_NEW(&run->arena, uint32_t, longest);
    run->lengths = AC_NEW(&run->arena, size_t, corpus->count);
    if (!ac_arena_check(&run->arena, error) ||
        !ac_hold_out(training, (ac_strata){.count = own}, parts, error) ||
        !ac_order_samples(&run->samples, parts, own, corpus->count, &run->arena, error))
        return false;
    for (size_t sample = 0; sample < run->samples.train_count; sample++) {
        ac_question question = corpus->questions[run->samples.rows[sample]];
        if (!ac_corpus_read(corpus, run->samples.rows[sample], words, error))
            return false;
        run->lengths[sample] = question.passage_length;
        for (size_t i = 0; i < (size_t)question.passage_length + question.question_length; i++)
            corpus->vocabulary.words[words[i]].count++;
    }
    return true;
}

static bool take_vector(void *context, const char *text, const float *vector, size_t size,
                        ac_error *error) {
    qa_run *run = context;
    ac_vocabulary *vocabulary = &run->corpus.vocabulary;
    uint32_t number;
    run->vector_size = size;
    if (!ac_class_number(&vocabulary->names, text, &number) || vocabulary->words[number].vector_row)
        return true;
    if (!AC_GROW(run->vectors, run->vector_capacity, (vocabulary->vector_count + 1) * size, error))
        return false;
    memcpy(run->vectors + vocabulary->vector_count * size, vector, size * sizeof *vector);
    ac_give_vector(vocabulary, number);
    return true;
}

/* Words from the file come first. Entities always have a vector, and other words if they are
 * frequent enough; beside a file, those are random and fixed. */
static bool choose_vectors(qa_run *run, size_t *from_file, ac_model_file *file, ac_error *error) {
    const ac_qa_settings *settings = &run->reader.settings;
    ac_vocabulary *vocabulary = &run->corpus.vocabulary;
    run->vector_size = settings->embedding_size;
    if (settings->embeddings && !ac_glove_read(settings->embeddings, take_vector, run, error))
        return false;
    *from_file = vocabulary->vector_count;
    if (settings->embeddings) {
        if (*from_file == 0)
            return ac_fail(error, AC_BAD_DATA, "%s has none of the questions' words",
                           settings->embeddings);
        json_auto_t *checksum = ac_checksum_json(
            ac_checksum(0, run->vectors, *from_file * run->vector_size * sizeof(float)));
        ac_store_hash(file, "qa.embeddings", json_string_value(checksum));
        ac_info("%s has %zu of the %zu words", settings->embeddings, *from_file,
                ac_vocabulary_size(vocabulary));
    }
    for (size_t i = 0; i < ac_vocabulary_size(vocabulary); i++) {
        ac_word word = vocabulary->words[i];
        if (!word.vector_row && word.count >= (word.is_entity ? 1 : settings->min_count))
            ac_give_vector(vocabulary, i);
    }
    return true;
}

/* Starting weights bring their own vocabulary, where they have one. */
static bool adopt_vocabulary(qa_run *run, const ac_config *config, bool *adopted, ac_error *error) {
    const char *path = json_string_value(ac_config_get(config, "train.init"));
    AC_MODEL_FILE start = {0};
    if (path && !ac_model_file_load(&start, path, error))
        return false;
    const ac_tensor *vectors = ac_tensors_find(&start.tensors, "words.weight");
    *adopted = vectors && ac_tensors_find(&start.tensors, "vocabulary");
    if (!*adopted)
        return true;
    run->vector_size = ac_array_cols(&vectors->array);
    if (run->reader.settings.embeddings)
        ac_info("the word vectors are those of %s, and stay fixed", path);
    return ac_vocabulary_load(&run->corpus.vocabulary, &start.tensors, error);
}

bool ac_train_qa(const ac_training *training, ac_model_file *file, ac_training_result *result,
                 ac_error *error) {
    AC_SCOPED(free_run) qa_run run = {0};
    size_t from_file = 0;
    bool adopted;
    ac_config_read(training->config, &ac_qa_section, &run.reader.settings);
    json_object_set_new(file->metadata, "config",
                        ac_config_resolve(training->config, training->kind->training_keys));
    json_object_set_new(file->metadata, "input", ac_header_to_json(&training->data->header));
    if (!adopt_vocabulary(&run, training->config, &adopted, error) ||
        !load_questions(&run, training, error) ||
        (!adopted && !choose_vectors(&run, &from_file, file, error)))
        return false;
    if (adopted && run.reader.settings.embeddings)
        ac_store_hash(file, "qa.embeddings", "as in train.init");

    ac_bidaf_declare(&run.reader, training->config, run.corpus.vocabulary.vector_count + 1,
                     run.vector_size);
    ac_network_task task = {.parameters = &run.reader.parameters,
                            .has_classes = true,
                            .loss_scale = 1,
                            .lengths = run.lengths,
                            .run_batch = run_batch,
                            .context = &run};
    if (!ac_start_network(&task, &run.samples, training, file, error))
        return false;
    if (from_file)
        memcpy(ac_row(run.reader.words->data, 1), run.vectors,
               from_file * run.vector_size * sizeof(float));
    AC_JOURNAL journal = {0};
    return ac_open_journal_on(&journal, training, file, ac_checksum_json(run.corpus.checksum),
                              json_integer((json_int_t)task.validation_count), error) &&
           ac_finish_network(&task, &journal, file, result, error) &&
           ac_vocabulary_save(&run.corpus.vocabulary, &file->tensors, error);
}
