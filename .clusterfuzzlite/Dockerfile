FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/warpsmith
WORKDIR $SRC/warpsmith
COPY .clusterfuzzlite/build.sh $SRC/
