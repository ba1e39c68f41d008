// The library passes no floats. This tells the linker so, and the one archive then links with both
// hard-float and soft-float firmware.
#ifdef __ARM_EABI__
__asm__(".eabi_attribute Tag_ABI_VFP_args, 3");
#endif
