# Publishes a tag under the name of the repository that runs this. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The modules' bytes depend on the compiler's version.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  # Twice, on two machines and in different folders, to see that neither leaves a trace.
  modules:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        build: [first, second]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: ${{ matrix.build }}
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip1
      - name: Build the modules
        working-directory: ${{ matrix.build }}
        env:
          CARGO_HOME: ${{ runner.temp }}/cargo-${{ matrix.build }}
        run: |
          test "$(cargo run --locked -- --version)" = "tidegate ${GITHUB_REF_NAME#v}"
          cargo run --locked -- export ../modules
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: modules-${{ matrix.build }}
          path: modules

  reproducible:
    needs: modules
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: modules-*
      - run: diff --recursive modules-first modules-second

  binaries:
    needs: reproducible
    strategy:
      matrix:
        include:
          - {target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04}
          - {target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm}
          - {target: aarch64-apple-darwin, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: modules-first
          path: modules
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked --package tidegate
        env:
          TIDEGATE_PREBUILT_MODULES: ${{ github.workspace }}/modules
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: binary-${{ matrix.target }}
          path: target/release/tidegate

  images:
    needs: [ci, reproducible]
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: modules-first
          path: modules
      - uses: docker/login-action@dbcb813823bdd20940b903addbd779551569679f # v4.6.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build, try and push the image
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME-$ARCH
          docker build --build-arg TIDEGATE_PREBUILT_MODULES=/src/modules --tag "$image" .
          docker run --rm --read-only "$image" policies
          docker push "$image"

  publish:
    needs: [binaries, images]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      packages: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: built
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - uses: docker/login-action@dbcb813823bdd20940b903addbd779551569679f # v4.6.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Prepare
        run: |
          mkdir dist
          install -D built/binary-x86_64-unknown-linux-gnu/tidegate "$RUNNER_TEMP/bin/tidegate"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
          echo "SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)" >>"$GITHUB_ENV"

      - name: Push and sign the modules
        run: |
          tidegate push --registry "$IMAGE" | tee dist/modules.txt
          # Kubewarden verifies cosign's older format, and cosign itself now expects the newer.
          sed 's|^registry://||' dist/modules.txt | while read -r module; do
            cosign sign --yes --new-bundle-format=false --use-signing-config=false "$module"
            cosign sign --yes "$module"
          done

      - name: Join and sign the images
        run: |
          docker buildx imagetools create --tag "$IMAGE:$GITHUB_REF_NAME" "$IMAGE:$GITHUB_REF_NAME"-{amd64,arm64}
          digest=$(docker buildx imagetools inspect "$IMAGE:$GITHUB_REF_NAME" --format '{{json .Manifest}}' | jq -r .digest)
          cosign sign --yes "$IMAGE@$digest"

      - name: Attach the binaries, the modules and the chart
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          for folder in built/binary-*; do
            deploy/archive.sh "$folder/tidegate" "${folder#built/binary-}" dist
          done
          cp built/modules-first/*.wasm dist
          yq --inplace '.image.repository = strenv(IMAGE)' deploy/tidegate/values.yaml
          helm package deploy/tidegate --destination dist
          (cd dist && sha256sum -- *) >SHA256SUMS
          cosign sign-blob --yes --bundle SHA256SUMS.sigstore.json SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS*

      - name: Add the packages to the branch that Artifact Hub scans
        run: |
          hub=$RUNNER_TEMP/hub
          if git fetch origin artifacthub:artifacthub; then
            git worktree add "$hub" artifacthub
          else
            git worktree add --orphan -b artifacthub "$hub"
          fi
          deploy/catalogue.sh "$IMAGE" "$(git log -1 --format=%cI)" "$hub"
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          git -C "$hub" add --all
          git -C "$hub" commit --message "Publish $GITHUB_REF_NAME"
          git push origin artifacthub
