#include "venue/guest/image.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "venue/guest/unpack.h"

enum {
    ARM64_MAGIC_AT = 0x38,
    SETUP_SECTORS_AT = 0x1f1,
    MAGIC_AT = 0x202,
    VERSION_POINTER_AT = 0x20e,
    LOAD_FLAGS_AT = 0x236,
    PAYLOAD_OFFSET_AT = 0x248,
    PAYLOAD_LENGTH_AT = 0x24c,
    SECTOR_BYTES = 0x200,
    LOAD_FLAG_64_BIT = 1,
    XEN_NOTE_PVH_ENTRY = 18,
};

#define IMAGE_LIMIT ((size_t)512 << 20)

static size_t little_endian(const char *bytes, size_t length)
{
    size_t value = 0;

    while (length--)
        value = value << 8 | (unsigned char)bytes[length];
    return value;
}

static bool check_header(const char *start, const char *path, struct error *err)
{
    bool x86 = memcmp(start + MAGIC_AT, "HdrS", 4) == 0;

    if (x86 && start[LOAD_FLAGS_AT] & LOAD_FLAG_64_BIT)
        return true;
    if (x86 || memcmp(start + ARM64_MAGIC_AT, "ARMd", 4) == 0)
        return fail(err, ERROR_UNAVAILABLE, "%s is an %s kernel, and guests are x86-64 only", path,
                    x86 ? "i386" : "arm64");
    error_hint(err, "--kernel takes a vmlinuz or bzImage, a .deb, or debian:PACKAGE");
    return fail(err, ERROR_USAGE, "%s is not a Linux kernel image", path);
}

char *image_release(const char *path, struct error *err)
{
    /* The version's pointer has 16 bits, so this holds it and ends with a NUL. */
    size_t size = 0x10000 + 2 * SECTOR_BYTES;
    OWNED_MEMORY char *start = xcalloc(size + 1, 1);
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0 || read(fd, start, size) < 0) {
        error_set(err, ERROR_USAGE, "cannot read the kernel %s: %s", path, strerror(errno));
        return NULL;
    }
    if (!check_header(start, path, err))
        return NULL;

    const char *version = start + SECTOR_BYTES + little_endian(start + VERSION_POINTER_AT, 2);
    return xmemdup(version, strcspn(version, " /"));
}

static bool has_pvh_note(const struct buffer *elf, size_t at, size_t length)
{
    Elf64_Nhdr note;

    if (at > elf->length || length > elf->length - at)
        return false;
    for (size_t end = at + length; at + sizeof(note) + 4 <= end;) {
        memcpy(&note, elf->data + at, sizeof(note));
        at += sizeof(note);
        if (note.n_type == XEN_NOTE_PVH_ENTRY && memcmp(elf->data + at, "Xen", 4) == 0)
            return true;
        at += ((size_t)note.n_namesz + 3) / 4 * 4 + ((size_t)note.n_descsz + 3) / 4 * 4;
    }
    return false;
}

static bool has_pvh_entry(const struct buffer *elf)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    if (elf->length < sizeof(header) || memcmp(elf->data, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&header, elf->data, sizeof(header));
    for (size_t i = 0; i < header.e_phnum && header.e_phoff < elf->length; i++) {
        size_t at = header.e_phoff + i * sizeof(segment);

        if (at + sizeof(segment) > elf->length)
            return false;
        memcpy(&segment, elf->data + at, sizeof(segment));
        if (segment.p_type == PT_NOTE && has_pvh_note(elf, segment.p_offset, segment.p_filesz))
            return true;
    }
    return false;
}

static bool unpack_payload(const struct buffer *image, struct buffer *elf)
{
    if (image->length < PAYLOAD_LENGTH_AT + 4)
        return false;

    size_t at = (little_endian(image->data + SETUP_SECTORS_AT, 1) + 1) * SECTOR_BYTES +
                little_endian(image->data + PAYLOAD_OFFSET_AT, 4);
    size_t length = little_endian(image->data + PAYLOAD_LENGTH_AT, 4);
    if (at + length > image->length || !unpack_is_compressed(image->data + at, length))
        return false;
    /* The build appends the unpacked size, except to gzip, which ends with it anyway. */
    length -= image->data[at] == '\x1f' ? 0 : 4;
    return unpack(image->data + at, length, elf, &(struct error){0});
}

int image_open_for_boot(const char *path, struct error *err)
{
    SCOPED(buffer) image = {0};
    SCOPED(buffer) elf = {0};
    int fd = -1;

    if (file_read(path, IMAGE_LIMIT, &image)) {
        const struct buffer *chosen =
            unpack_payload(&image, &elf) && has_pvh_entry(&elf) ? &elf : &image;

        fd = file_in_memory("kernel", chosen->data, chosen->length);
    }
    if (fd < 0)
        error_set(err, ERROR_FAILED, "cannot load the kernel %s: %s", path, strerror(errno));
    return fd;
}
