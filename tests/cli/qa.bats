#!/usr/bin/env bats
# ac-qa-train, and the other tools on its readers.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

SMALL=(-c "$ROOT/configs/babi.yaml" -s 'qa={hidden: 8, embedding_size: 6, char_filters: 4}'
    -s 'train={batch: 16, epochs: 8, lr: 0.02}')

# questions COUNT [SEED]: JSON Lines of unequal length, whose answer follows "wins" or "loses".
questions() {
    rows "$1" 4 "${2:-1}" | awk -F, '{
        a = int(5 * $1 + 5); b = (a + 1 + int(4 * $2 + 4)) % 10
        first = "wins @entity" a; second = "loses @entity" b; filler = $3 > 0 ? " and then, later on," : ""
        printf "{\"passage\": \"%s%s %s.\", \"question\": \"who %s?\", \"answer\": \"@entity%d\"}\n",
            (NR % 2 ? first : second), filler, (NR % 2 ? second : first), ($4 > 0 ? "wins" : "loses"), ($4 > 0 ? a : b)
    }'
}

@test "a reader learns under tau with either solver, and each gate is constrained by itself" {
    questions 400 >train.jsonl
    questions 60 2 >test.jsonl
    for options in 'dual dc' 'admm cs'; do
        ac-qa-train "${SMALL[@]}" train.jsonl --test test.jsonl --tau 0.3 -o qa --json \
            -s diversity.solver="${options% *}" -s diversity.penalty="${options#* }" | holds '.test.accuracy > 0.95'
        ac-inspect qa --json | holds '.matrices | map(select(.tau)) | length == 48
            and .[5].name == "contextual.weight_hh_l0:f" and (map(.coherence) | max) <= 0.300001'
    done
    ac-tau-sweep -s sweep.model=qa "${SMALL[@]}" -s train.epochs=1 -s sweep.folds=2 -s sweep.tau=0.3 \
        test.jsonl -o run --json | holds '.settings | map(.status) == ["ok", "ok"]'
}

@test "an answer does not depend on the other questions of its batch" {
    questions 70 >x.jsonl
    ac-qa-train "${SMALL[@]}" -s train.epochs=1 x.jsonl -o qa
    answers() { ac-eval -m qa --predictions - | sed 1d | cut -f 3,4; }
    answers <x.jsonl >together
    tac x.jsonl | answers | tac >reversed
    for line in 1 2 3; do sed -n "${line}p" x.jsonl | answers; done >alone
    paste together reversed alone | awk '{ for (i = 3; i < NF; i += 2)
        if ($i != $1 || ($(i + 1) - $2) ^ 2 > 1e-10) exit 1 } END { if (NR != 70) exit 1 }'
}

@test "the three formats give the same questions" {
    printf '1 Ann went home.\n2 Where is Ann? \thome\t1\n3 Bo left.\n4 Who left?\tBo\t3\n' >babi.txt
    printf '\xef\xbb\xbf{"context": "Ann went home.", "query": "Where is Ann?", "answer": "home"}\r\n\r\n' >lines
    echo '{"passage": "Ann went home. Bo left.", "question": "Who left?", "answer": "Bo", "id": 2}' >>lines
    mkdir files
    printf 'http://a\n\nAnn went home .\n\nWhere is Ann ?\n\nhome\n\n@entity0:x\n' >files/1.question
    printf 'http://b\r\n\r\nAnn went home . Bo left .\r\n\r\nWho left ?\r\n\r\nBo' >files/2.question
    ac-qa-train "${SMALL[@]}" babi.txt -o qa
    ac-qa-train "${SMALL[@]}" lines | cmp - qa
    ac-qa-train "${SMALL[@]}" files | cmp - qa
    ac-qa-train "${SMALL[@]}" files/* | cmp - qa
}

@test "a malformed question and a missing answer name their place" {
    mkdir files
    printf 'http://a\n\n@entity1 won\n\n@placeholder won\n' >files/short.question
    fails 1 'short.question: line 5: the file ends before its answer' ac-qa-train files -o out
    printf '\n@entity2\n' >>files/short.question
    fails 1 "short.question: line 7: its answer '@entity2' is not in its passage" ac-qa-train files -o out
    { questions 2 && echo '{"passage": "a b", "question": 7.5}'; } >x.jsonl
    fails 1 'x.jsonl: line 3: it needs "question" as text' ac-qa-train x.jsonl -o out
    printf '1 Ann went home.\n2 Where is Ann?\thome\nBo left.\n' >babi.txt
    fails 1 'babi.txt: line 3' ac-qa-train babi.txt -o out
    fails 1 'only ac-qa-train' ac-mlp-train x.jsonl -o out
}

@test "word vectors from a file stay fixed" {
    questions 40 >x.jsonl
    printf 'unused 9 9\nwins 0.5 -1\n. . . 7 7\nloses 2e-1 3\n' >glove.txt
    ac-qa-train "${SMALL[@]}" x.jsonl -s qa.embeddings=glove.txt -o qa
    ac-split qa -s input.tensor=words.weight -s split.train_fraction=1 --train vectors.csv
    [[ $(sed -n 2,3p vectors.csv) == $'0.5,-1\n0.2,3' ]]
    echo 'who 1' >>glove.txt
    fails 1 'glove.txt: line 5' ac-qa-train x.jsonl -s qa.embeddings=glove.txt -o out
}

@test "a killed run resumes to the same bytes" {
    questions 300 >x.jsonl
    command=(ac-qa-train -j 1 "${SMALL[@]}" --tau 0.3 x.jsonl)
    kill_after_checkpoint KILL state "${command[@]}" --checkpoint state --checkpoint-every 0 -o out
    "${command[@]}" --checkpoint state --resume | cmp - <("${command[@]}")
}

@test "a reader of format version 1 still works" {
    ac-eval -m "$FIXTURES/v1/qa.safetensors" "$FIXTURES/v1/questions.acs" --json | holds '.accuracy == 1'
}
