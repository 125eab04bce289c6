#!/usr/bin/env bats
# What keeps a sweep's folder and its conclusions sound.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

SMALL=(-s sweep.model=mlp -s mlp.hidden=4 -s train.batch=16 -s sweep.folds=2)

# edit_plan FOLDER FILTER
edit_plan() {
    local plan
    plan=$(jq "$2" "$1/plan.json")
    echo "$plan" >"$1/plan.json"
}

@test "a sweep of a release that read the table differently goes on, unless the table has changed" {
    { echo id,a,b,c,d,label && labelled 60 | awk '{ print NR "," $0 }'; } >x.csv
    sweep=(ac-tau-sweep "${SMALL[@]}" x.csv -s sweep.tau=1)
    # Each setting stands for another release's guess: it is used once, and then taken out of the plan.
    for guess in '{id: number}' '{b: ignore}'; do
        rm -rf whole old
        "${sweep[@]}" -s "input.columns=$guess" -s 'sweep.seeds=[0, 1]' -o whole
        "${sweep[@]}" -s "input.columns=$guess" -o old
        edit_plan old '.config.input.columns = null'
        fails 1 'the training data has other values' "${sweep[@]}" -o old
        edit_plan old 'del(.release)'
        "${sweep[@]}" -s 'sweep.seeds=[0, 1]' -o old
        cmp whole/results.csv old/results.csv
    done
    cp x.csv unchanged.csv
    for change in '9s/,[^,]*/,0.5/' '9s/[a-z]*$/left/' '9d'; do
        sed "$change" unchanged.csv >x.csv
        fails 1 'the training data has changed' "${sweep[@]}" -o old
    done
}

@test "a sweep of 0.1.0 keeps its column of ids, also after shared/ was deleted" {
    { echo id,a,b,c,d,label && labelled 60 | awk '{ print NR "," $0 }'; } >x.csv
    sweep=(ac-tau-sweep "${SMALL[@]}" x.csv -s sweep.tau=1)
    "${sweep[@]}" -s 'input.columns={id: number}' -s 'sweep.seeds=[0, 1]' -o whole
    "${sweep[@]}" -s 'input.columns={id: number}' -o old
    edit_plan old 'del(.release, .config.input.columns)'
    rm -r old/shared
    "${sweep[@]}" -s 'sweep.seeds=[0, 1]' -o old
    cmp whole/results.csv old/results.csv
}

@test "a command waits while another runs the sweep, and then cannot drop that one's cells" {
    labelled 60 >x.csv
    sweep=(ac-tau-sweep "${SMALL[@]}" x.csv -o run)
    "${sweep[@]}" -s sweep.tau=0.6
    # The first command cannot read the result of its first new cell until this pipe is opened.
    mkfifo run/cells/8.json
    "${sweep[@]}" -s 'sweep.tau=[0.6, 0.7]' 2>first &
    first=$!
    until grep -q earlier run/plan.json; do sleep 0.01; done
    timeout 30 "${sweep[@]}" -s 'sweep.tau=[0.6, 0.8]' 2>second &
    second=$!
    until grep -q waiting second || ! kill -0 "$second"; do sleep 0.01; done
    mv run/cells/8.json pipe
    : <>pipe
    wait "$first"
    wait "$second" || echo "status $?" >>second
    mentions 'waiting until it ends' <second
    mentions 'finished cells would be dropped' <second
    mentions 'status 2' <second
    holds '.settings | map(.tau) == [1, 0.7, 0.6] and all(.validation)' run/summary.json
}

@test "a sweep that fails removes only a folder that it made itself" {
    rows 20 3 >unlabelled.csv
    mkdir mine
    fails 1 label ac-tau-sweep "${SMALL[@]}" unlabelled.csv -o mine
    [[ -d mine ]]
    fails 1 label ac-tau-sweep "${SMALL[@]}" unlabelled.csv -o new
}

@test "scores that the grid makes incomparable are ranked only with a warning" {
    rows 60 4 >x.csv
    sweep=(ac-tau-sweep -s 'dictionary={atoms: 4, steps: 3}' -s sweep.tau=1 -s sweep.folds=2 -q)
    lambdas=(-s 'sweep.grid={coding.lambda: [0.1, 0.3], dictionary.batch: [8, 16], coding.ridge: [0]}')
    "${sweep[@]}" "${lambdas[@]}" x.csv -o lambdas 2>messages
    warning='objective has another meaning at each value of coding.lambda,'
    mentions "$warning" <messages
    mentions "$warning" <lambdas/best.yaml
    holds ".incomparable_keys == [\"coding.lambda\"] and (.verdict | contains(\"$warning\"))" lambdas/summary.json
    ac-sc-train -c lambdas/best.yaml x.csv -o dict

    labelled 60 >labelled.csv
    "${sweep[@]}" "${lambdas[@]}" labelled.csv -o errors --json | holds '.incomparable_keys == []'
    stripes images 1
    ac-tau-sweep -s 'sweep.grid={restore.noise: [10, 20]}' -s sweep.tau=1 images -o noises --plan 2>&1 |
        mentions 'psnr has another meaning at each value of restore.noise'
}

@test "a key of the grid that no cell uses gets one warning" {
    rows 60 4 >x.csv
    sweep=(ac-tau-sweep -s 'dictionary={atoms: 4, steps: 3}' -s sweep.tau=1 -s sweep.folds=2 x.csv)
    "${sweep[@]}" -s 'sweep.grid={coding.k: [1, 2]}' -o lasso 2>messages
    [[ $(grep -c 'coding.k has no effect' messages) == 1 ]]
    "${sweep[@]}" -s 'sweep.grid={coding.k: [1]}' -s coding.method=omp -o omp 2>messages
    "${sweep[@]}" -s 'sweep.grid={coding.k: [1, 2]}' -o omp 2>>messages
    run ! grep 'no effect' messages
}

@test "a restoration reads arrays by restore.axes" {
    rows 300 2 | ac-convert -o frames.npy
    sweep=(ac-tau-sweep -s 'restore={noise: 0.1, atoms: 4, steps: 2}' -s sweep.tau=1 frames.npy -o run)
    fails 1 frames.npy "${sweep[@]}"
    fails 2 'no cell of a restoration reads' "${sweep[@]}" -s 'sweep.grid={restore.axes: [tc]}'
    "${sweep[@]}" -s restore.axes=tc --json | holds '.best.status == "ok"'
}
