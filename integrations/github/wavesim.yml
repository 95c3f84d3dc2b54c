# Save as .github/workflows/wavesim.yml. Set the repository variable WAVESIM_GIT_URL to where you
# keep wavesim, and change `kernels` below to the folder with your assembly or code objects.
name: AMD GPU hazards
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  wavesim:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4

      - name: Install wavesim
        env:
          WAVESIM_GIT_URL: ${{ vars.WAVESIM_GIT_URL }}
        run: |
          git clone --depth 1 "$WAVESIM_GIT_URL" "$RUNNER_TEMP/source"
          "$RUNNER_TEMP/source/tools/install" "$RUNNER_TEMP/wavesim"
          echo "$RUNNER_TEMP/wavesim/bin" >> "$GITHUB_PATH"

      # Code objects and macros are read through LLVM's tools, and the runner's are too old.
      - name: Install LLVM
        run: |
          curl -fsSL https://apt.llvm.org/llvm-snapshot.gpg.key |
            sudo tee /etc/apt/trusted.gpg.d/apt.llvm.org.asc > /dev/null
          echo "deb https://apt.llvm.org/noble/ llvm-toolchain-noble-22 main" |
            sudo tee /etc/apt/sources.list.d/llvm.list
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends llvm-22

      - name: Check
        run: wavesim check --format sarif kernels > wavesim.sarif

      # Findings fail the step above, and that is when the report matters most.
      - name: Upload
        if: ${{ !cancelled() && hashFiles('wavesim.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: wavesim.sarif
          category: wavesim
