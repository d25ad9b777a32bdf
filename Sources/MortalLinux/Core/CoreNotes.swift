import CMortalShim
import MortalImage
import MortalSystem

/// What the notes of a core file say about the process.
struct CoreNotes {
  struct MappedFile {
    var range: Range<Address>
    var offset: UInt
    var path: String
  }

  struct Thread {
    let id: pid_t
    /// The general registers, and then the thread pointer if that is not one of them.
    var main: [UInt]
    var others: [UInt] = []
  }

  /// The values of `n_type`.
  private enum Kind: UInt32 {
    /// `NT_PRSTATUS`.
    case thread = 1
    /// `NT_PRPSINFO`.
    case process = 3
    /// `NT_AUXV`.
    case auxiliaryVector = 6
    /// `NT_X86_XSTATE`, which follows the note of its thread.
    case vectorRegisters = 0x202
    /// `NT_PRFPREG`, which does too.
    case floatingPointRegisters = 2
    /// `NT_ARM_TLS`.
    case threadPointer = 0x401
    /// `NT_FILE`.
    case files = 0x4649_4c45
  }

  private enum Offset {
    /// In `elf_prstatus`.
    static let threadID = 32
    static let registers = 112
    /// In `elf_prpsinfo`.
    static let processID = 24
  }

  private enum AuxiliaryKey: UInt {
    /// `AT_ENTRY`.
    case entry = 9
    /// `AT_RANDOM`, whose bytes lie on the main thread's stack.
    case randomBytes = 25
  }

  private(set) var processID: pid_t = 0
  private(set) var threads: [Thread] = []
  private(set) var files: [MappedFile] = []
  /// An address in the executable.
  private(set) var entry: Address = 0
  /// An address on the main thread's stack.
  private(set) var mainStack: Address = 0

  private let architecture: Architecture

  init(_ segments: [UnsafeRawBufferPointer], architecture: Architecture) {
    self.architecture = architecture
    for notes in segments {
      // A note has three numbers, a name and its contents. The last two are padded to four bytes.
      var offset = 0
      while let nameSize = notes.value(UInt32.self, at: offset),
        let size = notes.value(UInt32.self, at: offset + 4).map(Int.init),
        let kind = notes.value(UInt32.self, at: offset + 8)
      {
        let start = offset + 12 + Int(nameSize).roundedUp(to: 4)
        guard start + size <= notes.count else { break }
        if let kind = Kind(rawValue: kind) { read(kind, notes.slice(start, size)) }
        offset = start + size.roundedUp(to: 4)
      }
    }
  }

  private mutating func read(_ kind: Kind, _ note: UnsafeRawBufferPointer) {
    func words(from start: Int, count: Int) -> [UInt] {
      stride(from: start, to: note.count - 7, by: 8).prefix(count).map(note.word(at:))
    }
    switch kind {
    case .thread:
      let id = note.value(pid_t.self, at: Offset.threadID) ?? 0
      let registers = words(from: Offset.registers, count: architecture.generalRegisterCount)
      threads.append(Thread(id: id, main: registers))
    case .threadPointer:
      if let last = threads.indices.last { threads[last].main += words(from: 0, count: 1) }
    case .vectorRegisters, .floatingPointRegisters:
      guard let last = threads.indices.last else { return }
      threads[last].others += words(from: 0, count: Int(MORTAL_REGISTER_WORDS))
    case .process:
      processID = note.value(pid_t.self, at: Offset.processID) ?? 0
    case .auxiliaryVector:
      for offset in stride(from: 0, to: note.count, by: 16) {
        switch AuxiliaryKey(rawValue: note.word(at: offset)) {
        case .entry: entry = note.word(at: offset + 8)
        case .randomBytes: mainStack = note.word(at: offset + 8)
        case nil: break
        }
      }
    case .files:
      readFiles(note)
    }
  }

  /// The note has a count and the size of a page. Then each file has its start, its end and its
  /// offset in pages, and after all of those come the paths.
  private mutating func readFiles(_ note: UnsafeRawBufferPointer) {
    let headerSize = 16
    let entrySize = 24
    guard note.word(at: 0) < note.count / entrySize else { return }
    let count = Int(note.word(at: 0))
    let pageSize = note.word(at: 8)
    let paths = note.dropFirst(headerSize + entrySize * count)
      .split(separator: 0, omittingEmptySubsequences: false)
    files = zip(0..<count, paths).compactMap { index, path in
      let entry = note.slice(headerSize + entrySize * index, entrySize)
      let start = entry.word(at: 0)
      let end = entry.word(at: 8)
      guard start < end, end < Address.limit else { return nil }
      return MappedFile(
        range: start..<end, offset: entry.word(at: 16) &* pageSize,
        path: String(decoding: path, as: UTF8.self))
    }
  }
}
