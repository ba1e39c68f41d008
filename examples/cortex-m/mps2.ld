MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}
ENTRY(board_reset)

SECTIONS {
  .text : {
    board_flash_begin = .;
    KEEP(*(.vectors))
    *(.text* .rodata* .ARM.exidx*)
    . = ALIGN(8);
    board_flash_end = .;
  } > FLASH
  .data : ALIGN(8) { board_data_begin = .; *(.data*) . = ALIGN(8); board_data_end = .; } > RAM AT > FLASH
  .bss : { *(.bss* COMMON) . = ALIGN(4); board_bss_end = .; } > RAM
  board_data_load = LOADADDR(.data);
  board_stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
