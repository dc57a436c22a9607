/* imports.h for Linux. A library's relocations say which of its words hold which function: the slots of its
 * global offset table, and plain pointers in its data, such as SQLite's table of system calls.
 *
 * Libraries are changed inside dl_iterate_phdr, where none can be unloaded. dlsym must not be called there:
 * it takes the loader's locks in the opposite order to another thread's dlopen. */
#include "platform/imports.h"

#if RR_IMPORTS && defined(__linux__)

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/map.h"

#ifdef __x86_64__
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, GLOBAL = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum { JUMP_SLOT = R_AARCH64_JUMP_SLOT, GLOBAL = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#endif

/* What the loader would bind one version of a symbol to. */
typedef struct {
    rr_import *import;
    char *version; /* "" for any */
    void *address;
} binding;

/* How many libraries were ever loaded and unloaded. */
typedef struct {
    uint64_t loads, unloads;
} history;

static rr_interner symbols; /* the id of a symbol is its place in the table */
static RR_ARRAY(binding) bindings;
static size_t bindings_resolved;
static rr_map redirected; /* the libraries that are done, by the address of their headers */
static history seen;

typedef struct {
    rr_import *imports;
    bool restoring, again, refused;
} pass;

typedef struct {
    const struct dl_phdr_info *info;
    rr_extent extent, sealed; /* the loader made `sealed` read-only when it had filled it in */
    bool unsealed;
    uintptr_t tags[DT_NUM], relative_count, versions, needs;
} library;

static rr_extent extent_of(const struct dl_phdr_info *info) {
    uintptr_t low = UINTPTR_MAX, high = 0;
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        if (part->p_type != PT_LOAD) continue;
        low = RR_MIN(low, part->p_vaddr);
        high = RR_MAX(high, part->p_vaddr + part->p_memsz);
    }
    return high ? (rr_extent){info->dlpi_addr + low, high - low} : (rr_extent){0};
}

/* glibc adds the library's base to most addresses in the dynamic section, and musl to none. */
static const void *located(const library *library, uintptr_t address) {
    if (!address) return NULL;
    return (void *)(rr_extent_holds(library->extent, address) ? address : library->info->dlpi_addr + address);
}

static void read_headers(library *library) {
    const struct dl_phdr_info *info = library->info;
    uintptr_t page_mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_GNU_RELRO)
            library->sealed =
                (rr_extent){start & page_mask, ((start + part->p_memsz) & page_mask) - (start & page_mask)};
        if (part->p_type != PT_DYNAMIC) continue;
        for (const Elf64_Dyn *entry = (void *)start; entry->d_tag != DT_NULL; entry++) {
            if ((uint64_t)entry->d_tag < DT_NUM) library->tags[entry->d_tag] = entry->d_un.d_val;
            if (entry->d_tag == DT_RELACOUNT) library->relative_count = entry->d_un.d_val;
            if (entry->d_tag == DT_VERSYM) library->versions = entry->d_un.d_val;
            if (entry->d_tag == DT_VERNEED) library->needs = entry->d_un.d_val;
        }
    }
}

static bool in_data(const library *library, uintptr_t address) {
    const struct dl_phdr_info *info = library->info;
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W) &&
            rr_extent_holds((rr_extent){info->dlpi_addr + part->p_vaddr, part->p_memsz}, address))
            return true;
    return false;
}

static const char *version_needed(const library *library, size_t symbol) {
    const Elf64_Half *versions = located(library, library->versions);
    const char *strings = located(library, library->tags[DT_STRTAB]);
    const Elf64_Verneed *file = versions ? located(library, library->needs) : NULL;
    for (; file; file = file->vn_next ? (void *)((char *)file + file->vn_next) : NULL) {
        const Elf64_Vernaux *need = (void *)((char *)file + file->vn_aux);
        for (int left = file->vn_cnt; left > 0; left--, need = (void *)((char *)need + need->vna_next))
            if ((need->vna_other & 0x7fff) == (versions[symbol] & 0x7fff)) return strings + need->vna_name;
    }
    return "";
}

/* NULL if the answer has to wait for resolve_bindings. */
static const binding *binding_for(rr_import *import, const char *version) {
    for (size_t at = 0; at < bindings.count; at++)
        if (bindings.items[at].import == import && strcmp(bindings.items[at].version, version) == 0)
            return at < bindings_resolved ? &bindings.items[at] : NULL;
    *RR_PUSH(bindings) = (binding){import, rr_copy(version, strlen(version)), NULL};
    return NULL;
}

/* A preloaded library's definition has no version, and wins. Some symbols, such as __xstat, are left only in
 * old versions, which dlsym does not find. */
static void resolve_bindings(void) {
    for (; bindings_resolved < bindings.count; bindings_resolved++) {
        binding *binding = &bindings.items[bindings_resolved];
        rr_import *import = binding->import;
        binding->address = dlsym(RTLD_DEFAULT, import->symbol);
        if (!import->original) import->original = binding->address;
#ifdef __GLIBC__
        void *exact = binding->version[0] ? dlvsym(RTLD_DEFAULT, import->symbol, binding->version) : NULL;
        if (!binding->address || rr_extent_holds(rr_imports_library_at(binding->address), (uintptr_t)exact))
            binding->address = exact;
        if (!import->original) import->original = exact;
#endif
        dlerror();
    }
}

static void replace(pass *pass, library *library, void **slot, void *from, void *to) {
    rr_extent sealed = library->sealed;
    if (rr_extent_holds(sealed, (uintptr_t)slot) && !library->unsealed) {
        library->unsealed = mprotect((void *)sealed.start, sealed.size, PROT_READ | PROT_WRITE) == 0;
        pass->refused |= !library->unsealed;
        if (!library->unsealed) return;
    }
    __atomic_compare_exchange_n(slot, &from, to, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

static void visit_relocation(pass *pass, library *library, const Elf64_Rela *relocation) {
    uint32_t type = ELF64_R_TYPE(relocation->r_info), id;
    if ((type != JUMP_SLOT && type != GLOBAL && type != POINTER) || relocation->r_addend) return;
    size_t number = ELF64_R_SYM(relocation->r_info);
    const Elf64_Sym *symbol = (const Elf64_Sym *)located(library, library->tags[DT_SYMTAB]) + number;
    /* An undefined symbol with a value is a stub that stands for the function in the whole process. It would
     * be the original, and would jump to the replacement. */
    if (symbol->st_shndx != SHN_UNDEF || symbol->st_value) return;
    const char *name = (const char *)located(library, library->tags[DT_STRTAB]) + symbol->st_name;
    uintptr_t address = library->info->dlpi_addr + relocation->r_offset;
    if (!rr_interner_find(&symbols, rr_bytes_of(name), &id)) return;
    if (address % sizeof(void *) || !in_data(library, address)) return;

    rr_import *import = &pass->imports[id];
    void **slot = (void **)address, *value = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (pass->restoring) {
        if (value == import->replacement) replace(pass, library, slot, value, import->original);
        return;
    }
    const binding *binding = binding_for(import, version_needed(library, number));
    pass->again |= !binding;
    if (!binding) return;
    /* Until its first call, a lazy slot points into its own library. A slot that leads anywhere but to the
     * original is another version of the function, or somebody else's redirection. */
    bool unbound = type == JUMP_SLOT && rr_extent_holds(library->extent, (uintptr_t)value);
    if (import->original && (unbound ? binding->address : value) == import->original)
        replace(pass, library, slot, value, import->replacement);
}

static void visit_table(pass *pass, library *library, int table_tag, int size_tag, size_t first) {
    const Elf64_Rela *table = located(library, library->tags[table_tag]);
    for (size_t at = first; table && at < library->tags[size_tag] / sizeof *table; at++)
        visit_relocation(pass, library, &table[at]);
}

static int visit_library(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    pass *pass = context;
    uint64_t key = (uintptr_t)info->dlpi_phdr;
    /* A library is on the list before its relocations are done. */
    if (!pass->restoring && (info->dlpi_adds != seen.loads || info->dlpi_subs != seen.unloads)) {
        pass->again = true;
        return 1;
    }
    if (!pass->restoring && rr_map_get(&redirected, key)) return 0;

    library library = {.info = info, .extent = extent_of(info)};
    read_headers(&library);
    bool own = rr_extent_holds(library.extent, (uintptr_t)&seen);
    if (!own && library.tags[DT_SYMTAB] && library.tags[DT_STRTAB]) {
        visit_table(pass, &library, DT_RELA, DT_RELASZ, library.relative_count);
        visit_table(pass, &library, DT_JMPREL, DT_PLTRELSZ, 0);
    }
    if (library.unsealed) mprotect((void *)library.sealed.start, library.sealed.size, PROT_READ);
    if (!pass->restoring && !pass->again) rr_map_set(&redirected, key, 1);
    return 0;
}

static int read_history(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    *(history *)context = (history){info->dlpi_adds, info->dlpi_subs};
    return 1;
}

bool rr_imports_redirect(rr_import *imports, size_t count) {
    for (size_t at = symbols.ends.count; at < count; at++)
        rr_intern(&symbols, rr_bytes_of(imports[at].symbol));
    pass pass = {.imports = imports};
    do {
        history now = {0};
        dl_iterate_phdr(read_history, &now);
        if (!pass.again && redirected.count && now.loads == seen.loads) break;
        /* A new library may have the address of one that was unloaded. */
        if (now.unloads != seen.unloads) rr_map_free(&redirected);
        seen = now;
        /* This waits for any dlopen that `now` has counted. */
        dladdr(&seen, &(Dl_info){0});
        resolve_bindings();
        pass.again = false;
        dl_iterate_phdr(visit_library, &pass);
    } while (pass.again);
    return !pass.refused;
}

void rr_imports_restore(rr_import *imports, size_t count) {
    (void)count;
    dl_iterate_phdr(visit_library, &(pass){.imports = imports, .restoring = true});
    rr_map_free(&redirected);
}

/* Widens the address in `context` to its library. */
static int find_library(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    rr_extent *found = context, extent = extent_of(info);
    if (!rr_extent_holds(extent, found->start)) return 0;
    *found = extent;
    return 1;
}

rr_extent rr_imports_library_at(const void *address) {
    rr_extent found = {(uintptr_t)address, 0};
    dl_iterate_phdr(find_library, &found);
    return found;
}

/* The kernel copies the 8 bytes of the signal set before it refuses the invalid operation. */
bool rr_imports_can_read(const void *address) {
    uintptr_t word = (uintptr_t)address & ~(uintptr_t)7;
    return word && syscall(SYS_rt_sigprocmask, -1L, word, NULL, 8L) == -1 && errno == EINVAL;
}

#endif
