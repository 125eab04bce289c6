#!/usr/bin/env bats
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "a table is projected once, and then left as it is" {
    rows 30 10 | ac-project -q --tau 0.45 -o once.npy --json |
        holds '.matrices[0] | .coherence <= 0.450001 and .coherence_before > 0.7 and .rows_moved > 0'
    ac-project --tau 0.45 <once.npy >twice.npy 2>messages
    cmp once.npy twice.npy
    grep -q 'left as it was' messages
}

@test "a tau that cannot be met exits 3" {
    fails 3 "lowest coherence found for 7 rows in 3 dimensions is 0.5773" \
        ac-project --tau 0.5 --shape 7x3 -o out.npy
    fails 3 "Welch bound" ac-project --tau 0.4 --shape 7x3 -o out.npy
    fails 3 "not met" ac-project --tau 0.5 --minimize -s project.effort=0.01 --shape 7x3 -o out.npy
}

@test "our own models stay usable, and state their new tau" {
    ac-project -q --tau 0.8 --tensor 'contextual.weight_ih_l0' "$FIXTURES/v1/qa.safetensors" -o qa
    ac-inspect qa --json | holds '[.matrices[] | select(.tau == 0.8 and .coherence <= 0.800001).name]
        == (["i", "f", "g", "o"] | map("contextual.weight_ih_l0:" + .))'
    ac-eval -m qa "$FIXTURES/v1/questions.acs" --json | holds '.samples > 0'
}

@test "mistakes are refused" {
    local model=$FIXTURES/v1/mlp.safetensors
    fails 2 "--tau X or --minimize" ac-project "$model" -o out
    fails 2 "layers.0.weight" ac-project --tau 0.9 --tensor 'nothing*' "$model" -o out
    fails 2 "ROWSxCOLUMNS" ac-project --minimize --shape 7 -o out
    fails 1 "checkpoint" ac-project --tau 0.9 "$FIXTURES/v1/mlp-checkpoint.safetensors" -o out
}
