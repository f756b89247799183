FROM rust:1.95.0-bookworm AS build
RUN rustup target add wasm32-wasip1
WORKDIR /src
COPY . .
# A release names a folder of the context here, so that the image carries the modules that it signs.
ARG TIDEGATE_PREBUILT_MODULES
RUN cargo build --release --locked --package tidegate

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/tidegate /usr/local/bin/tidegate
COPY LICENSE /usr/share/doc/tidegate/LICENSE
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/tidegate"]
