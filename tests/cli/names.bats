#!/usr/bin/env bats
# Names and awkward cells from end to end. tests/python has the single cases.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "names pass from tables with samples in columns through a pipe" {
    printf 'type,size,one,two\nA,1,30,0\nA,5+,10,5\nB,1,0,15\n' >catalog.csv
    printf 'type,size,smoke,age\nB,1,0,0.75\nA,1,0.75,0\nA,5+,0.25,0.25\n' >known.csv
    local given=(-s input.samples=columns -m known.csv)
    ac-encode "${given[@]}" -s coding.lambda=0 catalog.csv -o codes.acs
    [[ $(ac-convert --names codes.acs --format csv) == $',smoke,age\none,40,0\ntwo,0,20' ]]
    cat codes.acs codes.acs | ac-decode --names "${given[@]}" -o rebuilt.csv
    [[ $(sed -n '1p;$p' rebuilt.csv) == $',B 1,A 1,A 5+\ntwo,15,0,5' ]]
    ac-convert catalog.csv -s input.name_columns=2 -o sparse.npz
    [[ $(ac-convert -s input.samples=columns sparse.npz --format csv) == $'30,10,0\n0,5,15' ]]
}

@test "a model remembers its table's missing words, date format and offsets" {
    {
        printf 'day,when,share,label\n,UTC,,\n'
        for i in {10..49}; do
            echo "$((i % 9 + 1)).3.2024,17000000$i,$((i % 7))%,$([[ $i -lt 30 ]] && echo NA || echo EU)"
        done
        echo 'none,1700000049,none,EU'
    } >x.csv
    ac-svm-train -s svm.c=10 -s input.header_rows=2 -s input.missing_words=none \
        -s input.date_format=%d.%m.%Y x.csv -o svm
    ac-eval -m svm -s input.header_rows=2 x.csv --json |
        holds '.samples == 41 and .accuracy == 1 and .classes == ["EU", "NA"]'
}
