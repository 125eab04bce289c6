#!/usr/bin/env bats
# ac-discover as a tool. tests/python/test_discover.py has what it finds.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# planted ROWS: each row sums two of 12 atoms in 16 dimensions, and a little noise.
planted() {
    awk -v rows="$1" 'BEGIN {
        srand(1)
        for (i = 0; i < 12 * 16; i++) atoms[i] = rand() - 0.5
        for (row = 0; row < rows; row++) {
            first = int(rand() * 12); second = (first + 1 + int(rand() * 11)) % 12
            a = (rand() < 0.5 ? -1 : 1) * (0.5 + rand()); b = (rand() < 0.5 ? -1 : 1) * (0.5 + rand())
            for (k = 0; k < 16; k++)
                printf "%.5f%s", a * atoms[16 * first + k] + b * atoms[16 * second + k] + 0.1 * (rand() - 0.5), k < 15 ? "," : "\n"
        }
    }'
}

@test "the same seed gives the same bytes on any number of threads, and the log counts the moves" {
    planted 400 >x.csv
    ac-discover -j 1 -s discover.restarts=3 x.csv -o one --log one.log --json | holds '.atoms == 12'
    ac-discover -j 3 -s discover.restarts=3 x.csv -o three --log three.log
    cmp one three
    cmp one.log three.log
    jq -s . one.log | holds 'map(.search) == [1, 2, 3] and all(.rounds > 0 and .pruned + .merged > 0)'
    ac-encode -m one x.csv -o codes.npz --json | holds '.mean_nonzeros > 1.9 and .mean_nonzeros < 2.2'
}

@test "a killed run resumes to the same dictionary and log" {
    planted 300 >x.csv
    resumes_to_same_bytes state 0 ac-discover -q -j 1 -s discover.restarts=8 x.csv
}

@test "a signal cancels the searches under way, and keeps the finished ones" {
    planted 300 >x.csv
    kill_after_checkpoint TERM state ac-discover -q -s discover.restarts=1000 x.csv -o out \
        --checkpoint state --checkpoint-every 0
    [[ ! -e out ]]
    ac-inspect state --json | holds '.kind == "checkpoint" and .step > 0 and .step < 1000'
}

@test "settings that cannot work are refused before any work" {
    fails 2 'stepwise' ac-discover -s coding.method=lasso absent.npy -o out
    fails 2 "never reads 'coding.lambda'" ac-discover -s coding.lambda=1 absent.npy -o out
    fails 2 'needs coding.noise_model=counts' ac-discover -s coding.dispersion=9 absent.npy -o out
    fails 2 'above discover.max_atoms' ac-discover -s dictionary.atoms=5000 absent.npy -o out
    planted 100 >x.csv
    fails 3 'Welch' ac-discover -s dictionary.atoms=64 --tau 0.1 x.csv -o out
    head -n 5 x.csv >few.csv
    fails 1 'fewer than 8 rows' ac-discover few.csv -o out
}

@test "a dictionary and a checkpoint of release 0.3.0 open and resume" {
    local stored=$FIXTURES/v3/discovered
    ac-encode -m "$stored.safetensors" "$stored.csv" -o codes.npz --json |
        holds '.cols == 12 and .mean_nonzeros < 2.3'
    cp "$stored-checkpoint.safetensors" state
    ac-discover -s discover.restarts=3 "$stored.csv" --checkpoint state --resume -o resumed
    ac-inspect resumed --match "$stored.safetensors" --json | holds '.match.matched == 12'
}
