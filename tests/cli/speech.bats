#!/usr/bin/env bats
# ac-fbank, Kaldi's files, and phone recognition.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

recognizer() { ac-mlp-train -s mlp.hidden=16 -s input.context=2 -s train.batch=32 "$@"; }

@test "recordings become a phone error rate" {
    utterances speech 12
    ac-split speech --train train.tsv --test test.tsv
    ac-fbank train.tsv --labels speech | recognizer -o mlp
    ac-fbank test.tsv --labels speech | ac-eval -m mlp --json --predictions p.tsv |
        holds '.accuracy > 0.9 and .phone_error_rate == 0 and .phones == 8'
    [[ $(head -1 p.tsv) == *decoded ]]
    ac-fbank test.tsv -s fbank.subtract_mean=true -o other.acs
    fails 1 'fbank.subtract_mean is true here' ac-encode -m mlp other.acs -o out
}

@test "the three alignment formats agree, and frames past the last label are left out" {
    utterances speech 1
    mkdir phn festival htk
    printf '0 1600 a\n1600 3200 b\n' >phn/1.PHN
    printf 'separator ;\n#\n0.1 125 a\r\n0.2 125 b\r\n' >festival/1.lab
    printf '0 1000000 x^x-a+b=x\n1000000 2000000 b\n' >htk/1.lab
    for folder in phn festival htk; do
        ac-fbank speech/1.wav --labels "$folder" | ac-inspect --json | holds '.labels == {a: 9, b: 10}'
    done
    printf '0 99999 a\n' >phn/1.PHN
    fails 1 'but its alignment' ac-fbank speech --labels phn -o out
    printf '0 1600 a\n1600 800 b\n' >phn/1.PHN
    fails 1 'line 2: the times go backwards' ac-fbank speech --labels phn -o out
    rm phn/*
    fails 1 'no alignment 1.phn' ac-fbank speech --labels phn -o out
}

@test "damaged audio and a wrong sample rate are refused" {
    utterances speech 1
    head -c 3000 speech/1.wav >cut.wav
    fails 1 'cut.wav: the audio is cut short' ac-fbank cut.wav -o out
    fails 1 'sample rate is 16000, but' ac-fbank speech -s fbank.sample_rate=8000 -o out
}

@test "Kaldi's archives go in and out" {
    utterances speech 6
    ac-fbank speech --labels speech -o feats.ark --labels-out ali.txt
    ac-fbank speech --labels speech | recognizer -o direct
    sort -r ali.txt >shuffled.txt
    recognizer feats.ark --labels shuffled.txt -o mlp
    cmp <(ac-encode -m mlp feats.ark --format npy) <(ac-encode -m direct feats.ark --format npy)
    echo 'first feats.ark:2' >feats.scp
    ac-encode -m mlp feats.scp -s encode.output=log_posteriors --format csv |
        awk -F, '{ sum = exp($1) + exp($2) + exp($3); if (sum < 0.9999 || sum > 1.0001) exit 1 }'
    ac-encode -m mlp feats.scp -s encode.output=log_likelihoods --format ark | ac-inspect --json |
        holds '.samples == 1 and .cols == 3'

    sed 1d ali.txt >fewer.txt
    fails 1 'has no alignment for 1' recognizer feats.ark --labels fewer.txt -o out
    recognizer feats.ark --labels fewer.txt -s input.skip_unaligned=true -o fewer
    sed '1s/ [a-z]*$//' ali.txt >short.txt
    fails 1 'frames, but its alignment has' recognizer feats.ark --labels short.txt -o out
    echo 'first touch ran |' >command.scp
    fails 1 'never run' ac-inspect command.scp
}
