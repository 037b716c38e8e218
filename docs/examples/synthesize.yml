# Copy to .github/workflows/, and set PACKAGE, SUITE and the gate. docs/ci.md explains the rest.
name: synthesize

on:
  # A pull request can read the default branch's caches, but not those of another pull request.
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: synthesize-${{ github.ref }}
  cancel-in-progress: true

env:
  # A git URL with a commit, or file:// and the absolute path of a copy.
  PACKAGE: git+https://example.com/OWNER/pytest-execugraph@COMMIT
  SUITE: tests
  EXECUGRAPH_MODEL: llamacpp:HuggingFaceTB/SmolLM2-1.7B-Instruct

jobs:
  synthesize:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Restore the compiled llama.cpp
        id: pip
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/pip
          key: pip-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('.github/workflows/synthesize.yml') }}

      - name: Install
        env:
          # The next runner may have another CPU than the one that compiled the cached build.
          CMAKE_ARGS: -DGGML_NATIVE=OFF -DGGML_AVX2=ON -DGGML_FMA=ON -DGGML_F16C=ON
        # Add your own project and its test dependencies.
        run: pip install "pytest-execugraph[llamacpp] @ $PACKAGE"

      # Saved now, since `actions/cache` saves nothing at the end of a job that misses its gate.
      - name: Save the compiled llama.cpp
        if: steps.pip.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/pip
          key: ${{ steps.pip.outputs.cache-primary-key }}

      - name: Restore the model
        id: model
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/execugraph/models
          key: execugraph-${{ env.EXECUGRAPH_MODEL }}

      - name: Synthesize
        id: synthesize
        run: |
          code=0
          pytest "$SUITE" --synthesize --synth-fresh --synth-fail-under=50 \
            --synth-report=synthesis/report.json \
            --synth-report=synthesis/report.md \
            --synth-report=synthesis/report.html \
            --junitxml=synthesis/junit.xml || code=$?
          echo "code=$code" >> "$GITHUB_OUTPUT"
          exit "$code"

      # Also after a missed gate (exit 1), but not after an outage, which may leave no model.
      - name: Save the model
        if: >-
          !cancelled() && steps.model.outputs.cache-hit != 'true'
          && contains(fromJSON('["0", "1"]'), steps.synthesize.outputs.code)
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/execugraph/models
          key: ${{ steps.model.outputs.cache-primary-key }}

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('synthesis/report.md') != '' }}
        run: cat synthesis/report.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: synthesis
          path: synthesis/
