packages:
  - packages/*
  - examples/*
  - benchmarks
  - docs
# Their binaries come in optional dependencies, so the install scripts have nothing to do.
ignoredBuiltDependencies:
  - esbuild
  - msgpackr-extract
# The optional peer tfjs-node downloads TensorFlow; nothing here needs it.
autoInstallPeers: false
