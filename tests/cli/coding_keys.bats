#!/usr/bin/env bats
# Coding keys that are given, against those that a dictionary remembers.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# learn OPTION...: a small dictionary from x.csv.
learn() {
    awk 'BEGIN { for (i = 1; i <= 60; i++) for (k = 1; k <= 12; k++)
        printf "%.4f%s", sin(i * k * k), k < 12 ? "," : "\n" }' >x.csv
    ac-sc-train x.csv -s 'dictionary={atoms: 16, steps: 5}' "$@" -o d.safetensors
}

@test "a key without effect gets one warning" {
    [[ $(learn -s coding.k=3 2>&1 | grep -c 'coding.k has no effect') == 1 ]]
    learn -s coding.error=0.3
    ac-encode -m d.safetensors -s coding.lambda=0.5 x.csv -o c.npy 2>&1 | mentions 'coding.lambda has no effect'
    [[ $(ac-eval -m d.safetensors x.csv 2>&1) != *'no effect'* ]]
}

@test "without its error, a pursuit's dictionary has the default k" {
    learn -s 'coding={method: omp, error: 0.5}'
    ac-encode --json -m d.safetensors -s coding.error=null x.csv -o c.npy | holds '.mean_nonzeros == 10'
}
