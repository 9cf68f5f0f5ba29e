packages:
  - packages/*
  - examples/*
  - benchmarks
# Its binary comes in an optional dependency, so the install script has nothing to do.
ignoredBuiltDependencies:
  - esbuild
# The optional peer tfjs-node downloads TensorFlow; nothing here needs it.
autoInstallPeers: false
