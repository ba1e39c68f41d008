# The library and the firmware, with nothing but a cross compiler.
#   make run | etfast report -
ROOT := ../..
CPU ?= cortex-m4
TOOLS ?= arm-none-eabi-
ARCH_FLAGS ?= -mcpu=$(CPU) -mthumb -mno-unaligned-access
# The address of a 32-bit cycle counter, such as 0xe0001004, builds for speed and reads it in line.
COUNTER ?=
OUT ?= $(ROOT)/build/$(CPU)$(if $(COUNTER),-$(COUNTER))
MACHINE ?= $(if $(filter cortex-m55,$(CPU)),mps3-an547,mps2-an386)
MAIN ?= main.c

TUNING := $(if $(COUNTER),-O2 -DETF_CYCLE_COUNTER_ADDRESS=$(COUNTER),-Os)
FLAGS := $(ARCH_FLAGS) $(TUNING) -std=c11 -ffreestanding -ffunction-sections -fdata-sections \
         -Wall -Wextra -Wpedantic -Werror -I$(ROOT)/include
LINK := -nostdlib -Wl,--gc-sections
FOLDERS := $(addprefix $(ROOT)/src/,format record write)
SOURCES := $(wildcard $(FOLDERS:=/*.c))
HEADERS := $(wildcard $(ROOT)/include/etfast/*.h $(ROOT)/include/etfast/*/*.h $(FOLDERS:=/*.h))
LIBRARY := $(OUT)/libetfast.a
FIRMWARE := $(OUT)/$(notdir $(MAIN:.c=.elf))

.PHONY: firmware library run size
firmware: $(FIRMWARE)
library: $(LIBRARY)

# With -icount, emulated time is the count of instructions: 64 ns each.
run: $(FIRMWARE)
	@qemu-system-arm -machine $(MACHINE) -display none -monitor none -serial stdio -nic none \
	  -semihosting -icount shift=6 -kernel $< </dev/null 2>/dev/null

$(LIBRARY): $(patsubst $(ROOT)/src/%.c,$(OUT)/%.o,$(SOURCES))
	@rm -f $@
	@$(TOOLS)ar rcs $@ $^

$(OUT)/%.o: $(ROOT)/src/%.c $(HEADERS) any_float_abi.h Makefile
	@command -v $(TOOLS)gcc >/dev/null || { echo "$(TOOLS)gcc is missing; install it" >&2; exit 1; }
	@mkdir -p $(@D)
	@$(TOOLS)gcc $(FLAGS) -I$(ROOT)/src -include any_float_abi.h -c $< -o $@

$(FIRMWARE): $(MAIN) board_mps2.c board.h mps2.ld $(LIBRARY)
	@$(TOOLS)gcc $(FLAGS) $(LINK) -I. -T mps2.ld $(MAIN) board_mps2.c $(LIBRARY) -lgcc -o $@

# All code and constants that are linked, libgcc's too, but for the probe's own.
text_of = $$($(TOOLS)size $(1) | awk 'NR == 2 { print $$1 }')
define measure
	@$(TOOLS)gcc $(FLAGS) $(2) -c size_probe.c -o $(OUT)/size_probe.o
	@$(TOOLS)gcc $(FLAGS) $(LINK) -e probe $(OUT)/size_probe.o $(LIBRARY) -lgcc -o $(OUT)/$(1).elf
	@echo $(1) $$(( $(call text_of,$(OUT)/$(1).elf) - $(call text_of,$(OUT)/size_probe.o) ))
endef

size: $(LIBRARY)
	$(call measure,recorder,)
	$(call measure,recorder+writer,-DWITH_WRITER)
