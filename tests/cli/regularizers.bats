#!/usr/bin/env bats
# The rival regularizers in training, and the paper's bounds.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# lowers_its_measure FILTER PENALTY WEIGHT COMMAND...: against a weight too small to act.
lowers_its_measure() {
    local weight measures=()
    for weight in 1e-12 "$3"; do
        measures+=("$("${@:4}" -q -s diversity.penalty="$2" -s diversity.weight="$weight" \
            -o model --json | jq "$1 / $weight")")
    done
    echo "$2: ${measures[*]}"
    echo null | holds "${measures[1]} < ${measures[0]} - 0.001 * (${measures[0]} | fabs)"
}

@test "each penalty improves its own measure on a dictionary" {
    rows 400 8 | awk -F, -v OFS=, '{ $2 += $1; $3 += $1; $4 += 2; print }' >x.csv
    for choice in 'dcm 0.01' 'cs 0.01' 'dpp 0.01' 'ic 1' 'ma 1' 'op 0.1'; do
        lowers_its_measure .penalty "${choice% *}" "${choice#* }" \
            ac-sc-train x.csv -s dictionary.atoms=16 -s dictionary.steps=60
    done
    fails 2 'networks only' ac-sc-train x.csv -s diversity.penalty=dc -o out
}

@test "each penalty improves its own measure on an MLP" {
    labelled 400 >x.csv
    for choice in 'dcm 0.01' 'cs 0.01' 'dpp 0.01' 'ic 1' 'ma 1' 'op 0.1' 'dc 0.01'; do
        lowers_its_measure .train.penalty "${choice% *}" "${choice#* }" \
            ac-mlp-train x.csv -s 'mlp.hidden=[12,12]' -s train.batch=32
    done
}

@test "bounds come from a model or from constants, and name what fails" {
    rows 400 16 >x.csv
    ac-sc-train x.csv -s dictionary.atoms=20 -s dictionary.steps=20 -s input.normalize=l2 \
        -s coding.method=omp -s coding.k=2 --tau 0.3 -o dict
    ac-inspect dict --bounds --json | holds '.constants.n == 392 and .bounds[0].vacuous'
    ac-inspect dict --bounds -s bounds.n=1e6 --json | holds '.bounds[0] | .value < 0.1 and (.vacuous | not)'
    [[ $(ac-inspect dict --bounds -s bounds.k=4) == *'does not apply'*'tau < 1/k'* ]]

    rows 200 3 | awk -F, '{ print $1 "," $2 "," $1 * $2 }' >y.csv
    ac-mlp-train y.csv -s input.label_column=-1 -s 'mlp={hidden: 4, loss: squared}' -s input.normalize=l2 |
        ac-inspect --bounds --json | holds '.bounds | .[0].theorem == 2 and .[0].value > 0
            and any(.[1].failed[]; test("sigmoid"))'
    ac-inspect --bounds --tau 0.1 -s 'bounds={n: 1e9, m: 256, d: 128, k: 5}' --json |
        holds '.bounds | .[0].value < 0.02 and .[1].failed[0] == "bounds.b must be given"'
}
