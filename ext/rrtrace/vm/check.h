/* Holds what rrtrace believes of the VM's private structures against the public API, since a patched Ruby has
 * the same version number as any other. */
#ifndef RR_VM_CHECK_H
#define RR_VM_CHECK_H

/* Settles RR_VM_LAYOUT_KNOWN. Once, before anything else of the extension runs. */
void rr_vm_check(void);

#endif
