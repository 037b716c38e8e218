name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

env:
  # The next runner may have another CPU than the one that compiled the cached llama.cpp.
  CMAKE_ARGS: -DLLAVA_BUILD=OFF -DGGML_NATIVE=OFF -DGGML_AVX2=ON -DGGML_FMA=ON -DGGML_F16C=ON

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", command: .ci/run }
          - { python: "3.10", command: make matrix ARGS="-e py310-lowest" }
          - { python: "3.10", command: make matrix ARGS="-e py310-pytest8" }
          - { python: "3.13", command: make matrix ARGS="-e py313-pytest9" }
          - { python: "3.14", command: make matrix ARGS="-e py314-pytest9" }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      - uses: mamba-org/setup-micromamba@v2
        if: matrix.command == '.ci/run'

      - name: Cache the compiled llama.cpp and the test models
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/pip
            ~/.cache/uv
            ~/.cache/execugraph
          key: ci-${{ strategy.job-index }}-${{ hashFiles('**/pyproject.toml') }}

      - run: ${{ matrix.command }}
