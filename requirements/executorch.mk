# The ExecuTorch releases that etfast is built and tested with. CMake and the tests read this too.

# What `make` and `pip install` build against.
EXECUTORCH_NEWEST = 1.6.0
# One build of `etfast run` and `etfast record` works with each of these.
EXECUTORCH_RUNS = 1.5.0 1.5.1 1.6.0
# Their wheels have no tracing. The adapter, the allocator and the stand-in's class compile.
EXECUTORCH_COMPILES = 1.0.1 1.1.0 1.2.0 1.3.1 1.4.1
# What the tests import, beside the PyTorch of test.txt.
EXECUTORCH_PYTHON = 1.5.1
