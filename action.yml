name: tidegate check
description: Gives the verdict of OpenKruise's, Karmada's and Koordinator's admission rules on manifests.

inputs:
  paths:
    description: The files and folders to check, one a line.
    default: .
  context:
    description: The files and folders with what the cluster holds, one a line.
    default: ""
  arguments:
    description: More options for `tidegate check`, separated by spaces.
    default: ""
  sarif-file:
    description: Where to write a SARIF report as well, for code scanning.
    default: ""

runs:
  using: composite
  steps:
    - name: Install tidegate
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        command -v tidegate && exit
        case $RUNNER_OS-$RUNNER_ARCH in
          Linux-X64) target=x86_64-unknown-linux-gnu ;;
          Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
          macOS-ARM64) target=aarch64-apple-darwin ;;
          *) target= ;;
        esac
        if [[ -n $target && $REF == v*.*.* ]]; then
          name=tidegate-$REF-$target
          gh release download "$REF" --repo "$REPOSITORY" --pattern "$name.tar.gz" --pattern SHA256SUMS --clobber
          grep -F "$name.tar.gz" SHA256SUMS | shasum -a 256 --check
          tar -xzf "$name.tar.gz"
          echo "$PWD/$name" >>"$GITHUB_PATH"
        else
          rustup target add wasm32-wasip1
          cargo install --locked --path "$GITHUB_ACTION_PATH/host/cli" --root tidegate
          echo "$PWD/tidegate/bin" >>"$GITHUB_PATH"
        fi

    - name: Check the manifests
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        CONTEXT: ${{ inputs.context }}
        OPTIONS: ${{ inputs.arguments }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        read -r -d '' -a arguments <<<"$OPTIONS" || true
        while IFS= read -r path; do
          [[ -z $path ]] || arguments+=("--context=$path")
        done <<<"$CONTEXT"
        arguments+=(--)
        while IFS= read -r path; do
          [[ -z $path ]] || arguments+=("$path")
        done <<<"$PATHS"
        if [[ -n $SARIF_FILE ]]; then
          # The run below ends with the same status.
          tidegate check --output sarif "${arguments[@]}" >"$SARIF_FILE" || true
        fi
        tidegate check --output github "${arguments[@]}"
