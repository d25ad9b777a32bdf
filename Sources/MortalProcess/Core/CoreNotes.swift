import CMortalShim

/// What the notes of a core file say about the process.
struct CoreNotes {
  struct MappedFile {
    var range: Range<Address>
    var offset: UInt
    var path: String
  }

  private enum Kind {
    static let (thread, process, auxiliary, vectors, files):
      (UInt32, UInt32, UInt32, UInt32, UInt32) =
        (1, 3, 6, 0x202, 0x4649_4c45)
  }

  private(set) var processID: pid_t = 0
  private(set) var threads: [ThreadState] = []
  private(set) var files: [MappedFile] = []
  /// An address in the executable, and one on the main thread's stack.
  private(set) var entry: Address = 0
  private(set) var mainStack: Address = 0

  init(_ segments: [UnsafeRawBufferPointer]) {
    for notes in segments {
      var offset = 0
      while let nameSize = notes.value(UInt32.self, at: offset),
        let size = notes.value(UInt32.self, at: offset + 4),
        let kind = notes.value(UInt32.self, at: offset + 8)
      {
        let start = offset + 12 + (Int(nameSize) + 3) & ~3
        guard start + Int(size) <= notes.count else { break }
        read(kind, UnsafeRawBufferPointer(rebasing: notes[start..<start + Int(size)]))
        offset = start + (Int(size) + 3) & ~3
      }
    }
  }

  private mutating func read(_ kind: UInt32, _ note: UnsafeRawBufferPointer) {
    func words(from start: Int, count: Int) -> [UInt] {
      stride(from: start, to: note.count - 7, by: 8).prefix(count).map(note.word(at:))
    }
    switch kind {
    case Kind.thread:
      let registers = words(from: 112, count: ThreadState.generalRegisterCount)
      if let thread = ThreadState(id: note.value(pid_t.self, at: 32) ?? 0, words: registers) {
        threads.append(thread)
      }
    case Kind.vectors where !threads.isEmpty:
      threads[threads.count - 1].registers += words(from: 0, count: Int(MORTAL_REGISTER_WORDS))
        .filter { $0 != 0 }
    case Kind.process: processID = note.value(pid_t.self, at: 24) ?? 0
    case Kind.auxiliary:
      let (entryKey, randomBytesKey): (UInt, UInt) = (9, 25)
      for offset in stride(from: 0, to: note.count, by: 16) {
        if note.word(at: offset) == entryKey { entry = note.word(at: offset + 8) }
        if note.word(at: offset) == randomBytesKey { mainStack = note.word(at: offset + 8) }
      }
    case Kind.files where note.word(at: 0) < note.count / 24:
      let count = Int(note.word(at: 0))
      let paths = note.dropFirst(16 + 24 * count).split(
        separator: 0, omittingEmptySubsequences: false)
      files = zip(0..<count, paths).compactMap { index, path in
        let (start, end) = (note.word(at: 16 + 24 * index), note.word(at: 24 + 24 * index))
        guard start < end, end < 1 << 47 else { return nil }
        return MappedFile(
          range: start..<end, offset: note.word(at: 32 + 24 * index) &* note.word(at: 8),
          path: String(decoding: path, as: UTF8.self))
      }
    default: break
    }
  }
}
