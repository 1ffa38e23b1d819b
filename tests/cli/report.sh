#!/usr/bin/env bash
# The report in a browser, saved plots, CSV, and the manual's Python.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# Text that a page, a script or a spreadsheet might act on
odd="=x'\"<b id=odd>\`touch ran\`"
printf '%s\n' 1100 0110 0100 1001 >"$odd.txt"
quick=("train: {steps: 200}" "sample: {count: 20000}")
write_job ising.yaml 4 0.4 "${quick[@]}"
expect 0 lanes run ising.yaml --set measure.mutual_information="strip,$odd.txt" --set output="$odd"
expect 0 lanes run ising.yaml
write_potts potts.yaml 5 6 critical "${quick[@]}" "scan: {sampler.name: [frontier, wolff]}"
write_phi4 phi4.yaml 8 "m2: 0.5, lambda: 0" "${quick[@]}"
write_job scan.yaml 4 0.4 "${quick[@]}" "measure.mutual_information: strip" "scan: {model.L: [4, 6], model.beta: [0.3, 0.4]}"
for job in potts phi4 scan; do
  expect 0 lanes run $job.yaml
done

# check_page RUN PLOT...: a browser with no network decodes every image, and finds no markup of the user's.
check_page() {
  expect 0 analyze --report page.html "$1"
  [[ ! -s stderr ]] || fail "analyze complained"
  ! grep -qE '<script|(src|href)="[^d]' page.html || fail "the page is not self-contained"
  cat >probe.html <<'END'
<iframe src="page.html" onload="const page = this.contentDocument;
  document.body.textContent = [...page.images].map(i => (i.naturalWidth > 200 ? 'drawn:' : 'broken:') + i.alt + ';').join('') +
    page.querySelector('h2').textContent + (page.getElementById('odd') ? 'broken:text' : '')"></iframe>
END
  expect 0 chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=browser \
    --host-resolver-rules='MAP * ~NOTFOUND' --allow-file-access-from-files --dump-dom "file://$PWD/probe.html"
  said "Verdict and results"
  ! grep broken: stdout || fail "the page for $1 is broken"
  local plot
  for plot in training-variance weights histogram autocorrelation correlator effective-mass configuration-4 "${@:2}"; do
    said "drawn:$plot;"
  done
}

check_page "$odd" mutual-information
check_page runs/potts
check_page runs/phi4
check_page runs/scan {energy,binder,bound-error,cost}-against-beta cost-against-L area-law-1 area-law-slope

expect 0 analyze --plots plots "$odd"
mv plots/mutual-information.svg first.svg
(cd plots && gnuplot mutual-information.gp)
cmp first.svg plots/mutual-information.svg || fail "a saved script draws something else"
[[ -z $(find . -name ran -o -name 'page.html.*') ]] || fail "text was run, or scratch files were left"

# texts FILE: those of a drawing, in order, each followed by a semicolon.
texts() {
  /usr/bin/python3 -c 'import sys, xml.etree.ElementTree as tree
print(*("".join(t.itertext()).strip() + ";" for t in tree.parse(sys.argv[1]).findall(".//{*}text")), sep="")' "$1"
}

# shows PLOT TEXT
shows() {
  [[ $(texts "$1.svg") == *"$2"* ]] || fail "$1 does not show '$2', but: $(texts "$1.svg")"
}

# Series are in the order of their values, whatever the order of the runs, and no white disc covers them.
expect 0 analyze --plots sorted runs/scan/L={6,4},beta={0.4,0.3}
shows sorted/energy-against-beta "L = 4;L = 6;"
shows sorted/cost-against-L "β = 0.3;β = 0.4;"
shows sorted/area-law-1 "β = 0.3;β = 0.4;"
shows sorted/histogram "L = 4, β = 0.3;L = 4, β = 0.4;L = 6, β = 0.3;L = 6, β = 0.4;"
! grep -E "scale\((0\.[1-9]|[1-9]).*color='#FFFFFF'" sorted/*.svg || fail "markers have white discs"
! grep -F "scale(0.00)" sorted/*.svg || fail "librsvg refuses a scale of 0"

# A saved plot marks an unreliable run, or says that it is missing.
write_job poor.yaml 12 0.4 "train: {steps: 1}" "sample: {count: 3000}" "scan: {model.beta: [0.001, 0.44]}"
expect 0 lanes run poor.yaml
expect 3 analyze --plots hidden runs/poor
shows hidden/energy-against-beta "Not shown: 1 unreliable run."
grep -q '^0.001 [0-9]' hidden/bound-error-against-beta.dat || fail "a nearly exact F_q is missing"
expect 0 analyze --force --plots forced runs/poor
shows forced/energy-against-beta ";unreliable run;"
shows forced/weights "β = 0.001;β = 0.44 (unreliable);"
expect 0 analyze --force --plots alone runs/poor/beta=0.44
shows alone/histogram "The run is unreliable."
shows alone/configuration-1 "The run is unreliable."

# The page's tables hold the terminal's cells, which three spaces or more keep apart.
expect 0 analyze --force --report together.html runs/potts runs/scan
/usr/bin/python3 -c 'import html, re
terminal = open("stdout").read().partition("\nCost, against")[2].splitlines()
lines = [re.split(" {3,}", line.strip()) for line in terminal]
page = open("together.html").read().partition("<h2>Runs together")[2].partition("<h2>")[0]
rows = [[html.unescape(cell) for cell in re.split("<t[dh]>", row) if cell] for row in re.findall("<tr>(.*)", page)]
assert rows[0][:2] == ["cost", "ratio"] and "<pre>" not in page
assert rows == [cells for cells in lines if len(cells) > 1]' || fail "the page's tables differ from the terminal's"

expect 0 env PATH=/nowhere "$LANES_BIN/analyze" --report bare.html runs/phi4
said "gnuplot was not found"
grep -q "ln Z" bare.html || fail "no results without gnuplot"
expect 2 analyze --report runs/phi4/samples.h5 runs/potts
expect 1 analyze --report missing/page.html runs/phi4

analyze --json "$odd" runs/phi4 >runs.json
analyze --csv "$odd" runs/phi4 >runs.csv
analyze --csv=correlator runs/phi4 >correlator.csv
/usr/bin/python3 -c 'import csv, json
runs, rows = json.load(open("runs.json"))["runs"], list(csv.DictReader(open("runs.csv")))
assert rows[0]["path"] == chr(39) + runs[0]["path"] and [row["model"] for row in rows] == ["ising", "phi4"]
assert float(rows[1]["energy_error"]) == runs[1]["observables"]["energy"]["error"] and rows[0]["m2"] == ""
found = [float(row["function"]) for row in csv.DictReader(open("correlator.csv"))]
assert found == [g["value"] for g in runs[1]["correlator"]["function"]]' || fail "the CSV differs from the JSON"

# Terms may be named like other quantities. Only one of these runs has a magnetization, which moves its other columns.
cat >terms.yaml <<'END'
model:
  name: spins
  shape: 4x3x3
  beta: 0.15
  values: [-1, 0, 1]
  terms: {energy: {clusters: [[[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [0, 0, 1]]]}, axes: {clusters: [[[0, 0, 0]]]}}
sampler: {name: annealing}
sample: {count: 20000}
scan: {model.terms.axes.J: [0, 0.5]}
END
expect 0 lanes run terms.yaml
expect 0 analyze --plots terms --coupling energy=0.9:1.1:3 runs/terms
for text in "term energy" "populations of" "On the way of annealing" "coupling of the term energy"; do
  said "$text"
done
shows terms/annealing-term-energy "terms.axes.J = 0;terms.axes.J = 0.5;"
shows terms/magnetization-against-terms.axes.J "Not shown: 1 run with no value"
shows terms/configuration-1 "z = 2;"
analyze --json --coupling energy=0.9:1.1:3 runs/terms >terms.json
for table in runs annealing reweighted_coupling correlator; do
  analyze --csv=$table --coupling energy=0.9:1.1:3 runs/terms >$table.csv
done
/usr/bin/python3 -c 'import csv, json, numpy
runs = json.load(open("terms.json"))["runs"]
def column(table, name):
    return [float(row[name]) for row in csv.DictReader(open(table + ".csv"))]
def means(points):
    return [point["terms"]["energy"]["value"] for point in points]
assert column("runs", "terms_energy") == means(runs) and column("runs", "terms_axes_J") == [0, 0.5]
assert column("annealing", "terms_energy") == means(p for run in runs for p in run["annealing"]["curve"])
assert column("reweighted_coupling", "terms_energy") == means(p for run in runs for p in run["reweighted_coupling"])
assert column("correlator", "t") == [0, 1, 2] * 2 and "axes" not in open("correlator.csv").readline()
assert numpy.allclose(numpy.loadtxt("terms/term-energy-against-terms.axes.J.dat")[:, 1], means(runs))' ||
  fail "the terms' CSV or plot differs from the JSON"
for wrong in energy energy= =1 energy=1:2 energy=1:2:1 energy=nan energy=1e5; do
  expect 2 analyze --coupling $wrong runs/terms
done

# The JSON's model is a job's, and gives the same one.
jq -c '{model: .runs[1].model, sampler: {name: "annealing"}, sample: {count: 20000}}' terms.json >again.yaml
expect 0 lanes run again.yaml
analyze --json runs/again runs/terms | jq -e '.combined.replicas | length == 1 and (.[0].terms | has("energy"))' >/dev/null ||
  fail "the JSON's model is another"

printf '%s\n' "model: {name: ising, beta: 0.3}" "sampler: {name: wolff}" "sample: {count: 20000}" \
  "scan: {model.shape: [4x4, 4x6, 4x12]}" >shapes.yaml
expect 0 lanes run shapes.yaml
expect 0 analyze --plots shapes runs/shapes
shows shapes/histogram "L = 4;shape = 4x6;shape = 4x12;"
[[ $(awk '/^[0-9]/ { printf "%s ", $1 }' shapes/binder-against-sites.dat) == "16 24 48 " ]] || fail "shapes have no axis"

# Runs of one model share their bins, and their shares still add up to 1.
write_potts few.yaml 5 6 critical "train: {steps: 200}" "sample: {count: 200}"
expect 0 lanes run few.yaml
analyze --json --force runs/few runs/potts >bins.json
jq -e '[.runs[].histogram] | (map([.energy, .width]) | unique | length) == 1 and all([.raw[].value] | add - 1 | fabs < 1e-9)' \
  bins.json >/dev/null || fail "runs of one model have different bins"

# Every block of Python in the manual, as one program
awk '/^```/ { inside = /python/; next } inside' "$source_folder/docs/python.md" >manual.py
expect 0 /usr/bin/python3 manual.py
read -r log_z magnetization < <(head -n 1 stdout)
holds runs/ising "(.log_z.value - $log_z | fabs) < 1e-9 and pull(.observables.abs_magnetization; $magnetization) < 5"
said "sound"
