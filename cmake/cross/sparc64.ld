/* SPARC's PLT is code in the data segment. qemu protects the pages of code that it has translated,
   and a futex on such a page fails at random with EFAULT. So no data shares a page with the PLT. */
SECTIONS { .plt.end : { . = ALIGN(8192); } } INSERT AFTER .plt;
