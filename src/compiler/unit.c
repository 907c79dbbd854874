#include "compiler/unit.h"

#include <inttypes.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Object.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* The exported names follow, each ended by a zero byte, and then the bitcode. Both are padded. */
typedef struct header {
    char maker[40]; /* bitcode calls into the device library, so versions do not mix */
    uint64_t hash, has_kernels, exports_bytes, bitcode_bytes;
} header;

static const char maker[sizeof((header *)0)->maker] =
    "teffcc " TEFF_VERSION " LLVM " LLVM_VERSION_STRING;

static uint64_t padded(uint64_t length) { return (length + 7) / 8 * 8; }

/* FNV-1a. */
static uint64_t hash_of(bytes contents) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t k = 0; k < contents.length; k++)
        hash = (hash ^ (unsigned char)contents.start[k]) * 0x100000001b3U;
    return hash;
}

static const char *id_of(const header *h) { return text("u%016" PRIx64, h->hash); }

static bytes list_exports(LLVMModuleRef module) {
    struct {
        char *items;
        size_t count;
    } list = {};
    const values symbols = symbols_of(module);
    for (size_t k = 0; k < symbols.count; k++)
        if (!LLVMIsDeclaration(symbols.items[k]) && !is_local(symbols.items[k]))
            for (const char *c = name_of(symbols.items[k]); APPEND(&list, *c); c++) {
            }
    return (bytes){list.items, list.count};
}

/* As assembly, since a variable would be loaded into memory with the program. */
static void write_carrier(LLVMModuleRef like, const bytes *parts, size_t count, const char *path) {
    char *assembly;
    size_t length;
    FILE *const stream = open_memstream(&assembly, &length);
    if (!stream)
        die("out of memory");
    fputs(".pushsection " UNIT_SECTION ",\"\",%progbits\n.balign 8\n", stream);
    for (size_t k = 0; k < count; k++) {
        fputs(".ascii ", stream);
        write_quoted(stream, parts[k]);
        fputs("\n.balign 8\n", stream);
    }
    fputs(".popsection\n", stream);
    finish_file(stream, path);
    LLVMModuleRef carrier = LLVMModuleCreateWithNameInContext("teff", context());
    LLVMSetTarget(carrier, LLVMGetTarget(like));
    LLVMSetDataLayout(carrier, LLVMGetDataLayoutStr(like));
    LLVMSetModuleInlineAsm2(carrier, assembly, length);
    free(assembly);
    if (LLVMWriteBitcodeToFile(carrier, path))
        die("cannot write '%s'", path);
    LLVMDisposeModule(carrier);
}

const char *pack_unit(const char *bitcode_path, const char *carrier_path) {
    LLVMModuleRef module = parse_bitcode(read_file(bitcode_path));
    const bool has_kernels = prepare_unit(module);
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    const bytes exports = list_exports(module),
                bitcode = {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
    header h = {"", hash_of(bitcode), has_kernels, exports.length, bitcode.length};
    memcpy(h.maker, maker, sizeof maker);
    const bytes parts[] = {{(const char *)&h, sizeof h}, exports, bitcode};
    write_carrier(module, parts, LENGTH(parts), carrier_path);
    LLVMDisposeMemoryBuffer(buffer);
    LLVMDisposeModule(module);
    return id_of(&h);
}

static bytes find_section(const char *path) {
    LLVMMemoryBufferRef buffer;
    char *error = nullptr;
    LLVMBinaryRef binary = LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error)
                               ? nullptr
                               : LLVMCreateBinary(buffer, context(), &error);
    if (!binary)
        die("cannot read '%s': %s", path, error);
    bytes found = {};
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
         LLVMMoveToNextSection(section)) {
        const char *const name = LLVMGetSectionName(section);
        const size_t size = LLVMGetSectionSize(section);
        if (name && equal(name, UNIT_SECTION))
            found = (bytes){memcpy(allocate(size), LLVMGetSectionContents(section), size), size};
    }
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
    LLVMDisposeMemoryBuffer(buffer);
    return found;
}

units unpack_units(const char *linked_path) {
    units found = {};
    const bytes section = find_section(linked_path);
    for (size_t at = 0; at < section.length;) {
        header h = {};
        const size_t left = section.length - at;
        memcpy(&h, section.start + at, left < sizeof h ? left : sizeof h);
        if (memcmp(h.maker, maker, sizeof maker) != 0 && starts_with(h.maker, "teffcc "))
            die("an object was compiled by %.*s, and this is %s: compile it again",
                (int)sizeof h.maker, h.maker, maker);
        if (memcmp(h.maker, maker, sizeof maker) != 0 || h.exports_bytes > left ||
            h.bitcode_bytes > left || sizeof h + padded(h.exports_bytes) + h.bitcode_bytes > left)
            die("an object's " UNIT_SECTION " section is damaged: compile it again");
        const char *const exports = section.start + at + sizeof h;
        unit u = {
            id_of(&h), h.has_kernels, {0}, {exports + padded(h.exports_bytes), h.bitcode_bytes}};
        for (const char *name = exports; name < exports + h.exports_bytes; name += strlen(name) + 1)
            APPEND(&u.exports, name);
        bool repeated = false;
        for (size_t k = 0; k < found.count; k++)
            repeated |= equal(found.items[k].id, u.id);
        if (!repeated)
            APPEND(&found, u);
        at += sizeof h + padded(h.exports_bytes) + padded(h.bitcode_bytes);
    }
    return found;
}
