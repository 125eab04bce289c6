#!/usr/bin/env bats
# ac-mlp-train, and ac-eval and ac-encode on its networks.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

train() { ac-mlp-train -s 'mlp.hidden=[12,10]' -s train.batch=16 "$@"; }

@test "a network learns under a tau for each layer, with every optimizer and both solvers" {
    labelled 400 >train.csv
    labelled 100 2 >test.csv
    for options in 'sgd dual' 'nesterov admm' 'adam admm' 'adadelta dual'; do
        train train.csv --validation test.csv --tau 0.3 -s 'diversity.layer_tau={"*.0.*": 0.65}' \
            -s train.optimizer="${options% *}" -s diversity.solver="${options#* }" -s train.epochs=40 \
            -o mlp --log log --report report.json
        holds '.validation.accuracy > 0.9 and (.matrices | map(.tau_bound) | all)' report.json
        ac-eval -m mlp test.csv --json | holds "(.loss - $(jq .validation.loss report.json) | fabs) < 1e-5"
        ac-inspect mlp --json |
            holds '.matrices | map(.tau) == [0.65, 0.3, null] and .[1].coherence <= 0.300001'
        tail -1 log | holds '.epoch == 40 and (.matrices[1] | .coherence < 0.32 and .tight_pairs >= 0)'
    done
}

@test "a layer that cannot meet tau is named, with the remedy" {
    labelled 50 >x.csv
    fails 3 'layers.0.weight: tau 0.3 cannot be met' train x.csv --tau 0.3 -o out
    [[ $output == *layer_tau* ]]
    fails 2 'matches none of the matrices' train absent -s 'diversity.layer_tau={layers.2.weight: 0.5}' -o out
}

@test "regression works in the target's own units, and continues from saved weights" {
    rows 400 3 | awk -F, 'BEGIN { print "a,b,c,target" } { print $0 "," 5000 + 800 * $1 * $2 }' >x.csv
    train x.csv -s mlp.loss=squared -s train.epochs=60 -s train.validation=0 -o mlp
    ac-eval -m mlp x.csv --predictions p.npy -o first.json
    holds '.r2 > 0.95' first.json
    train x.csv -s mlp.loss=squared -s train.epochs=0 -s train.validation=0 -s train.init=mlp \
        --test x.csv -o again --json | holds "(.test.r2 - $(jq .r2 first.json) | fabs) < 1e-5"
    labelled 20 >classes.csv
    fails 1 'is not 1 finite number' train classes.csv -s mlp.loss=squared -o out
}

@test "the L1 penalty and the k limit lower the activity" {
    labelled 400 >x.csv
    free=$(train x.csv | ac-eval -m - x.csv --json | jq .active_share)
    train x.csv -s sparsity.l1=0.03 --tau 0.8 | ac-eval -m - x.csv --json |
        holds ".active_share < 0.7 * $free and .accuracy > 0.9"
    train x.csv -s sparsity.k=2 --tau 0.8 -o mlp
    ac-eval -m mlp x.csv --json | holds '.layer_active_share | .[0] <= 2.001 / 12 and .[1] <= 2.001 / 10'
    ac-encode -m mlp x.csv -s encode.layer=0 | ac-inspect --json |
        holds '.cols == 12 and .mean_nonzeros <= 2 and .mean_nonzeros > 1'
    fails 2 'hidden layers are 0 to 1' ac-encode -m mlp x.csv -s encode.layer=2 -o out
}

@test "early stopping and Kaldi's schedule keep the best epoch" {
    rows 120 5 | awk -F, '{ print $1 "," $2 "," $3 "," ($1 + $5 > 0 ? "a" : "b") }' >noisy.csv
    for setting in train.patience=3 train.schedule=halving; do
        train noisy.csv -s "$setting" -s train.epochs=500 -s train.validation=0.3 -o mlp --log log \
            --report report.json
        holds ".epochs < 100 and .validation.loss == $(jq -s 'map(.validation.loss) | min' log)" report.json
    done
    jq -s 'map(.lr)' log | holds '.[-1] < .[0] and (map(0.05 / . | log2 | . - round | fabs) | max) < 1e-9'
    fails 2 'need validation data' train noisy.csv -s train.patience=3 -s train.validation=0 -o out
}

@test "a killed run resumes to the same bytes, with either solver" {
    rows 300 21 | awk -F, '{ print $0 "," ($1 * $2 > 0 ? "a" : "b") }' >x.csv
    for solver in dual admm; do
        command=(ac-mlp-train x.csv -s 'mlp.hidden=[24,24]' -s train.batch=16 -s train.epochs=150
            -s mlp.dropout=0.1 -s train.optimizer=adam -s train.patience=200 --tau 0.25
            -s diversity.solver="$solver")
        resumes_to_same_bytes "$solver" 0.01 "${command[@]}"
    done
}

@test "by default, little data gets more epochs" {
    labelled 200 | ac-mlp-train -s mlp.hidden=4 -o mlp --json | holds '.steps == 300 and .epochs == 150'
    labelled 200 | ac-mlp-train -s mlp.hidden=4 -s train.batch=2 -o mlp --json | holds '.epochs == 10'
}

@test "mismatched labels, a NaN and a diverging loss end clearly, with the checkpoint intact" {
    labelled 200 >x.csv
    train x.csv --checkpoint state -o mlp
    cp state before
    seq 199 >labels
    fails 1 'labels has 199 labels, but x.csv has 200 samples' train x.csv --labels labels --checkpoint state -o out
    sed '7s/^[^,]*/NaN/' x.csv >nan.csv
    fails 1 'line 7, column 1' train nan.csv --checkpoint state -o out
    cmp state before
    fails 1 'training diverged' train x.csv -s train.lr=1e4 --checkpoint state --checkpoint-every 0 -o out
    step=$(grep -o 'step [0-9]*' <<<"$output")
    ac-inspect state -s 'input.tensor=layers.*' --json | holds ".step == ${step#step } - 1"
}

@test "a network and a checkpoint of format version 1 still work" {
    cd "$FIXTURES/v1"
    ac-eval -m mlp.safetensors frames.acs --json | holds '.accuracy == 0.875 and .phones == 4'
    cp mlp-checkpoint.safetensors "$BATS_TEST_TMPDIR/state"
    ac-mlp-train -c mlp.yaml frames.acs --checkpoint "$BATS_TEST_TMPDIR/state" --resume |
        ac-eval -m - frames.acs --json | holds '.accuracy == 0.875'
}
