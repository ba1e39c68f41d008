// Start-up, UART and counter of Arm's MPS2 (AN386) and MPS3 (AN547) boards, as QEMU emulates them.
#include "board.h"

int main(void);

typedef struct uart {
  uint32_t data, state, control, interrupts, baud_divider;
} uart;

#ifdef __ARM_ARCH_8M_MAIN__
#define UART0 ((volatile uart *)0x59303000)
#define COUNTER (*(volatile uint32_t *)0x59302018)
#else
#define UART0 ((volatile uart *)0x40004000)
#define COUNTER (*(volatile uint32_t *)0x40028018)
#endif
#define SCB_CCR (*(volatile uint32_t *)0xe000ed14)
#define SCB_CPACR (*(volatile uint32_t *)0xe000ed88)

enum { UART_TX_FULL = 1, ENABLE = 1, TRAP_UNALIGNED = 1 << 3, FPU_ACCESS = 15 << 20 };

extern uint32_t board_data_load[], board_data_begin[], board_data_end[], board_bss_end[],
    board_stack_top[];

// QEMU has no DWT cycle counter, which is what a real board would read here.
uint64_t board_ticks(void) {
  return COUNTER;
}

etf_status board_uart_write(void *context, const void *data, size_t size_bytes) {
  (void)context;
  for (size_t i = 0; i < size_bytes; i++) {
    while (UART0->state & UART_TX_FULL) {
    }
    UART0->data = ((const uint8_t *)data)[i];
  }
  return ETF_OK;
}

void board_print(const char *text) {
  for (; *text; text++)
    board_uart_write(NULL, text, 1);
}

// Ends QEMU through semihosting.
static void power_off(bool succeeded) {
  register uint32_t call __asm__("r0") = 0x18, reason __asm__("r1") = succeeded ? 0x20026 : 0x20023;
  __asm__ volatile("bkpt 0xab" : : "r"(call), "r"(reason));
}

static void on_fault(void) {
  board_print("fault\n");
  power_off(false);
}

void board_reset(void);
void board_reset(void) {
  const uint32_t *initial = board_data_load;
  for (uint32_t *word = board_data_begin; word != board_bss_end; word++)
    *word = (uintptr_t)word < (uintptr_t)board_data_end ? *initial++ : 0;
#ifdef __ARM_FP
  SCB_CPACR |= FPU_ACCESS;
#endif
  SCB_CCR |= TRAP_UNALIGNED;
  UART0->baud_divider = BOARD_CLOCK_HZ / 115200;
  UART0->control = ENABLE;
  // The counter starts close to its wrap, so that even a short run meets one.
  COUNTER = UINT32_MAX - 50000;
  power_off(main() == 0);
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*handlers[3])(void);
} vectors = {board_stack_top, {board_reset, on_fault, on_fault}};
