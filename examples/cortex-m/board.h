// What the firmware needs of a board. board_mps2.c has it for QEMU's MPS2 and MPS3.
#ifndef BOARD_H
#define BOARD_H

#include <etfast/types.h>

#ifdef __ARM_ARCH_8M_MAIN__
#define BOARD_CLOCK_HZ 20000000
#else
#define BOARD_CLOCK_HZ 25000000
#endif

// A free-running 32-bit counter.
uint64_t board_ticks(void);

#if ETF_HAS_CYCLE_COUNTER
#define BOARD_CLOCK etf_read_cycles
#else
#define BOARD_CLOCK board_ticks
#endif

// An etf_stream's write function.
etf_status board_uart_write(void *context, const void *data, size_t size_bytes);

void board_print(const char *text);

// From the linker script.
extern const char board_flash_begin[], board_flash_end[];

#endif
