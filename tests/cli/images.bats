#!/usr/bin/env bats
# ac-split, ac-sift, ac-patches and ac-pool, and the pipeline through them.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

train_pipeline() {
    stripes photos 8
    ac-split -s split.train_per_class=5 photos/ --train train.tsv --test test.tsv
    ac-sift train.tsv | ac-sc-train --tau 0.7 -s dictionary.atoms=16 -s dictionary.steps=20 -o dict
    ac-sift train.tsv | ac-encode -m dict | ac-pool | ac-svm-train -o svm
}

@test "a folder of images becomes an accuracy" {
    train_pipeline
    ac-sift test.tsv | ac-encode -m dict | ac-pool | ac-eval -m svm --json --predictions p.csv |
        holds '.mean_class_accuracy == 1 and .confusion == [[3, 0], [0, 3]]'
    [[ $(grep -c 'photos/down/.*,down,down,' p.csv) == 3 ]]
}

@test "data of another lineage is refused unless forced" {
    train_pipeline
    ac-sift train.tsv | ac-sc-train --seed 1 -s dictionary.atoms=16 -s dictionary.steps=20 -o other
    ac-sift test.tsv | ac-encode -m other | ac-pool -o pooled.acs
    fails 1 'codes come from a different dictionary' ac-eval -m svm pooled.acs --predictions p.tsv
    ac-eval -m svm pooled.acs --force
    ac-sift -s sift.root=true test.tsv -o root.acs
    fails 1 'sift.root is true here but false' ac-encode -m dict root.acs -o codes.acs
    fails 1 'the model is an SVM' ac-encode -m svm pooled.acs -o codes.acs
    fails 1 '336 values in a row (pooled), but the model takes 128' ac-eval -m dict pooled.acs
    fails 1 'through ac-pool' ac-svm-train root.acs -o out
    fails 1 'through ac-sift' ac-svm-train train.tsv -o out
}

@test "mirrored descriptors pool alike for an image and its mirror image, and the lineage knows" {
    train_pipeline
    awk 'NR == 1 { print; next } { row[++n] = $0 } n == 32 { while (n) print row[n--] }' \
        photos/down/1.pgm >mirrored.pgm
    pooled() { ac-sift -s sift.mirror=true "$1" | ac-encode -m dict --force | ac-pool --format csv; }
    cmp <(pooled photos/down/1.pgm) <(pooled mirrored.pgm)
    [[ $(pooled mirrored.pgm) != "$(pooled photos/down/2.pgm)" ]]
    ac-sift -s sift.mirror=true test.tsv -o mirror.acs
    fails 1 'sift.mirror is true here' ac-encode -m dict mirror.acs -o codes.acs
    ac-sift test.tsv | ac-encode -m dict -o codes.acs
    ac-pool -s pool.method=mean codes.acs | ac-svm-train -o mean
    ac-pool codes.acs -o max.acs
    fails 1 'pool.method is unset here but "mean"' ac-eval -m mean max.acs
}

@test "a split is seeded, disjoint and complete, and its lists work from anywhere" {
    stripes 'my photos' 6
    mv 'my photos/down' 'my photos/="a", <b>'
    touch 'my photos/.DS_Store' 'my photos/across/Thumbs.db'
    mkdir lists
    ac-split 'my photos' -s split.train_fraction=0.5 --train lists/a.tsv --test lists/b.tsv
    ac-split 'my photos' -s split.train_fraction=0.5 --train - | cmp - lists/a.tsv
    [[ $(ac-split 'my photos' -s split.train_fraction=0.5 --seed 1 --train -) != "$(cat lists/a.tsv)" ]]
    [[ $(sort -u lists/* | wc -l) == 12 ]]
    cd /
    ac-sift "$BATS_TEST_TMPDIR/lists/b.tsv" | ac-inspect --json |
        holds '.labels == {"=\"a\", <b>": 3, across: 3}'
}

@test "arrays split with their labels and stay images" {
    ac-split "$FASHION/test-images.idx.gz" --labels "$FASHION/test-labels.idx.gz" \
        -s split.train_per_class=3 --train x.npy --train-labels-out y.npy
    ac-patches x.npy --labels y.npy -s patches.size=28 | ac-inspect --json |
        holds '.samples == 30 and (.labels | map(. == 3) | all)'
    fails 1 'has 30 labels, but' ac-patches "$FASHION/test-images.idx.gz" --labels y.npy -o out
}

@test "a corrupt image is named, or on request skipped with its label" {
    stripes photos 2
    head -c 600 "$FIXTURES/rings.jpg" >photos/across/0.jpg
    fails 1 'photos/across/0.jpg: corrupt or unsupported JPEG' ac-sift photos -o out.acs
    echo 'P2 2 2 1 0 0 0 0' >photos/down/0.pgm
    fails 1 'smaller than a patch' ac-sift photos/down -o out.acs
    ac-sift photos -s image.skip_bad=true -o out.acs --json | holds '.skipped == 2'
    rm photos/*/0.*
    ac-sift photos | ac-pool --format csv | cmp - <(ac-pool out.acs --format csv)
}

@test "a stream cut between records is noticed, and whole streams can be joined" {
    ac-sift "$FIXTURES/rings.jpg" -o whole.acs
    head -c -32 whole.acs >cut.acs
    fails 1 'no end record' ac-pool cut.acs -o out.acs
    cat whole.acs whole.acs | ac-inspect --json | holds '.samples == 2'
    ac-sift -s sift.step=4 "$FIXTURES/rings.jpg" -o other.acs
    fails 1 'does not continue' ac-pool whole.acs other.acs -o out.acs
}

@test "descriptors and codes do not depend on the thread count" {
    train_pipeline
    ac-sift -j 1 photos | ac-encode -j 1 -m dict -o one.acs
    ac-sift -j 4 photos | ac-encode -j 3 -m dict | cmp - one.acs
}

@test "large images shrink on request, and several sizes pool apart" {
    ac-patches "$FIXTURES/rings.jpg" -s image.max_side=24 -s patches.size=20 -s patches.color=true |
        ac-inspect --json | holds '.rows == 2 and .cols == 1200'
    ac-sift "$FIXTURES/rings.jpg" -s 'sift.patch=[8,16]' | ac-pool | ac-inspect --json |
        holds '.cols == 2 * 21 * 128'
}
