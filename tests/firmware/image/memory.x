/* Arm's MPS2 board with the AN386 image, as QEMU models it. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 4M
    RAM : ORIGIN = 0x21000000, LENGTH = 8M
}
