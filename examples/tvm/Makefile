# Profiles a network on TVM's Relax VM. It needs etfast built, and `pip install apache-tvm`.
#   make -C examples/tvm
ROOT := ../..
OUT ?= $(ROOT)/build/tvm
PYTHON ?= python3

.PHONY: report
report: $(OUT)/profiler.so
	$(PYTHON) profile_mlp.py $< $(OUT)/mlp.etdp
	$(ROOT)/build/etfast report $(OUT)/mlp.etdp

# TVM's own functions are found when Python loads this.
$(OUT)/profiler.so: profiler.c $(ROOT)/build/libetfast.a
	mkdir -p $(@D)
	$(CC) -std=c11 -O2 -shared -fPIC -I$(ROOT)/include $$($(PYTHON) -m tvm_ffi.config --cflags) $^ -o $@
