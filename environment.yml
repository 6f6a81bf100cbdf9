# The WebAssembly toolchain, for machines that have micromamba. `./dev` installs it; see the README.
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - trunk=0.21.14
  - binaryen=121
