/* imports.h for macOS. An image calls other images through sections of pointers, and its indirect symbol
 * table says which pointer is whose. The system's own libraries, in dyld's shared cache, are left alone. */
#include "platform/imports.h"

#if RR_IMPORTS && defined(__APPLE__)

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <mach-o/nlist.h>
#include <mach/mach.h>
#include <pthread.h>

#include "base/map.h"

typedef const struct mach_header_64 *header;

typedef struct {
    header header;
    uintptr_t slide;
    rr_extent extent;
    const struct nlist_64 *symbols;
    const char *strings;
    const uint32_t *indirect;
} image;

static rr_interner symbols; /* the id of a symbol is its place in the table */

/* dyld tells of an image once it is bound, and before it is unloaded. Its own list is not safe to walk while
 * other threads load. Nothing that takes dyld's lock may be called under this one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rr_map images; /* by header */
enum { IMAGE_UNTOUCHED = 1, IMAGE_REDIRECTED };

#define EACH_COMMAND(command, header)                                                                        \
    for (const struct load_command *command = (const void *)((header) + 1);                                  \
         (const char *)command < (const char *)((header) + 1) + (header)->sizeofcmds;                        \
         command = (const void *)((const char *)command + command->cmdsize))

static image read_image(header header) {
    image image = {.header = header};
    const struct symtab_command *table = NULL;
    const struct dysymtab_command *dynamic = NULL;
    const struct segment_command_64 *links = NULL;
    EACH_COMMAND(command, header) {
        if (command->cmd == LC_SYMTAB) table = (const void *)command;
        if (command->cmd == LC_DYSYMTAB) dynamic = (const void *)command;
        if (command->cmd != LC_SEGMENT_64) continue;
        const struct segment_command_64 *segment = (const void *)command;
        if (strcmp(segment->segname, SEG_TEXT) == 0) image.slide = (uintptr_t)header - segment->vmaddr;
        if (strcmp(segment->segname, SEG_LINKEDIT) == 0) links = segment;
    }
    if (!links) return image;
    image.extent = (rr_extent){(uintptr_t)header, image.slide + links->vmaddr - (uintptr_t)header};
    if (!table || !dynamic || !dynamic->nindirectsyms) return image;
    uintptr_t file = image.slide + links->vmaddr - links->fileoff;
    image.symbols = (const void *)(file + table->symoff);
    image.strings = (const char *)(file + table->stroff);
    image.indirect = (const void *)(file + dynamic->indirectsymoff);
    return image;
}

static bool replace(void **slot, void *to, bool sealed) {
    vm_address_t page = (vm_address_t)slot & ~(vm_address_t)vm_page_mask;
    vm_prot_t writable = VM_PROT_READ | VM_PROT_WRITE | VM_PROT_COPY;
    if (vm_protect(mach_task_self(), page, vm_page_size, false, writable) != KERN_SUCCESS) return false;
    __atomic_store_n(slot, to, __ATOMIC_RELEASE);
    if (sealed) vm_protect(mach_task_self(), page, vm_page_size, false, VM_PROT_READ);
    return true;
}

static bool visit_section(const image *image, const struct section_64 *section, bool sealed,
                          rr_import *imports, bool restoring) {
    uint32_t type = section->flags & SECTION_TYPE, id;
    if (type != S_LAZY_SYMBOL_POINTERS && type != S_NON_LAZY_SYMBOL_POINTERS) return true;
    bool done = true;
    void **slots = (void **)(image->slide + section->addr);
    for (size_t at = 0; at < section->size / sizeof *slots; at++) {
        uint32_t number = image->indirect[section->reserved1 + at];
        if (number & (INDIRECT_SYMBOL_LOCAL | INDIRECT_SYMBOL_ABS)) continue;
        const struct nlist_64 *symbol = &image->symbols[number];
        const char *name = image->strings + symbol->n_un.n_strx;
        if ((symbol->n_type & N_TYPE) != N_UNDF || name[0] != '_') continue;
        if (!rr_interner_find(&symbols, rr_bytes_of(name + 1), &id) || !imports[id].original) continue;

        const rr_import *import = &imports[id];
        /* Until its first call, a lazy pointer points into its own image. */
        bool unbound = type == S_LAZY_SYMBOL_POINTERS && rr_extent_holds(image->extent, (uintptr_t)slots[at]);
        if (restoring ? slots[at] == import->replacement : unbound || slots[at] == import->original)
            done &= replace(&slots[at], restoring ? import->original : import->replacement, sealed);
    }
    return done;
}

static bool visit_image(header header, rr_import *imports, bool restoring) {
    image image = read_image(header);
    if (!image.indirect || rr_extent_holds(image.extent, (uintptr_t)&symbols)) return true;
    bool done = true;
    EACH_COMMAND(command, header) {
        if (command->cmd != LC_SEGMENT_64) continue;
        const struct segment_command_64 *segment = (const void *)command;
        const struct section_64 *sections = (const void *)(segment + 1);
        for (uint32_t at = 0; at < segment->nsects; at++)
            done &= visit_section(&image, &sections[at], segment->flags & SG_READ_ONLY, imports, restoring);
    }
    return done;
}

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

static bool visit_images(rr_import *imports, uint64_t goal) {
    bool done = true;
    take_lock();
    for (rr_map_entry *entry = images.entries; entry != images.entries + images.capacity; entry++) {
        if (!entry->value || entry->value == goal) continue;
        done &= visit_image((header)entry->key, imports, goal == IMAGE_UNTOUCHED);
        entry->value = goal;
    }
    release_lock();
    return done;
}

static void set_image(const struct mach_header *header, uint64_t state) {
    if (header->magic != MH_MAGIC_64 || (header->flags & MH_DYLIB_IN_CACHE)) return;
    take_lock();
    rr_map_set(&images, (uintptr_t)header, state);
    release_lock();
}

static void image_added(const struct mach_header *header, intptr_t slide) {
    (void)slide;
    set_image(header, IMAGE_UNTOUCHED);
}

static void image_removed(const struct mach_header *header, intptr_t slide) {
    (void)slide;
    set_image(header, 0);
}

bool rr_imports_redirect(rr_import *imports, size_t count) {
    if (!symbols.ends.count) {
        for (size_t at = 0; at < count; at++) {
            rr_intern(&symbols, rr_bytes_of(imports[at].symbol));
            imports[at].original = dlsym(RTLD_DEFAULT, imports[at].symbol);
        }
        dlerror();
        pthread_atfork(take_lock, release_lock, release_lock);
        _dyld_register_func_for_remove_image(image_removed);
        _dyld_register_func_for_add_image(image_added);
    }
    return visit_images(imports, IMAGE_REDIRECTED);
}

void rr_imports_restore(rr_import *imports, size_t count) {
    (void)count;
    visit_images(imports, IMAGE_UNTOUCHED);
}

rr_extent rr_imports_library_at(const void *address) {
    Dl_info info;
    return dladdr(address, &info) ? read_image(info.dli_fbase).extent : (rr_extent){0};
}

bool rr_imports_can_read(const void *address) {
    char byte;
    vm_size_t size;
    return vm_read_overwrite(mach_task_self(), (vm_address_t)address, 1, (vm_address_t)&byte, &size) ==
           KERN_SUCCESS;
}

#endif
