// The diverted functions. Their arguments may be those of any release, so a stub keeps every
// register that can hold one, asks etf_resolve where the call belongs, and jumps there.
#include "preload/preload.h"

// clang-format off
#if defined(__x86_64__)

#define ENTER(index) "endbr64; mov $" #index ", %r11d; jmp .Lforward\n"
#define EACH_ARGUMENT(move)                                                                        \
  move("mov", "rdi", 0) move("mov", "rsi", 8) move("mov", "rdx", 16) move("mov", "rcx", 24)        \
  move("mov", "r8", 32) move("mov", "r9", 40)                                                      \
  move("movups", "xmm0", 48) move("movups", "xmm1", 64) move("movups", "xmm2", 80)                 \
  move("movups", "xmm3", 96) move("movups", "xmm4", 112) move("movups", "xmm5", 128)               \
  move("movups", "xmm6", 144) move("movups", "xmm7", 160)
#define SAVE(instruction, name, offset) instruction " %" name ", " #offset "(%rsp)\n"
#define RESTORE(instruction, name, offset) instruction " " #offset "(%rsp), %" name "\n"
#define FORWARD                                                                                    \
  "sub $184, %rsp; .cfi_adjust_cfa_offset 184\n"                                                   \
  EACH_ARGUMENT(SAVE)                                                                              \
  "mov %r11d, %edi; mov 184(%rsp), %rsi; mov %rsp, %rdx; call etf_resolve\n"                                       \
  EACH_ARGUMENT(RESTORE)                                                                           \
  "add $184, %rsp; .cfi_adjust_cfa_offset -184; jmp *%rax\n"

#elif defined(__aarch64__)

// The hint is `bti c`.
#define ENTER(index) "hint #34; mov w16, #" #index "; b .Lforward\n"
#define EACH_ARGUMENT(move)                                                                        \
  move("x0, x1", 0) move("x2, x3", 16) move("x4, x5", 32) move("x6, x7", 48) move("x8, x30", 64)   \
  move("q0, q1", 80) move("q2, q3", 112) move("q4, q5", 144) move("q6, q7", 176)
#define SAVE(pair, offset) "stp " pair ", [sp, #" #offset "]\n"
#define RESTORE(pair, offset) "ldp " pair ", [sp, #" #offset "]\n"
#define FORWARD                                                                                    \
  "sub sp, sp, #208; .cfi_adjust_cfa_offset 208\n"                                                 \
  EACH_ARGUMENT(SAVE)                                                                              \
  ".cfi_rel_offset x30, 72; mov w0, w16; mov x1, x30; mov x2, sp; bl etf_resolve; mov x16, x0\n"               \
  EACH_ARGUMENT(RESTORE)                                                                           \
  ".cfi_restore x30; add sp, sp, #208; .cfi_adjust_cfa_offset -208; br x16\n"

#else
#error "ExecuTorch has wheels for x86-64 and AArch64 alone"
#endif

#define CODE(text) __asm__(".pushsection .text; .p2align 4\n" text ".popsection");

CODE(".Lforward: .cfi_startproc\n" FORWARD ".cfi_endproc\n")

#define DIVERT(index, name) CODE(".globl " name "; .type " name ", %function\n" name ": " ENTER(index))
#include "diverted.inc"
// clang-format on
