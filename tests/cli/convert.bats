#!/usr/bin/env bats
# Tables and LIBSVM files as they meet a model. tests/python compares each format with its owner.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "CSV columns are matched to the model's by name" {
    { echo a,b,c,d,kind && labelled 200; } >train.csv
    ac-svm-train -q train.csv -o svm
    awk -F, -v OFS=, '{ print "n" NR, $4, $5, $2, $3, $1 }' train.csv >shuffled.csv
    ac-eval -m svm train.csv --predictions expected -o /dev/null
    ac-eval -m svm shuffled.csv --predictions found --json | holds '.accuracy > 0.95'
    cmp expected found
    cut -d, -f2- train.csv >short.csv
    fails 1 "has a column named 'a', so this file needs exactly one" ac-eval -m svm short.csv
    ac-convert -q -s input.ignore_columns=0 shuffled.csv -o shuffled.acs
    ac-eval -m svm shuffled.acs --predictions streamed -o /dev/null
    cmp expected streamed
    [[ $(ac-convert -q train.csv shuffled.csv --format csv | sed -n '2p;202p' | uniq | wc -l) == 1 ]]
}

@test "a numeric label column is found again by its name" {
    printf 'size,grade,weight\n1,7,0\n0,9,1\n' >table.csv
    ac-svm-train -q -s input.label_column=grade table.csv -o svm
    ac-eval -m svm table.csv --json | holds '.accuracy == 1 and .classes == ["7", "9"]'
}

@test "a second column of text is an error until it is left out" {
    printf 'a,name,label\n1,Ada,x\n2,Bo,y\n' >table.csv
    fails 1 "input.ignore_columns" ac-convert table.csv -o out.csv
    [[ $(ac-convert -s input.ignore_columns=name table.csv --format csv) == $'a,label\n1,x\n2,y' ]]
}

@test "LIBSVM test files may be narrower or wider, and keep the training file's first index" {
    printf '+1 0:0.1 1:1\n-1 2:1 # a note\n' >train
    ac-svm-train -q train -o svm
    echo '1 1:1' | ac-eval -m svm --json | holds '.accuracy == 1'
    echo '-1.0 9:5 2:1' | ac-eval -m svm --json 2>messages | holds '.accuracy == 1'
    grep -q 'ignored 1 values' messages
    echo '1 7:1' >wider
    fails 1 input.features ac-convert train wider -o both.npy
    ac-convert -s input.features=8 train wider -o both.npy --json | holds '.cols == 8'
}

@test "bad LIBSVM lines are named" {
    local line
    for line in '2:nan' '2:' '2:1 2:3' '2:1,5' 'x:1' '999999999999:1'; do
        printf '1 1:1\n1 %s\n' "$line" >bad
        fails 1 "bad: line 2: " ac-convert bad -o out.npy
    done
}

@test "a list of images may have its columns in any order" {
    stripes . 1
    printf 'id,label,file\n1,a,across/1.pgm\n2,d,down/1.pgm\n' >wide.csv
    printf 'a;across/1.pgm\nd;down/1.pgm\n' >swapped.csv
    ac-sift -q wide.csv | ac-inspect --json | holds '.labels == {"a": 1, "d": 1}'
    ac-sift -q swapped.csv | ac-inspect --json | holds '.labels == {"a": 1, "d": 1}'
}

@test "questions may have any line ends and blanks" {
    local sample=$ROOT/tests/fuzz/seeds/questions/one.question edit
    for edit in 's/\n/\r/g' 's/\n/ \r\n/g' 's/ met/\xC2\xA0met/g'; do
        sed -z "$edit" "$sample" | ac-convert -q | cmp - <(ac-convert -q <"$sample")
    done
}
