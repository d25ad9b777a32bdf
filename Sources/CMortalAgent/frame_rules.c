// Finds out how to step over a frame, from the unwind tables that every image has for exceptions.
// C libraries keep no frame pointer, so following that alone would lose their callers.
//
// The formats are `.eh_frame_hdr` and `.eh_frame` of the Linux Standard Base, and the call frame
// instructions of DWARF. libgcc's unwinder reads the same, but has no cache and may take a lock.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/// DWARF's numbers for the registers.
#ifdef __x86_64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16, NO_REGISTER = 255 };
#else
enum { FRAME_POINTER = 29, STACK_POINTER = 31, RETURN_ADDRESS = 30, NO_REGISTER = 255 };
#endif

/// The one encoding of addresses that linkers use: four bytes, from the place that holds them.
enum { RELATIVE_ADDRESS = 0x1b };

// Finding an image's table

/// The start of glibc's `struct dl_find_object`, which came with 2.35.
struct found_object {
  uint64_t flags;
  void *start, *end, *map;
  const uint8_t *table;
  uint64_t reserved[8];
};

static int (*find_object)(void *, struct found_object *);

void mortal_prepare_frame_rules(void) { find_object = dlsym(RTLD_DEFAULT, "_dl_find_object"); }

static int search_image(struct dl_phdr_info *image, size_t size, void *context) {
  struct found_object *found = context;
  bool has_address = false;
  found->table = NULL;
  for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum;
       segment++) {
    uintptr_t start = image->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_GNU_EH_FRAME) found->table = (const uint8_t *)start;
    if (segment->p_type == PT_LOAD && (uintptr_t)found->start - start < segment->p_memsz)
      has_address = true;
  }
  return has_address;
}

static bool find_image(uintptr_t address, struct found_object *found) {
  found->start = (void *)address;
  return find_object ? find_object(found->start, found) == 0
                     : dl_iterate_phdr(search_image, found) != 0;
}

// Reading

static int32_t read_int32(const uint8_t **bytes) {
  int32_t value;
  memcpy(&value, *bytes, sizeof value);
  *bytes += sizeof value;
  return value;
}

static int64_t read_leb128(const uint8_t **bytes, bool is_signed) {
  uint64_t value = 0;
  unsigned shift = 0;
  uint8_t byte;
  do {
    byte = *(*bytes)++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80 && shift < 63);
  return (int64_t)(is_signed && byte & 0x40 ? value | ~0ULL << shift : value);
}

static int64_t read_unsigned(const uint8_t **bytes) { return read_leb128(bytes, false); }
static int64_t read_signed(const uint8_t **bytes) { return read_leb128(bytes, true); }

/// The description of the last function that starts at or before an address, or NULL.
static const uint8_t *find_description(const uint8_t *table, uintptr_t address) {
  static const uint8_t usual_header[] = {1, RELATIVE_ADDRESS, 0x03, 0x3b};
  if (!table || memcmp(table, usual_header, sizeof usual_header) != 0) return NULL;
  const int32_t *pairs = (const int32_t *)table + 3;
  int32_t low = 0, high = pairs[-1];
  while (low < high) {
    int32_t middle = low + (high - low) / 2;
    if ((uintptr_t)(table + pairs[2 * middle]) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? table + pairs[2 * low - 1] : NULL;
}

// Running the call frame instructions

/// Offsets are in bytes from the caller's stack pointer. 0 says that a register is not saved.
struct row {
  int64_t base_register, frame_size, frame_pointer, return_address;
};

struct machine {
  int64_t code_factor, data_factor;
  uintptr_t location, target;
  struct row row, initial, remembered[4];
  size_t remembered_count;
};

static void save(struct row *row, int64_t number, int64_t offset) {
  if (number == FRAME_POINTER) row->frame_pointer = offset;
  if (number == RETURN_ADDRESS) row->return_address = offset;
}

static void restore(struct machine *machine, int64_t number) {
  const struct row *initial = &machine->initial;
  save(&machine->row, number,
       number == FRAME_POINTER ? initial->frame_pointer : initial->return_address);
}

static void advance(struct machine *machine, const uint8_t **code, size_t size) {
  uint32_t distance = 0;
  memcpy(&distance, *code, size);
  *code += size;
  machine->location += distance * (uintptr_t)machine->code_factor;
}

/// Runs one instruction. Returns false for one that would need more than a `row` can say.
static bool step(struct machine *machine, const uint8_t **code) {
  struct row *row = &machine->row;
  uint8_t operation = *(*code)++;
  int64_t number = operation & 0x3f;
  switch (operation & 0xc0 ? operation & 0xc0 : operation) {
    case 0x00:  // DW_CFA_nop
    case 0x2d:  // DW_CFA_AARCH64_negate_ra_state
      return true;
    case 0x40:  // DW_CFA_advance_loc
      machine->location += (uintptr_t)(number * machine->code_factor);
      return true;
    case 0x02:  // DW_CFA_advance_loc1, 2 and 4
    case 0x03:
    case 0x04:
      advance(machine, code, 1 << (operation - 2));
      return true;
    case 0x05:  // DW_CFA_offset_extended
      number = read_unsigned(code);
      // Falls through.
    case 0x80:  // DW_CFA_offset
      save(row, number, read_unsigned(code) * machine->data_factor);
      return true;
    case 0x11:  // DW_CFA_offset_extended_sf
      number = read_unsigned(code);
      save(row, number, read_signed(code) * machine->data_factor);
      return true;
    case 0x06:  // DW_CFA_restore_extended
      number = read_unsigned(code);
      // Falls through.
    case 0xc0:  // DW_CFA_restore
      restore(machine, number);
      return true;
    case 0x07:  // DW_CFA_undefined
    case 0x08:  // DW_CFA_same_value
      save(row, read_unsigned(code), 0);
      return true;
    case 0x0a:  // DW_CFA_remember_state
      if (machine->remembered_count == sizeof machine->remembered / sizeof *row) return false;
      machine->remembered[machine->remembered_count++] = *row;
      return true;
    case 0x0b:  // DW_CFA_restore_state
      if (machine->remembered_count == 0) return false;
      *row = machine->remembered[--machine->remembered_count];
      return true;
    case 0x0c:  // DW_CFA_def_cfa
      row->base_register = read_unsigned(code);
      // Falls through.
    case 0x0e:  // DW_CFA_def_cfa_offset
      row->frame_size = read_unsigned(code);
      return true;
    case 0x0d:  // DW_CFA_def_cfa_register
      row->base_register = read_unsigned(code);
      return true;
    case 0x2e:  // DW_CFA_GNU_args_size
      read_unsigned(code);
      return true;
    default:
      return false;
  }
}

static bool run(struct machine *machine, const uint8_t *code, const uint8_t *end) {
  while (code < end && machine->location <= machine->target) {
    if (!step(machine, &code)) return false;
  }
  return true;
}

/// Runs the part that many functions have in common. Returns false if it has an unusual form.
static bool run_common_part(struct machine *machine, const uint8_t *bytes) {
  int32_t length = read_int32(&bytes);
  const uint8_t *end = bytes + length;
  const char *letters = (const char *)bytes + 5;
  if (letters[0] != 'z' || letters[strlen(letters) - 1] != 'R') return false;
  bytes = (const uint8_t *)letters + strlen(letters) + 1;
  machine->code_factor = read_unsigned(&bytes);
  machine->data_factor = read_signed(&bytes);
  read_unsigned(&bytes);
  int64_t extras = read_unsigned(&bytes);
  // The last letter's data is the encoding of addresses.
  if (bytes[extras - 1] != RELATIVE_ADDRESS || !run(machine, bytes + extras, end)) return false;
  machine->initial = machine->row;
  return true;
}

// Rules

#ifdef __x86_64__
/// Whether a function begins as Swift's async functions do, which keep their context just below
/// the frame pointer: `push %rbp; push %r14; lea 8(%rsp), %rbp`, perhaps after `bts $60, %rbp`.
static bool is_async(const uint8_t *function, size_t size) {
  static const uint8_t mark[] = {0x48, 0x0f, 0xba, 0xed, 0x3c};
  static const uint8_t prologue[] = {0x55, 0x41, 0x56, 0x48, 0x8d, 0x6c, 0x24, 0x08};
  return size >= sizeof mark + sizeof prologue &&
         (memcmp(function, mark, sizeof mark) == 0 ||
          memcmp(function, prologue, sizeof prologue) == 0);
}

#else
/// Whether a function begins as Swift's async functions do, which keep their context just below
/// the frame pointer: `str x22, [sp, #N]`, and then `add x29, sp, #N+8`.
static bool is_async(const uint8_t *function, size_t size) {
  const uint32_t *code = (const uint32_t *)function;
  for (size_t i = 0; i < 12 && 4 * (i + 2) <= size; i++) {
    uint32_t offset = 8 * (code[i] >> 10 & 0xfff);
    if ((code[i] & 0xffc003ff) == 0xf90003f6 && code[i + 1] == (0x910003fd | (offset + 8) << 10))
      return true;
  }
  return false;
}
#endif

struct mortal_frame_rule mortal_frame_rules[1 << 14];

struct mortal_frame_rule mortal_read_frame_rule(uintptr_t instruction) {
  const struct mortal_frame_rule unknown = {0};
  const struct mortal_frame_rule by_frame_pointer = {
      .uses_frame_pointer = true, .frame_size = 2, .frame_pointer_slot = 2, .return_slot = 1};
  struct found_object image;
  if (!find_image(instruction, &image)) return unknown;
  const uint8_t *bytes = find_description(image.table, instruction);
  if (!bytes) return by_frame_pointer;

  int32_t length = read_int32(&bytes);
  const uint8_t *end = bytes + length;
  const uint8_t *common_part = bytes;
  common_part -= read_int32(&bytes);
  const uint8_t *function = bytes;
  function += read_int32(&bytes);
  uint32_t size = (uint32_t)read_int32(&bytes);

  struct machine machine = {.target = instruction, .row.base_register = NO_REGISTER};
  if (!run_common_part(&machine, common_part)) return unknown;
  if (instruction - (uintptr_t)function >= size) return by_frame_pointer;
  machine.location = (uintptr_t)function;
  int64_t extras = read_unsigned(&bytes);
  if (!run(&machine, bytes + extras, end)) return unknown;

  struct row row = machine.row;
  struct mortal_frame_rule rule = {
      .uses_frame_pointer = row.base_register == FRAME_POINTER,
      .is_async = is_async(function, size),
      .is_entry = instruction == (uintptr_t)function,
      .frame_size = (uint64_t)row.frame_size / 8,
      .frame_pointer_slot = (uint64_t)-row.frame_pointer / 8,
      .return_slot = (uint64_t)-row.return_address / 8,
  };
  bool fits = rule.frame_size * 8 == row.frame_size &&
              rule.frame_pointer_slot * 8 == -row.frame_pointer &&
              rule.return_slot * 8 == -row.return_address;
  return fits && (rule.uses_frame_pointer || row.base_register == STACK_POINTER) ? rule : unknown;
}

#endif
