# One set of commands that covers every released tool, model kind, coding method and format.
# Each command leaves its files and a JSON report in the working folder. The tools are those on PATH.

# since RELEASE: whether the older of the two builds has what that release added.
since() {
    local -A first_tool=([0.2.0]=ac-restore)
    [[ -e ${older:?}/build/bin/${first_tool[$1]} ]]
}

# typed_table COUNT SEED: ids, a category, a date, percentages, numbers with gaps, and a label.
typed_table() {
    echo id,town,day,share,size,label
    rows "$1" 3 "$2" | awk -F, -v OFS=, '{ print NR, $1 < -0.3 ? "Ayr" : $1 < 0.3 ? "Ely" : "Rye",
        sprintf("2021-%02d-15", NR % 12 + 1), 50 + 40 * $2 "%", NR % 9 ? $3 : "NA",
        ($1 + $3 > 0 ? "True" : "False") }'
}

make_data() {
    local number
    mkdir data
    stripes data/images 6
    utterances data/speech 6
    rows 300 12 >data/rows.csv
    { echo a,b,c,d,label && labelled 240; } >data/table.csv
    { echo a,b,c,d,label && labelled 80 2; } >data/held.csv
    rows 200 3 | awk -F, 'BEGIN { print "a,b,c,target" } { print $0 "," 3 * $1 - $2 * $3 }' >data/targets.csv
    { echo id,a,b,c,d,label && labelled 120 | awk '{ print NR "," $0 }'; } >data/ids.csv
    typed_table 150 1 >data/typed.csv
    typed_table 50 2 >data/typed-held.csv
    sed '5~4s/True$/TRUE/' data/typed.csv >data/spellings.csv
    rows 100 12 4 | tr -d - >data/positive.csv
    rows 30 12 5 | sed '1~2s/^[^,]*/NaN/' >data/gaps.csv
    rows 1 12 6 | tr -d - >data/weights.csv
    rows 4100 12 3 >data/many-atoms.csv
    for number in {1..24}; do
        echo "{\"passage\": \"cat$((number % 3)) sits by dog$((number % 4))\"," \
            "\"question\": \"who sits\", \"answer\": \"cat$((number % 3))\"}"
    done >data/questions.jsonl
}

# report NAME TOOL ARGUMENT...: runs it on one thread, with its report in NAME.json.
report() {
    "${@:2}" -q -j 1 --report "$1.json" >"$1.txt"
}

# each_trainer FUNCTION: calls it with a name, data to score on, and a command that trains.
each_trainer() {
    local rows=(ac-sc-train data/rows.csv -s 'dictionary={atoms: 20, steps: 300, batch: 64}' --tau 0.4)
    local table=(ac-mlp-train data/table.csv -s 'mlp.hidden=[8,8]' -s train.epochs=200 --tau 0.7)
    "$1" lasso data/rows.csv "${rows[@]}" -s input.normalize=l2
    "$1" omp data/rows.csv "${rows[@]}" -s 'coding={method: omp, k: 3}' -s diversity.solver=admm
    "$1" ormp data/rows.csv "${rows[@]}" -s 'coding={method: ormp, k: 3}' -s diversity.penalty=dpp
    "$1" penalized data/rows.csv "${rows[@]}" -s 'dictionary={norm: penalized, lambda2: 0.01}' \
        -s coding.nonnegative=true
    "$1" svm data/held.csv ac-svm-train data/table.csv -s 'svm.c=[1,10]' --test data/held.csv
    "$1" mlp data/held.csv "${table[@]}" -s train.patience=500 --validation data/held.csv
    "$1" admm data/held.csv "${table[@]}" -s 'diversity={solver: admm, penalty: ma}' \
        -s train.optimizer=adam -s sparsity.k=4 -s mlp.dropout=0.1 -s mlp.activation=tanh
    "$1" regression data/targets.csv ac-mlp-train data/targets.csv -s input.normalize=l2 \
        -s 'mlp={hidden: 6, loss: squared, activation: sigmoid}' -s train.epochs=200
    "$1" speech frames.acs ac-mlp-train frames.acs -s mlp.hidden=8 -s input.context=1 \
        -s train.epochs=100 -s train.validation=0.2
    "$1" cnn data/images ac-cnn-train data/images -s 'cnn={depth: 10, width: 1, size: 8}' \
        -s train.epochs=20 --tau 0.6
    "$1" qa data/questions.jsonl ac-qa-train data/questions.jsonl --tau 0.6 \
        -s 'qa={hidden: 4, embedding_size: 4, char_filters: 4}' -s train.epochs=60
    since 0.2.0 || return 0
    "$1" ridge data/rows.csv "${rows[@]}" -s coding.ridge=0.05
    "$1" parts data/positive.csv ac-sc-train data/positive.csv -s coding.nonnegative=true --tau 0.8 \
        -s 'dictionary={atoms: 12, steps: 200, batch: 32, nonnegative: true}'
    "$1" typed-mlp data/typed-held.csv ac-mlp-train data/typed.csv -s mlp.hidden=8 -s train.epochs=100
    "$1" typed-svm data/typed-held.csv ac-svm-train data/typed.csv -s svm.c=1
}

train() {
    report "train-$1" "${@:3}" -o "$1.model" --log "$1.log" --checkpoint "$1.finished"
}

use_model() {
    report "eval-$1" ac-eval -m "$1.model" "$2"
    report "inspect-$1" ac-inspect "$1.model" --plot "$1.svg"
    case $3 in
    ac-svm-train | ac-qa-train) ;;
    *) report "encode-$1" ac-encode -m "$1.model" "$2" -o "$1.acs" ;;
    esac
    [[ $3 == ac-sc-train ]] || report "predict-$1" ac-eval -m "$1.model" "$2" --predictions "$1.tsv"
}

# each_sweep FUNCTION: calls it with a folder and the arguments of a sweep.
each_sweep() {
    local common=(-s sweep.folds=2 -s 'dictionary={atoms: 8, steps: 10}' -s train.epochs=3)
    "$1" sweep-rows "${common[@]}" data/rows.csv -s sweep.bounds=true -s input.normalize=l2 \
        -s 'coding={method: omp, k: 2}' -s 'sweep.tau=[0.2,0.99999]' \
        -s 'sweep.grid={dictionary.atoms: [8, 40]}'
    "$1" sweep-images "${common[@]}" data/images -s sweep.tau=0.5 -s 'sweep.grid={svm.c: [1, 10]}' \
        -s pool.method=mean
    "$1" sweep-patches "${common[@]}" data/images -s sweep.tau=0.5 -s sweep.features=patches
    "$1" sweep-table "${common[@]}" data/table.csv --test data/held.csv -s sweep.model=mlp \
        -s mlp.hidden=8 -s 'sweep.seeds=[1,2]' -s 'sweep.grid={diversity.penalty: [cs, none]}'
    "$1" sweep-targets "${common[@]}" data/targets.csv --validation data/targets.csv -s sweep.tau=0.8 \
        -s sweep.model=mlp -s 'mlp={hidden: 4, loss: squared}' -s input.normalize=l2 -s sweep.bounds=true
    "$1" sweep-speech "${common[@]}" data/speech --labels data/speech -s sweep.model=mlp \
        -s mlp.hidden=8 -s sweep.tau=0.3 -s sweep.metric=phone_error_rate
    "$1" sweep-cnn "${common[@]}" data/images -s sweep.model=cnn -s sweep.tau=0.6 \
        -s 'cnn={depth: 10, width: 1, size: 8}'
    "$1" sweep-qa "${common[@]}" data/questions.jsonl -s sweep.model=qa -s sweep.tau=0.6 \
        -s 'qa={hidden: 4, embedding_size: 4, char_filters: 4}'
    "$1" sweep-ids "${common[@]}" data/ids.csv -s sweep.model=mlp -s mlp.hidden=4 -s sweep.tau=0.6
    since 0.2.0 || return 0
    "$1" sweep-typed "${common[@]}" data/spellings.csv --test data/typed-held.csv -s sweep.model=mlp \
        -s mlp.hidden=4 -s sweep.tau=0.6
    "$1" sweep-parts "${common[@]}" data/positive.csv -s sweep.tau=0.8 -s dictionary.nonnegative=true \
        -s coding.nonnegative=true
    "$1" sweep-denoising data/images/down/[12].pgm -s sweep.tau=0.3 \
        -s 'restore={noise: 20, atoms: 16, steps: 3}'
    "$1" sweep-sounds data/speech/[12].wav -s sweep.tau=1 -s 'restore={noise: 0.05, atoms: 8, steps: 2}'
}

sweep() {
    report "$1" ac-tau-sweep "${@:2}" -o "$1"
}

make_streams() {
    local format
    report split ac-split data/table.csv --train train.csv --test test.npy --test-labels-out test.labels
    report sift ac-sift data/images -s 'sift={patch: [16, 24], mirror: true}' -o sift.acs
    report patches ac-patches data/images -o patches.acs
    report fbank ac-fbank data/speech --labels data/speech -o frames.acs
    report pool ac-pool sift.acs -s pool.method=mean -o pooled.acs
    for format in acs npy npz csv tsv svm ark; do
        report "convert-$format" ac-convert data/table.csv -o "table.$format" --labels-out "$format.labels"
    done
    since 0.2.0 || return 0
    report cover ac-patches data/images/down/1.pgm -s patches.cover=true -o cover.acs
    report patch-atoms ac-sc-train patches.acs -s 'dictionary={atoms: 8, steps: 5}' -o patches.model
    report cover-codes ac-encode -m patches.model cover.acs -o cover-codes.acs
}

# Everything that reads what make_streams, train and sweep have left.
use_files() {
    local file method
    each_trainer use_model
    for file in table.* sift.acs patches.acs frames.acs pooled.acs mlp.finished; do
        report "inspect-$file" ac-inspect "$file"
    done
    for method in lasso omp ormp; do
        report "gramless-$method" ac-encode -m data/many-atoms.csv data/rows.csv \
            -s "coding.method=$method" -o "gramless-$method.acs"
    done
    report likelihoods ac-encode -m speech.model frames.acs -s encode.output=log_likelihoods -o l.ark
    report atoms ac-inspect lasso.model --atoms atoms.png
    report bounds-omp ac-inspect omp.model --bounds
    report bounds-regression ac-inspect regression.model --bounds
    report bounds ac-inspect --bounds --tau 0.1 -s 'bounds={n: 1e9, m: 256, d: 128, k: 5, b: 1, c: 2}'
    report project-rows ac-project --tau 0.8 data/rows.csv -o projected.npy
    report project-gates ac-project --tau 0.5 qa.model -o projected.safetensors
    report project-frame ac-project --minimize --shape 7x3 -s project.effort=0.01 -o frame.csv
    since 0.2.0 || return 0
    use_codes
    report keys ac-eval -m typed-mlp.model data/typed-held.csv -s input.key_column=id \
        --predictions keys.csv --probabilities
    report match ac-inspect lasso.model --match ridge.model
    report restore-image ac-restore data/images/down/1.pgm -s 'restore={noise: 20, atoms: 16, steps: 3}' \
        --reference data/images/down/1.pgm -o restored.png
    report restore-sound ac-restore data/speech/1.wav -s 'restore={atoms: 8, steps: 2}' -o restored.wav
}

use_codes() {
    report decode ac-decode -m patches.model cover-codes.acs -o decoded.acs
    report unpatch ac-unpatch decoded.acs -o rebuilt.png
    report decode-rows ac-decode -m lasso.model lasso.acs -o decoded.csv
    report to-error ac-encode -m lasso.model data/rows.csv -s coding.error=0.5 -o to-error.csv
    report nnls ac-encode -m parts.model data/positive.csv -s coding.lambda=0 -o nnls.csv
    report masked ac-encode -m omp.model data/gaps.csv -s input.missing=mask -o masked.csv
    report weighted ac-encode -m parts.model data/positive.csv -s coding.weights=data/weights.csv \
        -o weighted.csv
}
