#!/usr/bin/env bash
# Hold pyproject.toml to its word: wheels for every stated platform and Python, and a working
# sample study on the lowest versions and on the newest Python. Usage: check_bounds.sh PYTHON
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
uv=$root/.venv/bin/uv
newest=$(command -v "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for platform in {x86_64,aarch64}-manylinux_2_28 {x86_64,aarch64}-apple-darwin x86_64-pc-windows-msvc; do
    for version in 3.11 3.12 3.13 3.14; do
        "$uv" pip compile --quiet "$root/pyproject.toml" --constraint "$root/requirements.lock" \
            --only-binary :all: --python-platform "$platform" --python-version "$version" >/dev/null
    done
done

study() {
    local name=$1 python=$2
    shift 2
    "$uv" venv --quiet --python "$python" "$name"
    "$uv" pip install --quiet --python "$name" --only-binary :all: "$@" \
        --requirement "$root/pyproject.toml" "$work"/*.whl
    "$name/bin/sentpos" study --sample --db "$name.duckdb" --output "$name-report"
    "$name/bin/sentpos" add layer marks marks.xlsx --db "$name.duckdb"
    "$name/bin/sentpos" evaluate --format csv --db "$name.duckdb" >"$name.csv"
    "$name/bin/sentpos" summarize "$root/LICENSE" --language English >/dev/null
}

"$uv" build --quiet --wheel --out-dir . "$root"
"$root/.venv/bin/python" -c "import polars
polars.DataFrame({'document_id': ['D1_C1'], 'position': [1]}).write_excel('marks.xlsx')"
study lowest "$root/.venv/bin/python" --resolution lowest-direct
study newest "$newest" --constraint "$root/requirements.lock"
cmp lowest.csv newest.csv
cmp {lowest,newest}-report/figure-3-aligned-once.json
