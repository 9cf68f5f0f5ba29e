packages:
  - packages/*
  - examples/*
  - benchmarks
# Its binary comes in an optional dependency, so the install script has nothing to do.
ignoredBuiltDependencies:
  - esbuild
